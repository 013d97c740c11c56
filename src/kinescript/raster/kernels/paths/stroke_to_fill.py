"""Converts a stroke to a fill, for the few strokes that `strokes` cannot draw.

A stroke is the area swept by the pen: a line as long as the stroke is wide, held square to the curve. Where the curve
turns more tightly than half that width, the pen's inner end passes the centre of the turn and sweeps a fan backwards.
The rest of the stroke usually hides that fan. Beside a flat cap or between two flat joins it does not, and there each
step of the pen becomes a polygon. All wind the same way, so the non-zero rule fills their union.
"""

from math import atan2, cos, pi, sin

from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import PointRole
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.kernels.core.bins import call_routine, charge
from kinescript.raster.kernels.core.matrix import LARGEST
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import clamp, sqrt
from kinescript.raster.kernels.dsl.pointers import as_u8, view
from kinescript.raster.kernels.paths.flatten import POINT_COST, TOLERANCE, add_point
from kinescript.raster.kernels.paths.joins import (
    StrokeContour,
    heading,
    is_mitred,
    miter_limit,
    role_at,
    set_contour,
    turn_between,
)
from kinescript.raster.kernels.paths.trim_dash import contour_end, drop_points
from kinescript.scene import commands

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

Offset = tuple[float, float]
Pose = tuple[float, float, float]
"""The x and y of the pen's middle, and the angle in which it is heading."""


@inlined
def has_exposed_fan(state: BinState, command: DrawCommand) -> bool:
    """Return whether the current stroke turns tightly beside a flat cap, or between two flat joins."""
    flat_caps, flat_joins = not command.flags & commands.ROUND_CAP, not command.flags & commands.ROUND_JOIN
    is_straight = command.kind == commands.POLYGON or command.kind == commands.LINE
    if is_straight or state.half_stroke <= THINNEST_PEN or not (flat_caps or flat_joins):
        return False
    first = 0
    while first < state.point_count:
        end = contour_end(state, first, state.point_count)
        has_flat_caps = flat_caps and state.points[end - 1].role != PointRole.CLOSING
        if (has_flat_caps or flat_joins) and contour_has_exposed_fan(state, first, end, has_flat_caps, flat_joins):
            return True
        first = end
    return False


@inlined
def contour_has_exposed_fan(state: BinState, first: int, end: int, flat_caps: bool, flat_joins: bool) -> bool:
    """Test one contour. Every wide curve comes here, so this avoids roots: it uses squares and Manhattan distance."""
    points, half = state.points, state.command.values[commands.STROKE_WIDTH] / 2
    reach, limit = FAN_REACH * half, 2 * (TIGHT * half) ** 2
    walked = last_join = before_x = before_y = 0.0
    last_fan = last_fan_after_join = -LARGEST
    for index in range(first, end - 1):
        dx, dy = points[index + 1].x - points[index].x, points[index + 1].y - points[index].y
        before, after = before_x * before_x + before_y * before_y, dx * dx + dy * dy
        cross, reverses = before_x * dy - before_y * dx, before_x * dx + before_y * dy < 0.0
        if points[index].role == PointRole.SMOOTH:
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
def sweep_stroke(state: BinState, command: DrawCommand) -> None:
    """Replace the current outline with the polygons that the pen sweeps along it, and bin those as a fill."""
    contour, count, first = view(StrokeContour, state.scratch), state.point_count, 0
    while first < count:
        end = contour_end(state, first, count)
        if end - first > 1:
            set_contour(state, contour, first, end)
            sweep_contour(state, contour)
        first = end
    drop_points(state, count)
    charge(state, state.point_count * POINT_COST)
    if state.point_count and not state.failure:
        call_routine(state, RoutineId.BIN_FILL, as_u8(command))


@inlined
def sweep_contour(state: BinState, contour: StrokeContour) -> None:
    points = contour.points
    _, leaving = tangents_at(contour, 0)
    pose = points[0].x, points[0].y, leaving
    if not contour.closed:
        add_cap(state, (pose[0], pose[1], leaving + pi))
    for index in range(1, contour.count + 1):
        if state.failure:
            return
        x, y, role = points[index].x, points[index].y, role_at(contour, index)
        arriving, leaving = tangents_at(contour, index)
        sweep(state, pose, (x, y, pose[2] + shortest_turn(pose[2], arriving)), -1.0, 1.0)
        if role == PointRole.START:
            add_cap(state, (x, y, arriving))
        elif arriving != leaving:
            add_join(state, (x, y, arriving), shortest_turn(arriving, leaving), role)
        pose = x, y, leaving


