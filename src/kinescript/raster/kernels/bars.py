"""Slender or small boxes in a flat colour, such as lines.

Scenes have these by the ten thousand, so all that a band needs is worked out once, and one loop covers and blends.
"""

from ctypes import Structure

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.edges import (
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
from kinescript.raster.kernels.lanes import fused, greater, spread, sqrt
from kinescript.raster.kernels.memory import after, size_of
from kinescript.raster.kernels.pixels import blend, color_of, row_centres, settle_narrow
from kinescript.raster.kernels.planning import new_item, submit_inline
from kinescript.raster.layout import COVER_BAR, ONTO_OPAQUE, TILE, Item, Share
from kinescript.raster.structs import F32, struct

SLENDER = 12.0
SMALL = 48.0
"""A box that is thinner than the one, or no longer than the other, has too few solid columns to look for."""


@struct
class Bar(Structure):
    """Its centre, its direction, and half its sides, in pixels."""

    x: F32
    y: F32
    along_x: F32
    along_y: F32
    half_length: F32
    half_width: F32
    round: F32
    """0 if its ends are square. Otherwise, the factor on the way past its length in the distance from its middle."""
    sides: Slant
    ends: Slant


@inlined
def add_bar(
    share: Share, x: float, y: float, ux: float, uy: float, length: float, width: float, is_round: bool
) -> bool:
    """Tells whether the box is dealt with. Round ends come on top of its length."""
    is_slight = width < SLENDER or greater(length, width) <= SMALL
    if share.shader or not (is_slight and abs(x) + abs(y) + length + width < FARTHEST):
        return False
    half_width = width / 2
    reach = length / 2 + (half_width if is_round else 0.0)
    reach_x, reach_y = abs(ux) * reach + abs(uy) * half_width, abs(uy) * reach + abs(ux) * half_width
    item = new_item(share, COVER_BAR, size_of(Bar), x - reach_x, y - reach_y, x + reach_x, y + reach_y)
    if item and width > 0.0 < reach:
        bar = after(Bar, item)
        bar.x, bar.y, bar.along_x, bar.along_y, bar.half_length, bar.half_width = x, y, ux, uy, length / 2, half_width
        bar.round = flattening(half_width) if is_round else 0.0
        set_slant(bar.sides, -uy, ux, half_width)
        set_slant(bar.ends, ux, uy, reach)
        submit_inline(share, item)
    return True


@inlined
def flattening(radius: float) -> float:
    """A soft edge adds π/24 px² to a half disc, so a cap is flattened by as much."""
    return 1 + 1 / (12 * radius * radius)


@native
def cover_bar(band: Band, item: Item) -> None:
    """It paints the bar itself, and leaves no runs."""
    bar = after(Bar, item)
    left, right = columns_along(band, bar.sides, bar.x, bar.y, item.bounds.left, item.bounds.right)
    left, right = columns_along(band, bar.ends, bar.x, bar.y, left, right)
    if left < right:
        settle_narrow(band.target, left, right)
        if band.target.opaque:  # Each call is inlined, so this one has no choice of mode left in its loop.
            paint_bar(band, item, left, right, ONTO_OPAQUE)
        else:
            paint_bar(band, item, left, right, item.blend)


@inlined
def paint_bar(band: Band, item: Item, left: int, right: int, mode: int) -> None:
    bar, columns, (red, green, blue, alpha) = after(Bar, item), band.target.columns, color_of(item)
    ux, uy, half_length, half_width, flattened = bar.along_x, bar.along_y, bar.half_length, bar.half_width, bar.round
    centre = ((left + right) / 2 - bar.x) * ux + (band.top + TILE / 2 - bar.y) * uy
    has_end = abs(centre) + (abs(ux) * (right - left) + abs(uy) * TILE) / 2 > half_length - FRINGE
    profile, down, across = profile_along(ux, uy), row_centres(band, bar.y), spread(left + 0.5 - bar.x)
    along, aside, thin = down * uy, down * ux, thin_profile(ux, uy, half_width)
    for x in range(left, right):
        e, d = abs(fused(across, ux, along)), abs(fused(across, -uy, aside))
        across += 1.0
        if has_end and flattened:
            e = greater(e - half_length, 0.0) * flattened
            d = sqrt(fused(e, e, d * d))
        covered = across_thin(d, thin) if half_width < FRINGE else inside(half_width - d, profile)
        if has_end and not flattened:
            covered *= across_strip(e, half_length, profile)
        blend(columns[x], red, green, blue, alpha, covered, mode)
