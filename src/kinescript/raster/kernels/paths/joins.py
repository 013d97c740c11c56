"""Builds the general segment of a stroke, which works under any transform and has any join or cap.

A segment is cut off where it meets the next, along the line that bisects their angle, so joins have no seams.
"""

from math import pi

from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import TILE, PathPoint, Plane, PointRole
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.structs import F32, I32, Pointer, Struct
from kinescript.raster.kernels.core.matrix import direction, length, map_point, normalise, round_out, set_plane
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import clamp, maximum, minimum, sqrt
from kinescript.raster.kernels.paths.pieces import BandRange, set_band_range
from kinescript.raster.kernels.shapes.edges import FAR, FRINGE
from kinescript.raster.kernels.shapes.thin_rects import flattening
from kinescript.scene import commands

UNSEEN = 0.08
"""A mitre that sticks out by less than this many pixels can stand in for any join."""
SLIGHTEST, BLUNTEST = 0.7, 0.5
"""Cosines of half a turn. Below the first no other join passes for a mitre; below the second a mitre's tip is bevelled.
"""
SMALLEST_ROUND = 0.75
OVERLAP = 0.01
"""Neighbouring segments both claim the pixels this close to their bisector, so that rounding leaves no gap."""
NEARLY_STRAIGHT = 0.9
"""A cap cuts only segments whose angle to it has at least this cosine."""
NEAR_CAP = 8
"""A cap can cut this many segments at its end of a contour."""

BEVELLED, ROUNDED, CAPPED = 1, 2, 4

Heading = tuple[float, float, float]
"""A unit vector and a length."""


class SegmentEnd(Struct):
    """One end of a segment, as lines in the coordinates (e, d): pixels beyond the end, and pixels to the side."""

    cut_e: F32
    cut_d: F32
    """Beyond the end, a pixel belongs to this segment only where `cut_e * e + cut_d * d` is negative."""
    bevel: F32
    bevel_e: F32
    bevel_d: F32
    cap: F32
    cap_e: F32
    cap_d: F32
    """The stroke stops where `bevel - bevel_e * e - bevel_d * d` is 0, and likewise for `cap`."""
    round: F32
    """The factor on e in the distance from the end, or 0 if the end is not round."""
    beyond: F32
    """The greatest e that is covered."""


class StrokeSegment(Struct):
    """One segment of a stroke. `along` and `across` give a pixel's distance from its start and its centre line."""

    along: Plane
    across: Plane
    length: float
    half: F32
    features: I32
    start: SegmentEnd
    end: SegmentEnd


class StrokeContour(Struct):
    """One contour of a stroke."""

    points: Pointer[PathPoint]
    count: int
    """The number of segments, which is one less than the number of points."""
    closed: int


@inlined
def drop_repeats(points: Pointer[PathPoint], count: int, nearest: float) -> int:
    """Remove each point within `nearest` of the one before, and return the number of segments that are left."""
    last = 0
    for index in range(1, count):
        point, kept = points[index], points[last]
        if abs(point.x - kept.x) + abs(point.y - kept.y) > nearest:
            last += 1
            points[last] = point
        elif point.role == PointRole.CORNER:
            kept.role = PointRole.CORNER
    return last


@inlined
def set_contour(state: BinState, contour: StrokeContour, first: int, end: int) -> None:
    """Make `contour` stand for a range of `state.points`, without repeated points."""
    points, ctm = state.points + first, state.ctm
    contour.points, contour.closed = points, state.points[end - 1].role == PointRole.CLOSING
    count = drop_repeats(points, end - first, 1e-6 / (length(ctm.a, ctm.b) + length(ctm.c, ctm.d)))
    if not count:  # The contour is a dot, which has only its caps.
        points[1], count, contour.closed = points[0], 1, False
    contour.count = count


@inlined
def role_at(contour: StrokeContour, index: int) -> int:
    """Return the role of a point. Either end of an open contour is START, which means a cap."""
    at_end = PointRole.CORNER if contour.closed else PointRole.START
    return contour.points[index].role if 0 < index < contour.count else at_end


