"""Paints the segments that `strokes` has planned.

A pixel takes the most that any segment covers of it, so a stroke never darkens where it crosses itself. Segments that
lie side by side in a pixel cover more than either, so each also notes, as bits, which slices of the pixel it takes.
Slices are counted both from the left and from the top: either order flips at some direction, but never both at once.
"""

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.edges import beyond, inside, narrow, profile_of, values_down
from kinescript.raster.kernels.lanes import count_bits, greater, lesser, spread, sqrt, to_floats, to_ints, where
from kinescript.raster.kernels.memory import after, as_ints, view
from kinescript.raster.kernels.pieces import Pieces, listed_in
from kinescript.raster.kernels.pixels import extend_runs
from kinescript.raster.kernels.strokes import BEVELLED, CAPPED, FRINGE, OVERLAP, ROUNDED, End, Segment
from kinescript.raster.layout import Item
from kinescript.raster.structs import Floats, Ints

GRAIN_SHIFT = 2
GRAIN = 1 << GRAIN_SHIFT
"""Columns are marked as touched in groups of this many."""
SLICES = 31
SLICE_NOISE = 1.5 / SLICES
TILT = 0.4
"""Keeps the flips away from level, upright and diagonal strokes."""


@inlined
def outside(end: End, past: Floats, aside: Floats) -> Floats:
    """Positive for pixels that belong to the next segment."""
    return lesser(past, past * end.cut_e + aside * end.cut_d)


@inlined
def round_distance(segment: Segment, e0: Floats, e1: Floats, d: Floats) -> Floats:
    """From the segment's middle line, or from a round end."""
    start, end, half = segment.start.round, segment.end.round, segment.half
    e0, e1 = greater(e0 * start, 0.0), greater(e1 * end, 0.0)
    distance = sqrt((e0 + e1) * (e0 + e1) + d * d)
    skew = segment.along.x * segment.across.x + segment.along.y * segment.across.y
    if abs(skew) + abs(greater(start, end) - 1.0) < 0.01:
        return distance
    # The end is an ellipse, whose edge is nearer or farther by the gradient of that distance.
    slope = e1 * end - e0 * start
    steepness = sqrt(slope * slope + d * d + slope * d * (2 * skew)) / distance
    return where(e0 + e1 > 0.0, greater(half + (distance - half) / steepness, 0.0), distance)


@inlined
def slices(gap: Floats, covered: Floats) -> tuple[Ints, Ints]:
    """The bits for a stretch of a pixel that begins `gap` from its first side; and the same from its other side."""
    start = gap * SLICES + 0.5
    first, end = to_ints(start), to_ints(start + covered * SLICES)
    return (1 << end) - (1 << first), (1 << SLICES >> first) - (1 << SLICES >> end)


@inlined
def cover_segment(band: Band, segment: Segment, left: int, right: int) -> None:
    along, across, start, end, half = segment.along, segment.across, segment.start, segment.end, segment.half
    profile, features, coverage, taken = profile_of(across), segment.features, band.coverage, as_ints(band.windings)
    before, past = 0.0 - values_down(band, along, left, 0.0), values_down(band, along, left, -segment.length)
    aside, step_e, step_d = values_down(band, across, left, 0.0), along.x, across.x
    columns = gap = spread(0.0)
    rightwards, downwards = spread(across.x + TILT * across.y) > 0.0, spread(across.y - TILT * across.x) > 0.0
    for x in range(left, right):
        moved = columns * step_e
        e0, e1, d = before - moved, past + moved, aside + columns * step_d
        columns += 1.0
        distance = round_distance(segment, e0, e1, d) if features & ROUNDED else abs(d)
        if half < FRINGE:
            gap = beyond(half + distance, profile)
        covered = inside(half - distance, profile) - gap
        if features & BEVELLED:
            one = start.bevel - e0 * start.bevel_e - d * start.bevel_d
            covered = lesser(covered, lesser(one, end.bevel - e1 * end.bevel_e - d * end.bevel_d) + 0.5)
        if features & CAPPED:
            one, other = start.cap - e0 * start.cap_e - d * start.cap_d, end.cap - e1 * end.cap_e - d * end.cap_d
            covered *= greater(inside(one, profile) + inside(other, profile) - 1.0, 0.0)
        covered = where(greater(outside(start, e0, d), outside(end, e1, d)) <= OVERLAP, greater(covered, 0.0), 0.0)
        coverage[x] = greater(covered, coverage[x])
        near, far = slices(gap, covered)
        taken[2 * x] |= where((d < 0.0) == rightwards, far, near)
        taken[2 * x + 1] |= where((d < 0.0) == downwards, far, near)


@native
def cover_stroke(band: Band, item: Item) -> None:
    pieces, marks, coverage, taken = after(Pieces, item), band.marks, band.coverage, as_ints(band.windings)
    low, high = item.bounds.right, item.bounds.left
    first, last = listed_in(band, item)
    for position in range(first, last):
        segment = view(Segment, pieces.memory)[pieces.order[position]]
        side, end = segment.half + FRINGE, segment.length + segment.end.beyond
        left, right = narrow(band, segment.across, -side, side, item.bounds.left, item.bounds.right)
        left, right = narrow(band, segment.along, -segment.start.beyond, end, left, right)
        if left < right:
            low, high = lesser(low, left), greater(high, right)
            for grain in range(left >> GRAIN_SHIFT, ((right - 1) >> GRAIN_SHIFT) + 1):
                if not marks[grain]:
                    marks[grain] = 1
                    for x in range(GRAIN):
                        coverage[grain * GRAIN + x] = spread(0.0)
            cover_segment(band, segment, left, right)
    for grain in range(low >> GRAIN_SHIFT, ((high - 1) >> GRAIN_SHIFT) + 1):
        if marks[grain]:
            marks[grain], left = 0, grain * GRAIN
            for step in range(GRAIN):
                x = left + step
                together = to_floats(lesser(count_bits(taken[2 * x]), count_bits(taken[2 * x + 1]))) * (1 / SLICES)
                coverage[x] = where(together > coverage[x] + SLICE_NOISE, together, coverage[x])
                taken[2 * x] = taken[2 * x + 1] = spread(0)
            extend_runs(band, greater(left, low), lesser(left + GRAIN, high), False)
