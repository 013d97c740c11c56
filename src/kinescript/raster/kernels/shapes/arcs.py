"""Stroked arcs, drawn as a ring that is cut off by two half-planes through its centre."""

from math import cos, pi, sin

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import F32, Floats, Struct
from kinescript.raster.kernels.core.bins import call_routine, new_item, submit
from kinescript.raster.kernels.core.matrix import determinant, is_similarity, length, map_point
from kinescript.raster.kernels.core.spans import row_centres
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import maximum, minimum, saturate, splat, where
from kinescript.raster.kernels.dsl.pointers import after, as_u8, size_of
from kinescript.raster.kernels.shapes.discs import LARGEST_RADIUS, SMALL_RING, Disc, cover_disc, falloff, suits_formula
from kinescript.raster.kernels.shapes.dots import SMALLEST_ROUND
from kinescript.scene import commands
from kinescript.scene.fields import Arc

SHORTEST = 2.0
"""An arc or a gap shorter than this many pixels has both its ends in one pixel, so it is drawn as a path."""


class ArcRecord(Struct):
    """An arc of a ring, which runs clockwise from the unit vector `start` to the unit vector `end`."""

    ring: Disc
    start_x: F32
    start_y: F32
    end_x: F32
    end_y: F32
    major: int
    """Whether it is more than half of the ring."""
    cap: float
    """The radius of its round caps, or 0."""


@native
def bin_arc(state: BinState, command: DrawCommand) -> None:
    """Bin an ARC, or pass it on as a path if it is distorted, tiny or has square caps."""
    ctm, values = state.ctm, command.values
    scale, start, sweep = length(ctm.a, ctm.b), values[Arc.START], values[Arc.SWEEP]
    radius, half = values[Arc.RADIUS] * scale, values[commands.STROKE_WIDTH] / 2 * scale
    hole, cap = radius - half, half if command.flags & commands.ROUND_CAP else 0.0
    ring = is_similarity(ctm) and hole >= SMALLEST_ROUND and radius + half < LARGEST_RADIUS
    ring = ring and (radius + half <= SMALL_RING or suits_formula(radius + half, hole))
    ends = not command.flags & commands.SQUARE_CAP and not 0.0 < cap < SMALLEST_ROUND
    if not (ring and ends and minimum(abs(sweep), 2 * pi - abs(sweep)) * hole >= SHORTEST):
        call_routine(state, RoutineId.BIN_OUTLINE, as_u8(command))
        return
    if sweep * determinant(ctm) < 0.0:
        start, sweep = start + sweep, -sweep
    cosine, sine = cos(start) / scale, sin(start) / scale
    x0, y0 = ctm.a * cosine + ctm.c * sine, ctm.b * cosine + ctm.d * sine
    cosine, sine = cos(sweep), sin(abs(sweep))
    x1, y1, major = x0 * cosine - y0 * sine, x0 * sine + y0 * cosine, abs(sweep) > pi

    x, y = map_point(ctm, values[Arc.X], values[Arc.Y])
    left = x - farthest(-x0, -x1, y0, -y1, major) * radius - half
    right = x + farthest(x0, x1, -y0, y1, major) * radius + half
    top = y - farthest(-y0, -y1, -x0, x1, major) * radius - half
    bottom = y + farthest(y0, y1, x0, -x1, major) * radius + half
    item = new_item(state, RoutineId.COVER_ARC, size_of(ArcRecord), left, top, right, bottom)
    if item:
        arc = after(ArcRecord, item)
        arc.ring.x, arc.ring.y, arc.ring.radius, arc.ring.hole = x, y, radius + half, hole
        arc.start_x, arc.start_y, arc.end_x, arc.end_y, arc.major, arc.cap = x0, y0, x1, y1, major, cap
        submit(state, item)


@inlined
def farthest(start: float, end: float, after_start: float, before_end: float, major: bool) -> float:
    """Return how far a unit arc reaches in a direction.

    `start` and `end` are how far its ends reach. The next two are positive if the direction is on the arc's side of
    each end.
    """
    passes = maximum(after_start, before_end) if major else minimum(after_start, before_end)
    return 1.0 if passes >= 0.0 else maximum(start, end)


@inlined
def dot_at(across: Floats, down: Floats, radius: float) -> Floats:
    """Return the coverage of a round cap, given the pixels' offsets from its centre."""
    peak, slope = falloff(radius, down)
    return saturate(peak - across * across * slope)


@native
def cover_arc(band: Band, item: DrawItem) -> None:
    """Cover the whole ring, then cut away what lies beyond the arc's ends."""
    cover_disc(band, item)
    arc, coverage = after(ArcRecord, item), band.coverage
    x0, y0, x1, y1, major, cap = arc.start_x, arc.start_y, arc.end_x, arc.end_y, arc.major, arc.cap
    down, radius = row_centres(band, arc.ring.y), arc.ring.radius - cap
    for number in range(band.span_count):
        span = band.spans[number]
        across = splat(span.left + 0.5 - arc.ring.x)
        for x in range(span.left, span.right):
            after_start, before_end = down * x0 - across * y0, across * y1 - down * x1
            within = maximum(after_start, before_end) if major else minimum(after_start, before_end)
            if cap:
                one = dot_at(across - x0 * radius, down - y0 * radius, cap)
                other = dot_at(across - x1 * radius, down - y1 * radius, cap)
                coverage[x] = where(within >= 0.0, coverage[x], maximum(one, other))
            else:
                coverage[x] *= saturate(within + 0.5)
            across += 1.0