@inlined
def ends_of(contour: StrokeContour, index: int) -> tuple[PathPoint, PathPoint]:
    """Return the two ends of a segment. The index wraps round by one, each way."""
    index = contour.count - 1 if index < 0 else index if index < contour.count else 0
    return contour.points[index], contour.points[index + 1]


@inlined
def heading(contour: StrokeContour, index: int) -> Heading:
    start, end = ends_of(contour, index)
    return direction(end.x - start.x, end.y - start.y)


@inlined
def turn_between(one: Heading, other: Heading) -> tuple[float, float]:
    """Return the cosine and the sine of the angle from one direction to another."""
    return one[0] * other[0] + one[1] * other[1], one[0] * other[1] - one[1] * other[0]


@inlined
def is_mitred(command: DrawCommand, role: int) -> bool:
    return (command.flags & commands.MITER_JOIN != 0 or command.kind == commands.RECT) and role != PointRole.SMOOTH


@inlined
def miter_limit(command: DrawCommand) -> float:
    """Return a mitred command's mitre limit. A rectangle's right angles are within the default."""
    if command.kind == commands.RECT:
        return commands.DEFAULT_MITER_LIMIT
    limit: float = clamp(command.values[commands.MITER_LIMIT], 1.0, commands.LARGEST_MITER_LIMIT)
    return limit


@native
def set_segment(
    state: BinState, item: DrawItem, segment: StrokeSegment, reach: BandRange, contour: StrokeContour, index: int
) -> float:
    """Build one segment of a contour. Returns about how many columns it covers, over all bands."""
    ctm, half, points = state.ctm, state.command.values[commands.STROKE_WIDTH] / 2, contour.points
    start, end, here = points[index], points[index + 1], heading(contour, index)
    ux, uy, distance = here
    # Distances are measured from the end nearer the origin, which is the more precise one.
    anchor = end if abs(end.x) + abs(end.y) < abs(start.x) + abs(start.y) else start
    set_plane(segment.along, ctm, start.x, start.y, ux, uy)
    set_plane(segment.across, ctm, anchor.x, anchor.y, -uy, ux)
    scale_e, scale_d = normalise(segment.along), normalise(segment.across)
    segment.length, segment.half, segment.features = distance * scale_e, minimum(half * scale_d, FAR), 0

    cosine, sine = turn_between(heading(contour, index - 1), here)
    set_join(state, segment, segment.start, role_at(contour, index), cosine, sine, scale_e, scale_d)
    cosine, sine = turn_between(here, heading(contour, index + 1))
    set_join(state, segment, segment.end, role_at(contour, index + 1), cosine, sine, scale_e, scale_d)
    if not contour.closed and index < NEAR_CAP:
        first, gap_x, gap_y = heading(contour, 0), points[0].x - start.x, points[0].y - start.y
        (cosine, sine), ahead = turn_between(first, here), -(gap_x * first[0] + gap_y * first[1])
        set_cap(state, segment, segment.start, cosine, sine, ahead, length(gap_x, gap_y), scale_e, scale_d)
    if not contour.closed and contour.count - index <= NEAR_CAP:
        last, gap_x, gap_y = heading(contour, -1), points[contour.count].x - end.x, points[contour.count].y - end.y
        (cosine, sine), ahead = turn_between(here, last), gap_x * last[0] + gap_y * last[1]
        set_cap(state, segment, segment.end, cosine, sine, ahead, length(gap_x, gap_y), scale_e, scale_d)

    # Its corners reach this far from its ends.
    extra = maximum(segment.start.beyond, segment.end.beyond) / scale_e
    side = half + FRINGE / scale_d
    reach_x = abs(ctm.a * ux + ctm.c * uy) * extra + abs(ctm.c * ux - ctm.a * uy) * side
    reach_y = abs(ctm.b * ux + ctm.d * uy) * extra + abs(ctm.d * ux - ctm.b * uy) * side
    (x0, y0), (x1, y1) = map_point(ctm, start.x, start.y), map_point(ctm, end.x, end.y)
    left, right = round_out(minimum(x0, x1) - reach_x, maximum(x0, x1) + reach_x, item.bounds.left, item.bounds.right)
    set_band_range(reach, item, minimum(y0, y1) - reach_y, maximum(y0, y1) + reach_y)
    if left >= right:
        reach.end = reach.first
    return (right - left) * (1 + reach_y / TILE if reach_y < FAR else 1.0)


