"""Arcs, as the part of a ring between two radii."""

from ctypes import Structure
from math import cos, pi, sin

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.discs import LARGEST_RADIUS, SMALL_RING, Disc, cover_disc, falloff, suits_formula
from kinescript.raster.kernels.dots import SMALLEST_ROUND
from kinescript.raster.kernels.lanes import greater, lesser, saturate, spread, where
from kinescript.raster.kernels.memory import after, as_u8, size_of
from kinescript.raster.kernels.pixels import row_centres
from kinescript.raster.kernels.planning import delegate, determinant, keeps_circles, length, new_item, project, submit
from kinescript.raster.layout import COVER_ARC, PLAN_OUTLINE, Item, Row, Share
from kinescript.raster.structs import F32, Floats, struct
from kinescript.scene import rows

SHORTEST = 2.0
"""An arc, or a gap, of fewer pixels than this has both its ends in one pixel, and is drawn as a path."""


@struct
class Arc(Structure):
    """It turns clockwise, from one unit vector to the other."""

    ring: Disc
    start_x: F32
    start_y: F32
    end_x: F32
    end_y: F32
    major: int
    """Whether it is more than half of the ring."""
    cap: float
    """The radius of its round ends, or 0."""


@native
def plan_arc(share: Share, row: Row) -> None:
    frame, values = share.frame, row.values
    scale, start, sweep = length(frame.a, frame.b), values[3], values[4]
    radius, half = values[2] * scale, values[rows.STROKE_WIDTH] / 2 * scale
    hole, cap = radius - half, half if row.flags & rows.ROUND_CAP else 0.0
    ring = keeps_circles(frame) and hole >= SMALLEST_ROUND and radius + half < LARGEST_RADIUS
    ring = ring and (radius + half <= SMALL_RING or suits_formula(radius + half, hole))
    ends = not row.flags & rows.SQUARE_CAP and not 0.0 < cap < SMALLEST_ROUND
    if not (ring and ends and lesser(abs(sweep), 2 * pi - abs(sweep)) * hole >= SHORTEST):
        delegate(share, PLAN_OUTLINE, as_u8(row))
        return
    if sweep * determinant(frame) < 0.0:
        start, sweep = start + sweep, -sweep
    cosine, sine = cos(start) / scale, sin(start) / scale
    x0, y0 = frame.a * cosine + frame.c * sine, frame.b * cosine + frame.d * sine
    cosine, sine = cos(sweep), sin(abs(sweep))
    x1, y1, major = x0 * cosine - y0 * sine, x0 * sine + y0 * cosine, abs(sweep) > pi

    x, y = project(frame, values[0], values[1])
    left = x - farthest(-x0, -x1, y0, -y1, major) * radius - half
    right = x + farthest(x0, x1, -y0, y1, major) * radius + half
    top = y - farthest(-y0, -y1, -x0, x1, major) * radius - half
    bottom = y + farthest(y0, y1, x0, -x1, major) * radius + half
    item = new_item(share, COVER_ARC, size_of(Arc), left, top, right, bottom)
    if item:
        arc = after(Arc, item)
        arc.ring.x, arc.ring.y, arc.ring.radius, arc.ring.hole = x, y, radius + half, hole
        arc.start_x, arc.start_y, arc.end_x, arc.end_y, arc.major, arc.cap = x0, y0, x1, y1, major, cap
        submit(share, item)


@inlined
def farthest(start: float, end: float, after_start: float, before_end: float, major: bool) -> float:
    """How far a unit arc reaches in a direction, from how far its ends do and which side of each the direction is."""
    passes = greater(after_start, before_end) if major else lesser(after_start, before_end)
    return 1.0 if passes >= 0.0 else greater(start, end)


@inlined
def dot_at(across: Floats, down: Floats, radius: float) -> Floats:
    peak, slope = falloff(radius, down)
    return saturate(peak - across * across * slope)


@native
def cover_arc(band: Band, item: Item) -> None:
    cover_disc(band, item)
    arc, coverage = after(Arc, item), band.coverage
    x0, y0, x1, y1, major, cap = arc.start_x, arc.start_y, arc.end_x, arc.end_y, arc.major, arc.cap
    down, radius = row_centres(band, arc.ring.y), arc.ring.radius - cap
    for number in range(band.run_count):
        run = band.runs[number]
        across = spread(run.left + 0.5 - arc.ring.x)
        for x in range(run.left, run.right):
            after_start, before_end = down * x0 - across * y0, across * y1 - down * x1
            within = greater(after_start, before_end) if major else lesser(after_start, before_end)
            if cap:
                one = dot_at(across - x0 * radius, down - y0 * radius, cap)
                other = dot_at(across - x1 * radius, down - y1 * radius, cap)
                coverage[x] = where(within >= 0.0, coverage[x], greater(one, other))
            else:
                coverage[x] *= saturate(within + 0.5)
            across += 1.0
