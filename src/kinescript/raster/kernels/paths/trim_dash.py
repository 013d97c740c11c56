"""Trims and dashes a flattened outline.

Each step appends its new contours to `BinState.points`, and then moves them down over the old ones.
"""

from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import PathPoint, PointRole
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.kernels.core.bins import modifier_of
from kinescript.raster.kernels.core.matrix import direction, map_point, max_scale
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import clamp, floor, maximum, minimum, saturate
from kinescript.raster.kernels.paths.flatten import add_point, is_dashed, is_trimmed
from kinescript.scene import commands
from kinescript.scene.fields import Dash, Outline

FINEST_PATTERN = 0.5
"""A dash pattern that repeats in fewer pixels than this is drawn as a paler solid line."""
SHORTEST_DASH = 1e-4
"""A dash is at least this many pixels long, because its caps need a direction."""
TRIM_SLACK = 1e-9
"""A trim that ends within this fraction of the length from the end of a contour ends there."""
CLEARANCE = 2.0
"""Dashes are skipped where they are this many half widths outside the clip."""


@native
def trim_and_dash(state: BinState, command: DrawCommand) -> int:
    if is_trimmed(command):
        count = state.point_count
        trim(state, command.values[Outline.TRIM_START], command.values[Outline.TRIM_END])
        drop_points(state, count)
    if is_dashed(command):
        dash(state, command, modifier_of(state, 1 << commands.DASH))
    return 1


@native
def drop_points(state: BinState, count: int) -> None:
    """Remove the first `count` points."""
    state.point_count -= count
    for index in range(state.point_count):
        state.points[index] = state.points[index + count]


@native
def add_between(state: BinState, start: PathPoint, end: PathPoint, fraction: float, role: int) -> None:
    add_point(state, start.x + (end.x - start.x) * fraction, start.y + (end.y - start.y) * fraction, role)


@native
def distance_between(start: PathPoint, end: PathPoint) -> float:
    """Return the length of a segment, or 0 for the jump to the start of a contour."""
    return 0.0 if end.role == PointRole.START else direction(end.x - start.x, end.y - start.y)[2]


@inlined
def contour_end(state: BinState, first: int, count: int) -> int:
    """Return the index after the last point of the contour that starts at `first`, looking no further than `count`."""
    end = first + 1
    while end < count and state.points[end].role != PointRole.START:
        end += 1
    return end


@native
def contour_length(state: BinState, first: int, end: int) -> float:
    walked = 0.0
    for index in range(first + 1, end):
        walked += distance_between(state.points[index - 1], state.points[index])
    return walked


@inlined
def trim(state: BinState, start: float, end: float) -> None:
    """Add the part between two fractions of the length. `paths.measure.trim` follows and explains the same rules."""
    count, first, whole, contours, closed = state.point_count, 0, 0.0, 0, True
    while first < count:
        last = contour_end(state, first, count)
        if last - first > 1:
            whole, contours = whole + contour_length(state, first, last), contours + 1
            closed &= state.points[last - 1].role == PointRole.CLOSING
        first = last
    if not closed:
        start, end = saturate(start), saturate(end)
    elif end - start >= 1.0 - TRIM_SLACK:
        start, end = 0.0, 1.0
    else:
        start, end = start - floor(start), end - floor(start)
    if start < end:
        add_interval(state, count, start * whole, end * whole, whole * TRIM_SLACK, False)
    if end > 1.0:
        add_interval(state, count, 0.0, (end - 1.0) * whole, whole * TRIM_SLACK, contours == 1)


@native
def add_interval(state: BinState, count: int, start: float, end: float, slack: float, continues: bool) -> None:
    """Add what lies between two distances along the first `count` points. It may continue the last contour added."""
    points, first, drawing = state.points, 0, continues and state.point_count > count
    while first < count and end >= -slack:
        last = contour_end(state, first, count)
        size = contour_length(state, first, last)
        if start <= slack and end >= size - slack:
            for index in range(first, last if last - first > 1 else first):
                add_point(state, points[index].x, points[index].y, points[index].role)
        elif start < size - slack and end > slack:
            add_part(state, first, last, start, end, drawing)
        first, start, end = last, start - size, end - size


@inlined
def add_part(state: BinState, first: int, last: int, start: float, end: float, drawing: bool) -> None:
    """Add what lies between two distances along one contour, as an open contour."""
    walked = 0.0
    for index in range(first + 1, last):
        one, other = state.points[index - 1], state.points[index]
        distance = distance_between(one, other)
        if not drawing and walked + distance > start:
            add_between(state, one, other, saturate((start - walked) / distance), PointRole.START)
            drawing = True
        if walked + distance > end:
            add_between(state, one, other, (end - walked) / distance, PointRole.CORNER)
            return
        if drawing:
            add_point(state, other.x, other.y, PointRole.CORNER if other.role == PointRole.CLOSING else other.role)
        walked += distance


