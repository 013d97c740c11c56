"""Plans stroked outlines, as a `Strip` for each segment, and a `Segment` too for each that needs one.

`segments` paints them.
"""

from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.edges import FRINGE
from kinescript.raster.kernels.joints import (
    BLUNTEST,
    MITER_LIMIT,
    SLIGHTEST,
    UNSEEN,
    Course,
    Segment,
    is_mitred,
    roles_of,
    set_segment,
    turn_between,
)
from kinescript.raster.kernels.lanes import greater, lesser, sqrt
from kinescript.raster.kernels.memory import after, size_of, view
from kinescript.raster.kernels.pieces import Pieces, submit_pieces
from kinescript.raster.kernels.planning import (
    LARGEST,
    allocate,
    determinant,
    direction,
    has_room,
    keeps_circles,
    length,
    new_item,
    project,
    project_box,
)
from kinescript.raster.kernels.strips import Strip, set_strip
from kinescript.raster.layout import CLOSING, CORNER, COVER_STROKE, START, TILE, Item, Point, Row, Share
from kinescript.raster.structs import Pointer
from kinescript.scene import rows


@native
def plan_stroke(share: Share, row: Row) -> None:
    points, count, frame = share.points, share.point_count, share.frame
    half = row.values[rows.STROKE_WIDTH] / 2
    left = top = LARGEST
    right = bottom = -LARGEST
    for index in range(count):
        x, y = points[index].x, points[index].y
        left, top, right, bottom = lesser(x, left), lesser(y, top), greater(x, right), greater(y, bottom)
    margin = half * (MITER_LIMIT if is_mitred(row, CORNER) else 1.5)
    left, top, right, bottom = project_box(frame, left - margin, top - margin, right + margin, bottom + margin)
    item = new_item(share, COVER_STROKE, size_of(Pieces), left - 1, top - 1, right + 1, bottom + 1)
    if not item or not has_room(share, size_of(Course) + count * (size_of(Strip) + size_of(Segment))):
        return
    pieces, course = after(Pieces, item), view(Course, allocate(share, size_of(Course)))
    pieces.memory, pieces.half = allocate(share, count * size_of(Strip)), half * length(frame.a, frame.b)
    pieces.details = share.arena + share.used
    strips, nearest = view(Strip, pieces.memory), 1e-6 / (length(frame.a, frame.b) + length(frame.c, frame.d))
    made = details = first = 0
    width = 0.0
    for index in range(1, count + 1):
        if index == count or points[index].role == START:
            if index - first > 1:
                set_out(course, points + first, index - first, nearest)
                added, details, added_width = plan_contour(share, item, course, strips + made, details)
                made, width = made + added, width + added_width
            first = index
    allocate(share, details * size_of(Segment))
    submit_pieces(share, item, made, size_of(Strip), width)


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
def set_out(course: Course, points: Pointer[Point], count: int, nearest: float) -> None:
    course.points, course.closed = points, points[count - 1].role == CLOSING
    count = drop_repeats(points, count, nearest)
    if not count:  # A dot, which has only its caps.
        points[1], count, course.closed = points[0], 1, False
    course.count, first, last = count, course.first, course.last
    first.x, first.y, course.distance = direction(points[1].x - points[0].x, points[1].y - points[0].y)
    last.x, last.y, _ = direction(points[count].x - points[count - 1].x, points[count].y - points[count - 1].y)
    course.before, course.here = last, first


@inlined
def plan_contour(
    share: Share, item: Item, course: Course, strips: Pointer[Strip], details: int
) -> tuple[int, int, float]:
    """Gives how many strips it has written, how many details the stroke has now, and the columns that it takes."""
    points, following, pieces = course.points, course.following, after(Pieces, item)
    # The cosine of the sharpest turn at which a mitre stands out by less than UNSEEN.
    ratio = UNSEEN / (2 * pieces.half)
    slightest = 2 * greater(sqrt(ratio * ratio + 1) - ratio, SLIGHTEST) ** 2 - 1
    scale = length(share.frame.a, share.frame.b) if keeps_circles(share.frame) else 0.0
    made, width = 0, 0.0
    for index in range(course.count):
        course.index, next_distance, strip = index, 0.0, strips[made]
        if index + 1 < course.count:
            start, end = points[index + 1], points[index + 2]
            following.x, following.y, next_distance = direction(end.x - start.x, end.y - start.y)
        else:
            course.following = course.first
        if scale and plan_strip(share, item, strip, course, scale, slightest):
            columns = (strip.right - strip.left) * (1 + pieces.half / TILE)
        else:
            columns = set_segment(share, item, view(Segment, pieces.details)[details], strip.reach, course)
            strip.detail, details = details, details + 1
        if columns > 0.0 and strip.reach.first < strip.reach.end:
            made, width = made + 1, width + columns
        course.before = course.here
        course.here, course.distance = following, next_distance
    return made, details, width


@inlined
def is_plain_join(row: Row, role: int, cosine: float, slightest: float) -> bool:
    return role != START and (cosine > slightest or (is_mitred(row, role) and cosine > 2 * BLUNTEST**2 - 1))


@inlined
def plan_strip(share: Share, item: Item, strip: Strip, course: Course, scale: float, slightest: float) -> bool:
    """Tells whether the current segment can do without a `Segment`. The frame keeps circles, and has this scale."""
    frame, here, half, (start_role, end_role) = share.frame, course.here, after(Pieces, item).half, roles_of(course)
    start_cosine, start_sine = turn_between(course.before, here)
    end_cosine, end_sine = turn_between(here, course.following)
    if not (
        is_plain_join(share.row, start_role, start_cosine, slightest)
        and is_plain_join(share.row, end_role, end_cosine, slightest)
    ):
        return False
    points, index, clearance = course.points, course.index, (half + 1 + FRINGE) / scale
    start, end, final = points[index], points[index + 1], points[course.count]
    if not course.closed and (is_within(start, points[0], clearance) or is_within(end, final, clearance)):
        return False  # A cap may cut it.
    x, y = project(frame, start.x, start.y)
    shrink, sense = 1 / scale, 1.0 if determinant(frame) > 0.0 else -1.0
    ux, uy = (frame.a * here.x + frame.c * here.y) * shrink, (frame.b * here.x + frame.d * here.y) * shrink
    start_turn, end_turn = sense * start_sine / (1 + start_cosine), sense * end_sine / (1 + end_cosine)
    return set_strip(strip, item, x, y, ux, uy, course.distance * scale, half, start_turn, end_turn)


@inlined
def is_within(one: Point, other: Point, distance: float) -> bool:
    return greater(abs(one.x - other.x), abs(one.y - other.y)) < distance
