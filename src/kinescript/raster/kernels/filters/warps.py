"""Stages that displace pixels. Each warp is an inverse map, from a pixel to its source, in the effect's coordinates."""

from collections.abc import Callable

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.filters import Rgba, Warp
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.structs import LANES, Floats, Ints, Pointer
from kinescript.raster.kernels.core.tiles import fill_of, mark_materialised
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import (
    all_lanes,
    clamp,
    floor,
    fma,
    gather,
    maximum,
    minimum,
    splat,
    to_floats,
    to_ints,
    where,
)
from kinescript.raster.kernels.dsl.pointers import as_f32, view
from kinescript.raster.kernels.filters.maths import (
    TINY,
    Pair,
    cos_turns,
    folded,
    length,
    lerp,
    offsets,
    sin_turns,
    smoothstep,
    transformed,
)
from kinescript.raster.kernels.filters.sampling import copy_texels, sample_tile
from kinescript.raster.kernels.filters.surfaces import common_color
from kinescript.raster.kernels.filters.tiles import make_flat, rows_of, tiles_of

Move = Callable[[Floats, Floats, Warp], Pair]

MOST_REFLECTIONS = 16


@inlined
def least_lane(values: Floats, space: Pointer[Floats]) -> int:
    """Return the least of a vector's lanes, rounded down. `space` is scratch."""
    space[0] = floor(values)
    least = as_f32(space)[0]
    for lane in range(1, LANES):
        least = minimum(as_f32(space)[lane], least)
    return int(least)


@native
def source_color(warp: Warp, xs: Pointer[Floats], ys: Pointer[Floats]) -> Rgba:
    """Return the flat colour around all of a tile's source points, or null if there is none."""
    window, space = warp.picture.window, ys + TILE
    left, right, top, bottom = xs[0], xs[0], ys[0], ys[0]
    for x in range(1, TILE):
        left, right = minimum(left, xs[x]), maximum(right, xs[x])
        top, bottom = minimum(top, ys[x]), maximum(bottom, ys[x])
    x0, x1 = window.left + least_lane(left, space), window.left - least_lane(-right, space)
    y0, y1 = window.top + least_lane(top, space), window.top - least_lane(-bottom, space)
    space[0] = splat(0.0)
    return common_color(warp.picture, view(Rgba, space), x0, y0, x1, y1)


def warping(move: Move) -> Callable[[Band, Warp], None]:
    """Return the stage that resamples the picture through the inverse map `move`."""

    @native
    def stage(band: Band, warp: Warp) -> None:
        level, window, space, rows = band.levels[0], warp.picture.window, warp.space, rows_of(band)
        xs, ys = band.workspace, band.workspace + TILE
        width, height = float(window.right - window.left), float(window.bottom - window.top)
        center_x, center_y = splat(space.x - window.left), splat(space.y - window.top)
        level.opaque = 0
        first, end = tiles_of(window)
        for tile in range(first, end):
            moved = splat(0.0)
            for x in range(TILE):
                u, v = offsets(space, tile * TILE + x, rows)
                from_u, from_v = move(u, v, warp)
                moved += abs(from_u - u) + abs(from_v - v)
                across, down = transformed(warp.to_pixels, from_u, from_v)
                xs[x], ys[x] = clamp(across + center_x, -1.0, width), clamp(down + center_y, -1.0, height)
            color = source_color(warp, xs, ys)
            if color:
                make_flat(level, tile, color.channels)
                continue
            if all_lanes(moved == 0.0):
                copy_texels(band, warp, tile * TILE, level.columns + tile * TILE)
            else:
                sample_tile(warp, xs, ys, level.columns + tile * TILE)
            mark_materialised(fill_of(level, tile))

    return stage


@inlined
def turned(u: Floats, v: Floats, turns: Floats) -> Pair:
    cos, sin = cos_turns(turns), sin_turns(turns)
    return fma(u, cos, -v * sin), fma(u, sin, v * cos)


