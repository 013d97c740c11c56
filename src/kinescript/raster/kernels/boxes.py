"""Rectangles under any transform, rounded or outlined; lines, which are rectangles too; and the shapes of clips."""

from ctypes import Structure
from math import pi

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.bars import add_bar
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.discs import add_disc
from kinescript.raster.kernels.edges import (
    FAR,
    Profile,
    inside,
    narrow,
    overlap,
    profile_of,
    reach_of,
    values_down,
)
from kinescript.raster.kernels.fingerprints import absorb, note_sides
from kinescript.raster.kernels.lanes import clamp, every, greater, lesser, ramp, saturate, spread, sqrt, where
from kinescript.raster.kernels.lids import note_lid
from kinescript.raster.kernels.memory import after, as_u8, size_of
from kinescript.raster.kernels.pixels import add_run
from kinescript.raster.kernels.planning import (
    ALMOST_ONE,
    delegate,
    direction,
    keeps_circles,
    length,
    magnification,
    new_item,
    new_upright,
    normalise,
    project,
    project_box,
    rotate_about,
    set_plane,
    submit,
    translate,
    turn,
)
from kinescript.raster.layout import COVER_BOX, PLAN_OUTLINE, TILE, Item, Plane, Row, Share
from kinescript.raster.structs import Floats, struct
from kinescript.scene import rows

SHARPEST = 0.72
"""A corner with a smaller radius than this, in pixels, is drawn square. Common widths keep clear of it."""
CORNER_INSET = 0.3
"""How far a round corner cuts in along both sides at once, in radii."""
LARGEST_RADIUS = 8000.0


@struct
class Axis(Structure):
    """One direction of a box. Its plane is 0 at the centre of a line, or where the shape's coordinates are."""

    plane: Plane
    low: float
    high: float
    radius: float
    wall: float
    """The thickness of an outline. All of these are in pixels."""


@struct
class Box(Structure):
    u: Axis
    v: Axis


@native
def plan_box(share: Share, row: Row) -> None:
    values, frame = row.values, share.frame
    x, y, half = values[0], values[1], values[rows.STROKE_WIDTH] / 2
    left = top = right = bottom = 0.0
    if row.kind == rows.LINE:
        ux, uy, distance = direction(values[2] - x, values[3] - y)
        if row.flags & rows.ROUND_CAP:
            if keeps_circles(frame):
                if not distance and add_disc(share, x, y, half * length(frame.a, frame.b), 0.0):
                    return
            elif half * magnification(frame) >= SHARPEST:  # A box's round corners cannot lean.
                delegate(share, PLAN_OUTLINE, as_u8(row))
                return
        if abs(x) + abs(y) > abs(values[2]) + abs(values[3]):  # The nearer end has the more precise position.
            x, y, ux, uy = values[2], values[3], -ux, -uy
        translate(frame, x, y)
        turn(frame, ux, uy)
        cap = half if row.flags & (rows.ROUND_CAP | rows.SQUARE_CAP) else 0.0
        radius = half if row.flags & rows.ROUND_CAP else 0.0
        if radius and radius * length(frame.a, frame.b) < SHARPEST:
            cap, radius = cap * pi / 4, 0.0  # A square end with the round one's area.
        if radius or ((frame.a or frame.d) and (frame.b or frame.c)):
            if as_bar(share, distance / 2, 0.0, distance + 2 * (cap - radius), 2 * half, radius > 0.0):
                return
            item = new_box(share, -cap, -half, distance + cap, half, radius, 0.0)
        else:
            left, top, right, bottom = project_box(frame, -cap, -half, distance + cap, half)
            item = new_upright(share, left, top, right, bottom)
    else:
        left, right = lesser(x, x + values[2]), greater(x, x + values[2])
        top, bottom = lesser(y, y + values[3]), greater(y, y + values[3])
        radius = clamp(values[4], 0.0, lesser(right - left, bottom - top) / 2)
        if radius * length(frame.a, frame.b) > LARGEST_RADIUS:
            delegate(share, PLAN_OUTLINE, as_u8(row))
            return
        rotate_about(frame, values[5], (left + right) / 2, (top + bottom) / 2)
        is_turned = not (radius > 0.0 or row.flags & rows.STROKED) and (frame.b or frame.c) != 0.0
        if is_turned and as_bar(share, (left + right) / 2, (top + bottom) / 2, right - left, bottom - top, False):
            return
        half = half if row.flags & rows.STROKED else 0.0
        wall = 2 * half if 2 * half < lesser(right - left, bottom - top) else 0.0
        item = new_box(
            share, left - half, top - half, right + half, bottom + half, radius + half if radius else 0.0, wall
        )
    if item:
        submit(share, item)
        if share.job.tracked and row.kind == rows.RECT and frame.a > 0.0 < frame.d and not (frame.b or frame.c):
            u, v = after(Box, item).u, after(Box, item).v
            inset = greater(v.radius, v.wall) + 1
            sides = absorb(0, as_u8(u), size_of(Axis))
            note_sides(share, item, v.low - v.plane.constant + inset, v.high - v.plane.constant - inset, sides)
        if row.kind == rows.RECT and not (half or frame.b or frame.c):
            inset = radius * CORNER_INSET
            left, top, right, bottom = project_box(frame, left + inset, top + inset, right - inset, bottom - inset)
            note_lid(share, item, left + 0.5, top + 0.5, right - 0.5, bottom - 0.5)


