"""Tiles, matrices, bounds and points."""

from enum import IntEnum

from kinescript.raster.abi.structs import I32, LANES, Struct

TILE = LANES
"""The height of a band and the side of a tile, in pixels. One column of either fills a SIMD vector."""
TILE_SHIFT = TILE.bit_length() - 1


class Matrix(Struct):
    """An affine transform, which takes (x, y) to (a x + c y + e, b x + d y + f)."""

    a: float
    b: float
    c: float
    d: float
    e: float
    f: float


class Plane(Struct):
    """A plane equation: the linear function `x * px + y * py + constant` of a position in pixels."""

    x: float
    y: float
    constant: float


class PixelBounds(Struct):
    """A rectangle of whole pixels. `right` and `bottom` are exclusive."""

    left: I32
    top: I32
    right: I32
    bottom: I32


class Vertex(Struct):
    x: float
    y: float


class PathPoint(Struct):
    """A vertex of a flattened outline, in the shape's own coordinates."""

    x: float
    y: float
    role: int


class PointRole(IntEnum):
    """What a `PathPoint` is to its contour."""

    START = 0
    CORNER = 1
    SMOOTH = 2
    """The point lies within a curve, so a stroke's join style does not apply to it."""
    CLOSING = 3
    """The point ends a closed contour, and lies on top of its START."""


def tiles_in(pixels: int) -> int:
    return -(-pixels // TILE)
