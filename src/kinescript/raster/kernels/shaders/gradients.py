"""Linear and radial gradients. As in CSS, stops are interpolated in premultiplied sRGB.

They are dithered, so that a slow one shows no bands at eight bits. The dither is under half a level, so a colour that
eight bits can hold stays exact.
"""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import TILE, Matrix, Plane
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import F32, Floats, Pointer, Struct
from kinescript.raster.kernels.core.bins import MIN_COLOR, allocate, has_room, modifier_of
from kinescript.raster.kernels.core.matrix import concatenate, direction, length, set_plane
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import clamp, floor, fma, iota, maximum, minimum, saturate, splat, sqrt
from kinescript.raster.kernels.dsl.pointers import after, as_u8, size_of, view
from kinescript.raster.kernels.shapes.edges import values_down
from kinescript.scene import commands
from kinescript.scene.commands import FARTHEST_FOCUS, STOP_SIZE, Spread
from kinescript.scene.fields import LinearGradient, RadialGradient, Stop

STEEPEST = 1e7
"""The rate of a hard transition, between two stops at the same offset."""
LEVEL = 1 / 255
MOST_GAIN = 64.0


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
    gain: F32
    """A step along the ramp that is this many times a level changes its fastest channel by one level."""


class GradientPaint(Struct):
    """A gradient in pixels, followed by a `Ramp` for each stop. A pixel's offset is `u`, or if radial |(u, v)|."""

    u: Plane
    v: Plane
    radial: int
    count: int
    half_range: float
    """The most that an offset in a tile differs from the one at the tile's centre."""
    spread: int
    to_centre_u: float
    to_centre_v: float
    focus_radius: float
    """If it has a focal circle, (u, v) is measured from that, and the offset is that of the circle through it."""


@native
def prepare_gradient(state: BinState, shape: DrawCommand) -> int:
    """Make a shape's gradient the current paint. Returns 0 if the shape cannot be drawn."""
    command = modifier_of(state, commands.GRADIENTS)
    count = command.count // STOP_SIZE if command else 0
    size = size_of(GradientPaint) + count * size_of(Ramp)
    if not count or not has_room(state, size):
        return 0
    gradient = view(GradientPaint, allocate(state, size))
    gradient.count = count
    set_geometry(state, gradient, command)

    ramps, offset, opaque = after(Ramp, gradient), 0.0, True
    for index in range(count):
        stop, made = state.rpass.numbers + (command.start + index * STOP_SIZE), ramps[index]
        previous, offset = offset, clamp(stop[Stop.OFFSET], offset, 1.0)
        made.offset = offset
        made.rate = made.gain = made.to_red = made.to_green = made.to_blue = made.to_alpha = 0.0
        alpha = saturate(stop[Stop.ALPHA])
        made.red, made.green = saturate(stop[Stop.RED]) * alpha, saturate(stop[Stop.GREEN]) * alpha
        made.blue, made.alpha = saturate(stop[Stop.BLUE]) * alpha, alpha
        opaque = opaque and stop[Stop.ALPHA] >= 1.0
        if index:
            before = ramps[index - 1]
            before.rate = 1 / maximum(offset - previous, 1 / STEEPEST)
            before.to_red, before.to_green = made.red - before.red, made.green - before.green
            before.to_blue, before.to_alpha = made.blue - before.blue, made.alpha - before.alpha
            change = maximum(maximum(abs(before.to_red), abs(before.to_green)), abs(before.to_blue))
            before.gain = minimum(1 / maximum(change, abs(before.to_alpha)), MOST_GAIN)
    is_general = gradient.spread != Spread.PAD or gradient.to_centre_u or gradient.to_centre_v or gradient.focus_radius
    state.shader = RoutineId.SHADE_GENERAL_GRADIENT if is_general else RoutineId.SHADE_GRADIENT
    state.paint, state.opaque = as_u8(gradient), opaque
    state.needs |= 1 << state.shader
    return 1


