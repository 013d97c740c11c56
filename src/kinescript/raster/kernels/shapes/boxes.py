"""Boxes: rectangles under any transform, which may be rounded or stroked. Lines and clips are boxes too.

A box is the intersection of two slabs, `u` and `v`. Coverage is the product of theirs, with the corners cut off.
"""

from math import pi

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import TILE, Plane
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import Floats, Struct
from kinescript.raster.kernels.core.bins import call_routine, new_item, new_rect, submit
from kinescript.raster.kernels.core.fingerprints import fingerprint_sides, hash_bytes
from kinescript.raster.kernels.core.matrix import (
    ALMOST_ONE,
    direction,
    is_similarity,
    length,
    map_point,
    map_rect,
    max_scale,
    normalise,
    rotate,
    rotate_about,
    set_plane,
    translate,
)
from kinescript.raster.kernels.core.occlusion import record_occluder
from kinescript.raster.kernels.core.spans import add_span
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import all_lanes, clamp, iota, maximum, minimum, saturate, splat, sqrt, where
from kinescript.raster.kernels.dsl.pointers import after, as_u8, size_of
from kinescript.raster.kernels.shapes.discs import add_disc
from kinescript.raster.kernels.shapes.edges import (
    FAR,
    EdgeProfile,
    inside,
    narrow,
    overlap,
    profile_of,
    reach_of,
    values_down,
)
from kinescript.raster.kernels.shapes.thin_rects import add_thin_rect
from kinescript.scene import commands
from kinescript.scene.fields import Line, Rect

SHARPEST = 0.72
"""A corner with a radius below this many pixels is drawn square. The value avoids common stroke widths."""
CORNER_INSET = 0.3
"""Insetting a rounded box by this many radii gives a rectangle that lies wholly inside it."""
LARGEST_RADIUS = 8000.0


class BoxAxis(Struct):
    """One slab of a box: the pixels at which `plane`, a distance in pixels, lies between `low` and `high`."""

    plane: Plane
    low: float
    high: float
    radius: float
    wall: float
    """The thickness of the stroke along this axis, in pixels, or 0 if the box is filled."""


class Box(Struct):
    u: BoxAxis
    v: BoxAxis


@native
def bin_box(state: BinState, command: DrawCommand) -> None:
    """Bin a LINE, or a RECT that is rotated, rounded or stroked."""
    values, ctm = command.values, state.ctm
    half = values[commands.STROKE_WIDTH] / 2
    left = top = right = bottom = 0.0
    if command.kind == commands.LINE:
        x, y = values[Line.X1], values[Line.Y1]
        ux, uy, distance = direction(values[Line.X2] - x, values[Line.Y2] - y)
        if command.flags & commands.ROUND_CAP:
            if is_similarity(ctm):
                if not distance and add_disc(state, x, y, half * length(ctm.a, ctm.b), 0.0):
                    return
            elif half * max_scale(ctm) >= SHARPEST:  # A box's round corners cannot lean.
                call_routine(state, RoutineId.BIN_OUTLINE, as_u8(command))
                return
        if abs(x) + abs(y) > abs(values[Line.X2]) + abs(
            values[Line.Y2]
        ):  # The nearer end has the more precise position.
            x, y, ux, uy = values[Line.X2], values[Line.Y2], -ux, -uy
        translate(ctm, x, y)
        rotate(ctm, ux, uy)
        cap = half if command.flags & (commands.ROUND_CAP | commands.SQUARE_CAP) else 0.0
        radius = half if command.flags & commands.ROUND_CAP else 0.0
        if radius and radius * length(ctm.a, ctm.b) < SHARPEST:
            cap, radius = cap * pi / 4, 0.0  # Use a square cap with the round one's area.
        if radius or ((ctm.a or ctm.d) and (ctm.b or ctm.c)):
            if as_thin_rect(state, distance / 2, 0.0, distance + 2 * (cap - radius), 2 * half, radius > 0.0):
                return
            item = new_box(state, -cap, -half, distance + cap, half, radius, 0.0)
        else:
            left, top, right, bottom = map_rect(ctm, -cap, -half, distance + cap, half)
            item = new_rect(state, left, top, right, bottom)
    else:
        x, y = values[Rect.X], values[Rect.Y]
        left, right = minimum(x, x + values[Rect.WIDTH]), maximum(x, x + values[Rect.WIDTH])
        top, bottom = minimum(y, y + values[Rect.HEIGHT]), maximum(y, y + values[Rect.HEIGHT])
        radius = clamp(values[Rect.CORNER_RADIUS], 0.0, minimum(right - left, bottom - top) / 2)
        if radius * length(ctm.a, ctm.b) > LARGEST_RADIUS:
            call_routine(state, RoutineId.BIN_OUTLINE, as_u8(command))
            return
        rotate_about(ctm, values[Rect.ROTATION], (left + right) / 2, (top + bottom) / 2)
        is_rotated = not (radius > 0.0 or command.flags & commands.STROKED) and (ctm.b or ctm.c) != 0.0
        x, y = (left + right) / 2, (top + bottom) / 2
        if is_rotated and as_thin_rect(state, x, y, right - left, bottom - top, False):
            return
        half = half if command.flags & commands.STROKED else 0.0
        wall = 2 * half if 2 * half < minimum(right - left, bottom - top) else 0.0
        outer_radius = radius + half if radius else 0.0
        item = new_box(state, left - half, top - half, right + half, bottom + half, outer_radius, wall)
    if item:
        submit(state, item)
        if state.rpass.tracked and command.kind == commands.RECT and ctm.a > 0.0 < ctm.d and not (ctm.b or ctm.c):
            u, v = after(Box, item).u, after(Box, item).v
            inset = maximum(v.radius, v.wall) + 1
            sides = hash_bytes(0, as_u8(u), size_of(BoxAxis))
            fingerprint_sides(state, item, v.low - v.plane.constant + inset, v.high - v.plane.constant - inset, sides)
        if command.kind == commands.RECT and not (half or ctm.b or ctm.c):
            inset = radius * CORNER_INSET
            left, top, right, bottom = map_rect(ctm, left + inset, top + inset, right - inset, bottom - inset)
            record_occluder(state, item, left + 0.5, top + 0.5, right - 0.5, bottom - 0.5)


