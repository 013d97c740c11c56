"""Effects that move pixels about. Each says where a pixel comes from, and shares the bilinear sampling."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from kinescript.raster.effects.maths import (
    ONE,
    TINY,
    ZERO,
    Single,
    clamp,
    cos_turns,
    from_whole,
    inlined,
    larger,
    offset,
    sin_turns,
    smoothstep,
    transformed,
    turns_from_axis,
)
from kinescript.raster.effects.planes import Planes, Row, channels, plane_kernel, row, scratch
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
    _, height, width = target.surface.shape
    center, from_pixels, to_pixels = singles(*target.index(x, y)), target.from_pixels(), target.to_pixels()
    # A transparent rim spares the sampler any test for the edge.
    source = scratch("copy", 4, height + 3, width + 3)
    source[:, 0] = source[:, -2:] = source[:, :, 0] = source[:, :, -2:] = 0

    def copy(surface: Planes, top: int, bottom: int) -> None:
        source[:, top + 1 : bottom + 1, 1:-2] = surface[:, top:bottom]

    def resample(surface: Planes, top: int, bottom: int) -> None:
        for first in range(top, bottom, BAND):
            points = scratch("points", 2, min(BAND, bottom - first), width)
            _locate(points, first, from_pixels, center)
            move(points, *arguments)
            _sample(surface, first, source, points, to_pixels, center)

    target.each_strip(copy)
    target.each_strip(resample)


@plane_kernel
def _locate(points: Planes, top: int, from_pixels: Linear, center: Linear) -> None:
    for y in range(points.shape[1]):
        us, vs = row(points, 0, y), row(points, 1, y)
        for x in range(points.shape[2]):
            us[x], vs[x] = offset(from_pixels, center, x, top + y)


@plane_kernel
def _sample(surface: Planes, top: int, source: Planes, points: Planes, to_pixels: Linear, center: Linear) -> None:
    width, pitch = surface.shape[2], source.strides[1] // 4
    right, bottom = np.float32(width + 1), np.float32(surface.shape[1] + 1)
    reds, greens, blues, alphas = channels(source, 0)
    for y in range(points.shape[1]):
        xs, ys = row(points, 0, y), row(points, 1, y)
        for x in range(width):
            dx, dy = transformed(to_pixels, xs[x], ys[x])
            xs[x], ys[x] = clamp(dx + center[0] + ONE, ZERO, right), clamp(dy + center[1] + ONE, ZERO, bottom)
        red, green, blue, alpha = channels(surface, top + y)
        for x in range(width):
            column, line = np.int32(xs[x]), np.int32(ys[x])
            across, down, at = xs[x] - np.float32(column), ys[x] - np.float32(line), line * pitch + column
            red[x] = _bilinear(reds, at, pitch, across, down)
            green[x] = _bilinear(greens, at, pitch, across, down)
            blue[x] = _bilinear(blues, at, pitch, across, down)
            alpha[x] = _bilinear(alphas, at, pitch, across, down)


@inlined
def _bilinear(plane: Row, at: int, pitch: int, across: Single, down: Single) -> Single:
    upper = plane[at] + (plane[at + 1] - plane[at]) * across
    lower = plane[at + pitch] + (plane[at + pitch + 1] - plane[at + pitch]) * across
    return upper + (lower - upper) * down
