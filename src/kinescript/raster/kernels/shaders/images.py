"""Images, sampled bilinearly from a mip that is at most √2 times as fine as the canvas."""

from kinescript.raster.abi.bands import Band, Column
from kinescript.raster.abi.binning import BinState, HostRequest, RequestKind
from kinescript.raster.abi.geometry import TILE, Plane
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.resources import MIP_LEVELS, MIP_STEPS, Mip, Texture
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import Floats, Ints, Ref, Struct
from kinescript.raster.kernels.core.bins import MIN_COLOR, allocate, has_room, new_rect, request, resource_of, submit
from kinescript.raster.kernels.core.blending import Color
from kinescript.raster.kernels.core.matrix import length, map_rect, set_plane
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import (
    clamp,
    fma,
    gather_near,
    gather_pairs,
    iota,
    maximum,
    minimum,
    saturate,
    splat,
    to_floats,
    to_ints,
)
from kinescript.raster.kernels.dsl.pointers import as_f32, as_i32, as_ints, as_u8, prefetch, size_of, view
from kinescript.raster.kernels.shapes.boxes import new_box
from kinescript.raster.kernels.shapes.edges import FAR, values_down
from kinescript.scene.commands import IMAGE, PIXELATED
from kinescript.scene.fields import Rect

MIP_RATIO = 2 ** (1 / MIP_STEPS)
LOOK_AHEAD = 24
"""Each column of a mip is a cache miss, so the shader prefetches this many ahead."""
WIDEST_STRIDE = 2.0
"""With up to this many texels to a pixel, the texels under a tile fit in two vectors each way."""


class ImagePaint(Struct):
    """A mip, and the planes that give a pixel's position in it. Whole positions are the centres of texels."""

    mip: Ref[Mip]
    u: Plane
    v: Plane
    sharpness_u: float
    sharpness_v: float
    """The blend between two texels is this many times as steep as a linear one. It is 1 unless they are PIXELATED."""


@native
def bin_image(state: BinState, command: DrawCommand) -> None:
    """Bin an IMAGE; or for TEXT, the colour glyph in `state.texture`, which `ctm` maps from the unit square."""
    texture, x, y, width, height = state.texture, 0.0, 0.0, 1.0, 1.0
    if command.kind == IMAGE:
        texture, x, y = view(Texture, resource_of(state, command)), command.values[Rect.X], command.values[Rect.Y]
        width, height = command.values[Rect.WIDTH], command.values[Rect.HEIGHT]
    ctm = state.ctm
    left, top = minimum(x, x + width), minimum(y, y + height)
    right, bottom = maximum(x, x + width), maximum(y, y + height)
    if ctm.b or ctm.c:
        item = new_box(state, left, top, right, bottom, 0.0, 0.0)
    else:
        left, top, right, bottom = map_rect(ctm, left, top, right, bottom)
        item = new_rect(state, left, top, right, bottom)
    if not item or not (width and height) or not has_room(state, size_of(ImagePaint)):
        return

    paint = view(ImagePaint, allocate(state, size_of(ImagePaint)))
    set_plane(paint.u, ctm, x, y, 1 / width, 0.0)
    set_plane(paint.v, ctm, x, y, 0.0, 1 / height)
    index = level_for(paint.u, texture.width) * MIP_LEVELS + level_for(paint.v, texture.height)
    paint.mip = mip = texture.mips[index]
    if not mip:  # Python will make it, and then run the whole coarse pass again.
        request(state, RequestKind.MIP, texture.key + index, size_of(HostRequest))
        return
    to_texels(paint.u, mip.width)
    to_texels(paint.v, mip.height)
    paint.sharpness_u = paint.sharpness_v = 1.0
    if command.flags & PIXELATED:  # A blend that is one pixel wide antialiases the texels' edges.
        paint.sharpness_u = clamp(1 / length(paint.u.x, paint.u.y), 1.0, FAR)
        paint.sharpness_v = clamp(1 / length(paint.v.x, paint.v.y), 1.0, FAR)
    shader, other_paint, opaque = state.shader, state.paint, state.opaque
    state.shader, state.paint, state.opaque = RoutineId.SHADE_IMAGE, as_u8(paint), texture.opaque
    state.needs |= 1 << RoutineId.SHADE_IMAGE
    submit(state, item)
    state.shader, state.paint, state.opaque = shader, other_paint, opaque


@native
def level_for(plane: Plane, size: int) -> int:
    """Choose the mip level along one side of `size` texels, over which the plane runs from 0 to 1."""
    stride, level = length(plane.x, plane.y) * size, 0
    while stride > MIP_RATIO * 0.999 and level < MIP_LEVELS - 1:
        stride, level = stride / MIP_RATIO, level + 1
    return level


@inlined
def to_texels(plane: Plane, size: int) -> None:
    plane.x, plane.y, plane.constant = plane.x * size, plane.y * size, plane.constant * size - 0.5


@inlined
def sharpened(fraction: Floats, sharpness: float) -> Floats:
    return fraction if sharpness == 1.0 else saturate(fma(fraction - 0.5, sharpness, 0.5))


