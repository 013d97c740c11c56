"""Flattens any shape to contours of points, in its own coordinates, and hands them on to be filled or stroked."""

from math import cos, pi, sin

from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.lanes import clamp, greater, lesser, sqrt
from kinescript.raster.kernels.memory import after, as_u8, view
from kinescript.raster.kernels.planning import (
    charge,
    delegate,
    length,
    magnification,
    project,
    resource_of,
    rotate_about,
    translate,
)
from kinescript.raster.layout import (
    CLOSING,
    CORNER,
    CUT_OUTLINE,
    PLAN_FILL,
    PLAN_STROKE,
    POINTS_FULL,
    SMOOTH,
    START,
    Row,
    Share,
    Vertex,
)
from kinescript.raster.resource_layout import Outline
from kinescript.raster.structs import Pointer
from kinescript.scene import rows
from kinescript.scene.resources import CLOSE, CUBIC_TO, MOVE

TOLERANCE = 0.05
"""How far a chord may stray from its curve, in pixels."""
CUBIC_TOLERANCE = 0.1
"""The same, before a cubic's points are moved outwards so that its chords stray both ways and lose no area."""
NARROW_PEN, FINEST_CUT = 2.0, 8.0
"""Past this half width in pixels, a stroke that is cut gets a finer tolerance, by up to this factor."""
FEWEST_STEPS_PER_TURN = 24
"""Chords lose area, which matters to a small shape however close they are."""
MANY_STEPS = 256
"""A curve that needs more is mostly out of sight, and takes long steps there."""
MOST_STEPS = 4096
POINT_COST = 16
"""What a point counts for against the limit on coverage, so that shapes out of sight are not free."""


@inlined
def add_point(share: Share, x: float, y: float, role: int) -> None:
    if share.point_count < share.point_capacity:
        point = share.points[share.point_count]
        point.x, point.y, point.role = x, y, role
        share.point_count += 1
    else:
        share.failure |= POINTS_FULL


@native
def plan_outline(share: Share, row: Row) -> None:
    values, kind = row.values, row.kind
    x, y = values[0], values[1]
    share.point_count = 0
    if kind == rows.POLYGON:
        add_polygon(share, row)
    elif kind == rows.PATH:
        translate(share.frame, values[3], values[4])
        measure_pen(share)
        add_path(share, view(Outline, resource_of(share, row)), 0.0, 0.0)
    elif kind == rows.LINE:
        add_point(share, x, y, START)
        add_point(share, values[2], values[3], CORNER)
    elif kind == rows.BEZIER and row.count >= 8:
        measure_pen(share)
        controls = view(Vertex, share.job.numbers + row.start)
        add_point(share, controls.x, controls.y, START)
        add_cubic(share, controls, 0.0, 0.0)
    elif kind == rows.RECT:
        add_rect(share, row)
    elif values[2] > 0.0:
        add_round(share, row)
    finish_outline(share, row)


@inlined
def is_trimmed(row: Row) -> bool:
    return rows.POLYGON <= row.kind <= rows.PATH and (row.values[1] > 0.0 or row.values[2] < 1.0)


@inlined
def is_dashed(row: Row) -> bool:
    return row.flags & rows.STROKED != 0 and row.flags & rows.DASHED != 0


@native
def finish_outline(share: Share, row: Row) -> None:
    charge(share, share.point_count * POINT_COST)
    if (is_trimmed(row) or is_dashed(row)) and not delegate(share, CUT_OUTLINE, as_u8(row)):
        return
    if share.point_count > 1 and not share.failure:
        delegate(share, PLAN_STROKE if row.flags & rows.STROKED else PLAN_FILL, as_u8(row))


@native
def measure_pen(share: Share) -> None:
    """Note how large the current frame makes things, for curves to be flattened by."""
    share.zoom = magnification(share.frame)
    share.pen = share.row.values[rows.STROKE_WIDTH] / 2 * share.zoom if share.row.flags & rows.STROKED else 0.0


