"""Converts finished RGBA frames for export. These are routines so that an export need not import Numba."""
