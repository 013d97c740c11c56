"""The coarse pass: turns commands into draw items, and bins them by band. `walk` is its entry point."""
