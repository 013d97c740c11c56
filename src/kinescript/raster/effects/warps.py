"""Effects that move pixels about. Each says where a pixel comes from, as an offset from the effect's centre."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from kinescript.raster.effects.maths import (
    ONE,
    TINY,
    Single,
    cos_turns,
    from_whole,
    inlined,
    larger,
    offset,
    sin_turns,
    smoothstep,
    turns_from_axis,
)
from kinescript.raster.effects.planes import Planes, plane_kernel, row, scratch
from kinescript.raster.effects.sampling import interleaved_copy, sample
from kinescript.raster.effects.table import SMALLEST, Linear, Target, effect, singles
from kinescript.scene import effects

BAND = 32
"""Rows whose sources are worked out in one go: few enough to stay in the cache until they are sampled."""


@effect(effects.SWIRL, reach=None)
def swirl(target: Target, x: float, y: float, radius: float, angle: float) -> None:
    if radius > SMALLEST and angle:
        _warp(target.around(x, y, radius), x, y, _swirl, *singles(1 / radius, angle / math.tau))


@plane_kernel
def _swirl(points: Planes, per_radius: Single, turns: Single) -> None:
    for y in range(points.shape[1]):
        us, vs = row(points, 0, y), row(points, 1, y)
        for x in range(points.shape[2]):
            u, v = us[x], vs[x]
            back = turns * (smoothstep(np.sqrt(u * u + v * v) * per_radius) - ONE)
            us[x], vs[x] = _turned(u, v, back)


@effect(effects.RIPPLE, reach=lambda x, y, wavelength, amplitude, phase: abs(amplitude))
def ripple(target: Target, x: float, y: float, wavelength: float, amplitude: float, phase: float) -> None:
    if wavelength > SMALLEST and amplitude:
        _warp(target, x, y, _ripple, *singles(1 / wavelength, amplitude, phase % 1))


@plane_kernel
def _ripple(points: Planes, frequency: Single, amplitude: Single, phase: Single) -> None:
    for y in range(points.shape[1]):
        us, vs = row(points, 0, y), row(points, 1, y)
        for x in range(points.shape[2]):
            u, v = us[x], vs[x]
            r = np.sqrt(u * u + v * v)
            waves = r * frequency
            stretch = ONE + amplitude * sin_turns(waves - phase) * smoothstep(waves) / larger(r, TINY)
            us[x], vs[x] = u * stretch, v * stretch


@effect(effects.KALEIDOSCOPE, reach=None)
def kaleidoscope(
    target: Target, x: float, y: float, segments: float, branches: float, angle: float, radius: float
) -> None:
    # Distance is folded to and fro within the first ring; one branch makes that ring wider than any picture.
    ring = max(radius / branches, SMALLEST) if branches > 1 else 1e12
    _warp(target, x, y, _kaleidoscope, *singles(max(segments, 1), angle / math.tau % 1, 2 * ring))


@plane_kernel
def _kaleidoscope(points: Planes, segments: Single, turns: Single, period: Single) -> None:
    per_segment, per_period = ONE / segments, ONE / period
    for y in range(points.shape[1]):
        us, vs = row(points, 0, y), row(points, 1, y)
        for x in range(points.shape[2]):
            u, v = _turned(us[x], vs[x], -turns)
            folded = turns + from_whole(turns_from_axis(u, v) * segments) * per_segment
            r = from_whole(np.sqrt(u * u + v * v) * per_period) * period
            us[x], vs[x] = r * cos_turns(folded), r * sin_turns(folded)


@effect(effects.MIRROR_X, reach=None)
def mirror_x(target: Target, x: float) -> None:
    _mirror(target, x, 0, axis=0)


@effect(effects.MIRROR_Y, reach=None)
def mirror_y(target: Target, y: float) -> None:
    _mirror(target, 0, y, axis=1)


def _mirror(target: Target, x: float, y: float, axis: int) -> None:
    lines = target.surface if axis else target.surface.swapaxes(1, 2)
    last = 2 * target.index(x, y)[axis]
    upright = target.matrix[1] == target.matrix[2] == 0 and target.matrix[3 * axis] > 0
    if upright and last == lines.shape[1] - 1:  # Pixels fall on pixels, as they do on any whole frame.
        half = lines.shape[1] // 2
        for plane in lines:
            plane[::-1][:half] = plane[:half]
    else:
        _warp(target, x, y, lambda points: np.copysign(points[axis], -1, out=points[axis]))


@inlined
def _turned(u: Single, v: Single, turns: Single) -> tuple[Single, Single]:
    cos, sin = cos_turns(turns), sin_turns(turns)
    return u * cos - v * sin, u * sin + v * cos


def _warp(target: Target, x: float, y: float, move: Callable[..., object], *arguments: Any) -> None:
    """`move(points, *arguments)` changes offsets from (x, y), in two planes, into those of their sources."""
    center, from_pixels, to_pixels = singles(*target.index(x, y)), target.from_pixels(), target.to_pixels()
    source = interleaved_copy(target)

    def resample(surface: Planes, top: int, bottom: int) -> None:
        for first in range(top, bottom, BAND):
            points = scratch("points", 2, min(BAND, bottom - first), surface.shape[2])
            _locate(points, first, from_pixels, center)
            move(points, *arguments)
            sample(surface, first, source, points, to_pixels, center)

    target.each_strip(resample)


@plane_kernel
def _locate(points: Planes, top: int, from_pixels: Linear, center: Linear) -> None:
    for y in range(points.shape[1]):
        us, vs = row(points, 0, y), row(points, 1, y)
        for x in range(points.shape[2]):
            us[x], vs[x] = offset(from_pixels, center, x, top + y)
