"""Shaped pixelation: a lattice of shapes, each in the colour that the picture has at its centre."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from kinescript.raster.abi.filters import CellLattice
from kinescript.raster.effects.pixelate import sample_aligned
from kinescript.raster.effects.table import SMALLEST, EffectTarget, effect
from kinescript.raster.effects.warps import begin_warp
from kinescript.raster.fine import premultiplied
from kinescript.scene import effects
from kinescript.scene.commands import ALPHA, BLUE, GREEN, RED

ROOT_3 = math.sqrt(3)


class Pattern(NamedTuple):
    """A lattice and its shape. The fields are those of `CellLattice`."""

    stage: str
    pitch: tuple[float, float]
    tip: float
    edge: tuple[float, float] = (0.0, 0.0)
    points: int = 1
    tessellates: bool = False
    """Whether the shapes cover the plane when the gap is 0."""


def _rectangles(width: float, height: float, gap: float) -> Pattern:
    return Pattern("rectangles", (width + gap, height + gap), height / 2, (0.0, width / 2), tessellates=True)


def _circles(size: float, _: float, gap: float) -> Pattern:
    return Pattern("circles", (size + gap, size + gap), size / 2)


def _stars(points: int, inner: float, size: float, _: float, gap: float) -> Pattern:
    """Return a pattern of stars. `inner` is the radius between the tips, as a fraction of the tips' own."""
    radius, half = size / 2, math.pi / points
    edge = radius * (inner * math.cos(half) - 1), radius * inner * math.sin(half)
    return Pattern("stars", (size + gap, size + gap), radius, edge, points)


def _polygons(points: int, side: float, _: float, gap: float) -> Pattern:
    """A regular polygon is a star whose inner corners are the middles of its sides."""
    size = side / math.sin(math.pi / points)
    return _stars(points, math.cos(math.pi / points), size, size, gap)


def _triangles(side: float, _: float, gap: float) -> Pattern:
    step = side + gap * ROOT_3
    return _polygons(3, side, side, gap)._replace(stage="triangles", pitch=(step, step * ROOT_3 / 2), tessellates=True)


def _hexagons(side: float, _: float, gap: float) -> Pattern:
    step = side + gap / ROOT_3
    return _polygons(6, side, side, gap)._replace(stage="hexagons", pitch=(3 * step, ROOT_3 * step), tessellates=True)


PatternOf = Callable[[float, float, float], Pattern]

PATTERNS: dict[int, PatternOf] = {
    effects.RECTANGLES: _rectangles,
    effects.CIRCLES: _circles,
    effects.TRIANGLES: _triangles,
    effects.PENTAGONS: partial(_polygons, 5),
    effects.HEXAGONS: _hexagons,
    effects.PENTAGRAMS: partial(_stars, 5, (3 - math.sqrt(5)) / 2),
    effects.HEXAGRAMS: partial(_stars, 6, 1 / ROOT_3),
}


def _pattern(pattern_of: PatternOf, width: float, height: float, gap: float) -> tuple[Pattern, bool]:
    """Return the pattern for some arguments, and whether it has gaps."""
    pattern = pattern_of(max(width, SMALLEST), max(height, SMALLEST), max(gap, 0))
    return pattern, gap > 0 or not pattern.tessellates


def _reach(pattern_of: PatternOf, *values: float) -> float | None:
    """Return one cell's size, or None if the gaps are coloured: they then fill the bounds, wherever the picture is."""
    pattern, has_gaps = _pattern(pattern_of, *values[:3])
    return None if has_gaps and values[-1] > 0 else math.hypot(*pattern.pitch)


def _pixelate(pattern_of: PatternOf, target: EffectTarget, *values: float) -> None:
    width, height, gap, angle, wide, tall, *gap_color = values
    pattern, has_gaps = _pattern(pattern_of, width, height, gap)
    if pattern_of is _rectangles and not (angle or target.matrix[1] or target.matrix[2]):
        sizes = max(width, SMALLEST), max(height, SMALLEST), max(gap, 0)
        sample_aligned(target, *sizes, wide, tall, premultiplied(*gap_color))
        return
    halves = abs(wide) / 2, abs(tall) / 2
    lasts = [max(half - 0.5 / target.scale, 0) for half in halves]
    warp = begin_warp(target, wide / 2, tall / 2)
    grid = *halves, *lasts, math.cos(angle), math.sin(angle), *pattern.pitch
    shape = pattern.points, pattern.tip, *pattern.edge, target.scale
    target.chain.add(f"cells.{pattern.stage}", CellLattice(warp, *grid, *shape, has_gaps, (premultiplied(*gap_color),)))


for _option, _pattern_of in PATTERNS.items():
    effect(_option, partial(_reach, _pattern_of), (*range(6), RED, GREEN, BLUE, ALPHA))(partial(_pixelate, _pattern_of))
