"""Linear and radial gradients. As in CSS, stops are interpolated in premultiplied sRGB."""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import TILE, Plane
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.passes import STOP_SIZE, DrawCommand
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import F32, Pointer, Struct
from kinescript.raster.kernels.core.bins import MIN_COLOR, allocate, has_room, modifier_of
from kinescript.raster.kernels.core.matrix import direction, length, set_plane
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import clamp, fma, maximum, saturate, splat, sqrt
from kinescript.raster.kernels.dsl.pointers import after, as_u8, size_of, view
from kinescript.raster.kernels.shapes.edges import values_down
from kinescript.scene import commands

STEEPEST = 1e7
"""The rate of a hard transition, between two stops at the same offset."""


class Ramp(Struct):
    """The part of a gradient from one stop to the next. `rate` is one over its length."""

    offset: F32
    rate: F32
    red: F32
    green: F32
    blue: F32
    alpha: F32
    to_red: F32
    to_green: F32
    to_blue: F32
    to_alpha: F32
    """The `to_…` fields are how much each channel changes along the ramp."""


class GradientPaint(Struct):
    """A gradient in pixels, followed by a `Ramp` for each stop. A pixel's offset is `u`, or if radial |(u, v)|."""

    u: Plane
    v: Plane
    radial: int
    count: int
    half_range: float
    """The most that an offset in a tile differs from the one at the tile's centre."""


@native
def prepare_gradient(state: BinState, shape: DrawCommand) -> int:
    """Make a shape's gradient the current paint. Returns 0 if the shape cannot be drawn."""
    command = modifier_of(state, commands.LINEAR_GRADIENT, commands.RADIAL_GRADIENT)
    count = command.count // STOP_SIZE if command else 0
    size = size_of(GradientPaint) + count * size_of(Ramp)
    if not count or not has_room(state, size):
        return 0
    gradient = view(GradientPaint, allocate(state, size))
    u, v, x, y = gradient.u, gradient.v, command.values[0], command.values[1]
    gradient.radial, gradient.count = command.kind == commands.RADIAL_GRADIENT, count
    along_x, along_y, extent = 1.0, 0.0, command.values[2]
    if not gradient.radial:
        along_x, along_y, extent = direction(command.values[2] - x, command.values[3] - y)
    set_plane(u, state.ctm, x, y, along_x / extent, along_y / extent)
    set_plane(v, state.ctm, x, y, 0.0, 1 / extent if gradient.radial else 0.0)
    gradient.half_range = length(abs(u.x) + abs(u.y), abs(v.x) + abs(v.y)) * (TILE / 2)
    if not (extent > 0.0 and gradient.half_range < STEEPEST):  # With no extent, every pixel is past the last stop.
        u.x = u.y = gradient.half_range = 0.0
        u.constant, gradient.radial = 2.0, 0

    ramps, offset, opaque = after(Ramp, gradient), 0.0, True
    for index in range(count):
        stop, made = state.rpass.numbers + (command.start + index * STOP_SIZE), ramps[index]
        previous, offset = offset, clamp(stop[0], offset, 1.0)
        made.offset = offset
        made.rate = made.to_red = made.to_green = made.to_blue = made.to_alpha = 0.0
        alpha = saturate(stop[4])
        made.red, made.green = saturate(stop[1]) * alpha, saturate(stop[2]) * alpha
        made.blue, made.alpha = saturate(stop[3]) * alpha, alpha
        opaque = opaque and stop[4] >= 1.0
        if index:
            before = ramps[index - 1]
            before.rate = 1 / maximum(offset - previous, 1 / STEEPEST)
            before.to_red, before.to_green = made.red - before.red, made.green - before.green
            before.to_blue, before.to_alpha = made.blue - before.blue, made.alpha - before.alpha
    state.shader, state.paint, state.opaque = RoutineId.SHADE_GRADIENT, as_u8(gradient), opaque
    state.needs |= 1 << RoutineId.SHADE_GRADIENT
    return 1


@inlined
def last_before(ramps: Pointer[Ramp], count: int, offset: float) -> int:
    """Return the index of the last stop before an offset, or 0 if there is none."""
    low, high = 0, count
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if ramps[middle].offset < offset else (low, middle)
    return low


@native
def shade_gradient(band: Band, item: DrawItem) -> int:
    """Shade a tile, using only the ramps that its offsets can fall in."""
    gradient, start = view(GradientPaint, item.paint), band.left & -TILE
    u, v, ramps, radial = gradient.u, gradient.v, after(Ramp, gradient), gradient.radial != 0
    x, y = start + TILE / 2, band.top + TILE / 2
    centre = u.x * x + u.y * y + u.constant
    if radial:
        centre = length(centre, v.x * x + v.y * y + v.constant)
    first = last_before(ramps, gradient.count, centre - gradient.half_range)
    end = clamp(last_before(ramps, gradient.count, centre + gradient.half_range) + 1, first, gradient.count - 1)

    if end - first > 1:
        shade_columns(band, item, first, end, radial)
    elif radial:  # Each call is inlined, so these have no loop over the stops.
        shade_columns(band, item, first, first + 1, True)
    else:
        shade_columns(band, item, first, first + 1, False)
    return 1


@inlined
def shade_columns(band: Band, item: DrawItem, first: int, end: int, radial: bool) -> None:
    """Shade a tile as the sum of the ramps from `first` to `end`, each clamped, which needs no search per pixel."""
    gradient, start = view(GradientPaint, item.paint), band.left & -TILE
    u, v, ramps, source, opaque = gradient.u, gradient.v, after(Ramp, gradient), band.source, item.opaque
    base, with_alpha = ramps[first], band.with_alpha
    rate, origin = base.rate, base.offset
    r, g, b, a = base.red, base.green, base.blue, base.alpha
    dr, dg, db, da = base.to_red, base.to_green, base.to_blue, base.to_alpha
    first_u, first_v, step_u, step_v = values_down(band, u, start, 0.0), values_down(band, v, start, 0.0), u.x, v.x
    columns = splat(float(band.left - start))
    for column in range(band.left - start, band.right - start):
        offset = fma(columns, step_u, first_u)
        if radial:
            other = fma(columns, step_v, first_v)
            offset = sqrt(fma(offset, offset, other * other))
        columns += 1.0
        amount = saturate((offset - origin) * rate)
        red, green, blue, alpha = fma(amount, dr, r), fma(amount, dg, g), fma(amount, db, b), fma(amount, da, a)
        for index in range(first + 1, end):
            here = ramps[index]
            amount = saturate((offset - here.offset) * here.rate)
            red, green = fma(amount, here.to_red, red), fma(amount, here.to_green, green)
            blue, alpha = fma(amount, here.to_blue, blue), fma(amount, here.to_alpha, alpha)
        if not opaque:
            red, green, blue = maximum(red, MIN_COLOR), maximum(green, MIN_COLOR), maximum(blue, MIN_COLOR)
        pixels = source[column]
        pixels.red, pixels.green, pixels.blue = red, green, blue
        if with_alpha:
            pixels.alpha = alpha
