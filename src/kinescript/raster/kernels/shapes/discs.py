"""Circles, filled or stroked.

Coverage falls linearly with the *square* of the distance from the centre. That needs no square root, and it integrates
to the exact area.
"""

from math import pi

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.items import AlignedRect, DrawItem
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import F32, Floats, Struct
from kinescript.raster.kernels.core.bins import new_item, submit_inline
from kinescript.raster.kernels.core.matrix import is_similarity, length, map_point, round_out
from kinescript.raster.kernels.core.occlusion import record_occluder
from kinescript.raster.kernels.core.spans import add_span, row_centres
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import clamp, maximum, saturate, splat, sqrt
from kinescript.raster.kernels.dsl.pointers import after, size_of
from kinescript.raster.kernels.shapes.dots import SMALLEST_ROUND, SMALLEST_UNCORRECTED, corrected_radius
from kinescript.raster.kernels.shapes.rings import cover_small_ring
from kinescript.scene.commands import STROKE_WIDTH, STROKED
from kinescript.scene.fields import Circle

LARGEST_DOT = 24.0
"""Up to this radius it is quicker to compute every column than to find the solid ones."""
LARGEST_RADIUS = 8000.0
"""Past this radius, squared distances are too coarse in float32."""
FINEST_RING = 4.0
"""Below this width² × radius, a ring meets too few pixels' centres for their errors to cancel."""
SMALL_RING = 8.0
"""A ring within this radius is covered by its exact area: see `rings`."""
SMALLEST_HOLE = 0.01
HALF_SIDE = pi**0.5 / 2
"""Half the side of the square that has the unit circle's area."""


class Disc(Struct):
    x: F32
    y: F32
    radius: F32
    hole: F32
    """The inner radius of a ring, or 0."""


@inlined
def bin_disc(state: BinState, command: DrawCommand) -> bool:
    """Bin a CIRCLE. Returns False if it needs a more general route, as when the transform distorts it."""
    ctm, radius, hole = state.ctm, command.values[Circle.RADIUS], 0.0
    if not radius > 0.0:
        return True
    if not is_similarity(ctm):
        return False
    scale = abs(ctm.a) if ctm.b == 0.0 else length(ctm.a, ctm.b)
    if command.flags & STROKED:
        half = command.values[STROKE_WIDTH] / 2
        radius, hole = radius + half, maximum(radius - half, 0.0) * scale
    return add_disc(state, command.values[Circle.X], command.values[Circle.Y], radius * scale, hole)


@inlined
def suits_formula(radius: float, hole: float) -> bool:
    return hole >= SMALLEST_ROUND and (radius - hole) ** 2 * radius >= FINEST_RING


@inlined
def add_disc(state: BinState, x: float, y: float, radius: float, hole: float) -> bool:
    """Bin a disc, or return False if the formula cannot draw it. (x, y) is before `ctm`; the radii are in pixels."""
    if not radius < LARGEST_RADIUS:
        return False
    x, y = map_point(state.ctm, x, y)
    if hole < SMALLEST_HOLE:
        hole = 0.0
    elif radius > SMALL_RING and not suits_formula(radius, hole):
        return False

    cover, reach = RoutineId.COVER_DISC, radius
    if radius < SMALLEST_ROUND and not hole:
        cover, reach = RoutineId.COVER_RECT, radius * HALF_SIDE
    elif radius <= LARGEST_DOT and not hole and not state.shader:
        cover = RoutineId.COVER_DOT
    item = new_item(state, cover, size_of(Disc), x - reach, y - reach, x + reach, y + reach)
    if item:
        if cover == RoutineId.COVER_RECT:
            square = after(AlignedRect, item)
            square.left, square.top, square.right, square.bottom = x - reach, y - reach, x + reach, y + reach
        else:
            disc = after(Disc, item)
            disc.x, disc.y, disc.radius, disc.hole = x, y, radius, hole
            if radius < SMALLEST_UNCORRECTED and not hole:
                disc.radius = corrected_radius(x, y, radius)
        submit_inline(state, item)
        if cover == RoutineId.COVER_DISC and not hole:
            inner = (radius - 1) * 0.5**0.5
            record_occluder(state, item, x - inner, y - inner, x + inner, y + inner)
    return True


@inlined
def falloff(radius: float, down: Floats) -> tuple[Floats, float]:
    """Return `peak` and `slope`, such that the column at dx from the centre has `saturate(peak - slope * dx²)`."""
    slope = 0.5 / radius
    return (0.5 + 0.5 * radius) - down * down * slope, slope


@inlined
def chord(x: float, squared: float, first: int, end: int) -> tuple[int, int]:
    """Return the range of columns whose centres are less than `sqrt(squared)` from x."""
    half = sqrt(maximum(squared, 0.0))
    return round_out(x - half + 0.5, x + half - 0.5, first, end)


@native
def cover_disc(band: Band, item: DrawItem) -> None:
    """Cover the columns on a disc's two sides. Those between are solid, or in a ring empty."""
    disc, coverage = after(Disc, item), band.coverage
    radius, hole = disc.radius, disc.hole
    if hole and radius <= SMALL_RING:
        cover_small_ring(band, item, disc.x, disc.y, radius, hole)
        return
    above, below = band.top + 0.5 - disc.y, band.top + TILE - 0.5 - disc.y
    nearest, farthest = clamp(0.0, above, below), maximum(-above, below)
    left, right = chord(disc.x, radius * radius + radius - nearest * nearest, item.bounds.left, item.bounds.right)
    inner = hole if hole else radius
    middle, middle_end = chord(disc.x, inner * inner - inner - farthest * farthest, left, right)
    if middle >= middle_end:
        middle = middle_end = right

    down = row_centres(band, disc.y)
    peak, slope = falloff(radius, down)
    hole_peak, hole_slope = falloff(maximum(hole, SMALLEST_ROUND), down)
    for side in range(2):
        start, end = (middle_end, right) if side else (left, middle)
        across = splat(start + 0.5 - disc.x)
        for x in range(start, end):
            squared = across * across
            covered = saturate(peak - squared * slope)
            coverage[x] = covered - saturate(hole_peak - squared * hole_slope) if hole else covered
            across += 1.0
        add_span(band, start, end, False)
        if not side and not hole:
            add_span(band, middle, middle_end, True)