@inlined
def as_bar(share: Share, x: float, y: float, width: float, height: float, is_round: bool) -> bool:
    """Tells whether a box, given by its centre in the current frame, is dealt with as a `Bar`."""
    frame = share.frame
    if not keeps_circles(frame):
        return False
    x, y = project(frame, x, y)
    scale = length(frame.a, frame.b)
    ux, uy = frame.a / scale, frame.b / scale
    if height > width and not is_round:
        ux, uy, width, height = -uy, ux, height, width
    return add_bar(share, x, y, ux, uy, width * scale, height * scale, is_round)


@native
def new_box(share: Share, left: float, top: float, right: float, bottom: float, radius: float, wall: float) -> Item:
    """The item for a box in the current frame, or null. With a `wall`, it is hollow."""
    x0, y0, x1, y1 = project_box(share.frame, left, top, right, bottom)
    if not (left < right and top < bottom):
        x1 = -FAR
    item = new_item(share, COVER_BOX, size_of(Box), x0, y0, x1, y1)
    if item:
        box = after(Box, item)
        set_plane(box.u.plane, share.frame, 0.0, 0.0, 1.0, 0.0)
        set_plane(box.v.plane, share.frame, 0.0, 0.0, 0.0, 1.0)
        set_axis(box.u, left, right, radius, wall)
        set_axis(box.v, top, bottom, radius, wall)
    return item


@inlined
def set_axis(axis: Axis, low: float, high: float, radius: float, wall: float) -> None:
    scale = normalise(axis.plane)
    axis.low, axis.high, axis.radius, axis.wall = low * scale, high * scale, radius * scale, wall * scale


@inlined
def round_off(covered: Floats, into_u: Floats, into_v: Floats, radius_u: float, radius_v: float) -> Floats:
    """Cut a box's corners, given how far each pixel is inside its nearer sides."""
    if lesser(radius_u, radius_v) < SHARPEST:
        return covered
    curve_u, curve_v = 1 / radius_u, 1 / radius_v
    u, v = 1.0 - into_u * curve_u, 1.0 - into_v * curve_v
    if every(lesser(u, v) <= 0.0):
        return covered
    # The distance to an ellipse is near enough its equation's value over its gradient.
    slope_u, slope_v, squared = u * curve_u, v * curve_v, u * u + v * v
    distance = (sqrt(squared) - squared) / sqrt(slope_u * slope_u + slope_v * slope_v)
    on_edge = 0.5 - (curve_u + curve_v) * (1 / 48)  # A curve leaves less of a pixel inside it than its tangent does.
    return where(lesser(u, v) > 0.0, lesser(covered, saturate(distance + on_edge)), covered)


