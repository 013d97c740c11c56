"""Pixelate with `average`: each cell is the mean of its pixels. The grid starts at the origin and is upright."""

import math
from functools import lru_cache

import numpy as np

from kinescript.raster.effect_layout import RGB, RGBA, Division, Mosaic
from kinescript.raster.effects.table import SMALLEST, Target, effect, premultiplied, within_unit
from kinescript.raster.layout import TILE, tiles_in
from kinescript.raster.structs import LANES, address
from kinescript.scene import effects
from kinescript.scene.rows import ALPHA, BLUE, GREEN, RED


def _reach(size: float, gap: float, *others: float) -> float | None:
    """Coloured gaps fill the bounds, wherever the picture is."""
    return None if gap > 0 and others[-1] > 0 else max(size, 0) + max(gap, 0)


@effect(effects.MOSAIC, reach=_reach, columns=(0, 2, 4, 5, RED, GREEN, BLUE, ALPHA))
def pixelate(target: Target, size: float, gap: float, wide: float, tall: float, *gap_color: float) -> None:
    """The gaps are coloured within the bounds, which are `wide` by `tall`, and transparent outside them."""
    chain, size = target.chain, max(size, SMALLEST) + max(gap, 0)
    (left, top, right, bottom), (a, b, c, d, x, y) = chain.window, target.matrix
    across, columns = _divide(right - left, x - left, size * math.hypot(a, c), gap / size)
    down, rows = _divide(bottom - top, y - top, size * math.hypot(b, d), gap / size)
    if gap > 0:
        chain.give_alpha()
    channels, pitch = RGB if chain.is_opaque else RGBA, tiles_in(across.count) * LANES
    means = chain.memory("cells", channels, chain.bands * TILE, pitch)
    bounds = target.frame(wide / 2, tall / 2), abs(wide) / 2, abs(tall) / 2
    mosaic = Mosaic(across, down, channels, address(means), pitch, (premultiplied(*gap_color),), *bounds)
    chain.add("mosaic.average_across", mosaic, columns, rows)
    chain.sweep()
    chain.add("mosaic.lay_cells", mosaic)


@lru_cache(maxsize=8)
def _divide(count: int, origin: float, size: float, gap: float) -> tuple[Division, object]:
    """So many pixels as cells, and the arrays that they are in."""
    size, padded = max(size, 1), tiles_in(count) * TILE
    edges = (np.arange(padded + 1) - origin % size) / size
    changes = np.flatnonzero(np.diff(np.floor(edges[:count] + 0.5 / size))) + 1
    starts = np.concatenate(([0], changes, [count])).astype(np.int32)
    cell_of = np.searchsorted(changes, np.arange(padded), "right").astype(np.int32)
    tile = 1 - within_unit(gap)
    tile_so_far = np.floor(edges) * tile + np.clip(edges % 1 - (1 - tile) / 2, 0, tile)
    solid = (np.diff(tile_so_far) * size).astype(np.float32)
    return Division(len(changes) + 1, address(starts), address(cell_of), address(solid)), (starts, cell_of, solid)
