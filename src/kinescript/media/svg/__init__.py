"""Reads SVG files as display lists.

`source` checks a file and makes it self-contained. usvg, which `sandbox` runs, then resolves its CSS, units, references
and text into plain paths and groups, and `reader` turns those into an `artwork.Artwork`. What no command can express,
such as a filter, is kept as markup, and `fallbacks` has resvg rasterise it at the size at which it is shown.
"""
