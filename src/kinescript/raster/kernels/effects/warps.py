"""Stages that move pixels about. Each says where a pixel comes from, in the effect's own coordinates."""

from collections.abc import Callable

from kinescript.raster.band_layout import Band
from kinescript.raster.effect_layout import Tint, Warp
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.effects.maths import (
    TINY,
    Pair,
    cos_turns,
    from_whole,
    offsets,
    sin_turns,
    smoothstep,
    transformed,
    turns_from_axis,
)
from kinescript.raster.kernels.effects.sampling import copy_texels, sample_tile
from kinescript.raster.kernels.effects.sheets import common_tint
from kinescript.raster.kernels.effects.tiles import make_flat, rows_of, tiles_of
from kinescript.raster.kernels.lanes import clamp, every, floor, fused, greater, lesser, spread, sqrt, where
from kinescript.raster.kernels.memory import as_f32, view
from kinescript.raster.kernels.pixels import mark_settled, wash_of
from kinescript.raster.layout import TILE
from kinescript.raster.structs import F32, LANES, Floats, Pointer

Move = Callable[[Floats, Floats, Pointer[F32]], Pair]


@inlined
def least_lane(values: Floats, space: Pointer[Floats]) -> int:
    """Rounded down."""
    space[0] = floor(values)
    least = as_f32(space)[0]
    for lane in range(1, LANES):
        least = lesser(as_f32(space)[lane], least)
    return int(least)


@native
def source_tint(warp: Warp, xs: Pointer[Floats], ys: Pointer[Floats]) -> Tint:
    """The one colour around all of a tile's points, or null."""
    window, space = warp.picture.window, ys + TILE
    left, right, top, bottom = xs[0], xs[0], ys[0], ys[0]
    for x in range(1, TILE):
        left, right = lesser(left, xs[x]), greater(right, xs[x])
        top, bottom = lesser(top, ys[x]), greater(bottom, ys[x])
    x0, x1 = window.left + least_lane(left, space), window.left - least_lane(-right, space)
    y0, y1 = window.top + least_lane(top, space), window.top - least_lane(-bottom, space)
    space[0] = spread(0.0)
    return common_tint(warp.picture, view(Tint, space), x0, y0, x1, y1)


def warping(move: Move) -> Callable[[Band, Warp], None]:
    @native
    def stage(band: Band, warp: Warp) -> None:
        level, window, frame, rows = band.levels[0], warp.picture.window, warp.frame, rows_of(band)
        xs, ys = band.workspace, band.workspace + TILE
        width, height = float(window.right - window.left), float(window.bottom - window.top)
        center_x, center_y = spread(frame.x - window.left), spread(frame.y - window.top)
        level.opaque = 0
        first, end = tiles_of(window)
        for tile in range(first, end):
            moved = spread(0.0)
            for x in range(TILE):
                u, v = offsets(frame, tile * TILE + x, rows)
                from_u, from_v = move(u, v, warp.numbers)
                moved += abs(from_u - u) + abs(from_v - v)
                across, down = transformed(warp.to_pixels, from_u, from_v)
                xs[x], ys[x] = clamp(across + center_x, -1.0, width), clamp(down + center_y, -1.0, height)
            tint = source_tint(warp, xs, ys)
            if tint:
                make_flat(level, tile, tint.channels)
                continue
            if every(moved == 0.0):
                copy_texels(band, warp, tile * TILE, level.columns + tile * TILE)
            else:
                sample_tile(warp, xs, ys, level.columns + tile * TILE)
            mark_settled(wash_of(level, tile))

    return stage


@inlined
def length(u: Floats, v: Floats) -> Floats:
    return sqrt(fused(u, u, v * v))


@inlined
def turned(u: Floats, v: Floats, turns: Floats) -> Pair:
    cos, sin = cos_turns(turns), sin_turns(turns)
    return fused(u, cos, -v * sin), fused(u, sin, v * cos)


@inlined
def unswirled(u: Floats, v: Floats, numbers: Pointer[F32]) -> Pair:
    per_radius, turns = numbers[0], numbers[1]
    out = length(u, v) * per_radius
    if every(out >= 1.0):
        return u, v
    return turned(u, v, (smoothstep(out) - 1.0) * turns)


@inlined
def unrippled(u: Floats, v: Floats, numbers: Pointer[F32]) -> Pair:
    frequency, amplitude, phase = numbers[0], numbers[1], numbers[2]
    r = length(u, v)
    waves = r * frequency
    stretch = fused(sin_turns(waves - phase) * smoothstep(waves), amplitude / greater(r, TINY), 1.0)
    return u * stretch, v * stretch


@inlined
def in_wedge(u: Floats, v: Floats, numbers: Pointer[F32]) -> Pair:
    segments, per_segment, period, per_period = numbers[0], numbers[1], numbers[2], numbers[3]
    turns, cos, sin = numbers[4], numbers[5], numbers[6]
    angle = turns_from_axis(fused(u, cos, v * sin), fused(v, cos, u * -sin))
    folded = fused(from_whole(angle * segments), per_segment, turns)
    r = from_whole(length(u, v) * per_period) * period
    return r * cos_turns(folded), r * sin_turns(folded)


@inlined
def before_mirror(u: Floats, v: Floats, is_level: Pointer[F32]) -> Pair:
    return where(is_level[0] != 0.0, u, -abs(u)), where(is_level[0] != 0.0, -abs(v), v)


swirl, ripple, kaleidoscope, mirror = map(warping, (unswirled, unrippled, in_wedge, before_mirror))
