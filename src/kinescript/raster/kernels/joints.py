"""Plans any segment of a stroke, under any transform, with its joins and caps.

It is cut off where it meets the next along the line that halves their angle, so joins have no seams.
"""

from ctypes import Structure
from math import pi

from kinescript.raster.kernels.bars import flattening
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.edges import FAR, FRINGE
from kinescript.raster.kernels.lanes import clamp, greater, lesser, sqrt
from kinescript.raster.kernels.pieces import Reach, set_reach
from kinescript.raster.kernels.planning import (
    direction,
    length,
    normalise,
    project,
    set_plane,
    whole_span,
)
from kinescript.raster.layout import (
    CLOSING,
    CORNER,
    SMOOTH,
    START,
    TILE,
    Item,
    Plane,
    Point,
    Row,
    Share,
)
from kinescript.raster.structs import F32, I32, Pointer, struct
from kinescript.scene import rows

UNSEEN = 0.08
"""A mitre that stands out by less than this many pixels can stand for any join."""
SLIGHTEST, BLUNTEST = 0.7, 0.5
"""Cosines of half a turn. Past the one no join is taken for a mitre, and past the other a mitre's tip is bevelled."""
SMALLEST_ROUND = 0.75
OVERLAP = 0.01
"""Neighbouring segments both claim the pixels this near to the line between them, whatever the rounding."""
NEARLY_STRAIGHT = 0.9
"""The cosine of an angle."""
NEAR_CAP = 8
"""How many segments at an end of a contour its cap may cut."""

BEVELLED, ROUNDED, CAPPED = 1, 2, 4

Heading = tuple[float, float, float]
"""A unit vector and a length."""


@struct
class End(Structure):
    """Lines in the coordinates (e, d): pixels beyond this end of the segment, and to the side of it."""

    cut_e: F32
    cut_d: F32
    """Beyond the end, a pixel is this segment's only where `cut_e * e + cut_d * d` is negative."""
    bevel: F32
    bevel_e: F32
    bevel_d: F32
    cap: F32
    cap_e: F32
    cap_d: F32
    """The stroke stops where `bevel - bevel_e * e - bevel_d * d` is 0, and likewise for `cap`."""
    round: F32
    """The factor on e in the distance from the end, or 0 if it is not round."""
    beyond: F32
    """The greatest e that is covered."""


@struct
class Segment(Structure):
    along: Plane
    across: Plane
    length: float
    half: F32
    features: I32
    start: End
    end: End


@struct
class Course(Structure):
    """A contour of a stroke."""

    points: Pointer[Point]
    count: int
    """Of its segments."""
    closed: int


@inlined
def drop_repeats(points: Pointer[Point], count: int, nearest: float) -> int:
    """Gives the number of segments that are left."""
    last = 0
    for index in range(1, count):
        point, kept = points[index], points[last]
        if abs(point.x - kept.x) + abs(point.y - kept.y) > nearest:
            last += 1
            points[last] = point
        elif point.role == CORNER:
            kept.role = CORNER
    return last


@inlined
def set_out(share: Share, course: Course, first: int, end: int) -> None:
    """Make `course` the contour in a range of the share's points, less those that repeat."""
    points, frame = share.points + first, share.frame
    course.points, course.closed = points, share.points[end - 1].role == CLOSING
    count = drop_repeats(points, end - first, 1e-6 / (length(frame.a, frame.b) + length(frame.c, frame.d)))
    if not count:  # A dot, which has only its caps.
        points[1], count, course.closed = points[0], 1, False
    course.count = count


@inlined
def role_at(course: Course, index: int) -> int:
    """Of a point. START is a cap."""
    return course.points[index].role if 0 < index < course.count else CORNER if course.closed else START


@inlined
def ends_of(course: Course, index: int) -> tuple[Point, Point]:
    """Of a segment. The last comes before the first, and the first after the last."""
    index = course.count - 1 if index < 0 else index if index < course.count else 0
    return course.points[index], course.points[index + 1]


@inlined
def heading(course: Course, index: int) -> Heading:
    start, end = ends_of(course, index)
    return direction(end.x - start.x, end.y - start.y)


@inlined
def turn_between(one: Heading, other: Heading) -> tuple[float, float]:
    """The cosine and sine of the angle from one direction to another."""
    return one[0] * other[0] + one[1] * other[1], one[0] * other[1] - one[1] * other[0]


@inlined
def is_mitred(row: Row, role: int) -> bool:
    return (row.flags & rows.MITER_JOIN != 0 or row.kind == rows.RECT) and role != SMOOTH


@inlined
def miter_limit(row: Row) -> float:
    """Of a row that `is_mitred`. A rectangle's corners are right angles, which the default limit allows."""
    if row.kind == rows.RECT:
        return rows.DEFAULT_MITER_LIMIT
    limit: float = clamp(row.values[rows.MITER_LIMIT], 1.0, rows.LARGEST_MITER_LIMIT)
    return limit


