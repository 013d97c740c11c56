"""Computes the coverage of a stroke, as the union of the strips and segments that `strokes` has built.

A pixel takes the greatest coverage of any segment, so a stroke never darkens where it crosses itself. But segments that
lie side by side in a pixel cover more than either does. There the pixel is cut into 31 *slices* along each segment,
which sets a bit for those that it covers, and the bits are counted. Slices are numbered both from the left and from the
top: either order flips at some direction, but never both at once.
"""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.geometry import TILE, TILE_SHIFT
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.structs import Floats
from kinescript.raster.kernels.core.spans import extend_spans, row_centres
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import (
    all_lanes,
    fma,
    highest_bit,
    iota,
    lowest_bit,
    maximum,
    minimum,
    movemask,
    popcount,
    saturate,
    splat,
    sqrt,
    to_bytes,
    to_floats,
    to_ints,
    where,
)
from kinescript.raster.kernels.dsl.pointers import after, as_bytes, as_floats, as_ints, view
from kinescript.raster.kernels.paths.joins import BEVELLED, CAPPED, OVERLAP, ROUNDED, SegmentEnd, StrokeSegment
from kinescript.raster.kernels.paths.pieces import PieceList, listed_in
from kinescript.raster.kernels.paths.strips import NO_DETAIL, Strip
from kinescript.raster.kernels.shapes.edges import (
    FRINGE,
    across_thin,
    beyond,
    columns_along,
    inside,
    narrow,
    profile_along,
    profile_of,
    thin_profile,
    values_down,
)

# The flags in `Band.marks`: a column has coverage, has slices, or has a pixel that segments share.
COVERED, SLICED, SHARED = 1, 2, 4

SEAM = 0.004
"""This is `OVERLAP` for strips. A pixel that two claim must be sliced, so it is as small as float32 allows."""
SLICES = 31
SLICE_NOISE = 1.5 / SLICES
TILT = 0.4
"""Tilting the two orders of slices keeps their flips away from horizontal, vertical and diagonal strokes."""


@inlined
def outside(end: SegmentEnd, past: Floats, aside: Floats) -> Floats:
    """Return a value that is positive for the pixels that belong to the neighbouring segment."""
    return minimum(past, past * end.cut_e + aside * end.cut_d)


@inlined
def round_distance(segment: StrokeSegment, e0: Floats, e1: Floats, d: Floats) -> Floats:
    """Return the pixels' distance from the segment's centre line, or beyond a round end from that end."""
    start, end, half = segment.start.round, segment.end.round, segment.half
    e0, e1 = maximum(e0 * start, 0.0), maximum(e1 * end, 0.0)
    distance = sqrt((e0 + e1) * (e0 + e1) + d * d)
    skew = segment.along.x * segment.across.x + segment.along.y * segment.across.y
    if abs(skew) + abs(maximum(start, end) - 1.0) < 0.01:
        return distance
    # The end is an ellipse, whose edge is nearer or farther by the gradient of that distance.
    slope = e1 * end - e0 * start
    steepness = sqrt(slope * slope + d * d + slope * d * (2 * skew)) / distance
    return where(e0 + e1 > 0.0, maximum(half + (distance - half) / steepness, 0.0), distance)


@inlined
def take_slices(
    band: Band, x: int, gap: Floats, covered: Floats, aside: Floats, normal_x: float, normal_y: float
) -> None:
    """Set the bits of the slices that a segment covers. They start `gap` from the side nearer its centre line."""
    taken, start = as_ints(band.windings), gap * SLICES + 0.5
    first, end = to_ints(start), to_ints(start + covered * SLICES)
    near, far = (1 << end) - (1 << first), (1 << SLICES >> first) - (1 << SLICES >> end)
    taken[2 * x] |= where((aside < 0.0) == (splat(normal_x + TILT * normal_y) > 0.0), far, near)
    taken[2 * x + 1] |= where((aside < 0.0) == (splat(normal_y - TILT * normal_x) > 0.0), far, near)


@inlined
def cover_segment(band: Band, segment: StrokeSegment, left: int, right: int) -> None:
    """Cover a general segment, with its joins and caps, and set its slices."""
    along, across, start, end, half = segment.along, segment.across, segment.start, segment.end, segment.half
    profile, features, most = profile_of(across), segment.features, as_floats(band.cells)
    before, past = 0.0 - values_down(band, along, left, 0.0), values_down(band, along, left, -segment.length)
    aside, step_e, step_d, normal_y = values_down(band, across, left, 0.0), along.x, across.x, across.y
    columns = gap = splat(0.0)
    for x in range(left, right):
        e0, e1, d = fma(columns, -step_e, before), fma(columns, step_e, past), fma(columns, step_d, aside)
        columns += 1.0
        distance = round_distance(segment, e0, e1, d) if features & ROUNDED else abs(d)
        if half < FRINGE:
            gap = beyond(half + distance, profile)
        covered = inside(half - distance, profile) - gap
        if features & BEVELLED:
            one = start.bevel - e0 * start.bevel_e - d * start.bevel_d
            covered = minimum(covered, minimum(one, end.bevel - e1 * end.bevel_e - d * end.bevel_d) + 0.5)
        if features & CAPPED:
            one, other = start.cap - e0 * start.cap_e - d * start.cap_d, end.cap - e1 * end.cap_e - d * end.cap_d
            covered *= maximum(inside(one, profile) + inside(other, profile) - 1.0, 0.0)
        covered = where(maximum(outside(start, e0, d), outside(end, e1, d)) <= OVERLAP, maximum(covered, 0.0), 0.0)
        most[x] = maximum(covered, most[x])
        take_slices(band, x, gap, covered, d, step_d, normal_y)


