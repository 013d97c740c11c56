"""Converts a stroke to a fill, for the few strokes that `strokes` cannot draw.

A stroke is the area swept by the pen: a line as long as the stroke is wide, held square to the curve. Where the curve
turns more tightly than half that width, the pen's inner end passes the centre of the turn and sweeps a fan backwards.
The rest of the stroke usually hides that fan. Beside a flat cap or between two flat joins it does not, and there each
step of the pen becomes a polygon. All wind the same way, so the non-zero rule fills their union.
"""

from math import atan2, cos, pi, sin

from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.cuts import contour_end, drop_points
from kinescript.raster.kernels.joints import Course, heading, is_mitred, miter_limit, role_at, set_out, turn_between
from kinescript.raster.kernels.lanes import clamp, sqrt
from kinescript.raster.kernels.memory import as_u8, view
from kinescript.raster.kernels.outlines import POINT_COST, TOLERANCE, add_point
from kinescript.raster.kernels.planning import LARGEST, charge, delegate
from kinescript.raster.layout import CLOSING, CORNER, PLAN_FILL, SMOOTH, START, Row, Share
from kinescript.scene import rows

THINNEST_PEN = 1.0
"""Up to this half width in pixels, a fan is too small to see."""
TIGHT = 1.25
"""A turn is tight if its radius is under this many half widths."""
FAN_REACH = 4.0
"""A cap or a join farther along the curve than this many half widths cannot expose a fan."""
SLIGHT_SINE = 0.05
"""A corner that turns by less than this is where two curves meet smoothly."""
CUSP_COSINE = 0.85
"""Where a curve's chords turn by more than this, the pen turns on the spot."""
MOST_TURNING_STEPS = 256

Vector = tuple[float, float]
Pose = tuple[float, float, float]
"""The x and y of the pen's middle, and the angle in which it is heading."""


@inlined
def has_exposed_fan(share: Share, row: Row) -> bool:
    """Whether the stroke in the share's points turns tightly beside a flat cap, or between two flat joins."""
    flat_caps, flat_joins = not row.flags & rows.ROUND_CAP, not row.flags & rows.ROUND_JOIN
    if row.kind == rows.POLYGON or row.kind == rows.LINE or share.pen <= THINNEST_PEN or not (flat_caps or flat_joins):
        return False
    first = 0
    while first < share.point_count:
        end = contour_end(share, first, share.point_count)
        has_flat_caps = flat_caps and share.points[end - 1].role != CLOSING
        if (has_flat_caps or flat_joins) and contour_has_exposed_fan(share, first, end, has_flat_caps, flat_joins):
            return True
        first = end
    return False


@inlined
def contour_has_exposed_fan(share: Share, first: int, end: int, flat_caps: bool, flat_joins: bool) -> bool:
    """Every wide curve takes this test, so it compares squares and walks in Manhattan distance, with no roots."""
    points, half = share.points, share.row.values[rows.STROKE_WIDTH] / 2
    reach, limit = FAN_REACH * half, 2 * (TIGHT * half) ** 2
    walked = last_join = before_x = before_y = 0.0
    last_fan = last_fan_after_join = -LARGEST
    for index in range(first, end - 1):
        dx, dy = points[index + 1].x - points[index].x, points[index + 1].y - points[index].y
        before, after = before_x * before_x + before_y * before_y, dx * dx + dy * dy
        cross, reverses = before_x * dy - before_y * dx, before_x * dx + before_y * dy < 0.0
        if points[index].role == SMOOTH:
            if reverses or cross * cross * limit > before * after * (before + after):
                if flat_caps and walked < reach:
                    return True
                last_fan = walked
                if flat_joins and walked - last_join < reach:
                    last_fan_after_join = walked
        elif reverses or cross * cross > before * after * SLIGHT_SINE**2:
            if walked - last_fan_after_join < reach:
                return True
            last_join = walked
        if after:
            walked, before_x, before_y = walked + abs(dx) + abs(dy), dx, dy
    return walked - (last_fan if flat_caps else last_fan_after_join) < reach


@native
def sweep_stroke(share: Share, row: Row) -> None:
    """Replace the share's points with the polygons that the pen sweeps along them, and plan those as a fill."""
    course, count, first = view(Course, share.scratch), share.point_count, 0
    while first < count:
        end = contour_end(share, first, count)
        if end - first > 1:
            set_out(share, course, first, end)
            sweep_contour(share, course)
        first = end
    drop_points(share, count)
    charge(share, share.point_count * POINT_COST)
    if share.point_count and not share.failure:
        delegate(share, PLAN_FILL, as_u8(row))


