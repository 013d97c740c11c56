"""Gives invisible pixels the colour of the nearest visible one, by a city-block distance transform.

While it works, an invisible pixel's top byte is its distance from the pixel whose colour it has.
"""

from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.lanes import every, lesser, load_where, ramp, spread, store_where, where
from kinescript.raster.kernels.memory import as_ints
from kinescript.raster.layout import Planes
from kinescript.raster.structs import I32, LANES, Pointer

COLOR = 0xFFFFFF
FAR, UNREACHED = 254, 255


@inlined
def spread_along(row: Pointer[I32], first: int, end: int, step: int) -> None:
    color, distance = 0, UNREACHED
    for x in range(first, end, step):
        own = row[x] >> 24 & 255
        if own <= distance:
            color, distance = row[x] & COLOR, own
        else:
            row[x] = color | distance << 24
        distance += distance < FAR


@inlined
def spread_from(row: Pointer[I32], neighbour: Pointer[I32], width: int) -> None:
    for x in range(0, width, LANES):
        there = ramp() < width - x
        own, other = load_where(as_ints(row + x), there), load_where(as_ints(neighbour + x), there)
        distance = where(other >> 24 == UNREACHED, UNREACHED, lesser((other >> 24) + 1, FAR))
        store_where(row + x, there & (distance < own >> 24), other & COLOR | distance << 24)


@native
def bleed(planes: Planes, out: Pointer[I32]) -> None:
    """Only the pixels and their size are taken from `planes`."""
    width, height = planes.width, planes.height
    for y in range(height):
        source, row, seen, unseen = planes.pixels + y * width, out + y * width, False, False
        for x in range(0, width, LANES):
            there = ramp() < width - x
            pixels = load_where(as_ints(source + x), there)
            store_where(row + x, there, where(pixels >> 24 == 0, spread(UNREACHED) << 24, pixels & COLOR))
            seen |= not every(pixels >> 24 == 0)
            unseen |= not every((pixels >> 24 != 0) | (ramp() >= width - x))
        if seen and unseen:
            spread_along(row, 0, width, 1)
            spread_along(row, width - 1, -1, -1)
        if y:
            spread_from(row, row + -width, width)
    for y in range(height - 1, -1, -1):
        source, row = planes.pixels + y * width, out + y * width
        if y:
            spread_from(row + -width, row, width)
        for x in range(0, width, LANES):
            there = ramp() < width - x
            alpha = load_where(as_ints(source + x), there) >> 24 << 24
            store_where(row + x, there, load_where(as_ints(row + x), there) & COLOR | alpha)