@native
def set_segment(share: Share, item: Item, segment: Segment, reach: Reach, course: Course, index: int) -> float:
    """Gives about how many columns it takes in all its bands."""
    frame, half, points = share.frame, share.row.values[rows.STROKE_WIDTH] / 2, course.points
    start, end, here = points[index], points[index + 1], heading(course, index)
    ux, uy, distance = here
    # Measured from the end nearer the origin, which is the more precise one.
    anchor = end if abs(end.x) + abs(end.y) < abs(start.x) + abs(start.y) else start
    set_plane(segment.along, frame, start.x, start.y, ux, uy)
    set_plane(segment.across, frame, anchor.x, anchor.y, -uy, ux)
    scale_e, scale_d = normalise(segment.along), normalise(segment.across)
    segment.length, segment.half, segment.features = distance * scale_e, lesser(half * scale_d, FAR), 0

    cosine, sine = turn_between(heading(course, index - 1), here)
    set_join(share, segment, segment.start, role_at(course, index), cosine, sine, scale_e, scale_d)
    cosine, sine = turn_between(here, heading(course, index + 1))
    set_join(share, segment, segment.end, role_at(course, index + 1), cosine, sine, scale_e, scale_d)
    if not course.closed and index < NEAR_CAP:
        first, gap_x, gap_y = heading(course, 0), points[0].x - start.x, points[0].y - start.y
        (cosine, sine), ahead = turn_between(first, here), -(gap_x * first[0] + gap_y * first[1])
        set_cap(share, segment, segment.start, cosine, sine, ahead, length(gap_x, gap_y), scale_e, scale_d)
    if not course.closed and course.count - index <= NEAR_CAP:
        last, gap_x, gap_y = heading(course, -1), points[course.count].x - end.x, points[course.count].y - end.y
        (cosine, sine), ahead = turn_between(here, last), gap_x * last[0] + gap_y * last[1]
        set_cap(share, segment, segment.end, cosine, sine, ahead, length(gap_x, gap_y), scale_e, scale_d)

    # Its corners reach this far from its ends.
    extra = greater(segment.start.beyond, segment.end.beyond) / scale_e
    side = half + FRINGE / scale_d
    reach_x = abs(frame.a * ux + frame.c * uy) * extra + abs(frame.c * ux - frame.a * uy) * side
    reach_y = abs(frame.b * ux + frame.d * uy) * extra + abs(frame.d * ux - frame.b * uy) * side
    (x0, y0), (x1, y1) = project(frame, start.x, start.y), project(frame, end.x, end.y)
    left, right = whole_span(lesser(x0, x1) - reach_x, greater(x0, x1) + reach_x, item.bounds.left, item.bounds.right)
    set_reach(reach, item, lesser(y0, y1) - reach_y, greater(y0, y1) + reach_y)
    if left >= right:
        reach.end = reach.first
    return (right - left) * (1 + reach_y / TILE if reach_y < FAR else 1.0)


@inlined
def set_join(
    share: Share, segment: Segment, end: End, role: int, cosine: float, sine: float, scale_e: float, scale_d: float
) -> None:
    """The outline goes on in the direction (cosine, sine) of (e, d), unless `role` is START: then it stops here."""
    flags, half = share.row.flags, segment.half
    end.bevel = end.cap = FAR
    end.cut_e = end.cut_d = end.bevel_e = end.bevel_d = end.cap_e = end.cap_d = end.round = 0.0
    aspect = scale_d / scale_e
    rounded = flags & rows.ROUND_CAP != 0 and half >= SMALLEST_ROUND
    beyond = half + FRINGE if flags & (rows.ROUND_CAP | rows.SQUARE_CAP) else FRINGE
    if role != START:
        half_cosine = sqrt(greater(1 + cosine, 0.0) / 2)
        half_sine = sqrt(greater(1 - cosine, 0.0) / 2) * (1.0 if sine > 0.0 else -1.0)
        if half_cosine > 1e-6:
            end.cut_e, end.cut_d = half_cosine * aspect, half_sine
        slight = half * half_sine * half_sine < UNSEEN * half_cosine and half_cosine > SLIGHTEST
        mitred = is_mitred(share.row, role)
        rounded = False
        beyond = (half + FRINGE) * abs(half_sine) / greater(half_cosine, 1 / rows.LARGEST_MITER_LIMIT)
        pointed = slight or (mitred and half_cosine * miter_limit(share.row) >= 1.0)
        if not pointed:
            beyond = lesser(beyond, half + FRINGE)
            rounded = role == SMOOTH or (flags & rows.ROUND_JOIN != 0 and not mitred)
        # A sharp mitre is bevelled at its very tip, or its soft edges would run on far past that.
        if not rounded and not (pointed and half_cosine > BLUNTEST):
            end.bevel, end.bevel_e = half / half_cosine if pointed else half * half_cosine, abs(half_sine) * aspect
            end.bevel_d = -half_cosine if sine > 0.0 else half_cosine
            segment.features |= BEVELLED
    if rounded:
        end.round = aspect * flattening(half / sqrt(aspect)) if role == START else aspect
        segment.features |= ROUNDED
    end.beyond = beyond / aspect + OVERLAP + (FRINGE if aspect > 1.001 else 0.0)


@native
def set_cap(
    share: Share,
    segment: Segment,
    end: End,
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
    flags, half = share.row.flags, segment.half
    if cosine < NEARLY_STRAIGHT or gap * scale_e > 1.0 + half * abs(sine):
        return
    extension = half if flags & rows.SQUARE_CAP else 0.0
    if flags & rows.ROUND_CAP:
        if half >= SMALLEST_ROUND:
            return
        extension = half * pi / 4  # A square end with the round one's area.
    end.cap, end.cap_e, end.cap_d = (ahead + extension / scale_d) * scale_e, cosine, sine * scale_e / scale_d
    segment.features |= CAPPED
