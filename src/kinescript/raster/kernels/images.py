"""Bitmaps, sampled bilinearly from a copy that is at most √2 times as fine as the canvas."""

from ctypes import Structure

from kinescript.raster.band_layout import Band, Column
from kinescript.raster.kernels.boxes import new_box
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.edges import FAR, values_down
from kinescript.raster.kernels.lanes import (
    clamp,
    fused,
    gather_near,
    gather_pairs,
    greater,
    lesser,
    ramp,
    spread,
    to_floats,
    to_ints,
)
from kinescript.raster.kernels.memory import as_f32, as_i32, as_ints, as_u8, prefetch, size_of, view
from kinescript.raster.kernels.pixels import Color
from kinescript.raster.kernels.planning import (
    FLOOR,
    allocate,
    has_room,
    length,
    new_upright,
    project_box,
    request,
    resource_of,
    set_plane,
    submit,
)
from kinescript.raster.layout import SHADE_IMAGE, TILE, WANT_MIP, Item, Plane, Request, Row, Share
from kinescript.raster.resource_layout import MIP_LEVELS, MIP_STEPS, Mip, Picture
from kinescript.raster.structs import Floats, Ints, Ref, struct
from kinescript.scene.rows import IMAGE

MIP_RATIO = 2 ** (1 / MIP_STEPS)
LOOK_AHEAD = 24
"""Columns of the bitmap, each of which is a cache miss."""
WIDEST_STRIDE = 2.0
"""Up to this many of the bitmap's pixels to one of the canvas, a tile's lie within two vectors each way."""


@struct
class ImagePaint(Structure):
    """The planes give a position in the mip, at which whole numbers are the centres of its pixels."""

    mip: Ref[Mip]
    u: Plane
    v: Plane


@native
def plan_image(share: Share, row: Row) -> None:
    """An IMAGE; or for TEXT, the colour glyph in `share.picture`, whose box the frame has made the unit square."""
    picture, x, y, width, height = share.picture, 0.0, 0.0, 1.0, 1.0
    if row.kind == IMAGE:
        picture, x, y = view(Picture, resource_of(share, row)), row.values[0], row.values[1]
        width, height = row.values[2], row.values[3]
    frame = share.frame
    left, top, right, bottom = (
        lesser(x, x + width),
        lesser(y, y + height),
        greater(x, x + width),
        greater(y, y + height),
    )
    if frame.b or frame.c:
        item = new_box(share, left, top, right, bottom, 0.0, 0.0)
    else:
        left, top, right, bottom = project_box(frame, left, top, right, bottom)
        item = new_upright(share, left, top, right, bottom)
    if not item or not (width and height) or not has_room(share, size_of(ImagePaint)):
        return

    paint = view(ImagePaint, allocate(share, size_of(ImagePaint)))
    set_plane(paint.u, frame, x, y, 1 / width, 0.0)
    set_plane(paint.v, frame, x, y, 0.0, 1 / height)
    index = level_for(paint.u, picture.width) * MIP_LEVELS + level_for(paint.v, picture.height)
    paint.mip = mip = picture.mips[index]
    if not mip:
        request(share, WANT_MIP, picture.key + index, size_of(Request))
        return
    to_pixels(paint.u, mip.width)
    to_pixels(paint.v, mip.height)
    shader, other_paint, opaque = share.shader, share.paint, share.opaque
    share.shader, share.paint, share.opaque = SHADE_IMAGE, as_u8(paint), picture.opaque
    share.needs |= 1 << SHADE_IMAGE
    submit(share, item)
    share.shader, share.paint, share.opaque = shader, other_paint, opaque


@native
def level_for(plane: Plane, size: int) -> int:
    """The plane goes from 0 to 1 over a side of the bitmap that has this many pixels."""
    stride, level = length(plane.x, plane.y) * size, 0
    while stride > MIP_RATIO * 0.999 and level < MIP_LEVELS - 1:
        stride, level = stride / MIP_RATIO, level + 1
    return level


@inlined
def to_pixels(plane: Plane, size: int) -> None:
    plane.x, plane.y, plane.constant = plane.x * size, plane.y * size, plane.constant * size - 0.5


@inlined
def channel_between(one: Ints, other: Ints, mask: int, amount: Floats) -> Floats:
    """The channel is left where it is among the bits, and the weights make up for that."""
    weight = amount * (1 / mask)
    between: Floats = fused(to_floats(other & mask), weight, fused(to_floats(one & mask), 1 / mask - weight, FLOOR))
    return between