@inlined
def cover_strip(band: Band, strip: Strip, half: float, left: int, right: int, is_thin: bool, slicing: bool) -> bool:
    """Cover a strip, and return whether it shares a partly covered pixel. With `slicing`, only set its slices."""
    ux, uy, most = strip.along_x, strip.along_y, as_floats(band.cells)
    profile = thin_profile(ux, uy, half) if is_thin else profile_along(ux, uy)
    down, across = row_centres(band, strip.y), splat(left + 0.5 - strip.x)
    aside, along, start_tilt, end_tilt = down * ux, down * uy, strip.start_tilt, strip.end_tilt
    start, start_step = fma(aside, start_tilt, along + SEAM), ux - uy * start_tilt
    end, end_step = fma(aside, end_tilt, along - (strip.length + SEAM)), ux - uy * end_tilt
    shared = splat(0.0)
    for x in range(left, right):
        is_own = (fma(across, start_step, start) >= 0.0) & (fma(across, end_step, end) <= 0.0)
        d = fma(across, -uy, aside)
        across += 1.0
        covered = where(is_own, across_thin(abs(d), profile) if is_thin else inside(half - abs(d), profile), 0.0)
        if slicing:
            gap = saturate(fma(abs(d) + half, profile[0], 0.5)) if is_thin else splat(0.0)
            take_slices(band, x, gap, covered, d, -uy, ux)
        else:
            other = most[x]
            most[x] = both = maximum(covered, other)
            least = minimum(covered, other)
            shared = maximum(shared, least if is_thin else minimum(least, 1.0 - both))
    return not all_lanes(shared < SLICE_NOISE)


@inlined
def mark(band: Band, left: int, right: int, flags: int) -> None:
    for tile in range(left >> TILE_SHIFT, (right + TILE - 1) >> TILE_SHIFT):
        columns, marks = to_ints(iota()) + tile * TILE, as_bytes(band.marks) + tile
        marks[0] = where((columns >= left) & (columns < right), marks[0] | flags, marks[0])


@inlined
def columns_of(band: Band, strip: Strip) -> tuple[int, int]:
    return columns_along(band, strip.slant, strip.x, strip.y, strip.left, strip.right)


@native
def cover_stroke(band: Band, item: DrawItem) -> None:
    """Cover the general segments, then the strips, then slice the strips that turned out to share a pixel."""
    pieces, bounds = after(PieceList, item), item.bounds
    strips, order, half = view(Strip, pieces.memory), pieces.order, pieces.half
    low, high = shared_low, shared_high = bounds.right, bounds.left
    first, last = listed_in(band, item)
    for position in range(first, last):  # Segments come first, so that strips can tell when they meet one.
        detail = strips[order[position]].detail
        if detail != NO_DETAIL:
            segment = view(StrokeSegment, pieces.details)[detail]
            side, end = segment.half + FRINGE, segment.length + segment.end.beyond
            left, right = narrow(band, segment.across, -side, side, bounds.left, bounds.right)
            left, right = narrow(band, segment.along, -segment.start.beyond, end, left, right)
            if left < right:
                low, high = minimum(low, left), maximum(high, right)
                cover_segment(band, segment, left, right)
                mark(band, left, right, SLICED)
    for position in range(first, last):
        strip = strips[order[position]]
        if strip.detail == NO_DETAIL:
            left, right = columns_of(band, strip)
            low, high = minimum(low, left), maximum(high, right)
            if half < FRINGE:  # Each call is inlined, so neither has this branch in its loop.
                is_met = cover_strip(band, strip, half, left, right, True, False)
            else:
                is_met = cover_strip(band, strip, half, left, right, False, False)
            mark(band, left, right, COVERED | SHARED if is_met else COVERED)
            if is_met:
                shared_low, shared_high = minimum(shared_low, left), maximum(shared_high, right)
    for position in range(first, last if shared_low < shared_high else first):
        strip = strips[order[position]]
        if strip.detail == NO_DETAIL and strip.left < shared_high and strip.right > shared_low:
            left, right = columns_of(band, strip)
            if is_shared(band, left, right):
                cover_strip(band, strip, half, left, right, half < FRINGE, True)
                mark(band, left, right, SLICED)
    gather_columns(band, low, high)


@inlined
def is_shared(band: Band, left: int, right: int) -> bool:
    while left < right and not movemask(as_bytes(band.marks + left)[0] & SHARED != 0):
        left += TILE  # It may look a little too far, which does no harm.
    return left < right


@inlined
def gather_columns(band: Band, low: int, high: int) -> None:
    """Turn the marked columns into spans, and leave the scratch memory all zeros."""
    most, coverage, taken = as_floats(band.cells), band.coverage, as_ints(band.windings)
    for tile in range(low >> TILE_SHIFT, (high + TILE - 1) >> TILE_SHIFT):
        marks, start = as_bytes(band.marks)[tile], tile * TILE
        covered, sliced = movemask(marks != 0), movemask(marks & SLICED != 0)
        if not covered:
            continue
        as_bytes(band.marks)[tile] = to_bytes(splat(0))
        left, right = start + lowest_bit(covered), start + highest_bit(covered) + 1
        for x in range(left, right):
            coverage[x], most[x] = most[x], splat(0.0)
        while sliced:
            x, sliced = start + lowest_bit(sliced), sliced & (sliced - 1)
            together = to_floats(minimum(popcount(taken[2 * x]), popcount(taken[2 * x + 1]))) * (1 / SLICES)
            coverage[x] = where(together > coverage[x] + SLICE_NOISE, together, coverage[x])
            taken[2 * x] = taken[2 * x + 1] = splat(0)
        extend_spans(band, left, right, False)
