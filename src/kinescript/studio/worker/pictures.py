"""Decides which pixels the page needs: none for a picture that it has, else the band of rows that changed.

They travel raw, so the page always shows the very pixels that an export would hold.
"""

from struct import Struct

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.history import covers_canvas, needs_history
from kinescript.scene.display_list import DisplayList

HEADER = Struct("<5I")
"""The header holds the frame's index, the picture's width and height, and the band's top row and height."""

BAND = 16
"""This many rows are compared at a time, inwards from the top and the bottom, so a busy picture costs little."""

Pixels = NDArray[np.uint8]


def same_picture(one: DisplayList, other: DisplayList, keep: bool) -> bool:
    """Whether two display lists are certain to give the same pixels."""
    return (
        one.commands.shape == other.commands.shape
        and one.commands[-1:].tobytes() == other.commands[-1:].tobytes()  # Most scenes that differ are told apart here.
        and one.commands.tobytes() == other.commands.tobytes()
        and np.array_equal(one.numbers, other.numbers)
        and one.resources == other.resources
        and one.scramble == other.scramble
        and not needs_history(other)
        and (not keep or covers_canvas(other))
    )


def changed_rows(before: Pixels | None, after: Pixels) -> range:
    height = len(after)
    if before is None or before.shape != after.shape:
        return range(height)

    def differs(top: int) -> bool:
        return before[top : top + BAND].tobytes() != after[top : top + BAND].tobytes()

    bands = range(0, height, BAND)
    first = next(filter(differs, bands), None)
    if first is None:
        return range(0)
    return range(first, min(next(filter(differs, reversed(bands))) + BAND, height))


def patch(index: int, pixels: Pixels, rows: range) -> tuple[bytes, memoryview]:
    """Encodes a band of rows as `page/src/stage/pictures.ts` reads it."""
    height, width, _ = pixels.shape
    band = np.ascontiguousarray(pixels[rows.start : rows.stop])
    return HEADER.pack(index, width, height, rows.start, len(rows)), band.data.cast("B")
