"""PNG stills and sequences.

Pillow tries five filters on every row, which takes longer than compressing it. On drawn pictures the
difference from the row above does about as well, and is one NumPy call.
"""

import struct
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from kinescript.export.options import Quality
from kinescript.export.pipeline import map_on_threads
from kinescript.export.writer import Pixels, StillWriter

if TYPE_CHECKING:
    from kinescript.playback.frame import Frame

SIGNATURE = b"\x89PNG\r\n\x1a\n"
RGBA = 6
UP_FILTER = 2
ZLIB_LEVELS = {"low": 1, "medium": 3, "high": 7}


def encode_png(pixels: Pixels, quality: Quality = "medium") -> bytes:
    """A PNG file of RGBA pixels. It is always exact: `quality` only trades time for size."""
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


class PngWriter(StillWriter[Pixels]):
    def capture(self, frame: "Frame") -> Pixels:
        return frame.pixels

    def encode(self, pictures: Iterable[Pixels]) -> Iterator[bytes]:
        return map_on_threads(partial(encode_png, quality=self.clip.quality), pictures, self.clip.threads)
