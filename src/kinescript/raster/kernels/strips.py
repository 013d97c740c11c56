"""The common kind of segment in a stroke: one whose joins are plain mitres, or too slight to tell from them.

Such strips tile the stroke, each ending where the next begins, and take only a few float32 numbers to describe.
"""

from ctypes import Structure

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.compiler import inlined
from kinescript.raster.kernels.edges import FARTHEST, FRINGE, Slant, columns_along, set_slant
from kinescript.raster.kernels.lanes import greater, lesser
from kinescript.raster.kernels.pieces import Reach, set_reach
from kinescript.raster.kernels.planning import whole_span
from kinescript.raster.layout import Item
from kinescript.raster.structs import F32, I32, struct

NO_DETAIL = -1
ALMOST_HALF = 0.49


@struct
class Strip(Structure):
    """Positions are in pixels, and count from its start at (x, y)."""

    reach: Reach
    detail: I32
    """If it is not `NO_DETAIL`, the number of the `Segment` that this stands for, and the rest means nothing."""
    left: I32
    right: I32
    x: F32
    y: F32
    along_x: F32
    along_y: F32
    length: F32
    start_tilt: F32
    end_tilt: F32
    """How far the mitre at each end moves along it, for each pixel to its side."""
    slant: Slant


@inlined
def set_strip(
    strip: Strip,
    item: Item,
    x: float,
    y: float,
    ux: float,
    uy: float,
    size: float,
    half: float,
    start: float,
    end: float,
) -> bool:
    """Tells whether it can be a strip. `start` and `end` are the tangents of half the turns there, clockwise."""
    side = half + FRINGE
    if not (abs(start + end) * side < size and abs(x) + abs(y) + size + side < FARTHEST):
        return False  # Its mitres would cross.
    strip.detail, strip.x, strip.y, strip.along_x, strip.along_y = NO_DETAIL, x, y, ux, uy
    strip.length, strip.start_tilt, strip.end_tilt = size, start, -end
    set_slant(strip.slant, -uy, ux, half)

    extra = greater(abs(start), abs(end))
    reach_x, reach_y = (abs(ux) * extra + abs(uy)) * side, (abs(uy) * extra + abs(ux)) * side
    far_x, far_y, bounds = x + ux * size, y + uy * size, item.bounds
    # Only pixels whose centres are within reach are touched.
    low, high = lesser(x, far_x) - reach_x + ALMOST_HALF, greater(x, far_x) + reach_x - ALMOST_HALF
    strip.left, strip.right = whole_span(low, high, bounds.left, bounds.right)
    set_reach(strip.reach, item, lesser(y, far_y) - reach_y + ALMOST_HALF, greater(y, far_y) + reach_y - ALMOST_HALF)
    return True


@inlined
def columns_of(band: Band, strip: Strip) -> tuple[int, int]:
    return columns_along(band, strip.slant, strip.x, strip.y, strip.left, strip.right)
