"""The fine pass: paints each band's draw items in order, and writes the band out. `bands` is its entry point."""
