"""Turns the files and strings that scripts use into data to draw or react to: shaped text, bitmaps, sound and tables.

Most subpackages wrap heavy libraries (HarfBuzz, Pillow, FFmpeg), so the built-ins import them on first use.
"""
