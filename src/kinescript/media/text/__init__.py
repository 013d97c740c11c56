"""Fonts and shaping: from a string to glyphs at positions, in ems, so that one result serves every size."""
