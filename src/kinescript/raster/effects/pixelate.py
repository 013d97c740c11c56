"""Axis-aligned pixelation, which works on one axis at a time. The grid starts at the origin."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.abi.filters import RGB, RGBA, GridAxis, PixelGrid
from kinescript.raster.abi.geometry import TILE, tiles_in
from kinescript.raster.abi.structs import LANES
from kinescript.raster.effects.table import SMALLEST, EffectTarget, effect, within_unit
from kinescript.raster.fine import TRANSPARENT, Premultiplied, premultiplied
from kinescript.raster.memory import address
from kinescript.scene import effects
from kinescript.scene.commands import ALPHA, BLUE, GREEN, RED

OwnedAxis = tuple[GridAxis, object]
"""A `GridAxis`, and the arrays that it points at."""


def _reach(size: float, gap: float, *others: float) -> float | None:
    """Return one cell's size, or None if the gaps are coloured: they then fill the bounds, wherever the picture is."""
    return None if gap > 0 and others[-1] > 0 else max(size, 0) + max(gap, 0)


@effect(effects.MOSAIC, reach=_reach, columns=(0, 2, 4, 5, RED, GREEN, BLUE, ALPHA))
def average(target: EffectTarget, size: float, gap: float, wide: float, tall: float, *gap_color: float) -> None:
    """Each cell becomes its mean. The gaps are coloured within the bounds, which are `wide` by `tall`."""
    size = max(size, SMALLEST) + max(gap, 0)
    (left, top, right, bottom), (a, b, c, d, x, y) = target.chain.window, target.matrix
    across = _divide(right - left, x - left, size * math.hypot(a, c), gap / size)
    down = _divide(bottom - top, y - top, size * math.hypot(b, d), gap / size)
    _add_stages(target, across, down, wide, tall, premultiplied(*gap_color) if gap > 0 else None, False)


def sample_aligned(
    target: EffectTarget, width: float, height: float, gap: float, wide: float, tall: float, gap_color: Premultiplied
) -> None:
    """Fill unrotated rectangular cells with the colours at their centres. This is over twice as quick as a warp."""
    (left, top, right, bottom), (a, _, _, d, x, y) = target.chain.window, target.matrix
    across = _divide_for_samples(right - left, x - left, a, width, gap, wide, target.scale)
    down = _divide_for_samples(bottom - top, y - top, d, height, gap, tall, target.scale)
    _add_stages(target, across, down, wide, tall, gap_color if gap else None, gap > 0)


def _add_stages(
    target: EffectTarget,
    across: OwnedAxis,
    down: OwnedAxis,
    wide: float,
    tall: float,
    gap_fill: Premultiplied | None,
    is_outlined: bool,
) -> None:
    """Add the stages that reduce the cells and paint them. `gap_fill` is None if there are no gaps."""
    chain = target.chain
    if gap_fill:
        chain.add_alpha()
    channels, pitch = RGB if chain.is_opaque else RGBA, tiles_in(across[0].count) * LANES
    means = chain.memory("cells", channels, chain.bands * TILE, pitch)
    bounds = target.space(wide / 2, tall / 2), abs(wide) / 2, abs(tall) / 2
    grid = PixelGrid(
        across[0], down[0], channels, address(means), pitch, (gap_fill or TRANSPARENT,), *bounds, is_outlined
    )
    chain.add("pixelate.average_across", grid, across, down)
    chain.sweep()
    chain.add("pixelate.paint_cells", grid)


@lru_cache(maxsize=8)
def _divide(count: int, origin: float, size: float, gap: float) -> OwnedAxis:
    """Divide `count` pixels into cells that are averaged."""
    size = max(size, 1)
    edges = (np.arange(tiles_in(count) * TILE + 1) - origin % size) / size
    tile = 1 - within_unit(gap)
    tile_so_far = np.floor(edges) * tile + np.clip(edges % 1 - (1 - tile) / 2, 0, tile)
    return _axis(np.floor(edges[:count] + 0.5 / size), np.diff(tile_so_far) * size, is_sampled=False)


@lru_cache(maxsize=8)
def _divide_for_samples(
    count: int, origin: float, axis_scale: float, size: float, gap: float, extent: float, scale: float
) -> OwnedAxis:
    """Divide pixels into cells that are sampled. `axis_scale` is this axis's pixels to a unit; `scale` the mean."""
    places = (np.arange(tiles_in(count) * TILE) + 0.5 - origin) / axis_scale
    centres = (np.floor(places / (size + gap)) + 0.5) * (size + gap)
    distances = np.clip((abs(places - centres) - size / 2) * scale, -1, 1)
    middle, last = extent / 2, max(abs(extent) / 2 - 0.5 / scale, 0)
    centres = np.where(abs(places - middle) <= abs(middle), centres.clip(middle - last, middle + last), centres)
    centres = np.clip(centres[:count] * axis_scale + origin - 0.5, 0, count - 1)
    return _axis(centres, distances if gap else np.ones_like(distances), is_sampled=True)


def _axis(cells: NDArray[np.float64], solid: NDArray[np.float64], is_sampled: bool) -> OwnedAxis:
    """`cells` has a number for each pixel that is the same throughout its cell: for a sampled one, its centre."""
    changes = np.flatnonzero(np.diff(cells)) + 1
    starts = np.concatenate(([0], changes, [len(cells)])).astype(np.int32)
    cell_of = np.searchsorted(changes, np.arange(len(solid)), "right").astype(np.int32)
    arrays = [starts, cell_of, solid.astype(np.float32)] + [cells[starts[:-1]].astype(np.float32)] * is_sampled
    return GridAxis(len(changes) + 1, *map(address, arrays)), arrays