@inlined
def lerp_channel(one: Ints, other: Ints, mask: int, amount: Floats) -> Floats:
    """Interpolate the channel under `mask`. It is not shifted down: the weights make up for that."""
    weight = amount * (1 / mask)
    lerp: Floats = fma(to_floats(other & mask), weight, fma(to_floats(one & mask), 1 / mask - weight, MIN_COLOR))
    return lerp


@inlined
def lerp(one: Ints, other: Ints, amount: Floats) -> Color:
    red, green = lerp_channel(one, other, 0xFF, amount), lerp_channel(one, other, 0xFF00, amount)
    blue, alpha = lerp_channel(one, other, 0xFF0000, amount), lerp_channel(one >> 24, other >> 24, 0xFF, amount)
    return red, green, blue, alpha


@inlined
def put(pixels: Column, one: Color, other: Color, amount: Floats, opaque: bool, with_alpha: bool) -> None:
    pixels.red, pixels.green = fma(other[0] - one[0], amount, one[0]), fma(other[1] - one[1], amount, one[1])
    pixels.blue = fma(other[2] - one[2], amount, one[2])
    if with_alpha:
        pixels.alpha = splat(1.0) if opaque else fma(other[3] - one[3], amount, one[3])


@native
def shade_image(band: Band, item: DrawItem) -> int:
    paint = view(ImagePaint, item.paint)
    u, v = paint.u, paint.v
    if u.y or v.x or not maximum(abs(u.x), abs(v.y)) <= WIDEST_STRIDE:
        shade_rotated(band, paint)
    elif item.opaque:  # Each call is inlined, so this one does no work on alpha.
        shade_aligned(band, paint, True, band.with_alpha != 0)
    else:
        shade_aligned(band, paint, False, True)
    return 1


@inlined
def shade_rotated(band: Band, paint: ImagePaint) -> None:
    """Shade a tile under any transform, gathering four texels for each pixel."""
    u, v, mip, start = paint.u, paint.v, paint.mip, band.left & -TILE
    first_u, first_v = values_down(band, u, start, 0.0), values_down(band, v, start, 0.0)
    source, pixels, stride = band.source, mip.pixels, mip.stride
    step_u, step_v, last_x, last_y = u.x, v.x, float(mip.width - 1), float(mip.height - 1)
    columns, sharpness_u, sharpness_v = splat(float(band.left - start)), paint.sharpness_u, paint.sharpness_v
    for column in range(band.left - start, band.right - start):
        x, y = clamp(fma(columns, step_u, first_u), 0.0, last_x), clamp(fma(columns, step_v, first_v), 0.0, last_y)
        columns += 1.0
        whole_x, whole_y = to_ints(x), to_ints(y)
        index, down = whole_x * stride + whole_y, sharpened(y - to_floats(whole_y), sharpness_v)
        (above, below), (next_above, next_below) = gather_pairs(pixels, index), gather_pairs(pixels + stride, index)
        one, other = lerp(above, below, down), lerp(next_above, next_below, down)
        put(source[column], one, other, sharpened(x - to_floats(whole_x), sharpness_u), False, True)


@inlined
def shade_aligned(band: Band, paint: ImagePaint, opaque: bool, with_alpha: bool) -> None:
    """Shade an axis-aligned image. All columns read the same rows, so each column of texels is filtered only once."""
    u, v, mip, start = paint.u, paint.v, paint.mip, band.left & -TILE
    left, right, stride, source = band.left - start, band.right - start, mip.stride, band.source
    x = clamp(fma(iota(), u.x, clamp(u.x * (start + 0.5) + u.constant, -FAR, FAR)), 0.0, mip.width - 1)
    y = clamp(values_down(band, v, start, 0.0), 0.0, mip.height - 1)
    whole_x, whole_y, scratch = to_ints(x), to_ints(y), band.scratch
    scratch[0] = sharpened(x - to_floats(whole_x), paint.sharpness_u)
    as_ints(scratch)[1], as_ints(scratch)[2] = whole_x, whole_y
    across, columns = as_f32(scratch), as_i32(scratch + 1)
    ends, filtered = as_i32(scratch + 2), view(Column, scratch + 4)

    top, first = minimum(ends[0], ends[TILE - 1]), minimum(columns[left], columns[right - 1])
    rows, window = whole_y - top, mip.pixels + (first * stride + top)
    down = sharpened(y - to_floats(whole_y), paint.sharpness_v)
    for index in range(maximum(columns[left], columns[right - 1]) + 2 - first):
        prefetch(window + (LOOK_AHEAD * stride + TILE))
        red, green, blue, alpha = lerp(gather_near(window, rows), gather_near(window, rows + 1), down)
        filtered[index].red, filtered[index].green, filtered[index].blue = red, green, blue
        if not opaque:
            filtered[index].alpha = alpha
        window = window + stride
    for column in range(left, right):
        one, other = filtered[columns[column] - first], filtered[columns[column] - first + 1]
        put(source[column], channels_of(one), channels_of(other), splat(across[column]), opaque, with_alpha)


@inlined
def channels_of(column: Column) -> Color:
    return column.red, column.green, column.blue, column.alpha