@native
def tangents_at(contour: StrokeContour, index: int) -> tuple[float, float]:
    """Return the angles at which the contour arrives at a point and leaves it."""
    before, after = heading(contour, index - 1), heading(contour, index)
    if role_at(contour, index) == PointRole.SMOOTH and turn_between(before, after)[0] > CUSP_COSINE:
        # This is the tangent of the circle through the point and its two neighbours.
        angle = atan2(before[1] * after[2] + after[1] * before[2], before[0] * after[2] + after[0] * before[2])
        return angle, angle
    return atan2(before[1], before[0]), atan2(after[1], after[0])


@inlined
def shortest_turn(start: float, end: float) -> float:
    """Return the signed turn from one angle to another. Both must be within half a turn of 0."""
    turn = end - start
    return turn - 2 * pi if turn > pi else turn + 2 * pi if turn < -pi else turn


@native
def add_cap(state: BinState, pose: Pose) -> None:
    """Add a cap at a pose that faces away from the contour."""
    (x, y, angle), flags, half = pose, state.command.flags, state.command.values[commands.STROKE_WIDTH] / 2
    if flags & commands.ROUND_CAP:
        sweep(state, pose, (x, y, angle + pi), -1.0, 0.0)
    elif flags & commands.SQUARE_CAP:
        sweep(state, pose, (x + half * cos(angle), y + half * sin(angle), angle), -1.0, 1.0)


@inlined
def add_join(state: BinState, pose: Pose, turn: float, role: int) -> None:
    (x, y, angle), command, outer = pose, state.command, -1.0 if turn > 0.0 else 1.0
    turned = x, y, angle + turn
    if role == PointRole.SMOOTH or command.flags & commands.ROUND_JOIN:
        sweep(state, pose, turned, outer, -outer if role == PointRole.SMOOTH else 0.0)
        return
    half_cosine = cos(turn / 2)
    is_pointed = is_mitred(command, role) and half_cosine * miter_limit(command) >= 1.0
    tip = on_pen(state, (x, y, angle + turn / 2), outer / half_cosine if is_pointed else outer * half_cosine)
    add_quad(state, (x, y), on_pen(state, pose, outer), tip, on_pen(state, turned, outer))


@native
def on_pen(state: BinState, pose: Pose, side: float) -> Offset:
    """Return the point that lies `side` half widths to the right of the pen's middle."""
    distance = side * state.command.values[commands.STROKE_WIDTH] / 2
    return pose[0] - distance * sin(pose[2]), pose[1] + distance * cos(pose[2])


@native
def sweep(state: BinState, start: Pose, end: Pose, one_side: float, other_side: float) -> None:
    """Add what the part of the pen between two sides covers on its way from one pose to another."""
    turn = end[2] - start[2]
    steps = int(clamp(abs(turn) * sqrt(state.half_stroke / (8 * TOLERANCE)), 0.0, MOST_TURNING_STEPS)) + 1
    a, b = on_pen(state, start, one_side), on_pen(state, start, other_side)
    for step in range(1, steps + 1):
        t = step / steps
        pose = start[0] + (end[0] - start[0]) * t, start[1] + (end[1] - start[1]) * t, start[2] + turn * t
        c, d = on_pen(state, pose, one_side), on_pen(state, pose, other_side)
        from_a, from_b = signed_area(c, d, a), signed_area(c, d, b)
        if from_a * from_b < 0.0 and signed_area(a, b, c) * signed_area(a, b, d) < 0.0:  # The pen crosses itself.
            t = from_a / (from_a - from_b)
            pivot = a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t
            add_quad(state, a, pivot, pivot, c)
            add_quad(state, b, pivot, pivot, d)
        else:
            add_quad(state, a, b, d, c)
        a, b = c, d


@inlined
def signed_area(a: Offset, b: Offset, c: Offset) -> float:
    """Return twice a triangle's area, which is positive if it runs clockwise."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


@native
def add_quad(state: BinState, a: Offset, b: Offset, c: Offset, d: Offset) -> None:
    """Add a contour that runs clockwise, whichever way the corners are given."""
    if signed_area(a, b, c) + signed_area(a, c, d) < 0.0:
        b, d = d, b
    add_point(state, a[0], a[1], PointRole.START)
    add_point(state, b[0], b[1], PointRole.CORNER)
    add_point(state, c[0], c[1], PointRole.CORNER)
    add_point(state, d[0], d[1], PointRole.CORNER)
