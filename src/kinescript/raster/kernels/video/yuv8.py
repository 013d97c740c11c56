"""Converts RGBA bytes to eight-bit YUV planes: BT.709, limited range, 4:2:0."""

from typing import Any

from kinescript.raster.abi.structs import I32, LANES, Bytes, Ints, Pointer
from kinescript.raster.abi.video import YuvPlanes
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import INTS, gather, iota, minimum, to_bytes, to_floats, to_ints
from kinescript.raster.kernels.dsl.pointers import VectorType, as_bytes, as_ints, primitive

KR, KB = 0.2126, 0.0722
KG = 1 - KR - KB

# Luma has 219 steps above 16. Chroma has 224 around 128, and is taken from the sum of four pixels.
LUMA = 219 / 255
BLUE = 224 / 255 / 4 / (2 - 2 * KB)
RED = 224 / 255 / 4 / (2 - 2 * KR)
LUMA_BASE, CHROMA_BASE = 16.5, 128.5  # The half makes truncation round.


@inlined
def read_pixels(row: Pointer[I32], x: int, width: int) -> Ints:
    """Read 16 pixels from `x` on. Past its end, a row repeats its last pixel."""
    if x + LANES <= width:
        return as_ints(row + x)[0]
    return gather(row, minimum(to_ints(iota()) + x, width - 1))


@inlined
def luma_of(pixels: Ints) -> Bytes:
    red, green, blue = to_floats(pixels & 255), to_floats(pixels >> 8 & 255), to_floats(pixels >> 16 & 255)
    level: Bytes = to_bytes(to_ints(red * (KR * LUMA) + green * (KG * LUMA) + blue * (KB * LUMA) + LUMA_BASE))
    return level


@primitive(lambda *_: INTS, VectorType, VectorType)
def sum_pairs(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`sum_pairs(a, b)` adds neighbouring lanes, along the two vectors laid end to end."""
    picks = (context.get_value_type(INTS)(list(range(first, 2 * LANES, 2))) for first in (0, 1))
    return builder.add(*(builder.shuffle_vector(*arguments, lanes) for lanes in picks))


@native
def to_yuv420(planes: YuvPlanes) -> int:
    width, height = planes.width, planes.height
    for top in range(0, height, 2):
        upper, lower = planes.pixels + top * width, planes.pixels + minimum(top + 1, height - 1) * width
        upper_luma = as_bytes(planes.luma + top * planes.luma_stride)
        lower_luma = as_bytes(planes.luma + minimum(top + 1, planes.luma_rows - 1) * planes.luma_stride)
        blues = as_bytes(planes.blue + (top >> 1) * planes.chroma_stride)
        reds = as_bytes(planes.red + (top >> 1) * planes.chroma_stride)
        for block in range((width + 2 * LANES - 1) // (2 * LANES)):
            x = 2 * LANES * block
            a, b = read_pixels(upper, x, width), read_pixels(upper, x + LANES, width)
            c, d = read_pixels(lower, x, width), read_pixels(lower, x + LANES, width)
            upper_luma[2 * block], lower_luma[2 * block] = luma_of(a), luma_of(c)
            if x + LANES < width:
                upper_luma[2 * block + 1], lower_luma[2 * block + 1] = luma_of(b), luma_of(d)
            # Red and blue lie 16 bits apart, so one addition sums both.
            outer = sum_pairs((a & 0xFF00FF) + (c & 0xFF00FF), (b & 0xFF00FF) + (d & 0xFF00FF))
            middle = sum_pairs((a & 0xFF00) + (c & 0xFF00), (b & 0xFF00) + (d & 0xFF00))
            red, green, blue = to_floats(outer & 0xFFFF), to_floats(middle >> 8), to_floats(outer >> 16)
            level = red * KR + green * KG + blue * KB
            blues[block] = to_bytes(to_ints((blue - level) * BLUE + CHROMA_BASE))
            reds[block] = to_bytes(to_ints((red - level) * RED + CHROMA_BASE))
    return 0
