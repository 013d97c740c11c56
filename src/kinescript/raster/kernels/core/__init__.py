"""What both passes are built from: matrices, bins, spans, blending, tiles, and the two ways of skipping work."""
