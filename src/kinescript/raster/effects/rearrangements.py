"""The 40 types of scramble, each as the place that every channel of every pixel is read from."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinescript.base.diagnostics import Fault
from kinescript.raster.abi.filters import RGBA
from kinescript.raster.abi.geometry import TILE, tiles_in

PerPixel = NDArray[Any]
"""A number for each pixel, or an array that broadcasts to that."""
Positions = tuple[PerPixel, PerPixel]

BYTE_SHIFTS = {
    1: ((-100, 100, 0, 3), 24),
    2: ((4, 1, -2, 3), 1),
    3: ((4, 5, 6, 7), 1),
    4: ((6, 4, 5, 7), 1),
    5: ((2, 0, 1, 3), 1),
    6: ((55, 1, 77, 36), 20),
    7: ((20, 21, 22, 23), 11),
    8: ((-23, -22, -21, -20), 1),
    9: ((-24, -23, -22, -21), 1),
    10: ((20, 1, -22, 3), 5),
    11: ((4, 21, -22, 3), 5),
    12: ((27, -29, 44, 2), 12),
    13: ((-9, -36, 11, 20), 12),
    14: ((32, 48, -40, 43), 12),
    15: ((-47, 22, 19, 26), 12),
    16: ((-72, -33, -5, -100), 12),
    17: ((49, -88, 52, 31), 12),
}
"""Each channel's offset in bytes from the pixel below and to the left, and how many rows at the bottom stay."""

CHANNEL_ORDERS = {24: (1, 2, 0, 3)}
BLANK = 1 << 30
"""As a channel, it lies past the last byte of any canvas, and so reads as 0."""
MOST_PIXELS = 8192**2
"""A table takes 16 bytes a pixel, and several times that while it is made."""
BLOCK = 16
"""The side of the squares that some types move as one."""


