"""Bins a flattened outline as a stroke, without converting it to a fill.

Each segment becomes a `Strip`. One that a strip cannot describe, such as a capped one, also gets a general
`StrokeSegment` from `joins`. In the fine pass, `stroke_coverage` takes their union.
"""

from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import PointRole
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import LANES, Pointer
from kinescript.raster.kernels.core.bins import allocate, call_routine, has_room, new_item
from kinescript.raster.kernels.core.matrix import LARGEST, is_similarity, length, map_rect
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import lowest_bit, maximum, minimum
from kinescript.raster.kernels.dsl.pointers import after, as_u8, size_of, view
from kinescript.raster.kernels.paths.joins import (
    StrokeContour,
    StrokeSegment,
    is_mitred,
    miter_limit,
    set_contour,
    set_segment,
)
from kinescript.raster.kernels.paths.pieces import PieceList, submit_pieces
from kinescript.raster.kernels.paths.strips import Strip, StripBatch, build_strips
from kinescript.raster.kernels.paths.stroke_to_fill import has_exposed_fan
from kinescript.scene import commands

FEWEST_STRIPS = 3
"""A contour with fewer segments than this has none that lies between two joins."""


@native
def bin_stroke(state: BinState, command: DrawCommand) -> None:
    if has_exposed_fan(state, command):
        call_routine(state, RoutineId.SWEEP_STROKE, as_u8(command))
        return
    points, count, ctm = state.points, state.point_count, state.ctm
    half = command.values[commands.STROKE_WIDTH] / 2
    left = top = LARGEST
    right = bottom = -LARGEST
    most = 0  # This counts the segments.
    for index in range(count):
        x, y = points[index].x, points[index].y
        left, top, right, bottom = minimum(x, left), minimum(y, top), maximum(x, right), maximum(y, bottom)
        most += index > 0 and points[index].role != PointRole.START
    margin = half * maximum(miter_limit(command) if is_mitred(command, PointRole.CORNER) else 0.0, 1.5)
    left, top, right, bottom = map_rect(ctm, left - margin, top - margin, right + margin, bottom + margin)
    item = new_item(state, RoutineId.COVER_STROKE, size_of(PieceList), left - 1, top - 1, right + 1, bottom + 1)
    if not item or not has_room(state, (most + LANES) * size_of(Strip) + most * size_of(StrokeSegment)):
        return
    pieces, contour = after(PieceList, item), view(StrokeContour, state.scratch + size_of(StripBatch))
    spare = LANES if most >= FEWEST_STRIPS else 0  # Strips are written sixteen at a time.
    pieces.memory, pieces.half = allocate(state, (most + spare) * size_of(Strip)), half * length(ctm.a, ctm.b)
    pieces.details = state.arena + state.used
    strips = view(Strip, pieces.memory)
    made = details = first = 0
    width = 0.0
    for index in range(1, count + 1):
        if index == count or points[index].role == PointRole.START:
            if index - first > 1:
                set_contour(state, contour, first, index)
                details, added_width = stroke_contour(state, item, contour, strips + made, details)
                made, width = made + contour.count, width + added_width
            first = index
    allocate(state, details * size_of(StrokeSegment))
    submit_pieces(state, item, made, size_of(Strip), width)


@inlined
def stroke_contour(
    state: BinState, item: DrawItem, contour: StrokeContour, strips: Pointer[Strip], details: int
) -> tuple[int, float]:
    """Build a contour's strips and segments. Returns the stroke's new count of segments, and the columns covered."""
    pieces, width = after(PieceList, item), 0.0
    for first in range(0, contour.count, LANES):
        left_over = (1 << minimum(contour.count - first, LANES)) - 1
        if contour.count >= FEWEST_STRIPS and is_similarity(state.ctm):
            built, columns = build_strips(state, item, strips[first], contour, first, pieces.half)
            left_over, width = left_over & ~built, width + columns
        while left_over:
            index, left_over = first + lowest_bit(left_over), left_over & (left_over - 1)
            strip, segment = strips[index], view(StrokeSegment, pieces.details)[details]
            width += set_segment(state, item, segment, strip.reach, contour, index)
            strip.detail = details
            details += strip.reach.first < strip.reach.end
    return details, width
