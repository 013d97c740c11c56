"""Plans stroked outlines.

Each segment is a strip, cut off where it meets the next along the line that halves their angle, so joins have no seams.
`segments` paints them.
"""

from ctypes import Structure
from math import pi

from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.edges import FAR
from kinescript.raster.kernels.lanes import greater, lesser, sqrt
from kinescript.raster.kernels.memory import after, size_of, view
from kinescript.raster.kernels.pieces import Pieces, Reach, set_reach, submit_pieces
from kinescript.raster.kernels.planning import (
    LARGEST,
    direction,
    has_room,
    length,
    new_item,
    normalise,
    project,
    project_box,
    set_plane,
    whole_span,
)
from kinescript.raster.layout import (
    CLOSING,
    CORNER,
    COVER_STROKE,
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

MITER_LIMIT = 10.0
UNSEEN = 0.08
"""A mitre that stands out by less than this many pixels can stand for any join."""
SMALLEST_ROUND = 0.75
FRINGE = 0.75
"""How far outside a stroke the centre of a pixel that it touches can be."""
OVERLAP = 0.01
"""Neighbouring segments both claim the pixels this near to the line between them, whatever the rounding."""
NEARLY_STRAIGHT = 0.9
"""The cosine of an angle."""
NEAR_CAP = 8
"""How many segments at an end of a contour its cap may cut."""

BEVELLED, ROUNDED, CAPPED = 1, 2, 4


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
    reach: Reach
    along: Plane
    across: Plane
    length: float
    half: F32
    features: I32
    start: End
    end: End


@native
def plan_stroke(share: Share, row: Row) -> None:
    points, count, frame = share.points, share.point_count, share.frame
    half = row.values[rows.STROKE_WIDTH] / 2
    left = top = LARGEST
    right = bottom = -LARGEST
    for index in range(count):
        x, y = points[index].x, points[index].y
        left, top, right, bottom = lesser(x, left), lesser(y, top), greater(x, right), greater(y, bottom)
    margin = half * (MITER_LIMIT if row.flags & rows.MITER_JOIN or row.kind == rows.RECT else 1.5)
    left, top, right, bottom = project_box(frame, left - margin, top - margin, right + margin, bottom + margin)
    item = new_item(share, COVER_STROKE, size_of(Pieces), left - 1, top - 1, right + 1, bottom + 1)
    if not item or not has_room(share, count * size_of(Segment)):
        return
    pieces = after(Pieces, item)
    pieces.memory = share.arena + share.used
    made, first, width = 0, 0, 0.0
    for index in range(1, count + 1):
        if index == count or points[index].role == START:
            if index - first > 1:
                segments = view(Segment, pieces.memory) + made
                added, added_width = plan_contour(share, item, segments, points + first, index - first)
                made, width = made + added, width + added_width
            first = index
    submit_pieces(share, item, made, size_of(Segment), width)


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
def plan_contour(
    share: Share, item: Item, segments: Pointer[Segment], points: Pointer[Point], count: int
) -> tuple[int, float]:
    """Gives how many segments it has written, and their width in pixels."""
    frame, half, closed = share.frame, share.row.values[rows.STROKE_WIDTH] / 2, points[count - 1].role == CLOSING
    count = drop_repeats(points, count, 1e-6 / (length(frame.a, frame.b) + length(frame.c, frame.d)))
    if not count:  # A dot, which has only its caps.
        points[1], count, closed = points[0], 1, False
    first_x, first_y, _ = direction(points[1].x - points[0].x, points[1].y - points[0].y)
    last_x, last_y, _ = direction(points[count].x - points[count - 1].x, points[count].y - points[count - 1].y)

    made, width = 0, 0.0
    before_x, before_y = last_x, last_y
    ux, uy, distance = direction(points[1].x - points[0].x, points[1].y - points[0].y)
    for index in range(count):
        start, end, segment = points[index], points[index + 1], segments[made]
        next_x, next_y, next_distance = first_x, first_y, 0.0
        if index + 1 < count:
            next_x, next_y, next_distance = direction(points[index + 2].x - end.x, points[index + 2].y - end.y)

        # Measured from the end nearer the origin, which is the more precise one.
        backwards = abs(end.x) + abs(end.y) < abs(start.x) + abs(start.y)
        anchor = end if backwards else start
        set_plane(segment.along, frame, start.x, start.y, ux, uy)
        set_plane(segment.across, frame, anchor.x, anchor.y, -uy, ux)
        scale_e, scale_d = normalise(segment.along), normalise(segment.across)
        segment.length, segment.half, segment.features = distance * scale_e, lesser(half * scale_d, FAR), 0

        role = start.role if index else CORNER if closed else START
        cosine, sine = before_x * ux + before_y * uy, before_x * uy - before_y * ux
        set_join(share, segment, segment.start, role, cosine, sine, scale_e, scale_d)
        role = end.role if index + 1 < count else CORNER if closed else START
        set_join(
            share, segment, segment.end, role, next_x * ux + next_y * uy, next_y * ux - next_x * uy, scale_e, scale_d
        )
        if not closed:
            gap_x, gap_y = points[0].x - start.x, points[0].y - start.y
            if index < NEAR_CAP:
                cosine, sine = first_x * ux + first_y * uy, first_x * uy - first_y * ux
                set_cap(
                    share,
                    segment,
                    segment.start,
                    cosine,
                    sine,
                    -(gap_x * first_x + gap_y * first_y),
                    length(gap_x, gap_y),
                    scale_e,
                    scale_d,
                )
            gap_x, gap_y = points[count].x - end.x, points[count].y - end.y
            if count - index <= NEAR_CAP:
                cosine, sine = last_x * ux + last_y * uy, last_y * ux - last_x * uy
                set_cap(
                    share,
                    segment,
                    segment.end,
                    cosine,
                    sine,
                    gap_x * last_x + gap_y * last_y,
                    length(gap_x, gap_y),
                    scale_e,
                    scale_d,
                )

        # The strip's corners reach this far from its ends.
        extra = greater(segment.start.beyond, segment.end.beyond) / scale_e
        side = half + FRINGE / scale_d
        reach_x = abs(frame.a * ux + frame.c * uy) * extra + abs(frame.c * ux - frame.a * uy) * side
        reach_y = abs(frame.b * ux + frame.d * uy) * extra + abs(frame.d * ux - frame.b * uy) * side
        (x0, y0), (x1, y1) = project(frame, start.x, start.y), project(frame, end.x, end.y)
        left, right = whole_span(
            lesser(x0, x1) - reach_x, greater(x0, x1) + reach_x, item.bounds.left, item.bounds.right
        )
        set_reach(segment.reach, item, lesser(y0, y1) - reach_y, greater(y0, y1) + reach_y)
        if left < right and segment.reach.first < segment.reach.end:
            made, width = made + 1, width + (right - left) * (1 + reach_y / TILE if reach_y < FAR else 1.0)
        before_x, before_y, ux, uy, distance = ux, uy, next_x, next_y, next_distance
    return made, width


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
        slight = half * half_sine * half_sine < UNSEEN * half_cosine and half_cosine > 0.7
        mitred = (flags & rows.MITER_JOIN != 0 or share.row.kind == rows.RECT) and role != SMOOTH
        rounded = False
        beyond = (half + FRINGE) * abs(half_sine) / greater(half_cosine, 1 / MITER_LIMIT)
        pointed = slight or (mitred and half_cosine * MITER_LIMIT >= 1.0)
        if not pointed:
            beyond = lesser(beyond, half + FRINGE)
            rounded = role == SMOOTH or (flags & rows.ROUND_JOIN != 0 and not mitred)
        # A sharp mitre is bevelled at its very tip, or its soft edges would run on far past that.
        if not rounded and not (pointed and half_cosine > 0.5):
            end.bevel, end.bevel_e = half / half_cosine if pointed else half * half_cosine, abs(half_sine) * aspect
            end.bevel_d = -half_cosine if sine > 0.0 else half_cosine
            segment.features |= BEVELLED
    if rounded:
        # A soft edge adds π/24 px² to a half disc, so a cap is flattened by as much.
        end.round = aspect * (1 + aspect / (12 * half * half)) if role == START else aspect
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
