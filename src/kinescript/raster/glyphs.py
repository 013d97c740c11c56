"""Fills the caches in which kernels look up glyphs: their artwork, and their coverage masks at each size."""

from collections.abc import Callable
from ctypes import sizeof
from functools import reduce
from math import ceil, floor

import numpy as np
from numpy.typing import NDArray

from kinescript.paths.path import Path
from kinescript.raster.abi.resources import (
    MASK_PHASES,
    MASK_SIZE_BITS,
    MASK_SIZE_STEPS,
    RESOLUTION_SHIFT,
    GlyphArtwork,
    GlyphMask,
    HashSlot,
    HashTable,
    PackedPath,
    hash_slot,
)
from kinescript.raster.abi.structs import LANES
from kinescript.raster.bitmaps import mips_of
from kinescript.raster.memory import address, location
from kinescript.scene.resources import LEAST_RESOLUTION, GlyphPicture, GlyphSource

BUDGET = 48 << 20
"""The most bytes that each cache may hold."""
ENTRY_OVERHEAD = 1024
FIRST_CAPACITY = 1024

Rasterise = Callable[[Path, float, float, float, int, int], NDArray[np.float32]]
"""A function that returns a path's coverage, given its scale, the position of its origin, a width and a height."""


def pack_path(path: Path) -> bytes:
    """Lay a path out as a `PackedPath`, padded to a multiple of 8 bytes so that what follows stays aligned."""
    verbs = path.verbs.tobytes()
    head = PackedPath(points=len(path.points), verbs=len(verbs))
    return b"".join((bytes(head), path.points.tobytes(), verbs, bytes(-len(verbs) % 8)))


class CacheTable:
    """A `HashTable` that Python adds to and kernels read. Nothing is evicted: a full table is replaced."""

    def __init__(self) -> None:
        self._table = HashTable()
        self._owners: dict[int, tuple[int, object]] = {}
        self.address = location(self._table)
        self.size = 0
        self._rebuild(FIRST_CAPACITY)

    def __contains__(self, key: int) -> bool:
        return key in self._owners

    def add(self, key: int, value: int, owner: object, size: int) -> None:
        """Map a key to the address `value`, which `owner` keeps valid. `size` counts against the budget."""
        self._owners[key] = value, owner
        self.size += size
        if 2 * len(self._owners) > len(self._slots):
            self._rebuild(2 * len(self._slots))
        else:
            self._insert(key, value)

    def _rebuild(self, capacity: int) -> None:
        self._slots = (HashSlot * capacity)()
        for key, (value, _) in self._owners.items():
            self._insert(key, value)
        self._table.slots, self._table.mask = location(self._slots), capacity - 1

    def _insert(self, key: int, value: int) -> None:
        mask = len(self._slots) - 1
        index = hash_slot(key, mask)
        while self._slots[index].value:
            index = (index + 1) & mask
        self._slots[index] = HashSlot(key, value)


def add_glyph(table: CacheTable, key: int, source: GlyphSource) -> None:
    resolution, number = divmod(key, 1 << RESOLUTION_SHIFT)
    artwork = source.artwork(number, resolution or LEAST_RESOLUTION)
    if isinstance(artwork, GlyphPicture):
        mips = mips_of(artwork.bitmap)
        glyph = GlyphArtwork(
            None, mips.address, artwork.x, artwork.y, artwork.x + artwork.width, artwork.y + artwork.height
        )
        table.add(key, location(glyph), (glyph, mips), 2 * artwork.bitmap.pixels.nbytes + sizeof(GlyphArtwork))
    else:
        packed = np.frombuffer(pack_path(artwork), np.uint8)
        glyph = GlyphArtwork(address(packed) if len(artwork.points) else None, None, *_bounds(artwork))
        glyph.steady = source.is_steady(number)
        table.add(key, location(glyph), (glyph, packed), packed.nbytes + ENTRY_OVERHEAD)


def mask_cost(key: int) -> int:
    """Estimate the bytes that a glyph mask takes."""
    return round((_split(key)[1] + 2) * MASK_PHASES) ** 2 // 2 + ENTRY_OVERHEAD


def add_mask(table: CacheTable, key: int, source: GlyphSource, rasterise: Rasterise) -> None:
    """Rasterise the `GlyphMask` for a key, and cache it."""
    number, size = _split(key)
    path = source.artwork(number)
    assert isinstance(path, Path)
    x0, y0, x1, y1 = (side * size for side in _bounds(path))
    left, top = floor(x0) - 1, floor(y0) - 1
    width, height = ceil(x1) - left, ceil(y1) - top

    # Draw the glyph on the subpixel grid, then box-filter one pixel's worth at each position of that grid.
    n = MASK_PHASES
    fine = rasterise(path, size * n, -left * n, -top * n, (width + 2) * n - 1, (height + 2) * n - 1)
    across = reduce(np.add, [fine[:, k : k + (width + 1) * n] for k in range(n)])
    samples = reduce(np.add, [across[k : k + (height + 1) * n] for k in range(n)])
    coverage = np.zeros((width + 1) * (height + 1) * n * n + 2 * LANES, np.uint8)  # Loads overhang both ends.
    by_column = (samples * (255 / n**2) + 0.5).astype(np.uint8).reshape(height + 1, n, -1).transpose(2, 1, 0)
    coverage[LANES:-LANES] = by_column.ravel()
    mask = GlyphMask(address(coverage) + LANES, left, top, width, height)
    table.add(key, location(mask), (mask, coverage), mask_cost(key))


def _split(key: int) -> tuple[int, float]:
    number, steps = divmod(key, 1 << MASK_SIZE_BITS)
    return number, steps / MASK_SIZE_STEPS


def _bounds(path: Path) -> list[float]:
    return [*path.points.min(axis=0).tolist(), *path.points.max(axis=0).tolist()] if len(path.points) else [0.0] * 4
