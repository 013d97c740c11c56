"""Keeps the rims of shapes from darkening in transparent video."""

import numpy as np
from numpy.typing import NDArray

from kinescript.export.writer import Pixels
from kinescript.kernel import kernel

FAR = 2**15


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
