"""The tables in which kernels look up glyphs: their artwork, and stamps of their coverage at each size."""

from collections.abc import Callable
from ctypes import sizeof
from functools import reduce
from math import ceil, floor

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.bitmaps import mips_of
from kinescript.raster.resource_layout import (
    RESOLUTION_SHIFT,
    STAMP_PHASES,
    STAMP_SIZE_BITS,
    STAMP_SIZE_STEPS,
    Glyph,
    Outline,
    Slot,
    Stamp,
    Table,
    hash_slot,
)
from kinescript.raster.structs import LANES, address, location
from kinescript.scene.resources import LEAST_RESOLUTION, GlyphPicture, GlyphSource, Path

BUDGET = 48 << 20
"""Bytes, for each table."""
ENTRY_OVERHEAD = 1024
FIRST_CAPACITY = 1024

Rasterise = Callable[[Path, float, float, float, int, int], NDArray[np.float32]]
"""Gives a path's coverage from its scale, the position of its origin, and a width and a height."""


def pack_path(path: Path) -> bytes:
    """As `Outline` describes. The length is a multiple of 8, so what follows it stays aligned."""
    verbs = path.verbs.tobytes()
    head = Outline(points=len(path.points), verbs=len(verbs))
    return b"".join((bytes(head), path.points.tobytes(), verbs, bytes(-len(verbs) % 8)))


class Entries:
    """A hash table that Python adds to and kernels read. Nothing leaves it: a full one is replaced."""

    def __init__(self) -> None:
        self._table = Table()
        self._owners: dict[int, tuple[int, object]] = {}
        self.address = location(self._table)
        self.size = 0
        self._rebuild(FIRST_CAPACITY)

    def __contains__(self, key: int) -> bool:
        return key in self._owners

    def add(self, key: int, value: int, owner: object, size: int) -> None:
        """`value` is an address, which `owner` keeps valid."""
        self._owners[key] = value, owner
        self.size += size
        if 2 * len(self._owners) > len(self._slots):
            self._rebuild(2 * len(self._slots))
        else:
            self._insert(key, value)

    def _rebuild(self, capacity: int) -> None:
        self._slots = (Slot * capacity)()
        for key, (value, _) in self._owners.items():
            self._insert(key, value)
        self._table.slots, self._table.mask = location(self._slots), capacity - 1

    def _insert(self, key: int, value: int) -> None:
        mask = len(self._slots) - 1
        index = hash_slot(key, mask)
        while self._slots[index].value:
            index = (index + 1) & mask
        self._slots[index] = Slot(key, value)


def add_glyph(table: Entries, key: int, source: GlyphSource) -> None:
    resolution, number = divmod(key, 1 << RESOLUTION_SHIFT)
    artwork = source.artwork(number, resolution or LEAST_RESOLUTION)
    if isinstance(artwork, GlyphPicture):
        mips = mips_of(artwork.bitmap)
        glyph = Glyph(None, mips.address, artwork.x, artwork.y, artwork.x + artwork.width, artwork.y + artwork.height)
        table.add(key, location(glyph), (glyph, mips), 2 * artwork.bitmap.pixels.nbytes + sizeof(Glyph))
    else:
        packed = np.frombuffer(pack_path(artwork), np.uint8)
        glyph = Glyph(address(packed) if len(artwork.points) else None, None, *_bounds(artwork))
        glyph.steady = source.is_steady(number)
        table.add(key, location(glyph), (glyph, packed), packed.nbytes + ENTRY_OVERHEAD)


def stamp_cost(key: int) -> int:
    """About how many bytes a stamp takes."""
    return round((_split(key)[1] + 2) * STAMP_PHASES) ** 2 // 2 + ENTRY_OVERHEAD


def add_stamp(table: Entries, key: int, source: GlyphSource, rasterise: Rasterise) -> None:
    number, size = _split(key)
    path = source.artwork(number)
    assert isinstance(path, Path)
    x0, y0, x1, y1 = (side * size for side in _bounds(path))
    left, top = floor(x0) - 1, floor(y0) - 1
    width, height = ceil(x1) - left, ceil(y1) - top

    # Draw it on the fine grid, then sum a pixel's worth of that at each of the grid's positions.
    n = STAMP_PHASES
    fine = rasterise(path, size * n, -left * n, -top * n, (width + 2) * n - 1, (height + 2) * n - 1)
    across = reduce(np.add, [fine[:, k : k + (width + 1) * n] for k in range(n)])
    samples = reduce(np.add, [across[k : k + (height + 1) * n] for k in range(n)])
    coverage = np.zeros((width + 1) * (height + 1) * n * n + 2 * LANES, np.uint8)  # Loads overhang both ends.
    by_column = (samples * (255 / n**2) + 0.5).astype(np.uint8).reshape(height + 1, n, -1).transpose(2, 1, 0)
    coverage[LANES:-LANES] = by_column.ravel()
    stamp = Stamp(address(coverage) + LANES, left, top, width, height)
    table.add(key, location(stamp), (stamp, coverage), stamp_cost(key))


def _split(key: int) -> tuple[int, float]:
    number, steps = divmod(key, 1 << STAMP_SIZE_BITS)
    return number, steps / STAMP_SIZE_STEPS


def _bounds(path: Path) -> list[float]:
    return [*path.points.min(axis=0).tolist(), *path.points.max(axis=0).tolist()] if len(path.points) else [0.0] * 4
