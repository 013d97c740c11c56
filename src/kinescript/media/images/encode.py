"""Encodes RGBA pixels as PNG.

Pillow tries five filters on every row, which takes longer than compressing it. On drawn pictures the Up filter alone
does about as well, and is one NumPy call.
"""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

SIGNATURE = b"\x89PNG\r\n\x1a\n"
RGBA = 6
UP_FILTER = 2
ZLIB_LEVELS = {"low": 1, "medium": 3, "high": 7}


def encode_png(pixels: NDArray[np.uint8], quality: str = "medium") -> bytes:
    """Return a PNG file. It is always lossless: `quality` only trades time for size."""
    height, width, _ = pixels.shape
    rows = pixels.reshape(height, width * 4)
    filtered = np.empty((height, 1 + width * 4), np.uint8)
    filtered[:, 0] = UP_FILTER
    filtered[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    chunks = (
        _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, RGBA, 0, 0, 0)),
        _chunk(b"sRGB", b"\0"),
        _chunk(b"IDAT", zlib.compress(filtered.data, ZLIB_LEVELS[quality])),
        _chunk(b"IEND", b""),
    )
    return b"".join((SIGNATURE, *chunks))


def _chunk(name: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(body, zlib.crc32(name)))
