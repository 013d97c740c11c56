"""Linear and radial gradients. As in CSS, stops are mixed in premultiplied sRGB."""

from ctypes import Structure

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.edges import values_down
from kinescript.raster.kernels.lanes import clamp, fused, greater, saturate, spread, sqrt
from kinescript.raster.kernels.memory import after, as_u8, size_of, view
from kinescript.raster.kernels.planning import FLOOR, allocate, direction, has_room, length, modifier_of, set_plane
from kinescript.raster.layout import SHADE_GRADIENT, STOP_SIZE, TILE, Item, Plane, Row, Share
from kinescript.raster.structs import F32, Pointer, struct
from kinescript.scene import rows

STEEPEST = 1e7
"""The rate of a ramp between two stops at one offset."""


@struct
class Ramp(Structure):
    """From one stop to the next."""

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
    """What is added on the way."""


@struct
class Gradient(Structure):
    """A pixel's offset is `u`, or if it is radial the length of (u, v). A `Ramp` for each stop follows."""

    u: Plane
    v: Plane
    radial: int
    count: int
    spread: float
    """The most that offsets in a tile differ from that at its centre."""


@native
def plan_gradient(share: Share, shape: Row) -> int:
    """Make the gradient before a shape its paint. Gives 0 if the shape cannot be drawn."""
    row = modifier_of(share, rows.LINEAR_GRADIENT, rows.RADIAL_GRADIENT)
    count = row.count // STOP_SIZE if row else 0
    size = size_of(Gradient) + count * size_of(Ramp)
    if not count or not has_room(share, size):
        return 0
    gradient = view(Gradient, allocate(share, size))
    u, v, x, y = gradient.u, gradient.v, row.values[0], row.values[1]
    gradient.radial, gradient.count = row.kind == rows.RADIAL_GRADIENT, count
    along_x, along_y, extent = 1.0, 0.0, row.values[2]
    if not gradient.radial:
        along_x, along_y, extent = direction(row.values[2] - x, row.values[3] - y)
    set_plane(u, share.frame, x, y, along_x / extent, along_y / extent)
    set_plane(v, share.frame, x, y, 0.0, 1 / extent if gradient.radial else 0.0)
    gradient.spread = length(abs(u.x) + abs(u.y), abs(v.x) + abs(v.y)) * (TILE / 2)
    if not (extent > 0.0 and gradient.spread < STEEPEST):  # With no extent, every pixel is past the last stop.
        u.x = u.y = gradient.spread = 0.0
        u.constant, gradient.radial = 2.0, 0

    ramps, offset, opaque = after(Ramp, gradient), 0.0, True
    for index in range(count):
        stop, made = share.job.numbers + (row.start + index * STOP_SIZE), ramps[index]
        previous, offset = offset, clamp(stop[0], offset, 1.0)
        made.offset = offset
        made.rate = made.to_red = made.to_green = made.to_blue = made.to_alpha = 0.0
        alpha = saturate(stop[4])
        made.red, made.green = saturate(stop[1]) * alpha, saturate(stop[2]) * alpha
        made.blue, made.alpha = saturate(stop[3]) * alpha, alpha
        opaque = opaque and stop[4] >= 1.0
        if index:
            before = ramps[index - 1]
            before.rate = 1 / greater(offset - previous, 1 / STEEPEST)
            before.to_red, before.to_green = made.red - before.red, made.green - before.green
            before.to_blue, before.to_alpha = made.blue - before.blue, made.alpha - before.alpha
    share.shader, share.paint, share.opaque = SHADE_GRADIENT, as_u8(gradient), opaque
    share.needs |= 1 << SHADE_GRADIENT
    return 1


@inlined
def last_before(ramps: Pointer[Ramp], count: int, offset: float) -> int:
    """The last stop before an offset, or else the first."""
    low, high = 0, count
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if ramps[middle].offset < offset else (low, middle)
    return low


@native
def shade_gradient(band: Band, item: Item) -> int:
    gradient, start = view(Gradient, item.paint), band.left & -TILE
    u, v, ramps, radial = gradient.u, gradient.v, after(Ramp, gradient), gradient.radial != 0
    x, y = start + TILE / 2, band.top + TILE / 2
    centre = u.x * x + u.y * y + u.constant
    if radial:
        centre = length(centre, v.x * x + v.y * y + v.constant)
    first = last_before(ramps, gradient.count, centre - gradient.spread)
    end = clamp(last_before(ramps, gradient.count, centre + gradient.spread) + 1, first, gradient.count - 1)

    if end - first > 1:
        shade_columns(band, item, first, end, radial)
    elif radial:  # Each call is inlined, so these have no loop over the stops.
        shade_columns(band, item, first, first + 1, True)
    else:
        shade_columns(band, item, first, first + 1, False)
    return 1


@inlined
def shade_columns(band: Band, item: Item, first: int, end: int, radial: bool) -> None:
    gradient, start = view(Gradient, item.paint), band.left & -TILE
    u, v, ramps, source, opaque = gradient.u, gradient.v, after(Ramp, gradient), band.source, item.opaque
    base, with_alpha = ramps[first], band.with_alpha
    rate, origin = base.rate, base.offset
    r, g, b, a, dr, dg, db, da = (
        base.red,
        base.green,
        base.blue,
        base.alpha,
        base.to_red,
        base.to_green,
        base.to_blue,
        base.to_alpha,
    )
    first_u, first_v, step_u, step_v = values_down(band, u, start, 0.0), values_down(band, v, start, 0.0), u.x, v.x
    columns = spread(float(band.left - start))
    for column in range(band.left - start, band.right - start):
        offset = fused(columns, step_u, first_u)
        if radial:
            other = fused(columns, step_v, first_v)
            offset = sqrt(fused(offset, offset, other * other))
        columns += 1.0
        amount = saturate((offset - origin) * rate)
        red, green, blue, alpha = fused(amount, dr, r), fused(amount, dg, g), fused(amount, db, b), fused(amount, da, a)
        for index in range(first + 1, end):
            here = ramps[index]
            amount = saturate((offset - here.offset) * here.rate)
            red, green = fused(amount, here.to_red, red), fused(amount, here.to_green, green)
            blue, alpha = fused(amount, here.to_blue, blue), fused(amount, here.to_alpha, alpha)
        if not opaque:
            red, green, blue = greater(red, FLOOR), greater(green, FLOOR), greater(blue, FLOOR)
        pixels = source[column]
        pixels.red, pixels.green, pixels.blue = red, green, blue
        if with_alpha:
            pixels.alpha = alpha