@inlined
def as_thin_rect(state: BinState, x: float, y: float, width: float, height: float, is_round: bool) -> bool:
    """Bin a box as a `ThinRect` if it can be one, and return whether it can. (x, y) is its centre, before `ctm`."""
    ctm = state.ctm
    if not is_similarity(ctm):
        return False
    x, y = map_point(ctm, x, y)
    scale = length(ctm.a, ctm.b)
    ux, uy = ctm.a / scale, ctm.b / scale
    if height > width and not is_round:
        ux, uy, width, height = -uy, ux, height, width
    return add_thin_rect(state, x, y, ux, uy, width * scale, height * scale, is_round)


@native
def new_box(
    state: BinState, left: float, top: float, right: float, bottom: float, radius: float, wall: float
) -> DrawItem:
    """Return the item for a box before `ctm`, or null if it is out of sight. A `wall` makes it hollow."""
    x0, y0, x1, y1 = map_rect(state.ctm, left, top, right, bottom)
    if not (left < right and top < bottom):
        x1 = -FAR
    item = new_item(state, RoutineId.COVER_BOX, size_of(Box), x0, y0, x1, y1)
    if item:
        box = after(Box, item)
        set_plane(box.u.plane, state.ctm, 0.0, 0.0, 1.0, 0.0)
        set_plane(box.v.plane, state.ctm, 0.0, 0.0, 0.0, 1.0)
        set_axis(box.u, left, right, radius, wall)
        set_axis(box.v, top, bottom, radius, wall)
    return item


@inlined
def set_axis(axis: BoxAxis, low: float, high: float, radius: float, wall: float) -> None:
    scale = normalise(axis.plane)
    axis.low, axis.high, axis.radius, axis.wall = low * scale, high * scale, radius * scale, wall * scale


@inlined
def round_off(covered: Floats, into_u: Floats, into_v: Floats, radius_u: float, radius_v: float) -> Floats:
    """Cut a box's corners out of its coverage, given how far each pixel is inside its nearer sides."""
    if minimum(radius_u, radius_v) < SHARPEST:
        return covered
    curve_u, curve_v = 1 / radius_u, 1 / radius_v
    u, v = 1.0 - into_u * curve_u, 1.0 - into_v * curve_v
    if all_lanes(minimum(u, v) <= 0.0):
        return covered
    # The distance to an ellipse is approximately its implicit function over that function's gradient.
    slope_u, slope_v, squared = u * curve_u, v * curve_v, u * u + v * v
    distance = (sqrt(squared) - squared) / sqrt(slope_u * slope_u + slope_v * slope_v)
    on_edge = 0.5 - (curve_u + curve_v) * (1 / 48)  # A curve leaves less of a pixel inside it than its tangent does.
    return where(minimum(u, v) > 0.0, minimum(covered, saturate(distance + on_edge)), covered)


