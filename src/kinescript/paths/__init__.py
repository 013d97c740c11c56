"""Paths as values: building, reading and writing them, measuring along them, and morphing between them."""
