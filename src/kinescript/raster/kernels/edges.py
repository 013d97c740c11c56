"""How straight edges cover pixels, and which columns of a band they can reach."""

from kinescript.raster.kernels.compiler import inlined
from kinescript.raster.kernels.lanes import clamp, greater, lesser, ramp, where
from kinescript.raster.layout import TILE, Band, Plane
from kinescript.raster.structs import Floats

FAR = 1e7
"""Distances are clamped to this before they become float32."""
FLAT = 1e-9

Profile = tuple[float, float, float]


@inlined
def reach_of(plane: Plane) -> float:
    """How far a pixel reaches from its centre, in a plane's direction."""
    return (abs(plane.x) + abs(plane.y)) / 2


@inlined
def profile_of(plane: Plane) -> Profile:
    """What `inside` needs to know about the direction of an edge."""
    major, minor = greater(abs(plane.x), abs(plane.y)), greater(lesser(abs(plane.x), abs(plane.y)), FLAT)
    return (major + minor) / 2, minor, 0.5 / (major * minor)


@inlined
def beyond(distance: Floats, profile: Profile) -> Floats:
    """The exact share of a pixel that is past an edge at a distance, not negative, from its centre."""
    reach, corner, scale = profile
    # It is a triangle until the edge has passed one of the pixel's corners, and then grows evenly.
    depth = greater(reach - distance, 0.0)
    tip = lesser(depth, corner)
    return tip * (depth + depth - tip) * scale


@inlined
def inside(distance: Floats, profile: Profile) -> Floats:
    """The share of a pixel on the inner side of an edge, given its centre's distance into that side."""
    part = beyond(abs(distance), profile)
    return where(distance > 0.0, 1.0 - part, part)


@inlined
def across_strip(distance: Floats, half: float, profile: Profile) -> Floats:
    """The share of a pixel in a strip, given its centre's distance from the strip's middle."""
    covered = inside(half - distance, profile)
    return covered - beyond(half + distance, profile) if half < profile[0] else covered


@inlined
def values_down(band: Band, plane: Plane, x: int, offset: float) -> Floats:
    """A plane's values, plus an offset, at the centres of one column."""
    first = plane.x * (x + 0.5) + plane.y * (band.top + 0.5) + (plane.constant + offset)
    return ramp() * plane.y + clamp(first, -FAR, FAR)


@inlined
def narrow(band: Band, plane: Plane, low: float, high: float, left: int, right: int) -> tuple[int, int]:
    """Of some columns, those in which the plane lies between `low` and `high` at the centre of any pixel."""
    middle = plane.y * (band.top + TILE / 2) + plane.constant
    spread = abs(plane.y) * (TILE - 1) / 2
    step = 1 / (plane.x if abs(plane.x) > FLAT else FLAT)
    one, other = (low - middle - spread) * step, (high - middle + spread) * step
    return int(clamp(lesser(one, other) + 0.5, left, right)), int(clamp(greater(one, other) + 0.5, left, right))