@inlined
def sweep_contour(share: Share, course: Course) -> None:
    points = course.points
    _, leaving = tangents_at(course, 0)
    pose = points[0].x, points[0].y, leaving
    if not course.closed:
        add_cap(share, (pose[0], pose[1], leaving + pi))
    for index in range(1, course.count + 1):
        if share.failure:
            return
        x, y, role = points[index].x, points[index].y, role_at(course, index)
        arriving, leaving = tangents_at(course, index)
        sweep(share, pose, (x, y, pose[2] + shortest_turn(pose[2], arriving)), -1.0, 1.0)
        if role == START:
            add_cap(share, (x, y, arriving))
        elif arriving != leaving:
            add_join(share, (x, y, arriving), shortest_turn(arriving, leaving), role)
        pose = x, y, leaving


@native
def tangents_at(course: Course, index: int) -> tuple[float, float]:
    """The angles in which the contour arrives at a point and leaves it."""
    before, after = heading(course, index - 1), heading(course, index)
    if role_at(course, index) == SMOOTH and turn_between(before, after)[0] > CUSP_COSINE:
        # This is the tangent of the circle through the point and its two neighbours.
        angle = atan2(before[1] * after[2] + after[1] * before[2], before[0] * after[2] + after[0] * before[2])
        return angle, angle
    return atan2(before[1], before[0]), atan2(after[1], after[0])


@inlined
def shortest_turn(start: float, end: float) -> float:
    """From one angle to another, both within half a turn of 0."""
    turn = end - start
    return turn - 2 * pi if turn > pi else turn + 2 * pi if turn < -pi else turn


@native
def add_cap(share: Share, pose: Pose) -> None:
    """The pose faces away from the contour."""
    (x, y, angle), flags, half = pose, share.row.flags, share.row.values[rows.STROKE_WIDTH] / 2
    if flags & rows.ROUND_CAP:
        sweep(share, pose, (x, y, angle + pi), -1.0, 0.0)
    elif flags & rows.SQUARE_CAP:
        sweep(share, pose, (x + half * cos(angle), y + half * sin(angle), angle), -1.0, 1.0)


@inlined
def add_join(share: Share, pose: Pose, turn: float, role: int) -> None:
    (x, y, angle), row, outer = pose, share.row, -1.0 if turn > 0.0 else 1.0
    turned = x, y, angle + turn
    if role == SMOOTH or row.flags & rows.ROUND_JOIN:
        sweep(share, pose, turned, outer, -outer if role == SMOOTH else 0.0)
        return
    half_cosine = cos(turn / 2)
    is_pointed = is_mitred(row, role) and half_cosine * miter_limit(row) >= 1.0
    tip = on_pen(share, (x, y, angle + turn / 2), outer / half_cosine if is_pointed else outer * half_cosine)
    add_quad(share, (x, y), on_pen(share, pose, outer), tip, on_pen(share, turned, outer))


@native
def on_pen(share: Share, pose: Pose, side: float) -> Vector:
    """The point that lies `side` half widths to the right of the pen's middle."""
    distance = side * share.row.values[rows.STROKE_WIDTH] / 2
    return pose[0] - distance * sin(pose[2]), pose[1] + distance * cos(pose[2])


@native
def sweep(share: Share, start: Pose, end: Pose, one_side: float, other_side: float) -> None:
    """Add what the part of the pen between two sides covers on its way from one pose to another."""
    turn = end[2] - start[2]
    steps = int(clamp(abs(turn) * sqrt(share.pen / (8 * TOLERANCE)), 0.0, MOST_TURNING_STEPS)) + 1
    a, b = on_pen(share, start, one_side), on_pen(share, start, other_side)
    for step in range(1, steps + 1):
        t = step / steps
        pose = start[0] + (end[0] - start[0]) * t, start[1] + (end[1] - start[1]) * t, start[2] + turn * t
        c, d = on_pen(share, pose, one_side), on_pen(share, pose, other_side)
        from_a, from_b = signed_area(c, d, a), signed_area(c, d, b)
        if from_a * from_b < 0.0 and signed_area(a, b, c) * signed_area(a, b, d) < 0.0:  # The pen crosses itself.
            t = from_a / (from_a - from_b)
            pivot = a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t
            add_quad(share, a, pivot, pivot, c)
            add_quad(share, b, pivot, pivot, d)
        else:
            add_quad(share, a, b, d, c)
        a, b = c, d


@inlined
def signed_area(a: Vector, b: Vector, c: Vector) -> float:
    """Twice that of a triangle, which is positive if it runs clockwise."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


@native
def add_quad(share: Share, a: Vector, b: Vector, c: Vector, d: Vector) -> None:
    """Add a contour that runs clockwise, whichever way the corners are given."""
    if signed_area(a, b, c) + signed_area(a, c, d) < 0.0:
        b, d = d, b
    add_point(share, a[0], a[1], START)
    add_point(share, b[0], b[1], CORNER)
    add_point(share, c[0], c[1], CORNER)
    add_point(share, d[0], d[1], CORNER)
