"""Circles and their outlines.

Coverage falls linearly with the *square* of the distance. That needs no root, and it adds up to the exact area.
"""

from ctypes import Structure
from math import pi

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.dots import SMALLEST_ROUND, SMALLEST_STEADY, steadied
from kinescript.raster.kernels.lanes import clamp, greater, saturate, spread, sqrt
from kinescript.raster.kernels.lids import note_lid
from kinescript.raster.kernels.memory import after, size_of
from kinescript.raster.kernels.pixels import add_run, row_centres
from kinescript.raster.kernels.planning import keeps_circles, length, new_item, project, submit_inline, whole_span
from kinescript.raster.kernels.rings import cover_small_ring
from kinescript.raster.layout import COVER_DISC, COVER_DOT, COVER_UPRIGHT, TILE, Item, Row, Share, Upright
from kinescript.raster.structs import F32, Floats, struct
from kinescript.scene.rows import STROKE_WIDTH, STROKED

LARGEST_DOT = 24.0
"""Up to this radius it is quicker to work out every column than to find the full ones."""
LARGEST_RADIUS = 8000.0
"""Past this, squared distances are too coarse in float32."""
FINEST_RING = 4.0
"""Below this width² × radius, a ring meets too few pixels' centres for their errors to cancel."""
SMALL_RING = 8.0
"""A ring within this radius is covered by its exact area."""
SMALLEST_HOLE = 0.01
HALF_SIDE = pi**0.5 / 2
"""Of the square that has the unit circle's area."""


@struct
class Disc(Structure):
    x: F32
    y: F32
    radius: F32
    hole: F32
    """The inner radius of a ring, or 0."""


@inlined
def plan_disc(share: Share, row: Row) -> bool:
    """Tells whether the circle is dealt with, which it is if it is still a circle after the transform."""
    frame, radius, hole = share.frame, row.values[2], 0.0
    if not radius > 0.0:
        return True
    if not keeps_circles(frame):
        return False
    scale = abs(frame.a) if frame.b == 0.0 else length(frame.a, frame.b)
    if row.flags & STROKED:
        half = row.values[STROKE_WIDTH] / 2
        radius, hole = radius + half, greater(radius - half, 0.0) * scale
    return add_disc(share, row.values[0], row.values[1], radius * scale, hole)


@inlined
def suits_formula(radius: float, hole: float) -> bool:
    return hole >= SMALLEST_ROUND and (radius - hole) ** 2 * radius >= FINEST_RING


@inlined
def add_disc(share: Share, x: float, y: float, radius: float, hole: float) -> bool:
    """The centre is in the current frame, and the radii are in pixels. Tells whether the disc is dealt with."""
    if not radius < LARGEST_RADIUS:
        return False
    x, y = project(share.frame, x, y)
    if hole < SMALLEST_HOLE:
        hole = 0.0
    elif radius > SMALL_RING and not suits_formula(radius, hole):
        return False

    cover, reach = COVER_DISC, radius
    if radius < SMALLEST_ROUND and not hole:
        cover, reach = COVER_UPRIGHT, radius * HALF_SIDE
    elif radius <= LARGEST_DOT and not hole and not share.shader:
        cover = COVER_DOT
    item = new_item(share, cover, size_of(Disc), x - reach, y - reach, x + reach, y + reach)
    if item:
        if cover == COVER_UPRIGHT:
            square = after(Upright, item)
            square.left, square.top, square.right, square.bottom = x - reach, y - reach, x + reach, y + reach
        else:
            disc = after(Disc, item)
            disc.x, disc.y, disc.radius, disc.hole = x, y, radius, hole
            if radius < SMALLEST_STEADY and not hole:
                disc.radius = steadied(x, y, radius)
        submit_inline(share, item)
        if cover == COVER_DISC and not hole:
            inner = (radius - 1) * 0.5**0.5
            note_lid(share, item, x - inner, y - inner, x + inner, y + inner)
    return True


@inlined
def falloff(radius: float, down: Floats) -> tuple[Floats, float]:
    """A column at dx from the centre is covered by `saturate(peak - slope * dx * dx)`. Gives peak and slope."""
    slope = 0.5 / radius
    return (0.5 + 0.5 * radius) - down * down * slope, slope


@inlined
def chord(x: float, squared: float, first: int, end: int) -> tuple[int, int]:
    """The columns whose centres are less than `sqrt(squared)` from x."""
    half = sqrt(greater(squared, 0.0))
    return whole_span(x - half + 0.5, x + half - 0.5, first, end)


@native
def cover_disc(band: Band, item: Item) -> None:
    disc, coverage = after(Disc, item), band.coverage
    radius, hole = disc.radius, disc.hole
    if hole and radius <= SMALL_RING:
        cover_small_ring(band, item, disc.x, disc.y, radius, hole)
        return
    above, below = band.top + 0.5 - disc.y, band.top + TILE - 0.5 - disc.y
    nearest, farthest = clamp(0.0, above, below), greater(-above, below)
    left, right = chord(disc.x, radius * radius + radius - nearest * nearest, item.bounds.left, item.bounds.right)
    inner = hole if hole else radius
    middle, middle_end = chord(disc.x, inner * inner - inner - farthest * farthest, left, right)
    if middle >= middle_end:
        middle = middle_end = right

    down = row_centres(band, disc.y)
    peak, slope = falloff(radius, down)
    hole_peak, hole_slope = falloff(greater(hole, SMALLEST_ROUND), down)
    for side in range(2):
        start, end = (middle_end, right) if side else (left, middle)
        across = spread(start + 0.5 - disc.x)
        for x in range(start, end):
            squared = across * across
            covered = saturate(peak - squared * slope)
            coverage[x] = covered - saturate(hole_peak - squared * hole_slope) if hole else covered
            across += 1.0
        add_run(band, start, end, False)
        if not side and not hole:
            add_run(band, middle, middle_end, True)