@native
def cover_box(band: Band, item: Item) -> None:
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
def cover_square(band: Band, item: Item, top: float, bottom: float) -> None:
    """An upright box with no round corner in this band, from whose top `top` and `bottom` count."""
    box, left, right, coverage = after(Box, item), item.bounds.left, item.bounds.right, band.coverage
    u, wall = box.u, box.v.wall
    low, high = u.low - u.plane.constant, u.high - u.plane.constant
    rows = overlap(ramp(), top, bottom)
    hollow = overlap(ramp(), top + wall, bottom - wall) if wall else spread(0.0)
    middle = int(clamp(low + u.wall + ALMOST_ONE, left, right))
    middle_end = int(clamp(high - u.wall, middle, right))
    band.even, band.striped = rows - hollow, every((hollow if wall else rows) >= 1.0)
    for side in range(2):
        start, end = (middle_end, right) if side else (left, middle)
        for x in range(start, end):
            outer = saturate(high - x) - saturate(low - x)
            coverage[x] = rows * outer - hollow * (saturate(high - u.wall - x) - saturate(low + u.wall - x))
        add_run(band, start, end, False)
        if not side and not every(band.even <= 0.0):
            add_run(band, middle, middle_end, True)


@inlined
def cover_inwards(band: Band, box: Box, left: int, right: int) -> None:
    """A box is convex, so work inwards from each side until a column is like all those between it and the other."""
    u, v, coverage = box.u, box.v, band.coverage
    profile_u, profile_v = profile_of(u.plane), profile_of(v.plane)
    radius_u, radius_v, wall_u, wall_v, step_u, step_v = u.radius, v.radius, u.wall, v.wall, u.plane.x, v.plane.x
    low_u, high_u = values_down(band, u.plane, left, -u.low), 0.0 - values_down(band, u.plane, left, -u.high)
    low_v, high_v = values_down(band, v.plane, left, -v.low), 0.0 - values_down(band, v.plane, left, -v.high)
    # In an upright box, nothing changes from column to column this far inside its sides.
    steady = FAR if step_v else greater(radius_u, wall_u) + profile_u[0]

    middle = middle_end = right
    x, direction, solid = left, 1, False
    while left <= x < right:
        columns = spread(float(x - left))
        moved_u, moved_v = columns * step_u, columns * step_v
        u0, u1, v0, v1 = low_u + moved_u, high_u - moved_u, low_v + moved_v, high_v - moved_v
        is_steady = every(lesser(u0, u1) > steady)
        core = covered = rounded_box(u0, u1, v0, v1, radius_u, radius_v, profile_u, profile_v)
        if wall_u:
            u0, u1, v0, v1 = u0 - wall_u, u1 - wall_u, v0 - wall_v, v1 - wall_v
            core = rounded_box(u0, u1, v0, v1, radius_u - wall_u, radius_v - wall_v, profile_u, profile_v)
            covered = greater(covered - core, 0.0)
        coverage[x] = covered
        solid = every(core >= 1.0)
        if solid or is_steady:
            if direction < 0:
                middle_end = x + 1
                break
            middle, middle_end, x, direction = x, x + 1, right, -1
        x += direction
    if not solid and middle < middle_end:
        band.even = coverage[middle]
    add_run(band, left, middle, False)
    if not (solid and wall_u):
        add_run(band, middle, middle_end, True)
    add_run(band, middle_end, right, False)


@inlined
def rounded_box(
    u0: Floats,
    u1: Floats,
    v0: Floats,
    v1: Floats,
    radius_u: float,
    radius_v: float,
    profile_u: Profile,
    profile_v: Profile,
) -> Floats:
    """Coverage, given how far each pixel is inside each of the four sides."""
    into_u, into_v = lesser(u0, u1), lesser(v0, v1)
    covered = inside(v0, profile_v) + inside(v1, profile_v) - 1.0
    if not every(into_u >= profile_u[0]):
        covered *= inside(u0, profile_u) + inside(u1, profile_u) - 1.0
    return round_off(greater(covered, 0.0), into_u, into_v, radius_u, radius_v)