class Grid:
    """The pixels of a canvas, and the ways in which types move them."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.x, self.y = np.arange(width, dtype=np.int32)[None, :], np.arange(height, dtype=np.int32)[:, None]
        self.u, self.v = self.x - (width - 1) / 2, self.y - (height - 1) / 2

    @cached_property
    def lens(self) -> PerPixel:
        """Return a bell curve that is 1 at the centre."""
        reach = max(1, 0.35 * min(self.width, self.height))
        bell: PerPixel = np.exp(-((self.u / reach) ** 2)) * np.exp(-((self.v / reach) ** 2))
        return bell

    @cached_property
    def checker(self) -> PerPixel:
        """Return 1 in even blocks and -1 in odd ones."""
        return np.where((self.x // BLOCK + self.y // BLOCK) % 2, -1, 1)

    def moved(self, dx: PerPixel | int = 0, dy: PerPixel | int = 0) -> Positions:
        return self.x + dx, self.y + dy

    def zoomed(self, factor: PerPixel | float) -> Positions:
        return (self.width - 1) / 2 + self.u * factor, (self.height - 1) / 2 + self.v * factor

    def swirled(self, way: int) -> Positions:
        angle = way * (0.035 + 0.04 * self.lens)
        cos, sin = np.cos(angle), np.sin(angle)
        return self.moved(self.u * (cos - 1) - self.v * sin, self.u * sin + self.v * (cos - 1))

    def rippled(self) -> Positions:
        radius = np.hypot(self.u, self.v)
        return self.zoomed(1 + 4 * np.sin(0.1 * radius) / np.maximum(radius, 1))

    def in_blocks(self, move: Callable[[PerPixel, PerPixel, PerPixel], Positions]) -> Positions:
        """`move` takes and gives a point counted from the centre of its block. It is also given `checker`."""
        u, v = self.x % BLOCK - (BLOCK - 1) / 2, self.y % BLOCK - (BLOCK - 1) / 2
        from_u, from_v = move(u, v, self.checker)
        return self.moved(from_u - u, from_v - v)

    def scattered(self) -> Positions:
        column, row = self.x.astype(np.uint32) // BLOCK, self.y.astype(np.uint32) // BLOCK
        hashed = column * np.uint32(1664525) + row * np.uint32(1013904223) + np.uint32(2246822519)
        hashed = (hashed ^ hashed >> 16).astype(np.int64)
        return self.moved(hashed % 17 - 8, (hashed >> 8) % 17 - 8)


MOVES: dict[int, Callable[[Grid], list[Positions]]] = {
    18: lambda g: [g.moved(3), g.moved(), g.moved(-3), g.moved()],
    19: lambda g: [g.moved(4 - g.y % 2 * 8)],
    20: lambda g: [g.moved(4 * g.checker, 4 * g.checker)],
    21: lambda g: [g.moved(0, 3), g.moved(), g.moved(0, -3), g.moved()],
    22: lambda g: [g.moved(4), g.moved(-2, 3), g.moved(-2, -3), g.moved()],
    23: lambda g: [g.zoomed(0.96), g.moved(), g.zoomed(1.04), g.moved()],
    24: lambda g: [g.moved()] * RGBA,
    25: lambda g: [g.moved(6 * np.sin(0.08 * g.y))],
    26: lambda g: [g.moved(0, 6 * np.sin(0.08 * g.x))],
    27: lambda g: [g.moved(6 * np.sin(0.08 * g.y), 6 * np.sin(0.06 * g.x + 0.8))],
    28: lambda g: [g.zoomed(0.96)],
    29: lambda g: [g.zoomed(1.04)],
    30: lambda g: [g.swirled(-1)],
    31: lambda g: [g.swirled(1)],
    32: lambda g: [g.rippled()],
    33: lambda g: [g.zoomed(1 + 0.12 * g.lens)],
    34: lambda g: [g.zoomed(1 - 0.12 * g.lens)],
    35: lambda g: [g.in_blocks(lambda u, v, sign: (sign * v, -sign * u))],
    36: lambda g: [g.in_blocks(lambda u, v, sign: (-sign * u, sign * v))],
    37: lambda g: [g.moved(4 - g.x % 8, 4 - g.y % 8)],
    38: lambda g: [g.moved((13 * (g.y // 8) + 5) % 17 - 8)],
    39: lambda g: [g.scattered()],
    40: lambda g: [g.moved(-4 * np.sign(g.u), -4 * np.sign(g.v))],
}
"""Where a whole pixel is read from, or else each of its channels."""


class ChannelSource(NamedTuple):
    """Where one channel, or all four, of each pixel is read from."""

    dx: PerPixel
    dy: PerPixel
    channel: PerPixel
    """The channel to read, or `BLANK` where the place is off the canvas."""


@lru_cache(maxsize=4)
def source_table(type_: int, width: int, height: int, scale: float) -> NDArray[np.int32]:
    """Return `Scrambling.sources` for a canvas of this size in pixels.

    The types are defined on the canvas at scale 1. At another scale, a pixel moves as the one that contains it there
    does.
    """
    if width * height > MOST_PIXELS * min(scale, 1) ** 2:
        raise Fault(f"`effect::scramble` works on at most {MOST_PIXELS:,} pixels", "make the canvas smaller")
    grid = Grid(max(round(width / scale), 1), max(round(height / scale), 1))
    bands, pitch = tiles_in(height), tiles_in(width) * TILE
    x = np.minimum(np.arange(pitch, dtype=np.int32), width - 1)
    y = np.minimum(np.arange(bands * TILE, dtype=np.int32), height - 1)
    columns = np.minimum((x + 0.5) / scale, grid.width - 1).astype(np.intp)
    rows = np.minimum((y + 0.5) / scale, grid.height - 1).astype(np.intp)
    row_starts = (y // TILE * pitch * TILE + y % TILE) * RGBA

    def enlarged(plane: PerPixel) -> PerPixel:
        plane = plane[rows] if plane.shape[0] > 1 else plane
        return plane.take(columns, axis=1) if plane.shape[1] > 1 else plane

    def moved(start: PerPixel, step: PerPixel, end: int) -> PerPixel:
        place: PerPixel = start + enlarged(step if scale == 1 else _nearest(step * scale))
        return place.clip(0, end - 1)

    sources = _byte_sources(grid, *BYTE_SHIFTS[type_]) if type_ in BYTE_SHIFTS else _moved_sources(grid, type_)
    table = np.empty((len(sources), bands, pitch, TILE), np.int32)
    for plane, (dx, dy, channel) in zip(table, sources, strict=True):
        byte = row_starts.take(moved(y[:, None], dy, height)) + moved(x, dx, width) * (TILE * RGBA)
        byte += enlarged(channel)
        plane[:] = np.minimum(byte, plane.size * RGBA, out=byte).reshape(bands, TILE, pitch).swapaxes(1, 2)
    return table


def _byte_sources(grid: Grid, offsets: tuple[int, ...], still_rows: int) -> list[ChannelSource]:
    moves = (grid.y < grid.height - still_rows) & ((grid.y > 0) | (grid.x == grid.width - 1))
    sources = []
    for own, offset in enumerate(offsets):
        dy, x = np.divmod(grid.x + grid.width - 1 + offset // RGBA, grid.width)
        channel = np.where((grid.y < -dy) | (grid.y >= grid.height - dy), np.int32(BLANK), np.int32(offset % RGBA))
        sources.append(ChannelSource((x - grid.x) * moves, dy * moves, np.where(moves, channel, own)))
    return sources


def _moved_sources(grid: Grid, type_: int) -> list[ChannelSource]:
    sources = []
    for (x, y), channel in zip(MOVES[type_](grid), CHANNEL_ORDERS.get(type_, range(RGBA)), strict=False):
        x, y = _nearest(x).clip(0, grid.width - 1), _nearest(y).clip(0, grid.height - 1)
        sources.append(ChannelSource(x - grid.x, y - grid.y, np.full((1, 1), channel, np.int32)))
    return sources


def _nearest(values: PerPixel) -> PerPixel:
    """Round to the nearest whole number, with halves going up."""
    return np.floor(values + 0.5).astype(np.int32) if values.dtype.kind == "f" else values.astype(np.int32)