@inlined
def between(one: Ints, other: Ints, amount: Floats) -> Color:
    red, green = channel_between(one, other, 0xFF, amount), channel_between(one, other, 0xFF00, amount)
    blue, alpha = channel_between(one, other, 0xFF0000, amount), channel_between(one >> 24, other >> 24, 0xFF, amount)
    return red, green, blue, alpha


@inlined
def put(pixels: Column, one: Color, other: Color, amount: Floats, opaque: bool, with_alpha: bool) -> None:
    pixels.red, pixels.green = fused(other[0] - one[0], amount, one[0]), fused(other[1] - one[1], amount, one[1])
    pixels.blue = fused(other[2] - one[2], amount, one[2])
    if with_alpha:
        pixels.alpha = spread(1.0) if opaque else fused(other[3] - one[3], amount, one[3])


@native
def shade_image(band: Band, item: Item) -> int:
    paint = view(ImagePaint, item.paint)
    u, v = paint.u, paint.v
    if u.y or v.x or not greater(abs(u.x), abs(v.y)) <= WIDEST_STRIDE:
        shade_turned(band, paint)
    elif item.opaque:  # Each call is inlined, so this one does no work on alpha.
        shade_upright(band, paint, True, band.with_alpha != 0)
    else:
        shade_upright(band, paint, False, True)
    return 1


@inlined
def shade_turned(band: Band, paint: ImagePaint) -> None:
    u, v, mip, start = paint.u, paint.v, paint.mip, band.left & -TILE
    first_u, first_v = values_down(band, u, start, 0.0), values_down(band, v, start, 0.0)
    source, pixels, stride = band.source, mip.pixels, mip.stride
    step_u, step_v, last_x, last_y = u.x, v.x, float(mip.width - 1), float(mip.height - 1)
    columns = spread(float(band.left - start))
    for column in range(band.left - start, band.right - start):
        x, y = clamp(fused(columns, step_u, first_u), 0.0, last_x), clamp(fused(columns, step_v, first_v), 0.0, last_y)
        columns += 1.0
        whole_x, whole_y = to_ints(x), to_ints(y)
        index, down = whole_x * stride + whole_y, y - to_floats(whole_y)
        (above, below), (next_above, next_below) = gather_pairs(pixels, index), gather_pairs(pixels + stride, index)
        one, other = between(above, below, down), between(next_above, next_below, down)
        put(source[column], one, other, x - to_floats(whole_x), False, True)


@inlined
def shade_upright(band: Band, paint: ImagePaint, opaque: bool, with_alpha: bool) -> None:
    """Every column reads the same rows, so each of the bitmap's columns is filtered once, for all that use it."""
    u, v, mip, start = paint.u, paint.v, paint.mip, band.left & -TILE
    left, right, stride, source = band.left - start, band.right - start, mip.stride, band.source
    x = clamp(fused(ramp(), u.x, clamp(u.x * (start + 0.5) + u.constant, -FAR, FAR)), 0.0, mip.width - 1)
    y = clamp(values_down(band, v, start, 0.0), 0.0, mip.height - 1)
    whole_x, whole_y, scratch = to_ints(x), to_ints(y), band.scratch
    scratch[0], as_ints(scratch)[1], as_ints(scratch)[2] = x - to_floats(whole_x), whole_x, whole_y
    across, columns, ends, filtered = (
        as_f32(scratch),
        as_i32(scratch + 1),
        as_i32(scratch + 2),
        view(Column, scratch + 4),
    )

    top, first = lesser(ends[0], ends[TILE - 1]), lesser(columns[left], columns[right - 1])
    rows, down, window = whole_y - top, y - to_floats(whole_y), mip.pixels + (first * stride + top)
    for index in range(greater(columns[left], columns[right - 1]) + 2 - first):
        prefetch(window + (LOOK_AHEAD * stride + TILE))
        red, green, blue, alpha = between(gather_near(window, rows), gather_near(window, rows + 1), down)
        filtered[index].red, filtered[index].green, filtered[index].blue = red, green, blue
        if not opaque:
            filtered[index].alpha = alpha
        window = window + stride
    for column in range(left, right):
        one, other = filtered[columns[column] - first], filtered[columns[column] - first + 1]
        put(source[column], channels_of(one), channels_of(other), spread(across[column]), opaque, with_alpha)


@inlined
def channels_of(column: Column) -> Color:
    return column.red, column.green, column.blue, column.alpha
