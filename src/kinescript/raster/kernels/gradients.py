"""Linear and radial gradients. As on an HTML canvas, stops are blended in straight sRGB."""

from ctypes import Structure

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.edges import values_down
from kinescript.raster.kernels.lanes import clamp, greater, saturate, spread, sqrt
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
        made.offset, made.rate = offset, 0.0
        made.red, made.green, made.blue, made.alpha = (
            saturate(stop[1]),
            saturate(stop[2]),
            saturate(stop[3]),
            saturate(stop[4]),
        )
        opaque = opaque and stop[4] >= 1.0
        if index:
            ramps[index - 1].rate = 1 / greater(offset - previous, 1 / STEEPEST)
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
    u, v, ramps, radial, source = gradient.u, gradient.v, after(Ramp, gradient), gradient.radial, band.source
    x, y = start + TILE / 2, band.top + TILE / 2
    centre = u.x * x + u.y * y + u.constant
    if radial:
        centre = length(centre, v.x * x + v.y * y + v.constant)
    first = last_before(ramps, gradient.count, centre - gradient.spread)
    end = clamp(last_before(ramps, gradient.count, centre + gradient.spread) + 1, first, gradient.count - 1)

    base, opaque, step_u, step_v = ramps[first], item.opaque, u.x, v.x
    first_u, first_v = values_down(band, u, start, 0.0), values_down(band, v, start, 0.0)
    for column in range(band.left - start, band.right - start):
        offset = first_u + column * step_u
        if radial:
            other = first_v + column * step_v
            offset = sqrt(offset * offset + other * other)
        red, green, blue, alpha = spread(base.red), spread(base.green), spread(base.blue), spread(base.alpha)
        for index in range(first, end):
            here, following = ramps[index], ramps[index + 1]
            amount = saturate((offset - here.offset) * here.rate)
            red, green = red + amount * (following.red - here.red), green + amount * (following.green - here.green)
            blue, alpha = blue + amount * (following.blue - here.blue), alpha + amount * (following.alpha - here.alpha)
        if not opaque:
            red, green, blue = red * alpha + FLOOR, green * alpha + FLOOR, blue * alpha + FLOOR
        pixels = source[column]
        pixels.red, pixels.green, pixels.blue, pixels.alpha = red, green, blue, alpha
    return 1