@inlined
def add_polygon(share: Share, row: Row) -> None:
    corners, count = view(Vertex, share.job.numbers + row.start), row.count // 2
    sum_x = sum_y = 0.0
    for index in range(count):
        x, y = corners[index].x, corners[index].y
        add_point(share, x, y, CORNER if index else START)
        sum_x, sum_y = sum_x + x, sum_y + y
    if count and (row.flags & rows.CLOSED or not row.flags & rows.STROKED):
        add_point(share, corners.x, corners.y, CLOSING)
    rotate_about(share.frame, row.values[0], sum_x / count, sum_y / count)


@native
def add_rect(share: Share, row: Row) -> None:
    """Clockwise from the top left, as on an HTML canvas."""
    values = row.values
    left, right = lesser(values[0], values[0] + values[2]), greater(values[0], values[0] + values[2])
    top, bottom = lesser(values[1], values[1] + values[3]), greater(values[1], values[1] + values[3])
    radius = clamp(values[4], 0.0, lesser(right - left, bottom - top) / 2)
    rotate_about(share.frame, values[5], (left + right) / 2, (top + bottom) / 2)
    measure_pen(share)
    add_point(share, left + radius, top, START)
    for corner in range(4):
        x = right - radius if corner < 2 else left + radius
        y = bottom - radius if 0 < corner < 3 else top + radius
        if radius:
            add_arc(share, x, y, radius, radius, (corner - 1) * pi / 2, pi / 2, SMOOTH)
        else:
            add_point(share, x, y, CORNER)
    add_point(share, left + radius, top, CLOSING)


@inlined
def add_round(share: Share, row: Row) -> None:
    """A circle, an ellipse or an arc."""
    values = row.values
    x, y, radius_x, radius_y, start, sweep = values[0], values[1], values[2], values[2], 0.0, 2 * pi
    if row.kind == rows.ELLIPSE:
        radius_y = values[3]
        rotate_about(share.frame, values[4], x, y)
    elif row.kind == rows.ARC:
        start, sweep = values[3], clamp(values[4], -2 * pi, 2 * pi)
    if radius_y > 0.0 and sweep:
        measure_pen(share)
        add_arc(share, x, y, radius_x, radius_y, start, sweep, START)
        if abs(sweep) >= 2 * pi:
            add_point(share, share.points[0].x, share.points[0].y, CLOSING)


@inlined
def steps_for(share: Share, bend: float, turning: float, tolerance: float) -> float:
    """How many chords a curve needs, from its greatest second derivative in pixels and how far it turns."""
    tolerance = tolerance_for_cuts(share, tolerance)
    return greater(
        sqrt((bend + share.pen * turning * turning) / (8 * tolerance)), turning * FEWEST_STEPS_PER_TURN / (2 * pi)
    )


@inlined
def tolerance_for_cuts(share: Share, tolerance: float) -> float:
    """A trim or a dash ends square to a chord, not to the curve, and the wider the stroke the more that shows."""
    row = share.row
    has_flat_cuts = (is_trimmed(row) or is_dashed(row)) and not row.flags & rows.ROUND_CAP
    return tolerance / (clamp(share.pen / NARROW_PEN, 1.0, FINEST_CUT) if has_flat_cuts else 1.0)


@native
def stride(share: Share, x: float, y: float, steps: float, speed: float) -> float:
    """How far along a huge curve to go from a point: as far as cannot bring it into sight, or else one step."""
    clip = share.clip
    px, py = project(share.frame, x, y)
    away = greater(greater(clip.left - px, px - clip.right), greater(clip.top - py, py - clip.bottom)) - share.pen
    return clamp(greater(away / speed, 1 / steps), 0.0, 1 / MANY_STEPS)