@native
def cover_box(band: Band, item: DrawItem) -> None:
    box = after(Box, item)
    u, v = box.u, box.v
    if u.plane.x > 0.0 < v.plane.y and not (u.plane.y or v.plane.x):
        top, bottom = v.low - v.plane.constant - band.top, v.high - v.plane.constant - band.top
        if v.radius < SHARPEST or (top + v.radius <= 0.0 and bottom - v.radius >= TILE):
            cover_square(band, item, top, bottom)
            return
    reach_u, reach_v = reach_of(u.plane), reach_of(v.plane)
    left, right = narrow(band, u.plane, u.low - reach_u, u.high + reach_u, item.bounds.left, item.bounds.right)
    left, right = narrow(band, v.plane, v.low - reach_v, v.high + reach_v, left, right)
    if left < right:
        cover_inwards(band, box, left, right)


@inlined
def cover_square(band: Band, item: DrawItem, top: float, bottom: float) -> None:
    """Cover an axis-aligned box that has no round corner in this band. `top` and `bottom` are relative to the band."""
    box, left, right, coverage = after(Box, item), item.bounds.left, item.bounds.right, band.coverage
    u, wall = box.u, box.v.wall
    low, high = u.low - u.plane.constant, u.high - u.plane.constant
    rows = overlap(iota(), top, bottom)
    hollow = overlap(iota(), top + wall, bottom - wall) if wall else splat(0.0)
    middle = int(clamp(low + u.wall + ALMOST_ONE, left, right))
    middle_end = int(clamp(high - u.wall, middle, right))
    band.uniform, band.constant_y = rows - hollow, all_lanes((hollow if wall else rows) >= 1.0)
    for side in range(2):
        start, end = (middle_end, right) if side else (left, middle)
        for x in range(start, end):
            outer = saturate(high - x) - saturate(low - x)
            coverage[x] = rows * outer - hollow * (saturate(high - u.wall - x) - saturate(low + u.wall - x))
        add_span(band, start, end, False)
        if not side and not all_lanes(band.uniform <= 0.0):
            add_span(band, middle, middle_end, True)


@inlined
def cover_inwards(band: Band, box: Box, left: int, right: int) -> None:
    """Cover a box from each side inwards. It is convex, so all columns between two uniform ones are uniform too."""
    u, v, coverage = box.u, box.v, band.coverage
    profile_u, profile_v = profile_of(u.plane), profile_of(v.plane)
    radius_u, radius_v, wall_u, wall_v, step_u, step_v = u.radius, v.radius, u.wall, v.wall, u.plane.x, v.plane.x
    low_u, high_u = values_down(band, u.plane, left, -u.low), 0.0 - values_down(band, u.plane, left, -u.high)
    low_v, high_v = values_down(band, v.plane, left, -v.low), 0.0 - values_down(band, v.plane, left, -v.high)
    # In an axis-aligned box, nothing changes from column to column this far inside its sides.
    steady = FAR if step_v else maximum(radius_u, wall_u) + profile_u[0]

    middle = middle_end = right
    x, direction, solid = left, 1, False
    while left <= x < right:
        columns = splat(float(x - left))
        moved_u, moved_v = columns * step_u, columns * step_v
        u0, u1, v0, v1 = low_u + moved_u, high_u - moved_u, low_v + moved_v, high_v - moved_v
        is_steady = all_lanes(minimum(u0, u1) > steady)
        core = covered = rounded_box(u0, u1, v0, v1, radius_u, radius_v, profile_u, profile_v)
        if wall_u:
            u0, u1, v0, v1 = u0 - wall_u, u1 - wall_u, v0 - wall_v, v1 - wall_v
            core = rounded_box(u0, u1, v0, v1, radius_u - wall_u, radius_v - wall_v, profile_u, profile_v)
            covered = maximum(covered - core, 0.0)
        coverage[x] = covered
        solid = all_lanes(core >= 1.0)
        if solid or is_steady:
            if direction < 0:
                middle_end = x + 1
                break
            middle, middle_end, x, direction = x, x + 1, right, -1
        x += direction
    if not solid and middle < middle_end:
        band.uniform = coverage[middle]
    add_span(band, left, middle, False)
    if not (solid and wall_u):
        add_span(band, middle, middle_end, True)
    add_span(band, middle_end, right, False)


@inlined
def rounded_box(
    u0: Floats,
    u1: Floats,
    v0: Floats,
    v1: Floats,
    radius_u: float,
    radius_v: float,
    profile_u: EdgeProfile,
    profile_v: EdgeProfile,
) -> Floats:
    """Return a box's coverage, given how far each pixel is inside each of its four sides."""
    into_u, into_v = minimum(u0, u1), minimum(v0, v1)
    covered = inside(v0, profile_v) + inside(v1, profile_v) - 1.0
    if not all_lanes(into_u >= profile_u[0]):
        covered *= inside(u0, profile_u) + inside(u1, profile_u) - 1.0
    return round_off(maximum(covered, 0.0), into_u, into_v, radius_u, radius_v)