@native
def visible_part(state: BinState, start: PathPoint, end: PathPoint, margin: float) -> tuple[float, float]:
    """Return the fractions of a segment between which it is within `margin` pixels of the clip."""
    (x0, y0), (x1, y1) = map_point(state.ctm, start.x, start.y), map_point(state.ctm, end.x, end.y)
    clip, low, high = state.clip, 0.0, 1.0
    for axis in range(2):
        origin, change = (y0, y1 - y0) if axis else (x0, x1 - x0)
        one = ((clip.top if axis else clip.left) - margin - origin) / change
        other = ((clip.bottom if axis else clip.right) + margin - origin) / change
        low, high = maximum(minimum(one, other), low), minimum(maximum(one, other), high)
    return low, high


@inlined
def dash(state: BinState, command: DrawCommand, pattern: DrawCommand) -> None:
    """Replace the outline with its dashes, or make it paler if they are too fine to see."""
    if not pattern:
        return
    lengths, zoom = state.rpass.numbers + pattern.start, max_scale(state.ctm)
    period = inked = 0.0
    for index in range(pattern.count):
        period += maximum(lengths[index], 0.0)
        inked += 0.0 if index & 1 else maximum(lengths[index], 0.0)
    if not period * zoom >= FINEST_PATTERN:
        if period and not command.flags & (commands.ROUND_CAP | commands.SQUARE_CAP):
            state.opacity_scale = inked / period
        return
    count, first = state.point_count, 0
    for index in range(1, count + 1):
        if index == count or state.points[index].role == PointRole.START:
            dash_contour(state, pattern, first, index, period, zoom)
            first = index
    drop_points(state, count)


@inlined
def dash_contour(state: BinState, pattern: DrawCommand, first: int, end: int, period: float, zoom: float) -> None:
    """Dash the points from `first` to `end`. Even entries of the pattern are dashes, and odd ones are gaps."""
    points, lengths, shortest = state.points, state.rpass.numbers + pattern.start, SHORTEST_DASH / zoom
    margin = state.command.values[commands.STROKE_WIDTH] / 2 * zoom * CLEARANCE + 1
    output, walked = state.point_count, pattern.values[Dash.OFFSET]
    entry, left, located, drawing, starts_inked = 0, 0.0, False, False, False
    for index in range(first + 1, end):
        one, other = points[index - 1], points[index]
        distance = distance_between(one, other)
        low, high = visible_part(state, one, other, margin)
        if distance and (low > 0.0 or not low < high):
            located = drawing = False
        if distance and low < high:
            if not located:
                entry, left = locate(state, pattern, walked + low * distance, period)
                located = True
            position, stop = low * distance, high * distance
            starts_inked |= position == 0.0 and index == first + 1 and not entry & 1
            for _ in range(state.point_capacity):
                if not entry & 1 and not drawing:
                    add_between(state, one, other, position / distance, PointRole.START)
                    drawing, left = True, maximum(left, shortest)
                if position + left >= stop or state.failure:
                    break
                position += left
                if drawing:
                    add_between(state, one, other, position / distance, PointRole.CORNER)
                entry, drawing = (entry + 1) % pattern.count, False
                left = maximum(lengths[entry] - (shortest if entry & 1 and lengths[entry - 1] <= 0.0 else 0.0), 0.0)
            left -= stop - position
            if drawing:
                role = PointRole.CORNER if other.role == PointRole.CLOSING else other.role
                add_between(state, one, other, high, role)
            if high < 1.0:
                located = drawing = False
        walked += distance
    if drawing and starts_inked and points[end - 1].role == PointRole.CLOSING:
        join_ends(state, output)


@native
def locate(state: BinState, pattern: DrawCommand, position: float, period: float) -> tuple[int, float]:
    """Return the entry of the dash pattern that a position falls in, and how much of that entry is left."""
    position = clamp(position - floor(position / period) * period, 0.0, period)
    for entry in range(pattern.count):
        size = maximum(state.rpass.numbers[pattern.start + entry], 0.0)
        if position < size or not position:
            return entry, size - position
        position -= size
    return pattern.count - 1, 0.0


@native
def join_ends(state: BinState, first: int) -> None:
    """Join a closed contour's last dash to its first, whose points start at `first`."""
    points, count = state.points, state.point_count
    end = contour_end(state, first, count)
    if end == count:
        points[count - 1].role = PointRole.CLOSING
        return
    for index in range(first + 1, end):
        add_point(state, points[index].x, points[index].y, points[index].role)
        points[index].role = PointRole.START  # A contour of one point draws nothing.