@inlined
def set_join(
    state: BinState,
    segment: StrokeSegment,
    end: SegmentEnd,
    role: int,
    cosine: float,
    sine: float,
    scale_e: float,
    scale_d: float,
) -> None:
    """Shape one end of a segment. The outline continues in the direction (cosine, sine), unless `role` is START."""
    flags, half = state.command.flags, segment.half
    end.bevel = end.cap = FAR
    end.cut_e = end.cut_d = end.bevel_e = end.bevel_d = end.cap_e = end.cap_d = end.round = 0.0
    aspect = scale_d / scale_e
    rounded = flags & commands.ROUND_CAP != 0 and half >= SMALLEST_ROUND
    beyond = half + FRINGE if flags & (commands.ROUND_CAP | commands.SQUARE_CAP) else FRINGE
    if role != PointRole.START:
        half_cosine = sqrt(maximum(1 + cosine, 0.0) / 2)
        half_sine = sqrt(maximum(1 - cosine, 0.0) / 2) * (1.0 if sine > 0.0 else -1.0)
        if half_cosine > 1e-6:
            end.cut_e, end.cut_d = half_cosine * aspect, half_sine
        slight = half * half_sine * half_sine < UNSEEN * half_cosine and half_cosine > SLIGHTEST
        mitred = is_mitred(state.command, role)
        rounded = False
        beyond = (half + FRINGE) * abs(half_sine) / maximum(half_cosine, 1 / commands.LARGEST_MITER_LIMIT)
        pointed = slight or (mitred and half_cosine * miter_limit(state.command) >= 1.0)
        if not pointed:
            beyond = minimum(beyond, half + FRINGE)
            rounded = role == PointRole.SMOOTH or (flags & commands.ROUND_JOIN != 0 and not mitred)
        # A sharp mitre is bevelled at its very tip, or its soft edges would run on far past that.
        if not rounded and not (pointed and half_cosine > BLUNTEST):
            end.bevel, end.bevel_e = half / half_cosine if pointed else half * half_cosine, abs(half_sine) * aspect
            end.bevel_d = -half_cosine if sine > 0.0 else half_cosine
            segment.features |= BEVELLED
    if rounded:
        end.round = aspect * flattening(half / sqrt(aspect)) if role == PointRole.START else aspect
        segment.features |= ROUNDED
    end.beyond = beyond / aspect + OVERLAP + (FRINGE if aspect > 1.001 else 0.0)


@native
def set_cap(
    state: BinState,
    segment: StrokeSegment,
    end: SegmentEnd,
    cosine: float,
    sine: float,
    ahead: float,
    gap: float,
    scale_e: float,
    scale_d: float,
) -> None:
    """Cut a segment off at its contour's cap, if that is near enough to matter.

    The cap faces (cosine, sine) in (e, d). It is `ahead` of this end in that direction, and `gap` away from it.
    """
    flags, half = state.command.flags, segment.half
    if cosine < NEARLY_STRAIGHT or gap * scale_e > 1.0 + half * abs(sine):
        return
    extension = half if flags & commands.SQUARE_CAP else 0.0
    if flags & commands.ROUND_CAP:
        if half >= SMALLEST_ROUND:
            return
        extension = half * pi / 4  # Use a square cap with the round one's area.
    end.cap, end.cap_e, end.cap_d = (ahead + extension / scale_d) * scale_e, cosine, sine * scale_e / scale_d
    segment.features |= CAPPED
