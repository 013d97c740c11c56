"""Alpha bleeding: gives each transparent pixel the colour of the nearest visible one.

Codecs that subsample chroma would otherwise darken the edges. The method is a city-block distance transform, during
which a transparent pixel's top byte holds its distance from the pixel whose colour it has.
"""

from kinescript.raster.abi.structs import I32, LANES, Pointer
from kinescript.raster.abi.video import YuvPlanes
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import all_lanes, iota, masked_load, masked_store, minimum, splat, where
from kinescript.raster.kernels.dsl.pointers import as_ints

COLOR = 0xFFFFFF
FAR, UNREACHED = 254, 255


@inlined
def propagate_along(row: Pointer[I32], first: int, end: int, step: int) -> None:
    """Carry colours along one row, in one direction."""
    color, distance = 0, UNREACHED
    for x in range(first, end, step):
        own = row[x] >> 24 & 255
        if own <= distance:
            color, distance = row[x] & COLOR, own
        else:
            row[x] = color | distance << 24
        distance += distance < FAR


@inlined
def propagate_from(row: Pointer[I32], neighbour: Pointer[I32], width: int) -> None:
    """Carry colours into a row from the row above or below it."""
    for x in range(0, width, LANES):
        there = iota() < width - x
        own, other = masked_load(as_ints(row + x), there), masked_load(as_ints(neighbour + x), there)
        distance = where(other >> 24 == UNREACHED, UNREACHED, minimum((other >> 24) + 1, FAR))
        masked_store(row + x, there & (distance < own >> 24), other & COLOR | distance << 24)


@native
def bleed(planes: YuvPlanes, out: Pointer[I32]) -> None:
    """Write the bled image to `out`. Only the pixels and their size are read from `planes`."""
    width, height = planes.width, planes.height
    for y in range(height):
        source, row, seen, unseen = planes.pixels + y * width, out + y * width, False, False
        for x in range(0, width, LANES):
            there = iota() < width - x
            pixels = masked_load(as_ints(source + x), there)
            masked_store(row + x, there, where(pixels >> 24 == 0, splat(UNREACHED) << 24, pixels & COLOR))
            seen |= not all_lanes(pixels >> 24 == 0)
            unseen |= not all_lanes((pixels >> 24 != 0) | (iota() >= width - x))
        if seen and unseen:
            propagate_along(row, 0, width, 1)
            propagate_along(row, width - 1, -1, -1)
        if y:
            propagate_from(row, row + -width, width)
    for y in range(height - 1, -1, -1):
        source, row = planes.pixels + y * width, out + y * width
        if y:
            propagate_from(row + -width, row, width)
        for x in range(0, width, LANES):
            there = iota() < width - x
            alpha = masked_load(as_ints(source + x), there) >> 24 << 24
            masked_store(row + x, there, masked_load(as_ints(row + x), there) & COLOR | alpha)
