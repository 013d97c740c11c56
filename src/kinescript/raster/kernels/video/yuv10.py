"""Converts RGBA bytes to ten-bit YUV planes: BT.709, limited range, 4:2:2 or 4:4:4."""

from kinescript.raster.abi.structs import LANES, U8, Floats, Ints, Pointer
from kinescript.raster.abi.video import YuvPlanes
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import iota, masked_store, minimum, splat, to_floats, to_ints
from kinescript.raster.kernels.dsl.pointers import as_i32
from kinescript.raster.kernels.video.yuv8 import BLUE, KB, KG, KR, LUMA, RED, read_pixels, sum_pairs

DEEPER = 4
LUMA_BASE, CHROMA_BASE = 16 * DEEPER + 0.5, 128 * DEEPER + 0.5
OPAQUE = 1023

Samples = tuple[Floats, Floats, Floats]


@inlined
def samples_of(red: Ints, green: Ints, blue: Ints, count: int) -> Samples:
    """Return luma and both chromas, from channels that are each the sum of `count` pixels."""
    r, b = to_floats(red), to_floats(blue)
    level = r * KR + to_floats(green) * KG + b * KB
    # `BLUE` and `RED` are for sums of four.
    chroma_blue, chroma_red = (b - level) * (BLUE * 4 * DEEPER / count), (r - level) * (RED * 4 * DEEPER / count)
    return level * (LUMA * DEEPER / count) + LUMA_BASE, chroma_blue + CHROMA_BASE, chroma_red + CHROMA_BASE


@inlined
def write_samples(row: Pointer[U8], x: int, end: int, first: Floats, second: Floats) -> None:
    """Write 32 samples from `x` on, two to a word. Words that start at or past `end` are left alone."""
    shifts = (to_ints(iota()) & 1) << 4
    words = sum_pairs(to_ints(first) << shifts, to_ints(second) << shifts)
    masked_store(as_i32(row + 2 * x), iota() * 2.0 < end - x, words)


@inlined
def convert(planes: YuvPlanes, alpha: Pointer[U8], is_full: bool) -> None:
    width = planes.width
    for y in range(planes.height):
        row, luma = planes.pixels + y * width, planes.luma + y * planes.luma_stride
        blues, reds = planes.blue + y * planes.chroma_stride, planes.red + y * planes.chroma_stride
        for x in range(0, width, 2 * LANES):
            a, b = read_pixels(row, x, width), read_pixels(row, x + LANES, width)
            one = samples_of(a & 255, a >> 8 & 255, a >> 16 & 255, 1)
            other = samples_of(b & 255, b >> 8 & 255, b >> 16 & 255, 1)
            write_samples(luma, x, width, one[0], other[0])
            if is_full:
                write_samples(blues, x, width, one[1], other[1])
                write_samples(reds, x, width, one[2], other[2])
            else:
                outer, middle = sum_pairs(a & 0xFF00FF, b & 0xFF00FF), sum_pairs(a & 0xFF00, b & 0xFF00)
                _, blue, red = samples_of(outer & 0xFFFF, middle >> 8, outer >> 16, 2)
                end = minimum((width + 1) >> 1, (x >> 1) + LANES)
                write_samples(blues, x >> 1, end, blue, splat(0.0))
                write_samples(reds, x >> 1, end, red, splat(0.0))
            if is_full and alpha:
                first, second = to_floats(a >> 24) * (OPAQUE / 255) + 0.5, to_floats(b >> 24) * (OPAQUE / 255) + 0.5
                write_samples(alpha + y * planes.luma_stride, x, width, first, second)


@native
def to_yuv422(planes: YuvPlanes) -> None:
    convert(planes, planes.luma, False)


@native
def to_yuv444(planes: YuvPlanes, alpha: Pointer[U8]) -> None:
    """Convert to 4:4:4. `alpha` is a plane laid out like the luma plane, or null."""
    convert(planes, alpha, True)
