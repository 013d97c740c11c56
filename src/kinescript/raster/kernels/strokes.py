"""Plans stroked outlines, as a `Strip` for each segment, and a `Segment` too for each that needs one.

`segments` paints them.
"""

from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.joints import Course, Segment, is_mitred, miter_limit, set_out, set_segment
from kinescript.raster.kernels.lanes import greater, lesser, lowest_bit
from kinescript.raster.kernels.memory import after, as_u8, size_of, view
from kinescript.raster.kernels.pieces import Pieces, submit_pieces
from kinescript.raster.kernels.planning import (
    LARGEST,
    allocate,
    delegate,
    has_room,
    keeps_circles,
    length,
    new_item,
    project_box,
)
from kinescript.raster.kernels.strips import Legs, Strip, plan_strips
from kinescript.raster.kernels.sweeps import has_exposed_fan
from kinescript.raster.layout import CORNER, COVER_STROKE, START, SWEEP_STROKE, Item, Row, Share
from kinescript.raster.structs import LANES, Pointer
from kinescript.scene import rows

FEWEST_STRIPS = 3
"""With fewer segments, a contour has none between two joins."""


@native
def plan_stroke(share: Share, row: Row) -> None:
    if has_exposed_fan(share, row):
        delegate(share, SWEEP_STROKE, as_u8(row))
        return
    points, count, frame = share.points, share.point_count, share.frame
    half = row.values[rows.STROKE_WIDTH] / 2
    left = top = LARGEST
    right = bottom = -LARGEST
    most = 0  # Segments.
    for index in range(count):
        x, y = points[index].x, points[index].y
        left, top, right, bottom = lesser(x, left), lesser(y, top), greater(x, right), greater(y, bottom)
        most += index > 0 and points[index].role != START
    margin = half * greater(miter_limit(row) if is_mitred(row, CORNER) else 0.0, 1.5)
    left, top, right, bottom = project_box(frame, left - margin, top - margin, right + margin, bottom + margin)
    item = new_item(share, COVER_STROKE, size_of(Pieces), left - 1, top - 1, right + 1, bottom + 1)
    if not item or not has_room(share, (most + LANES) * size_of(Strip) + most * size_of(Segment)):
        return
    pieces, course = after(Pieces, item), view(Course, share.scratch + size_of(Legs))
    spare = LANES if most >= FEWEST_STRIPS else 0  # They are written sixteen at a time.
    pieces.memory, pieces.half = allocate(share, (most + spare) * size_of(Strip)), half * length(frame.a, frame.b)
    pieces.details = share.arena + share.used
    strips = view(Strip, pieces.memory)
    made = details = first = 0
    width = 0.0
    for index in range(1, count + 1):
        if index == count or points[index].role == START:
            if index - first > 1:
                set_out(share, course, first, index)
                details, added_width = plan_contour(share, item, course, strips + made, details)
                made, width = made + course.count, width + added_width
            first = index
    allocate(share, details * size_of(Segment))
    submit_pieces(share, item, made, size_of(Strip), width)


@inlined
def plan_contour(share: Share, item: Item, course: Course, strips: Pointer[Strip], details: int) -> tuple[int, float]:
    """Gives how many details the stroke has now, and the columns that the contour takes."""
    pieces, width = after(Pieces, item), 0.0
    for first in range(0, course.count, LANES):
        left_over = (1 << lesser(course.count - first, LANES)) - 1
        if course.count >= FEWEST_STRIPS and keeps_circles(share.frame):
            planned, columns = plan_strips(share, item, strips[first], course, first, pieces.half)
            left_over, width = left_over & ~planned, width + columns
        while left_over:
            index, left_over = first + lowest_bit(left_over), left_over & (left_over - 1)
            strip, segment = strips[index], view(Segment, pieces.details)[details]
            width += set_segment(share, item, segment, strip.reach, course, index)
            strip.detail = details
            details += strip.reach.first < strip.reach.end
    return details, width
