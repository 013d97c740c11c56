"""Antialiasing for straight edges: how much of a pixel lies on one side of a line, and which columns a line reaches."""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.geometry import TILE, Plane
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.structs import F32, Floats, Struct
from kinescript.raster.kernels.core.spans import add_span
from kinescript.raster.kernels.dsl.compiler import inlined
from kinescript.raster.kernels.dsl.lanes import all_lanes, clamp, fma, iota, maximum, minimum, saturate, splat, where

FAR = 1e7
"""Distances are clamped to this before they become float32."""
FARTHEST = 30000.0
"""Past this many pixels from the origin, float32 positions are too coarse."""
FLAT = 1e-9
FRINGE = 0.75
"""A pixel that a shape touches has its centre at most this far outside the shape."""
FLATTEST_SLANT = 1e-6

EdgeProfile = tuple[float, float, float]
"""Three constants that describe how coverage changes across an edge of a given direction."""


class Slant(Struct):
    """A strip between two parallel edges, prepared so that `columns_along` can find its columns in any band."""

    lean: F32
    """How far right the strip's centre line moves with each row."""
    reach: F32
    """How far the strip's pixels extend to each side of the point where that line crosses the middle of a band."""


@inlined
def set_slant(slant: Slant, normal_x: float, normal_y: float, half: float) -> None:
    """Describe the strip whose edges are `half` from its centre line, along a unit normal."""
    step = 1 / (normal_x if abs(normal_x) > FLATTEST_SLANT else FLATTEST_SLANT)
    slant.lean, slant.reach = -normal_y * step, (half + abs(normal_x) / 2 + abs(normal_y) * (TILE / 2)) * abs(step)


@inlined
def columns_along(band: Band, slant: Slant, x: float, y: float, left: int, right: int) -> tuple[int, int]:
    """Narrow a range of columns to those that a strip touches, if its centre line passes through (x, y)."""
    middle = x + 0.5 + (band.top + TILE / 2 - y) * slant.lean
    return clamp(int(middle - slant.reach), left, right), clamp(int(middle + slant.reach), left, right)


@inlined
def reach_of(plane: Plane) -> float:
    """Return how far a pixel extends from its centre, along a plane's gradient."""
    return (abs(plane.x) + abs(plane.y)) / 2


@inlined
def profile_along(x: float, y: float) -> EdgeProfile:
    """Return the profile of an edge that runs along a unit vector, or at right angles to it."""
    major, minor = maximum(abs(x), abs(y)), maximum(minimum(abs(x), abs(y)), FLAT)
    return (major + minor) / 2, minor, 0.5 / (major * minor)


@inlined
def profile_of(plane: Plane) -> EdgeProfile:
    return profile_along(plane.x, plane.y)


@inlined
def beyond(distance: Floats, profile: EdgeProfile) -> Floats:
    """Return the exact fraction of a pixel that lies beyond an edge at `distance` (not negative) from its centre."""
    reach, corner, scale = profile
    # The area is a triangle until the edge has passed one of the pixel's corners, and then grows linearly.
    depth = maximum(reach - distance, 0.0)
    tip = minimum(depth, corner)
    return (tip * scale) * fma(depth, 2.0, -tip)


@inlined
def inside(distance: Floats, profile: EdgeProfile) -> Floats:
    """Return the fraction of a pixel that is inside an edge, given its centre's signed distance inside."""
    part = beyond(abs(distance), profile)
    return where(distance > 0.0, 1.0 - part, part)


@inlined
def thin_profile(x: float, y: float, half: float) -> EdgeProfile:
    """Return the profile for `across_thin` of a strip that runs along a unit vector."""
    rate = 1 / maximum(abs(x), abs(y))
    return -rate, 0.5 + half * rate, minimum(2 * half * rate, 1.0)


@inlined
def across_thin(distance: Floats, profile: EdgeProfile) -> Floats:
    """Return the coverage of a strip under `2 * FRINGE` wide, measured along one axis through each pixel's centre.

    The values in a row or a column sum to the strip's exact area there, for a fifth of the work of exact coverage.
    """
    rate, peak, most = profile
    return clamp(fma(distance, rate, peak), 0.0, most)


@inlined
def across_strip(distance: Floats, half: float, profile: EdgeProfile) -> Floats:
    """Return the fraction of a pixel that is in a strip, given its centre's distance from the centre line."""
    covered = inside(half - distance, profile)
    return maximum(covered - beyond(half + distance, profile), 0.0) if half < profile[0] else covered


@inlined
def values_down(band: Band, plane: Plane, x: int, offset: float) -> Floats:
    """Evaluate a plane, plus an offset, at the pixel centres of column x."""
    first = plane.x * (x + 0.5) + plane.y * (band.top + 0.5) + (plane.constant + offset)
    return iota() * plane.y + clamp(first, -FAR, FAR)


@inlined
def narrow(band: Band, plane: Plane, low: float, high: float, left: int, right: int) -> tuple[int, int]:
    """Narrow a range of columns to those in which the plane is between `low` and `high` at any pixel's centre."""
    middle = plane.y * (band.top + TILE / 2) + plane.constant
    slack = abs(plane.y) * (TILE - 1) / 2
    step = 1 / (plane.x if abs(plane.x) > FLAT else FLAT)
    one, other = (low - middle - slack) * step, (high - middle + slack) * step
    return int(clamp(minimum(one, other) + 0.5, left, right)), int(clamp(maximum(one, other) + 0.5, left, right))


@inlined
def overlap(starts: Floats, low: float, high: float) -> Floats:
    """Return how much of the unit interval after each start lies between `low` and `high`."""
    return saturate(high - starts) - saturate(low - starts)


@inlined
def cover_rect(band: Band, item: DrawItem, x0: float, y0: float, x1: float, y1: float) -> None:
    """Cover an axis-aligned rectangle, whose sides lie in or beyond the item's first and last columns."""
    left, right, coverage = item.bounds.left, item.bounds.right, band.coverage
    if band.top >= y1 or band.top + TILE <= y0 or left >= right:
        return
    rows = overlap(iota() + band.top, y0, y1)
    middle = left + (x0 > left)
    middle_end = maximum(right - (x1 < right), middle)
    band.uniform, band.constant_y = rows, all_lanes(rows >= 1.0)
    coverage[left] = rows * overlap(splat(float(left)), x0, x1)
    coverage[right - 1] = rows * overlap(splat(right - 1.0), x0, x1)
    add_span(band, left, middle, False)
    add_span(band, middle, middle_end, True)
    add_span(band, middle_end, right, False)
