"""Flattens any shape to polylines in `BinState.points`, in its own coordinates, and passes them on to be drawn."""

from math import cos, pi, sin

from kinescript.paths.path import CLOSE, CUBIC_TO, MOVE
from kinescript.raster.abi.binning import POINTS_FULL, BinState
from kinescript.raster.abi.geometry import PointRole, Vertex
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.resources import PackedPath
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import Pointer
from kinescript.raster.kernels.core.bins import among, call_routine, charge, resource_of
from kinescript.raster.kernels.core.matrix import length, map_point, max_scale, rotate_about, translate
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import clamp, maximum, minimum, sqrt
from kinescript.raster.kernels.dsl.pointers import after, as_u8, view
from kinescript.scene import commands
from kinescript.scene.fields import Arc, Circle, Ellipse, Line, Outline, Rect

TOLERANCE = 0.05
"""How far a chord may stray from its arc, in pixels."""
CUBIC_TOLERANCE = 0.1
"""The tolerance for cubics. Their points are then moved outwards, so that chords stray both ways and lose no area."""
NARROW_STROKE, FINEST_CUT = 2.0, 8.0
"""A trimmed or dashed stroke of more than the first half width gets a finer tolerance, by up to the second."""
FEWEST_STEPS_PER_TURN = 24
"""Chords lose area, which matters to a small shape however close they are, so a circle has at least this many."""
MANY_STEPS = 256
"""A curve that needs more chords than this is mostly out of sight, and takes long steps there."""
MOST_STEPS = 4096
POINT_COST = 16
"""Each point counts as this many pixels against the coverage limit, so that shapes out of sight are not free."""


@inlined
def add_point(state: BinState, x: float, y: float, role: int) -> None:
    if state.point_count < state.point_capacity:
        point = state.points[state.point_count]
        point.x, point.y, point.role = x, y, role
        state.point_count += 1
    else:
        state.failure |= POINTS_FULL


@native
def bin_outline(state: BinState, command: DrawCommand) -> None:
    """Flatten a shape and bin it. This is the route for every shape that has no formula."""
    values, kind = command.values, command.kind
    state.point_count = 0
    if kind == commands.POLYGON:
        add_polygon(state, command)
    elif kind == commands.PATH:
        translate(state.ctm, values[Outline.X], values[Outline.Y])
        measure_ctm(state)
        add_path(state, view(PackedPath, resource_of(state, command)), 0.0, 0.0)
    elif kind == commands.LINE:
        add_point(state, values[Line.X1], values[Line.Y1], PointRole.START)
        add_point(state, values[Line.X2], values[Line.Y2], PointRole.CORNER)
    elif kind == commands.BEZIER and command.count >= 8:
        measure_ctm(state)
        controls = view(Vertex, state.rpass.numbers + command.start)
        add_point(state, controls.x, controls.y, PointRole.START)
        add_cubic(state, controls, 0.0, 0.0)
    elif kind == commands.RECT:
        add_rect(state, command)
    elif values[Circle.RADIUS] > 0.0:
        add_round(state, command)
    finish_outline(state, command)


@inlined
def is_trimmed(command: DrawCommand) -> bool:
    values = command.values
    return among(command.kind, commands.TRIMMABLE) and (
        values[Outline.TRIM_START] > 0.0 or values[Outline.TRIM_END] < 1.0
    )


@inlined
def is_dashed(command: DrawCommand) -> bool:
    return command.flags & commands.STROKED != 0 and command.flags & commands.DASHED != 0


@native
def finish_outline(state: BinState, command: DrawCommand) -> None:
    """Trim and dash the current outline if the command asks for that, then bin it as a stroke or a fill."""
    charge(state, state.point_count * POINT_COST)
    if (is_trimmed(command) or is_dashed(command)) and not call_routine(state, RoutineId.TRIM_AND_DASH, as_u8(command)):
        return
    if state.point_count > 1 and not state.failure:
        routine = RoutineId.BIN_STROKE if command.flags & commands.STROKED else RoutineId.BIN_FILL
        call_routine(state, routine, as_u8(command))


@native
def measure_ctm(state: BinState) -> None:
    """Record the scale of `ctm` and the stroke's half width in pixels, which decide how finely curves are flattened."""
    state.zoom = max_scale(state.ctm)
    command = state.command
    state.half_stroke = (
        command.values[commands.STROKE_WIDTH] / 2 * state.zoom if command.flags & commands.STROKED else 0.0
    )


