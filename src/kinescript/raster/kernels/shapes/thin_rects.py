"""A fast path for thin or small rotated rectangles of flat colour, such as lines.

Scenes have these by the ten thousand, so the coarse pass precomputes what each band needs, and one loop both covers and
blends.
"""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.items import BlendMode, DrawItem
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import F32, Struct
from kinescript.raster.kernels.core.bins import new_item, submit_inline
from kinescript.raster.kernels.core.blending import blend, color_of
from kinescript.raster.kernels.core.spans import row_centres
from kinescript.raster.kernels.core.tiles import materialise_narrow
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import fma, maximum, splat, sqrt
from kinescript.raster.kernels.dsl.pointers import after, size_of
from kinescript.raster.kernels.shapes.edges import (
    FARTHEST,
    FRINGE,
    Slant,
    across_strip,
    across_thin,
    columns_along,
    inside,
    profile_along,
    set_slant,
    thin_profile,
)

THIN = 12.0
SMALL = 48.0
"""A rectangle that is thinner than `THIN`, or no longer than this, has too few solid columns to look for."""


class ThinRect(Struct):
    """A rectangle as its centre, the unit vector along it, and half its sides, in pixels."""

    x: F32
    y: F32
    along_x: F32
    along_y: F32
    half_length: F32
    half_width: F32
    round: F32
    """The `flattening` of its round caps, or 0 if its ends are square."""
    sides: Slant
    ends: Slant


@inlined
def add_thin_rect(
    state: BinState, x: float, y: float, ux: float, uy: float, length: float, width: float, is_round: bool
) -> bool:
    """Bin a rectangle if it suits this fast path, and return whether it does. Round caps add to its length."""
    is_slight = width < THIN or maximum(length, width) <= SMALL
    if state.shader or not (is_slight and abs(x) + abs(y) + length + width < FARTHEST):
        return False
    half_width = width / 2
    reach = length / 2 + (half_width if is_round else 0.0)
    reach_x, reach_y = abs(ux) * reach + abs(uy) * half_width, abs(uy) * reach + abs(ux) * half_width
    item = new_item(
        state, RoutineId.COVER_THIN_RECT, size_of(ThinRect), x - reach_x, y - reach_y, x + reach_x, y + reach_y
    )
    if item and width > 0.0 < reach:
        rect = after(ThinRect, item)
        rect.x, rect.y, rect.along_x, rect.along_y = x, y, ux, uy
        rect.half_length, rect.half_width = length / 2, half_width
        rect.round = flattening(half_width) if is_round else 0.0
        set_slant(rect.sides, -uy, ux, half_width)
        set_slant(rect.ends, ux, uy, reach)
        submit_inline(state, item)
    return True


@inlined
def flattening(radius: float) -> float:
    """Return the factor on distances past a round cap, which cancels the π/24 px² that antialiasing adds to it."""
    return 1 + 1 / (12 * radius * radius)


@native
def cover_thin_rect(band: Band, item: DrawItem) -> None:
    """Paint the rectangle directly. Unlike other cover routines, this one lists no spans."""
    rect = after(ThinRect, item)
    left, right = columns_along(band, rect.sides, rect.x, rect.y, item.bounds.left, item.bounds.right)
    left, right = columns_along(band, rect.ends, rect.x, rect.y, left, right)
    if left < right:
        materialise_narrow(band.target, left, right)
        if band.target.opaque:  # Each call is inlined, so this one has no branch on the mode in its loop.
            paint_thin_rect(band, item, left, right, BlendMode.ONTO_OPAQUE)
        else:
            paint_thin_rect(band, item, left, right, item.blend)


@inlined
def paint_thin_rect(band: Band, item: DrawItem, left: int, right: int, mode: int) -> None:
    rect, columns, (red, green, blue, alpha) = after(ThinRect, item), band.target.columns, color_of(item)
    ux, uy = rect.along_x, rect.along_y
    half_length, half_width, flattened = rect.half_length, rect.half_width, rect.round
    centre = ((left + right) / 2 - rect.x) * ux + (band.top + TILE / 2 - rect.y) * uy
    has_end = abs(centre) + (abs(ux) * (right - left) + abs(uy) * TILE) / 2 > half_length - FRINGE
    profile, down, across = profile_along(ux, uy), row_centres(band, rect.y), splat(left + 0.5 - rect.x)
    along, aside, thin = down * uy, down * ux, thin_profile(ux, uy, half_width)
    for x in range(left, right):
        e, d = abs(fma(across, ux, along)), abs(fma(across, -uy, aside))
        across += 1.0
        if has_end and flattened:
            e = maximum(e - half_length, 0.0) * flattened
            d = sqrt(fma(e, e, d * d))
        covered = across_thin(d, thin) if half_width < FRINGE else inside(half_width - d, profile)
        if has_end and not flattened:
            covered *= across_strip(e, half_length, profile)
        blend(columns[x], red, green, blue, alpha, covered, mode)
