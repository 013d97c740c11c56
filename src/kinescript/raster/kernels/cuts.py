"""Trimming and dashing. Each writes new contours after the share's points, then moves them into their place."""

from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.lanes import clamp, floor, greater, lesser, saturate
from kinescript.raster.kernels.outlines import add_point, is_dashed, is_trimmed
from kinescript.raster.kernels.planning import direction, magnification, modifier_of, project
from kinescript.raster.layout import CLOSING, CORNER, START, Point, Row, Share
from kinescript.scene import rows

FINEST_PATTERN = 0.5
"""Dashes that repeat in fewer pixels than this are drawn as a paler solid line."""
SHORTEST_DASH = 1e-4
"""In pixels. A dash of no length still needs a direction for its caps."""
TRIM_SLACK = 1e-9
"""A trim that ends within this share of the length from the end of a contour ends there."""
CLEARANCE = 2.0
"""Dashes are skipped where they are this many half widths out of sight."""


@native
def cut_outline(share: Share, row: Row) -> int:
    if is_trimmed(row):
        count = share.point_count
        trim(share, row.values[1], row.values[2])
        drop_points(share, count)
    if is_dashed(row):
        dash(share, row, modifier_of(share, rows.DASH, rows.DASH))
    return 1


@native
def drop_points(share: Share, count: int) -> None:
    share.point_count -= count
    for index in range(share.point_count):
        share.points[index] = share.points[index + count]


@native
def add_between(share: Share, start: Point, end: Point, fraction: float, role: int) -> None:
    add_point(share, start.x + (end.x - start.x) * fraction, start.y + (end.y - start.y) * fraction, role)


@native
def distance_between(start: Point, end: Point) -> float:
    """Along the outline, which jumps to the start of a contour."""
    return 0.0 if end.role == START else direction(end.x - start.x, end.y - start.y)[2]


@inlined
def contour_end(share: Share, first: int, count: int) -> int:
    """The index after the last point of the contour that starts at `first`, among the first `count` points."""
    end = first + 1
    while end < count and share.points[end].role != START:
        end += 1
    return end


@native
def contour_length(share: Share, first: int, end: int) -> float:
    walked = 0.0
    for index in range(first + 1, end):
        walked += distance_between(share.points[index - 1], share.points[index])
    return walked


@inlined
def trim(share: Share, start: float, end: float) -> None:
    """Add the part between two shares of the length. `paths.measure.trim` follows the same rules, and gives them."""
    count, first, whole, contours, closed = share.point_count, 0, 0.0, 0, True
    while first < count:
        last = contour_end(share, first, count)
        if last - first > 1:
            whole, contours = whole + contour_length(share, first, last), contours + 1
            closed &= share.points[last - 1].role == CLOSING
        first = last
    if not closed:
        start, end = saturate(start), saturate(end)
    elif end - start >= 1.0 - TRIM_SLACK:
        start, end = 0.0, 1.0
    else:
        start, end = start - floor(start), end - floor(start)
    if start < end:
        add_stretch(share, count, start * whole, end * whole, whole * TRIM_SLACK, False)
    if end > 1.0:
        add_stretch(share, count, 0.0, (end - 1.0) * whole, whole * TRIM_SLACK, contours == 1)


@native
def add_stretch(share: Share, count: int, start: float, end: float, slack: float, continues: bool) -> None:
    """Add what lies between two distances along the first `count` points. It may continue the last contour added."""
    points, first, drawing = share.points, 0, continues and share.point_count > count
    while first < count and end >= -slack:
        last = contour_end(share, first, count)
        size = contour_length(share, first, last)
        if start <= slack and end >= size - slack:
            for index in range(first, last if last - first > 1 else first):
                add_point(share, points[index].x, points[index].y, points[index].role)
        elif start < size - slack and end > slack:
            add_part(share, first, last, start, end, drawing)
        first, start, end = last, start - size, end - size


@inlined
def add_part(share: Share, first: int, last: int, start: float, end: float, drawing: bool) -> None:
    """Add what lies between two distances along one contour, as an open contour."""
    walked = 0.0
    for index in range(first + 1, last):
        one, other = share.points[index - 1], share.points[index]
        distance = distance_between(one, other)
        if not drawing and walked + distance > start:
            add_between(share, one, other, saturate((start - walked) / distance), START)
            drawing = True
        if walked + distance > end:
            add_between(share, one, other, (end - walked) / distance, CORNER)
            return
        if drawing:
            add_point(share, other.x, other.y, CORNER if other.role == CLOSING else other.role)
        walked += distance


