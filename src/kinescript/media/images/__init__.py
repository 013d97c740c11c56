"""Decodes image files to premultiplied sRGB bitmaps that match what a browser shows.

Pillow does the decoding. `decode` applies orientation and colour profiles, `png` and `color_spaces` handle the metadata
that Pillow does not, and `cache` bounds the memory of the results.
"""