@inlined
def unswirled(u: Floats, v: Floats, warp: Warp) -> Pair:
    per_radius, turns = warp.numbers[0], warp.numbers[1]
    out = length(u, v) * per_radius
    if all_lanes(out >= 1.0):
        return u, v
    return turned(u, v, (smoothstep(out) - 1.0) * turns)


@inlined
def unrippled(u: Floats, v: Floats, warp: Warp) -> Pair:
    frequency, amplitude, phase = warp.numbers[0], warp.numbers[1], warp.numbers[2]
    r = length(u, v)
    waves = r * frequency
    stretch = fma(sin_turns(waves - phase) * smoothstep(waves), amplitude / maximum(r, TINY), 1.0)
    return u * stretch, v * stretch


@inlined
def in_wedge(u: Floats, v: Floats, warp: Warp) -> Pair:
    segments, turns, cos, sin = warp.numbers[0], warp.numbers[1], warp.numbers[2], warp.numbers[3]
    return folded(fma(u, cos, v * sin), fma(v, cos, u * -sin), segments, turns)


@inlined
def in_triangle(u: Floats, v: Floats, warp: Warp) -> Pair:
    """Fold a point into a kaleidoscope's wedge, which a chord closes as a third mirror."""
    segments, chord, cos, sin = warp.numbers[0], warp.numbers[1], warp.numbers[2], warp.numbers[3]
    normal_u, normal_v = warp.numbers[4], warp.numbers[5]
    u, v = folded(fma(u, cos, v * sin), fma(v, cos, u * -sin), segments, 0.0)
    for _ in range(MOST_REFLECTIONS):
        beyond = fma(u, normal_u, v * normal_v) - chord
        if all_lanes(beyond <= 0.0):
            break
        next_u, next_v = folded(fma(beyond, -2 * normal_u, u), fma(beyond, -2 * normal_v, v), segments, 0.0)
        u, v = where(beyond > 0.0, next_u, u), where(beyond > 0.0, next_v, v)
    return fma(u, cos, v * -sin), fma(u, sin, v * cos)


@inlined
def before_mirror(u: Floats, v: Floats, warp: Warp) -> Pair:
    is_level = warp.numbers[0] != 0.0
    return where(is_level, u, -abs(u)), where(is_level, -abs(v), v)


@inlined
def push_at(warp: Warp, places: Ints) -> Pair:
    """Return the displacement that some pixels of the map ask for, from -255 to 255."""
    pixels = gather(warp.map, places)
    alpha = to_floats(pixels >> 24)
    return to_floats(pixels & 0xFF) * 2.0 - alpha, to_floats(pixels >> 8 & 0xFF) * 2.0 - alpha


@inlined
def undisplaced(u: Floats, v: Floats, warp: Warp) -> Pair:
    gain, width, height = warp.numbers[0], int(warp.numbers[1]), int(warp.numbers[2])
    x, y = clamp(fma(u, warp.numbers[3], -0.5), 0.0, width), clamp(fma(v, warp.numbers[4], -0.5), 0.0, height)
    left, top = minimum(to_ints(x), width - 1), minimum(to_ints(y), height - 1)
    right, upper, lower = minimum(left + 1, width - 1), top * width, minimum(top + 1, height - 1) * width
    across, down = x - to_floats(left), y - to_floats(top)
    (a_u, a_v), (b_u, b_v) = push_at(warp, upper + left), push_at(warp, upper + right)
    (c_u, c_v), (d_u, d_v) = push_at(warp, lower + left), push_at(warp, lower + right)
    push_u = lerp(lerp(a_u, b_u, across), lerp(c_u, d_u, across), down)
    push_v = lerp(lerp(a_v, b_v, across), lerp(c_v, d_v, across), down)
    return fma(push_u, gain, u), fma(push_v, gain, v)


swirl, ripple, mirror, displace = map(warping, (unswirled, unrippled, before_mirror, undisplaced))
kaleidoscope, branching_kaleidoscope = map(warping, (in_wedge, in_triangle))
