"""Turns the files and strings that scripts use into data to draw or react to: shaped text, bitmaps and sound.

Each subpackage wraps heavy libraries (HarfBuzz, Pillow, FFmpeg), so the built-ins import it on first use.
"""
