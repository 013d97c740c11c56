"""Listings of source code. `highlight` colours the source with Pygments, and `listing` lays out its tokens."""