@inlined
def add_polygon(state: BinState, command: DrawCommand) -> None:
    corners, count = view(Vertex, state.rpass.numbers + command.start), command.count // 2
    sum_x = sum_y = 0.0
    for index in range(count):
        x, y = corners[index].x, corners[index].y
        add_point(state, x, y, PointRole.CORNER if index else PointRole.START)
        sum_x, sum_y = sum_x + x, sum_y + y
    if count and (command.flags & commands.CLOSED or not command.flags & commands.STROKED):
        add_point(state, corners.x, corners.y, PointRole.CLOSING)
    rotate_about(state.ctm, command.values[Outline.ROTATION], sum_x / count, sum_y / count)


@native
def add_rect(state: BinState, command: DrawCommand) -> None:
    """Add a rectangle, clockwise from the top left as on an HTML canvas."""
    values = command.values
    left, right = (
        minimum(values[Rect.X], values[Rect.X] + values[Rect.WIDTH]),
        maximum(values[Rect.X], values[Rect.X] + values[Rect.WIDTH]),
    )
    top, bottom = (
        minimum(values[Rect.Y], values[Rect.Y] + values[Rect.HEIGHT]),
        maximum(values[Rect.Y], values[Rect.Y] + values[Rect.HEIGHT]),
    )
    radius = clamp(values[Rect.CORNER_RADIUS], 0.0, minimum(right - left, bottom - top) / 2)
    rotate_about(state.ctm, values[Rect.ROTATION], (left + right) / 2, (top + bottom) / 2)
    measure_ctm(state)
    add_point(state, left + radius, top, PointRole.START)
    for corner in range(4):
        x = right - radius if corner < 2 else left + radius
        y = bottom - radius if 0 < corner < 3 else top + radius
        if radius:
            add_arc(state, x, y, radius, radius, (corner - 1) * pi / 2, pi / 2, PointRole.SMOOTH)
        else:
            add_point(state, x, y, PointRole.CORNER)
    add_point(state, left + radius, top, PointRole.CLOSING)


@inlined
def add_round(state: BinState, command: DrawCommand) -> None:
    """Add a circle, an ellipse or an arc. All three start with a circle's fields."""
    values = command.values
    x, y, start, sweep = values[Circle.X], values[Circle.Y], 0.0, 2 * pi
    radius_x = radius_y = values[Circle.RADIUS]
    if command.kind == commands.ELLIPSE:
        radius_y = values[Ellipse.RADIUS_Y]
        rotate_about(state.ctm, values[Ellipse.ROTATION], x, y)
    elif command.kind == commands.ARC:
        start, sweep = values[Arc.START], clamp(values[Arc.SWEEP], -2 * pi, 2 * pi)
    if radius_y > 0.0 and sweep:
        measure_ctm(state)
        add_arc(state, x, y, radius_x, radius_y, start, sweep, PointRole.START)
        if abs(sweep) >= 2 * pi:
            add_point(state, state.points[0].x, state.points[0].y, PointRole.CLOSING)


@inlined
def steps_for(state: BinState, bend: float, turning: float, tolerance: float) -> float:
    """Return how many chords a curve needs, from its greatest second derivative in pixels and the angle it turns."""
    tolerance = tolerance_for_cuts(state, tolerance)
    steps = sqrt((bend + state.half_stroke * turning * turning) / (8 * tolerance))
    return maximum(steps, turning * FEWEST_STEPS_PER_TURN / (2 * pi))


@inlined
def tolerance_for_cuts(state: BinState, tolerance: float) -> float:
    """Tighten a tolerance for a wide stroke that is trimmed or dashed, since its ends are square to a chord."""
    command = state.command
    has_flat_cuts = (is_trimmed(command) or is_dashed(command)) and not command.flags & commands.ROUND_CAP
    return tolerance / (clamp(state.half_stroke / NARROW_STROKE, 1.0, FINEST_CUT) if has_flat_cuts else 1.0)


@native
def stride(state: BinState, x: float, y: float, steps: float, speed: float) -> float:
    """Return the next step along a huge curve: as far as cannot bring it into sight, and at least one normal step."""
    clip = state.clip
    px, py = map_point(state.ctm, x, y)
    away_x, away_y = maximum(clip.left - px, px - clip.right), maximum(clip.top - py, py - clip.bottom)
    away = maximum(away_x, away_y) - state.half_stroke
    return clamp(maximum(away / speed, 1 / steps), 0.0, 1 / MANY_STEPS)


