"""The general route, which can draw any shape: flatten it, trim and dash it, then fill or stroke the polyline."""