@native
def visible_part(share: Share, start: Point, end: Point, margin: float) -> tuple[float, float]:
    """The fractions of a segment between which it is within `margin` pixels of the clip."""
    (x0, y0), (x1, y1) = project(share.frame, start.x, start.y), project(share.frame, end.x, end.y)
    clip, low, high = share.clip, 0.0, 1.0
    for axis in range(2):
        origin, change = (y0, y1 - y0) if axis else (x0, x1 - x0)
        one = ((clip.top if axis else clip.left) - margin - origin) / change
        other = ((clip.bottom if axis else clip.right) + margin - origin) / change
        low, high = greater(lesser(one, other), low), lesser(greater(one, other), high)
    return low, high


@inlined
def dash(share: Share, row: Row, pattern: Row) -> None:
    if not pattern:
        return
    lengths, zoom = share.job.numbers + pattern.start, magnification(share.frame)
    period = inked = 0.0
    for index in range(pattern.count):
        period += greater(lengths[index], 0.0)
        inked += 0.0 if index & 1 else greater(lengths[index], 0.0)
    if not period * zoom >= FINEST_PATTERN:
        if period and not row.flags & (rows.ROUND_CAP | rows.SQUARE_CAP):
            share.strength = inked / period
        return
    count, first = share.point_count, 0
    for index in range(1, count + 1):
        if index == count or share.points[index].role == START:
            dash_contour(share, pattern, first, index, period, zoom)
            first = index
    drop_points(share, count)


@inlined
def dash_contour(share: Share, pattern: Row, first: int, end: int, period: float, zoom: float) -> None:
    points, lengths, shortest = share.points, share.job.numbers + pattern.start, SHORTEST_DASH / zoom
    margin = share.row.values[rows.STROKE_WIDTH] / 2 * zoom * CLEARANCE + 1
    output, walked = share.point_count, pattern.values[0]
    entry, left, located, drawing, starts_inked = 0, 0.0, False, False, False
    for index in range(first + 1, end):
        one, other = points[index - 1], points[index]
        distance = distance_between(one, other)
        low, high = visible_part(share, one, other, margin)
        if distance and (low > 0.0 or not low < high):
            located = drawing = False
        if distance and low < high:
            if not located:
                entry, left = locate(share, pattern, walked + low * distance, period)
                located = True
            position, stop = low * distance, high * distance
            starts_inked |= position == 0.0 and index == first + 1 and not entry & 1
            for _ in range(share.point_capacity):
                if not entry & 1 and not drawing:
                    add_between(share, one, other, position / distance, START)
                    drawing, left = True, greater(left, shortest)
                if position + left >= stop or share.failure:
                    break
                position += left
                if drawing:
                    add_between(share, one, other, position / distance, CORNER)
                entry, drawing = (entry + 1) % pattern.count, False
                left = greater(lengths[entry] - (shortest if entry & 1 and lengths[entry - 1] <= 0.0 else 0.0), 0.0)
            left -= stop - position
            if drawing:
                add_between(share, one, other, high, CORNER if other.role == CLOSING else other.role)
            if high < 1.0:
                located = drawing = False
        walked += distance
    if drawing and starts_inked and points[end - 1].role == CLOSING:
        join_ends(share, output)


@native
def locate(share: Share, pattern: Row, position: float, period: float) -> tuple[int, float]:
    """Which entry of the pattern a position falls in, and how much of that entry is left."""
    position = clamp(position - floor(position / period) * period, 0.0, period)
    for entry in range(pattern.count):
        size = greater(share.job.numbers[pattern.start + entry], 0.0)
        if position < size or not position:
            return entry, size - position
        position -= size
    return pattern.count - 1, 0.0


@native
def join_ends(share: Share, first: int) -> None:
    """A closed contour's last dash runs on into its first, whose points start at `first`."""
    points, count = share.points, share.point_count
    end = contour_end(share, first, count)
    if end == count:
        points[count - 1].role = CLOSING
        return
    for index in range(first + 1, end):
        add_point(share, points[index].x, points[index].y, points[index].role)
        points[index].role = START  # A contour of one point draws nothing.