@native
def add_arc(
    state: BinState, x: float, y: float, radius_x: float, radius_y: float, start: float, sweep: float, role: int
) -> None:
    """Add an arc of the ellipse around (x, y). Its first point has this `role`."""
    speed = maximum(radius_x, radius_y) * state.zoom * abs(sweep)
    # A flat ellipse turns at its tips much faster than its angle does.
    flatness = minimum(maximum(radius_x / radius_y, radius_y / radius_x), 16.0) if state.half_stroke else 1.0
    steps = steps_for(state, speed * abs(sweep), abs(sweep) * sqrt(flatness), TOLERANCE)
    count = int(clamp(steps, 1.0, MANY_STEPS)) + 1
    cosine, sine, turn_cosine, turn_sine = cos(start), sin(start), cos(sweep / count), sin(sweep / count)
    add_point(state, x + radius_x * cosine, y + radius_y * sine, role)
    if steps < MANY_STEPS:
        dx, dy = -radius_x * sine * sweep, radius_y * cosine * sweep
        add_tangent(state, x + radius_x * cosine, y + radius_y * sine, dx, dy)
        for _ in range(count - 1):
            cosine, sine = cosine * turn_cosine - sine * turn_sine, sine * turn_cosine + cosine * turn_sine
            add_point(state, x + radius_x * cosine, y + radius_y * sine, PointRole.SMOOTH)
    else:
        t = 0.0
        for _ in range(MOST_STEPS):
            t += stride(state, x + radius_x * cosine, y + radius_y * sine, steps, speed)
            if t >= 1.0:
                break
            cosine, sine = cos(start + sweep * t), sin(start + sweep * t)
            add_point(state, x + radius_x * cosine, y + radius_y * sine, PointRole.SMOOTH)
    cosine, sine = cos(start + sweep), sin(start + sweep)
    add_tangent(state, x + radius_x * cosine, y + radius_y * sine, radius_x * sine * sweep, -radius_y * cosine * sweep)
    add_point(state, x + radius_x * cosine, y + radius_y * sine, PointRole.SMOOTH)


@native
def add_tangent(state: BinState, x: float, y: float, dx: float, dy: float) -> None:
    """Add a point just beside a curve's end, so that a wide stroke's cap or join is square to the curve itself."""
    size = length(dx, dy) * state.zoom
    if state.half_stroke > 1.0 and size > 1.0:
        add_point(state, x + dx * (TOLERANCE / size), y + dy * (TOLERANCE / size), PointRole.SMOOTH)


@native
def add_cubic(state: BinState, controls: Pointer[Vertex], x: float, y: float) -> None:
    """Add all but the first point of a cubic Bézier curve, offset by (x, y)."""
    p0, p1, p2, p3 = controls[0], controls[1], controls[2], controls[3]
    x0, y0 = x + p0.x, y + p0.y
    ax, ay, mx, my, zx, zy = p1.x - p0.x, p1.y - p0.y, p2.x - p1.x, p2.y - p1.y, p3.x - p2.x, p3.y - p2.y
    bx, by, ex, ey = mx - ax, my - ay, zx - mx, zy - my
    bend = 6 * sqrt(maximum(bx * bx + by * by, ex * ex + ey * ey)) * state.zoom
    speed = 3 * sqrt(maximum(maximum(ax * ax + ay * ay, mx * mx + my * my), zx * zx + zy * zy)) * state.zoom
    steps = steps_for(state, bend, clamp(bend / speed, 0.0, pi) if state.half_stroke else 0.0, CUBIC_TOLERANCE)
    steps = maximum(steps, minimum(2 * sqrt(bend), 3.0))
    step = 1 / (int(clamp(steps, 0.0, MANY_STEPS)) + 1)

    add_tangent(state, x0, y0, ax, ay)
    t, px, py, outwards = 0.0, x0, y0, step * step / 2 if steps < MANY_STEPS else 0.0
    for _ in range(MOST_STEPS):
        t += step if steps < MANY_STEPS else stride(state, px, py, steps, speed)
        if t > 1 - 1e-9:
            break
        px, py = x0 + t * (3 * ax + t * (3 * bx + t * (ex - bx))), y0 + t * (3 * ay + t * (3 * by + t * (ey - by)))
        add_point(state, px - (bx + t * (ex - bx)) * outwards, py - (by + t * (ey - by)) * outwards, PointRole.SMOOTH)
    add_tangent(state, x + p3.x, y + p3.y, -zx, -zy)
    add_point(state, x + p3.x, y + p3.y, PointRole.CORNER)


@native
def add_path(state: BinState, outline: PackedPath, x: float, y: float) -> None:
    """Add a path's contours, offset by (x, y)."""
    points = after(Vertex, outline)
    verbs = as_u8(points + outline.points)
    first = used = 0
    for index in range(outline.verbs):
        verb = verbs[index]
        if verb == CUBIC_TO:
            add_cubic(state, points + (used - 1), x, y)
            used += 3
        elif verb != CLOSE:
            first = used if verb == MOVE else first
            role = PointRole.START if verb == MOVE else PointRole.CORNER
            add_point(state, x + points[used].x, y + points[used].y, role)
            used += 1
        else:
            add_point(state, x + points[first].x, y + points[first].y, PointRole.CLOSING)
