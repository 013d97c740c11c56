"""How straight edges cover pixels, and which columns of a band they can reach."""

from ctypes import Structure

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.compiler import inlined
from kinescript.raster.kernels.lanes import clamp, every, fused, greater, lesser, ramp, saturate, spread, where
from kinescript.raster.kernels.pixels import add_run
from kinescript.raster.layout import TILE, Item, Plane
from kinescript.raster.structs import F32, Floats, struct

FAR = 1e7
"""Distances are clamped to this before they become float32."""
FARTHEST = 30000.0
"""Past this, float32 positions are too coarse."""
FLAT = 1e-9
FRINGE = 0.75
"""How far outside a shape the centre of a pixel that it touches can be."""
FLATTEST_SLANT = 1e-6

Profile = tuple[float, float, float]


@struct
class Slant(Structure):
    """Where a band meets the space between two parallel edges."""

    lean: F32
    """How far right their middle line moves in each row."""
    reach: F32
    """How far to each side of where that crosses the band's middle they touch pixels."""


@inlined
def set_slant(slant: Slant, normal_x: float, normal_y: float, half: float) -> None:
    """For edges that are `half` from their middle line, along a unit normal."""
    step = 1 / (normal_x if abs(normal_x) > FLATTEST_SLANT else FLATTEST_SLANT)
    slant.lean, slant.reach = -normal_y * step, (half + abs(normal_x) / 2 + abs(normal_y) * (TILE / 2)) * abs(step)


@inlined
def columns_along(band: Band, slant: Slant, x: float, y: float, left: int, right: int) -> tuple[int, int]:
    """Of some columns, those that the space touches, if its middle line passes through (x, y)."""
    middle = x + 0.5 + (band.top + TILE / 2 - y) * slant.lean
    return clamp(int(middle - slant.reach), left, right), clamp(int(middle + slant.reach), left, right)


@inlined
def reach_of(plane: Plane) -> float:
    """How far a pixel reaches from its centre, in a plane's direction."""
    return (abs(plane.x) + abs(plane.y)) / 2


@inlined
def profile_along(x: float, y: float) -> Profile:
    """What `inside` needs to know about an edge that runs along a unit vector, or across it."""
    major, minor = greater(abs(x), abs(y)), greater(lesser(abs(x), abs(y)), FLAT)
    return (major + minor) / 2, minor, 0.5 / (major * minor)


@inlined
def profile_of(plane: Plane) -> Profile:
    return profile_along(plane.x, plane.y)


@inlined
def beyond(distance: Floats, profile: Profile) -> Floats:
    """The exact share of a pixel that is past an edge at a distance, not negative, from its centre."""
    reach, corner, scale = profile
    # It is a triangle until the edge has passed one of the pixel's corners, and then grows evenly.
    depth = greater(reach - distance, 0.0)
    tip = lesser(depth, corner)
    return (tip * scale) * fused(depth, 2.0, -tip)


@inlined
def inside(distance: Floats, profile: Profile) -> Floats:
    """The share of a pixel on the inner side of an edge, given its centre's distance into that side."""
    part = beyond(abs(distance), profile)
    return where(distance > 0.0, 1.0 - part, part)


@inlined
def thin_profile(x: float, y: float, half: float) -> Profile:
    """What `across_thin` needs to know about a strip that runs along a unit vector."""
    rate = 1 / greater(abs(x), abs(y))
    return -rate, 0.5 + half * rate, lesser(2 * half * rate, 1.0)


@inlined
def across_thin(distance: Floats, profile: Profile) -> Floats:
    """For a strip under `2 * FRINGE` wide: the share of a line through each pixel's centre, along the axis across it.

    The shares in a row or a column add up to exactly the strip's area there, in a fifth of the work of exact ones.
    """
    rate, peak, most = profile
    return clamp(fused(distance, rate, peak), 0.0, most)


@inlined
def across_strip(distance: Floats, half: float, profile: Profile) -> Floats:
    """The share of a pixel in a strip, given its centre's distance from the strip's middle."""
    covered = inside(half - distance, profile)
    return greater(covered - beyond(half + distance, profile), 0.0) if half < profile[0] else covered


@inlined
def values_down(band: Band, plane: Plane, x: int, offset: float) -> Floats:
    """A plane's values, plus an offset, at the centres of one column."""
    first = plane.x * (x + 0.5) + plane.y * (band.top + 0.5) + (plane.constant + offset)
    return ramp() * plane.y + clamp(first, -FAR, FAR)


@inlined
def narrow(band: Band, plane: Plane, low: float, high: float, left: int, right: int) -> tuple[int, int]:
    """Of some columns, those in which the plane lies between `low` and `high` at the centre of any pixel."""
    middle = plane.y * (band.top + TILE / 2) + plane.constant
    slack = abs(plane.y) * (TILE - 1) / 2
    step = 1 / (plane.x if abs(plane.x) > FLAT else FLAT)
    one, other = (low - middle - slack) * step, (high - middle + slack) * step
    return int(clamp(lesser(one, other) + 0.5, left, right)), int(clamp(greater(one, other) + 0.5, left, right))


@inlined
def overlap(starts: Floats, low: float, high: float) -> Floats:
    """How much of the unit after each start lies between `low` and `high`."""
    return saturate(high - starts) - saturate(low - starts)


@inlined
def cover_upright(band: Band, item: Item, x0: float, y0: float, x1: float, y1: float) -> None:
    """A rectangle along the axes, whose sides lie in or beyond the item's first and last columns."""
    left, right, coverage = item.bounds.left, item.bounds.right, band.coverage
    if band.top >= y1 or band.top + TILE <= y0 or left >= right:
        return
    rows = overlap(ramp() + band.top, y0, y1)
    middle = left + (x0 > left)
    middle_end = greater(right - (x1 < right), middle)
    band.even, band.striped = rows, every(rows >= 1.0)
    coverage[left] = rows * overlap(spread(float(left)), x0, x1)
    coverage[right - 1] = rows * overlap(spread(right - 1.0), x0, x1)
    add_run(band, left, middle, False)
    add_run(band, middle, middle_end, True)
    add_run(band, middle_end, right, False)
