"""Kernels that prepare RGBA pixels for a video encoder.

FFmpeg's own conversion to 4:2:0 costs a good part of what x264 needs for a simple frame; this one is
several times quicker, and pads odd sizes on the way. Pixels are read as little-endian words.
"""

import numpy as np
from numpy.typing import NDArray

from kinescript.export.writer import Pixels
from kinescript.kernel import kernel

# BT.709, scaled to the limited range: 219 steps of luma above 16, and 224 of chroma around 128.
KR, KB = 0.2126, 0.0722
KG = 1 - KR - KB
LUMA = tuple(np.float32(k * 219 / 255) for k in (KR, KG, KB))
# Chroma is taken from the sum of four pixels.
BLUE = tuple(np.float32(k / (2 - 2 * KB) * 224 / 255 / 4) for k in (-KR, -KG, 1 - KB))
RED = tuple(np.float32(k / (2 - 2 * KR) * 224 / 255 / 4) for k in (1 - KR, -KG, -KB))
LUMA_BASE, CHROMA_BASE = np.float32(16.5), np.float32(128.5)  # The half makes truncation round.

FAR = 2**15


def as_words(pixels: Pixels) -> NDArray[np.uint32]:
    """One word a pixel. It is read-only whatever `pixels` is, so that each kernel is compiled once."""
    words = np.ascontiguousarray(pixels).view(np.uint32)[..., 0]
    words.flags.writeable = False
    return words


@kernel
def to_yuv420(words: NDArray[np.uint32], luma: Pixels, blue: Pixels, red: Pixels) -> None:
    """Fill the planes. Where `luma` has room past the right or bottom edge, that edge is repeated once."""
    height, width = words.shape
    for pair in range((height + 1) // 2):
        upper, lower = words[2 * pair], words[min(2 * pair + 1, height - 1)]
        for y in range(2 * pair, min(2 * pair + 2, luma.shape[0])):
            source, row = words[min(y, height - 1)], luma[y]
            for x in range(np.uint64(width)):
                r, g, b = np.int32(source[x] & 255), np.int32(source[x] >> 8 & 255), np.int32(source[x] >> 16 & 255)
                level = LUMA[0] * np.float32(r) + LUMA[1] * np.float32(g) + LUMA[2] * np.float32(b)
                row[x] = np.int32(level + LUMA_BASE)
            if len(row) > width:
                row[width] = row[width - 1]
        blue_row, red_row = blue[pair], red[pair]
        for x in range(np.uint64(width // 2)):
            left, right = x + x, x + x + np.uint64(1)
            blue_row[x], red_row[x] = _chroma(upper[left], upper[right], lower[left], lower[right])
        if width % 2:
            blue_row[width // 2], red_row[width // 2] = _chroma(upper[-1], upper[-1], lower[-1], lower[-1])


@kernel
def _chroma(a: int, b: int, c: int, d: int) -> tuple[np.int32, np.int32]:
    # Red and blue lie 16 bits apart, so one addition sums both.
    outer = np.int32((a & 0xFF00FF) + (b & 0xFF00FF) + (c & 0xFF00FF) + (d & 0xFF00FF))
    middle = np.int32((a & 0xFF00) + (b & 0xFF00) + (c & 0xFF00) + (d & 0xFF00))
    red, green, blue = np.float32(np.int32(outer & 0xFFFF)), np.float32(middle >> 8), np.float32(outer >> 16)
    return (
        np.int32(BLUE[0] * red + BLUE[1] * green + BLUE[2] * blue + CHROMA_BASE),
        np.int32(RED[0] * red + RED[1] * green + RED[2] * blue + CHROMA_BASE),
    )


def bled(pixels: Pixels) -> Pixels:
    """A copy in which each invisible pixel has the colour of the nearest visible one.

    Left black, they would darken the rim of every shape once an encoder or a player mixes neighbours.
    """
    copy = pixels.copy()
    _bleed(copy.view(np.uint32)[..., 0], np.empty(pixels.shape[:2], np.uint16))
    return copy


@kernel
def _bleed(words: NDArray[np.uint32], distances: NDArray[np.uint16]) -> None:
    """Two sweeps of a city-block distance transform (Rosenfeld and Pfaltz) that carry the colour along."""
    height, width = words.shape
    for y in range(height):
        for x in range(width):
            distances[y, x] = 0 if words[y, x] >> 24 else FAR
    for step in (1, -1):
        top, left = (0, 0) if step == 1 else (height - 1, width - 1)
        for y in range(top, top + step * height, step):
            row, near = words[y], distances[y]
            if y != top:
                last_row, last_near = words[y - step], distances[y - step]
                for x in range(width):
                    closer = last_near[x] + 1 < near[x]
                    row[x] = last_row[x] & 0xFFFFFF if closer else row[x]
                    near[x] = last_near[x] + 1 if closer else near[x]
            for x in range(left + step, left + step * width, step):
                if near[x - step] + 1 < near[x]:
                    row[x], near[x] = row[x - step] & 0xFFFFFF, near[x - step] + 1