@native
def add_arc(
    share: Share, x: float, y: float, radius_x: float, radius_y: float, start: float, sweep: float, role: int
) -> None:
    speed = greater(radius_x, radius_y) * share.zoom * abs(sweep)
    # A flat ellipse turns at its tips much faster than its angle does.
    flatness = lesser(greater(radius_x / radius_y, radius_y / radius_x), 16.0) if share.pen else 1.0
    steps = steps_for(share, speed * abs(sweep), abs(sweep) * sqrt(flatness), TOLERANCE)
    count = int(clamp(steps, 1.0, MANY_STEPS)) + 1
    cosine, sine, turn_cosine, turn_sine = cos(start), sin(start), cos(sweep / count), sin(sweep / count)
    add_point(share, x + radius_x * cosine, y + radius_y * sine, role)
    if steps < MANY_STEPS:
        add_tangent(
            share, x + radius_x * cosine, y + radius_y * sine, -radius_x * sine * sweep, radius_y * cosine * sweep
        )
        for _ in range(count - 1):
            cosine, sine = cosine * turn_cosine - sine * turn_sine, sine * turn_cosine + cosine * turn_sine
            add_point(share, x + radius_x * cosine, y + radius_y * sine, SMOOTH)
    else:
        t = 0.0
        for _ in range(MOST_STEPS):
            t += stride(share, x + radius_x * cosine, y + radius_y * sine, steps, speed)
            if t >= 1.0:
                break
            cosine, sine = cos(start + sweep * t), sin(start + sweep * t)
            add_point(share, x + radius_x * cosine, y + radius_y * sine, SMOOTH)
    cosine, sine = cos(start + sweep), sin(start + sweep)
    add_tangent(share, x + radius_x * cosine, y + radius_y * sine, radius_x * sine * sweep, -radius_y * cosine * sweep)
    add_point(share, x + radius_x * cosine, y + radius_y * sine, SMOOTH)


@native
def add_tangent(share: Share, x: float, y: float, dx: float, dy: float) -> None:
    """A point just beside a curve's end, so that a wide stroke's cap or join there is square to the curve itself."""
    size = length(dx, dy) * share.zoom
    if share.pen > 1.0 and size > 1.0:
        add_point(share, x + dx * (TOLERANCE / size), y + dy * (TOLERANCE / size), SMOOTH)


@native
def add_cubic(share: Share, controls: Pointer[Vertex], x: float, y: float) -> None:
    """All but the first point of a Bézier curve, moved by (x, y)."""
    p0, p1, p2, p3 = controls[0], controls[1], controls[2], controls[3]
    x0, y0 = x + p0.x, y + p0.y
    ax, ay, mx, my, zx, zy = p1.x - p0.x, p1.y - p0.y, p2.x - p1.x, p2.y - p1.y, p3.x - p2.x, p3.y - p2.y
    bx, by, ex, ey = mx - ax, my - ay, zx - mx, zy - my
    bend = 6 * sqrt(greater(bx * bx + by * by, ex * ex + ey * ey)) * share.zoom
    speed = 3 * sqrt(greater(greater(ax * ax + ay * ay, mx * mx + my * my), zx * zx + zy * zy)) * share.zoom
    steps = steps_for(share, bend, clamp(bend / speed, 0.0, pi) if share.pen else 0.0, CUBIC_TOLERANCE)
    steps = greater(steps, lesser(2 * sqrt(bend), 3.0))
    step = 1 / (int(clamp(steps, 0.0, MANY_STEPS)) + 1)

    add_tangent(share, x0, y0, ax, ay)
    t, px, py, outwards = 0.0, x0, y0, step * step / 2 if steps < MANY_STEPS else 0.0
    for _ in range(MOST_STEPS):
        t += step if steps < MANY_STEPS else stride(share, px, py, steps, speed)
        if t > 1 - 1e-9:
            break
        px, py = x0 + t * (3 * ax + t * (3 * bx + t * (ex - bx))), y0 + t * (3 * ay + t * (3 * by + t * (ey - by)))
        add_point(share, px - (bx + t * (ex - bx)) * outwards, py - (by + t * (ey - by)) * outwards, SMOOTH)
    add_tangent(share, x + p3.x, y + p3.y, -zx, -zy)
    add_point(share, x + p3.x, y + p3.y, CORNER)


@native
def add_path(share: Share, outline: Outline, x: float, y: float) -> None:
    points = after(Vertex, outline)
    verbs = as_u8(points + outline.points)
    first = used = 0
    for index in range(outline.verbs):
        verb = verbs[index]
        if verb == CUBIC_TO:
            add_cubic(share, points + (used - 1), x, y)
            used += 3
        elif verb != CLOSE:
            first = used if verb == MOVE else first
            add_point(share, x + points[used].x, y + points[used].y, START if verb == MOVE else CORNER)
            used += 1
        else:
            add_point(share, x + points[first].x, y + points[first].y, CLOSING)
