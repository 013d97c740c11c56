"""Upright pixelation, which works on one axis at a time. The grid starts at the origin."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.brushes import NOTHING, Premultiplied
from kinescript.raster.effect_layout import RGB, RGBA, Division, Mosaic
from kinescript.raster.effects.table import SMALLEST, Target, effect, premultiplied, within_unit
from kinescript.raster.layout import TILE, tiles_in
from kinescript.raster.structs import LANES, address
from kinescript.scene import effects
from kinescript.scene.rows import ALPHA, BLUE, GREEN, RED

Axis = tuple[Division, object]
"""A division, and the arrays that it points at."""


def _reach(size: float, gap: float, *others: float) -> float | None:
    """Coloured gaps fill the bounds, wherever the picture is."""
    return None if gap > 0 and others[-1] > 0 else max(size, 0) + max(gap, 0)


@effect(effects.MOSAIC, reach=_reach, columns=(0, 2, 4, 5, RED, GREEN, BLUE, ALPHA))
def average(target: Target, size: float, gap: float, wide: float, tall: float, *gap_color: float) -> None:
    """Each cell becomes its mean. The gaps are coloured within the bounds, which are `wide` by `tall`."""
    size = max(size, SMALLEST) + max(gap, 0)
    (left, top, right, bottom), (a, b, c, d, x, y) = target.chain.window, target.matrix
    across = _divide(right - left, x - left, size * math.hypot(a, c), gap / size)
    down = _divide(bottom - top, y - top, size * math.hypot(b, d), gap / size)
    _add_stages(target, across, down, wide, tall, premultiplied(*gap_color) if gap > 0 else None, False)


def sample_upright(
    target: Target, width: float, height: float, gap: float, wide: float, tall: float, gap_color: Premultiplied
) -> None:
    """Rectangular cells that nothing turns, in the colours at their centres. This is over twice as quick as a warp."""
    (left, top, right, bottom), (a, _, _, d, x, y) = target.chain.window, target.matrix
    across = _divide_for_samples(right - left, x - left, a, width, gap, wide, target.scale)
    down = _divide_for_samples(bottom - top, y - top, d, height, gap, tall, target.scale)
    _add_stages(target, across, down, wide, tall, gap_color if gap else None, gap > 0)


def _add_stages(
    target: Target, across: Axis, down: Axis, wide: float, tall: float, grout: Premultiplied | None, is_outlined: bool
) -> None:
    """`grout` is None if there are no gaps."""
    chain = target.chain
    if grout:
        chain.give_alpha()
    channels, pitch = RGB if chain.is_opaque else RGBA, tiles_in(across[0].count) * LANES
    means = chain.memory("cells", channels, chain.bands * TILE, pitch)
    bounds = target.frame(wide / 2, tall / 2), abs(wide) / 2, abs(tall) / 2
    mosaic = Mosaic(across[0], down[0], channels, address(means), pitch, (grout or NOTHING,), *bounds, is_outlined)
    chain.add("mosaic.average_across", mosaic, across, down)
    chain.sweep()
    chain.add("mosaic.lay_cells", mosaic)


@lru_cache(maxsize=8)
def _divide(count: int, origin: float, size: float, gap: float) -> Axis:
    """So many pixels as cells that are averaged."""
    size = max(size, 1)
    edges = (np.arange(tiles_in(count) * TILE + 1) - origin % size) / size
    tile = 1 - within_unit(gap)
    tile_so_far = np.floor(edges) * tile + np.clip(edges % 1 - (1 - tile) / 2, 0, tile)
    return _axis(np.floor(edges[:count] + 0.5 / size), np.diff(tile_so_far) * size, is_sampled=False)


@lru_cache(maxsize=8)
def _divide_for_samples(
    count: int, origin: float, stretch: float, size: float, gap: float, extent: float, scale: float
) -> Axis:
    """So many pixels as cells that are sampled. `stretch` is this axis's pixels to a unit, and `scale` the mean."""
    places = (np.arange(tiles_in(count) * TILE) + 0.5 - origin) / stretch
    centres = (np.floor(places / (size + gap)) + 0.5) * (size + gap)
    distances = np.clip((abs(places - centres) - size / 2) * scale, -1, 1)
    middle, last = extent / 2, max(abs(extent) / 2 - 0.5 / scale, 0)
    centres = np.where(abs(places - middle) <= abs(middle), centres.clip(middle - last, middle + last), centres)
    centres = np.clip(centres[:count] * stretch + origin - 0.5, 0, count - 1)
    return _axis(centres, distances if gap else np.ones_like(distances), is_sampled=True)


def _axis(cells: NDArray[np.float64], solid: NDArray[np.float64], is_sampled: bool) -> Axis:
    """`cells` has a number for each pixel that is the same throughout its cell: for a sampled one, its centre."""
    changes = np.flatnonzero(np.diff(cells)) + 1
    starts = np.concatenate(([0], changes, [len(cells)])).astype(np.int32)
    cell_of = np.searchsorted(changes, np.arange(len(solid)), "right").astype(np.int32)
    arrays = [starts, cell_of, solid.astype(np.float32)] + [cells[starts[:-1]].astype(np.float32)] * is_sampled
    return Division(len(changes) + 1, *map(address, arrays)), arrays
