"""Bitmaps, sampled bilinearly from a copy that is at most √2 times as fine as the canvas."""

from ctypes import Structure

from kinescript.raster.band_layout import Band, Column
from kinescript.raster.kernels.boxes import new_box
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.edges import values_down
from kinescript.raster.kernels.lanes import (
    clamp,
    gather,
    gather_near,
    greater,
    lesser,
    spread,
    to_floats,
    to_ints,
)
from kinescript.raster.kernels.memory import as_f32, as_u8, prefetch, size_of, view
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
from kinescript.raster.structs import I32, Floats, Ints, Pointer, Ref, struct
from kinescript.scene.rows import IMAGE

MIP_RATIO = 2 ** (1 / MIP_STEPS)
LOOK_AHEAD = 24
"""Columns of the bitmap, each of which is a cache miss."""
WIDEST_STRIDE = 2.0
"""Up to this many rows of the bitmap for each of the canvas, a column's rows lie within two vectors."""

Color = tuple[Floats, Floats, Floats, Floats]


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
def channel_between(one: Ints, other: Ints, shift: int, amount: Floats) -> Floats:
    low = to_floats(one >> shift & 0xFF)
    return low + (to_floats(other >> shift & 0xFF) - low) * amount


@inlined
def between(one: Ints, other: Ints, amount: Floats) -> Color:
    red, green = channel_between(one, other, 0, amount), channel_between(one, other, 8, amount)
    return red, green, channel_between(one, other, 16, amount), channel_between(one, other, 24, amount)


@inlined
def put(pixels: Column, one: Color, other: Color, amount: Floats, opaque: bool) -> None:
    weight = amount * (1 / 255)
    rest = 1 / 255 - weight
    pixels.red, pixels.green = one[0] * rest + other[0] * weight + FLOOR, one[1] * rest + other[1] * weight + FLOOR
    pixels.blue = one[2] * rest + other[2] * weight + FLOOR
    pixels.alpha = spread(1.0) if opaque else one[3] * rest + other[3] * weight


@native
def shade_image(band: Band, item: Item) -> int:
    paint, start = view(ImagePaint, item.paint), band.left & -TILE
    u, v, mip = paint.u, paint.v, paint.mip
    if not (u.y or v.x) and abs(v.y) <= WIDEST_STRIDE:
        if item.opaque:  # Each call is inlined, so this one does no work on alpha.
            shade_upright(band, paint, True)
        else:
            shade_upright(band, paint, False)
        return 1
    first_u, first_v, pixels, stride = (
        values_down(band, u, start, 0.0),
        values_down(band, v, start, 0.0),
        mip.pixels,
        mip.stride,
    )
    source, step_u, step_v, last_x, last_y = band.source, u.x, v.x, mip.width - 1, mip.height - 1
    for column in range(band.left - start, band.right - start):
        x, y = clamp(first_u + column * step_u, 0.0, last_x), clamp(first_v + column * step_v, 0.0, last_y)
        whole_x, whole_y = to_ints(x), to_ints(y)
        index, down = whole_x * stride + whole_y, y - to_floats(whole_y)
        one = between(gather(pixels, index), gather(pixels + 1, index), down)
        other = between(gather(pixels + stride, index), gather(pixels + (stride + 1), index), down)
        put(source[column], one, other, x - to_floats(whole_x), False)
    return 1


@inlined
def filtered(window: Pointer[I32], rows: Ints, down: Floats) -> Color:
    return between(gather_near(window, rows), gather_near(window, rows + 1), down)


@inlined
def shade_upright(band: Band, paint: ImagePaint, opaque: bool) -> None:
    """Every column reads the same rows, so each of the bitmap's columns is filtered once, for all that use it."""
    u, v, mip, start = paint.u, paint.v, paint.mip, band.left & -TILE
    y = clamp(values_down(band, v, start, 0.0), 0.0, mip.height - 1)
    ends = as_f32(band.scratch)
    band.scratch[0] = y
    top = int(lesser(ends[0], ends[TILE - 1]))
    whole_y = to_ints(y)
    rows, down, window, stride = whole_y - top, y - to_floats(whole_y), mip.pixels + top, mip.stride

    step, origin, last = u.x, u.x * 0.5 + u.constant, mip.width - 1
    held, source = -2, band.source
    one = other = (down, down, down, down)
    for column in range(band.left, band.right):
        x = clamp(origin + column * step, 0.0, last)
        whole = int(x)
        prefetch(window + (whole + LOOK_AHEAD) * stride + TILE)
        if whole != held:
            one = other if whole == held + 1 else filtered(window + whole * stride, rows, down)
            other, held = filtered(window + (whole + 1) * stride, rows, down), whole
        put(source[column - start], one, other, spread(x - whole), opaque)