@inlined
def set_geometry(state: BinState, gradient: GradientPaint, command: DrawCommand) -> None:
    """Set the planes that map a pixel into a gradient."""
    u, v, values = gradient.u, gradient.v, command.values
    gradient.radial, gradient.spread = command.kind == commands.RADIAL_GRADIENT, command.option
    gradient.to_centre_u = gradient.to_centre_v = gradient.focus_radius = 0.0
    if gradient.radial:
        along_x, along_y, extent = 1.0, 0.0, values[RadialGradient.RADIUS]
        gradient.focus_radius = minimum(saturate(values[RadialGradient.FOCUS_RADIUS] / extent), FARTHEST_FOCUS)
        focus_x, focus_y, away = direction(values[RadialGradient.FOCUS_X], values[RadialGradient.FOCUS_Y])
        away = minimum(away, extent * (1.0 - gradient.focus_radius) * FARTHEST_FOCUS)
        x, y = values[RadialGradient.X] + focus_x * away, values[RadialGradient.Y] + focus_y * away
        gradient.to_centre_u, gradient.to_centre_v = -focus_x * away / extent, -focus_y * away / extent
    else:
        x, y = values[LinearGradient.X0], values[LinearGradient.Y0]
        along_x, along_y, extent = direction(values[LinearGradient.X1] - x, values[LinearGradient.Y1] - y)
    if command.flags & commands.HAS_MATRIX:
        own = modifier_of(state, 1 << commands.GRADIENT_MATRIX)
        if own:
            concatenate(state.ctm, view(Matrix, own.values))
    set_plane(u, state.ctm, x, y, along_x / extent, along_y / extent)
    set_plane(v, state.ctm, x, y, 0.0, 1 / extent if gradient.radial else 0.0)
    state.ctm = state.matrix
    gradient.half_range = length(abs(u.x) + abs(u.y), abs(v.x) + abs(v.y)) * (TILE / 2)
    if not (extent > 0.0 and gradient.half_range < STEEPEST):  # With no extent, every pixel is past the last stop.
        u.x = u.y = gradient.half_range = gradient.to_centre_u = gradient.to_centre_v = gradient.focus_radius = 0.0
        u.constant, gradient.radial, gradient.spread = 2.0, 0, Spread.PAD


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
        shade_columns(band, item, first, end, radial, False)
    elif radial:  # Each call is inlined, so these have no loop over the stops.
        shade_columns(band, item, first, first + 1, True, False)
    else:
        shade_columns(band, item, first, first + 1, False, False)
    return 1


@native
def shade_general_gradient(band: Band, item: DrawItem) -> int:
    """Shade a gradient that repeats or has a focal circle. Any of its ramps may then show in any tile."""
    gradient = view(GradientPaint, item.paint)
    shade_columns(band, item, 0, gradient.count - 1, gradient.radial != 0, True)
    return 1


@inlined
def general_offset(gradient: GradientPaint, u: Floats, v: Floats) -> Floats:
    """Return the offset at (u, v), with the spread applied."""
    offset = u
    if gradient.radial:  # This solves |p - t d| = r + t (1 - r), where d leads to the centre and r is the focal radius.
        du, dv, r = gradient.to_centre_u, gradient.to_centre_v, gradient.focus_radius
        a, b, c = (1.0 - r) * (1.0 - r) - du * du - dv * dv, u * du + v * dv + r * (1.0 - r), u * u + v * v - r * r
        offset = (sqrt(maximum(b * b + c * a, 0.0)) - b) * (1 / a)
    if gradient.spread == Spread.REPEAT:
        return offset - floor(offset)
    if gradient.spread == Spread.REFLECT:
        return abs(offset - 2.0 * floor(offset * 0.5 + 0.5))
    return offset


@inlined
def dither_at(column: int) -> Floats:
    """Return a column of an ordered dither with eight steps. The next column is its negative."""
    phase = iota() * 0.375
    dither = (phase - floor(phase) - 7 / 16) * LEVEL
    return 0.0 - dither if column & 1 else dither


@inlined
def shade_columns(band: Band, item: DrawItem, first: int, end: int, radial: bool, general: bool) -> None:
    """Shade a tile as the sum of the ramps from `first` to `end`, each clamped, which needs no search per pixel."""
    gradient, start = view(GradientPaint, item.paint), band.left & -TILE
    u, v, ramps, source, opaque = gradient.u, gradient.v, after(Ramp, gradient), band.source, item.opaque
    base, with_alpha = ramps[first], band.with_alpha
    rate, origin = base.rate, base.offset
    r, g, b, a = base.red, base.green, base.blue, base.alpha
    dr, dg, db, da = base.to_red, base.to_green, base.to_blue, base.to_alpha
    first_u, first_v, step_u, step_v = values_down(band, u, start, 0.0), values_down(band, v, start, 0.0), u.x, v.x
    columns, dither = splat(float(band.left - start)), dither_at(band.left)
    # Dithering a translucent colour's channels would change its hue, so its place on the ramp is dithered instead.
    gain = base.gain
    for column in range(band.left - start, band.right - start):
        offset = fma(columns, step_u, first_u)
        if general:
            offset = general_offset(gradient, offset, fma(columns, step_v, first_v))
        elif radial:
            other = fma(columns, step_v, first_v)
            offset = sqrt(fma(offset, offset, other * other))
        columns += 1.0
        amount = saturate((offset - origin) * rate if opaque else fma(dither, gain, (offset - origin) * rate))
        red, green, blue, alpha = fma(amount, dr, r), fma(amount, dg, g), fma(amount, db, b), fma(amount, da, a)
        for index in range(first + 1, end):
            here = ramps[index]
            amount = saturate((offset - here.offset) * here.rate)
            red, green = fma(amount, here.to_red, red), fma(amount, here.to_green, green)
            blue, alpha = fma(amount, here.to_blue, blue), fma(amount, here.to_alpha, alpha)
        if opaque:
            red, green, blue = red + dither, green + dither, blue + dither
        red, green, blue = maximum(red, MIN_COLOR), maximum(green, MIN_COLOR), maximum(blue, MIN_COLOR)
        pixels, dither = source[column], 0.0 - dither
        pixels.red, pixels.green, pixels.blue = red, green, blue
        if with_alpha:
            pixels.alpha = alpha
