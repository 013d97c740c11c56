"""Additive animation of display lists, numbers and followers."""
