"""Fills flattened outlines, by accumulating signed area.

Each edge adds the signed area to its right to the pixels that it crosses. A running sum along the row then gives each
pixel's mean winding number. That is its exact coverage, unless the pixel holds three different winding numbers, as
where contours share an edge. The edges in it then add up to more than its width or height, which is how the case is
detected and handed to `supersampling`.
"""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import TILE, TILE_SHIFT, PathPoint, PointRole
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import F32, Floats, Pointer, Struct
from kinescript.raster.kernels.core.bins import allocate, has_room, new_item, submit
from kinescript.raster.kernels.core.matrix import LARGEST, map_point
from kinescript.raster.kernels.core.spans import extend_spans
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import (
    all_lanes,
    clamp,
    floor,
    fma,
    iota,
    maximum,
    minimum,
    reduce_add,
    saturate,
    splat,
    where,
)
from kinescript.raster.kernels.dsl.pointers import after, call, null, size_of, view
from kinescript.raster.kernels.paths.pieces import (
    BandRange,
    PieceList,
    index_pieces,
    listed_in,
    set_band_range,
)
from kinescript.scene.commands import EVEN_ODD, STROKED

NEGLIGIBLE = 1 / 1024
"""Coverage this close to 0 or 1 is rounding error."""
TOLERATED_OVERLAP = 0.6
"""The pixels of overlapping edge that a shape may have in a band. A crossing stays under this; a shared edge does not.
"""
NARROW = 4 * TILE
"""A shape up to this wide has no empty or solid tiles that are worth skipping."""
THINNEST = 1e-4


class FillEdge(Struct):
    """A directed edge from (x0, y0) to (x1, y1), in pixels."""

    reach: BandRange
    x0: F32
    y0: F32
    x1: F32
    y1: F32


@native
def bin_fill(state: BinState, command: DrawCommand) -> None:
    item = new_fill(state, command)
    if item:
        submit(state, item)


@inlined
def new_fill(state: BinState, command: DrawCommand) -> DrawItem:
    """Map the current outline to pixels, clip its edges and sort them by band. Returns null if it is out of sight."""
    points, count = state.points, state.point_count
    left = top = LARGEST
    right = bottom = -LARGEST
    sum_x = sum_y = 0.0
    for index in range(count):
        point = points[index]
        x, y = map_point(state.ctm, point.x, point.y)
        point.x, point.y = x, y = clamp(x, -LARGEST, LARGEST), clamp(y, -LARGEST, LARGEST)
        left, top, right, bottom = minimum(x, left), minimum(y, top), maximum(x, right), maximum(y, bottom)
        sum_x, sum_y = sum_x + x, sum_y + y
    item = new_item(state, RoutineId.COVER_FILL, size_of(PieceList), left, top, right, bottom)
    if not item or not has_room(state, 2 * count * size_of(FillEdge)):
        return null(DrawItem)
    bounds, pieces = item.bounds, after(PieceList, item)
    pieces.memory, pieces.even_odd = state.arena + state.used, command.flags & (EVEN_ODD | STROKED) == EVEN_ODD
    pieces.is_simple = is_star_shaped(points, count, sum_x / count, sum_y / count)
    if not pieces.is_simple:
        state.needs |= 1 << RoutineId.SUPERSAMPLE_FILL
    edges = view(FillEdge, pieces.memory)
    whole = left >= bounds.left and top >= bounds.top and right <= bounds.right and bottom <= bounds.bottom

    made, first, width, pieces.is_cut = 0, 0, 0.0, not whole
    for index in range(count):
        following = index + 1
        if following == count or points[following].role == PointRole.START:
            following, first = first, following
        x0, y0, x1, y1 = points[index].x, points[index].y, points[following].x, points[following].y
        if x0 != x1 or y0 != y1:
            width += minimum(abs(x1 - x0), bounds.right - bounds.left)
            edge = edges[made]
            made += set_edge(edge, item, x0, y0, x1, y1) if whole else clip_edge(edge, item, x0, y0, x1, y1)
    allocate(state, made * size_of(FillEdge))
    return item if index_pieces(state, item, made, size_of(FillEdge), width) else null(DrawItem)


@inlined
def is_star_shaped(points: Pointer[PathPoint], count: int, x: float, y: float) -> bool:
    """Return whether the points are one contour that winds steadily once round (x, y), and so cannot overlap."""
    x0, y0 = points[count - 1].x - x, points[count - 1].y - y
    least = most = 0.0
    crossings = contours = 0
    for index in range(count):
        x1, y1 = points[index].x - x, points[index].y - y
        least, most = minimum(least, x0 * y1 - y0 * x1), maximum(most, x0 * y1 - y0 * x1)
        crossings += (y0 < 0.0) != (y1 < 0.0)
        contours += points[index].role == PointRole.START
        x0, y0 = x1, y1
    return contours == 1 and crossings == 2 and (least == 0.0 or most == 0.0)


@inlined
def set_edge(edge: FillEdge, item: DrawItem, x0: float, y0: float, x1: float, y1: float) -> int:
    edge.x0, edge.y0, edge.x1, edge.y1 = x0, y0, x1, y1
    set_band_range(edge.reach, item, minimum(edge.y0, edge.y1), maximum(edge.y0, edge.y1))
    return 1


@native
def crossing(a0: float, b0: float, a1: float, b1: float, a: float) -> float:
    """Return b where the line from (a0, b0) to (a1, b1) reaches `a`, computed from the nearer end for precision."""
    if abs(a - a1) < abs(a - a0):
        a0, b0, a1, b1 = a1, b1, a0, b0
    return b0 if a == a0 else clamp(b0 + (a - a0) / (a1 - a0) * (b1 - b0), minimum(b0, b1), maximum(b0, b1))


@native
def clip_edge(edges: FillEdge, item: DrawItem, x0: float, y0: float, x1: float, y1: float) -> int:
    """Clip an edge to the item's bounds, writing up to two edges, and return how many.

    A part that lies to the left still counts towards the winding, so it is moved onto the left side.
    """
    left, right = float(item.bounds.left), float(item.bounds.right)
    top, bottom = float(item.bounds.top & -TILE), float((item.bounds.bottom + TILE - 1) & -TILE)
    if maximum(y0, y1) <= top or minimum(y0, y1) >= bottom or minimum(x0, x1) >= right:
        return 0
    start, end = clamp(y0, top, bottom), clamp(y1, top, bottom)
    x0, x1 = crossing(y0, x0, y1, x1, start) if start != y0 else x0, crossing(y0, x0, y1, x1, end) if end != y1 else x1
    if maximum(x0, x1) <= left or minimum(x0, x1) >= right:
        return set_edge(edges, item, left, start, left, end) if x0 <= left else 0
    from_x, to_x = clamp(x0, left, right), clamp(x1, left, right)
    from_y = start if from_x == x0 else crossing(x0, start, x1, end, from_x)
    to_y = end if to_x == x1 else crossing(x0, start, x1, end, to_x)
    set_edge(edges, item, from_x, from_y, to_x, to_y)
    if minimum(x0, x1) >= left:
        return 1
    side_start, side_end = (start, from_y) if x0 < left else (to_y, end)
    return 1 + set_edge(after(FillEdge, edges), item, left, side_start, left, side_end)


@inlined
def accumulate(band: Band, edge: FillEdge, left: int, right: int, marking: bool, checking: bool) -> tuple[int, int]:
    """Add an edge to the cells of the columns that it crosses, for 16 rows at once. Returns the first and the last."""
    x0, x1, y0, y1 = edge.x0, edge.x1, edge.y0 - band.top, edge.y1 - band.top
    start, end = saturate(y0 - iota()), saturate(y1 - iota())
    rise = end - start
    if y0 == y1:
        low, high = splat(minimum(x0, x1)), splat(maximum(x0, x1))
        direction = where((iota() <= y0) & (iota() > y0 - 1.0), splat(1.0 if x1 > x0 else -1.0), 0.0)
        least, most = minimum(x0, x1), maximum(x0, x1)
    else:
        slope = (x1 - x0) / (y1 - y0)
        enters, leaves = x0 + (clamp(y0, 0.0, TILE) - y0) * slope, x0 + (clamp(y1, 0.0, TILE) - y0) * slope
        least, most = minimum(enters, leaves), maximum(enters, leaves)
        one, other = fma(iota() - y0 + start, slope, x0), fma(iota() - y0 + end, slope, x0)
        low, high = clamp(minimum(one, other), least, most), clamp(maximum(one, other), least, most)
        direction = splat(1.0 if x1 > x0 else -1.0)

    first, last = int(clamp(least, left, right)), int(clamp(most, left, right))
    if marking:
        for tile in range(first >> TILE_SHIFT, ((last + 1) >> TILE_SHIFT) + 1):
            band.marks[tile] = 1
    # `low` and `high` now count from the column. `passed` is the fraction of the rise that is left of its right side.
    low, high = low - first, high - first
    per_width, passed, carried, cells = 1.0 / maximum(high - low, THINNEST), splat(0.0), splat(0.0), band.cells
    for x in range(first, last + 1):
        before, passed = passed, where(high <= 1.0, 1.0, saturate(fma(low, -per_width, per_width)))
        within, enters_at, leaves_at = rise * (passed - before), saturate(low), saturate(high)
        cell, spilt = cells[x], (within * 0.5) * (enters_at + leaves_at)
        cell.change += within - spilt + carried
        if checking:
            cell.rise += within
            cell.run = fma(leaves_at - enters_at, direction, cell.run)
        low, high, carried = low - 1.0, high - 1.0, spilt
    cells[last + 1].change += carried
    return first, last + 1


@inlined
def apply_fill_rule(winding: Floats, even_odd: int) -> Floats:
    if even_odd:
        return abs(winding - 2.0 * floor(winding * 0.5 + 0.5))
    return minimum(abs(winding), 1.0)


@native
def cover_fill(band: Band, item: DrawItem) -> None:
    if after(PieceList, item).is_simple:  # Each call is inlined, so this one does no work on overlaps.
        cover_edges(band, item, False)
    elif cover_edges(band, item, True) > TOLERATED_OVERLAP:
        call(band.rpass.routines[RoutineId.SUPERSAMPLE_FILL], band, item)


@inlined
def cover_edges(band: Band, item: DrawItem, checking: bool) -> float:
    """Accumulate the band's edges and sum them to coverage. If `checking`, returns the pixels by which they overlap."""
    pieces, left, right = after(PieceList, item), item.bounds.left, item.bounds.right
    edges, order, even_odd = view(FillEdge, pieces.memory), pieces.order, pieces.even_odd if checking else 0
    start, last, wide = right, left, right - left > NARROW
    first, end = listed_in(band, item)
    for position in range(first, end):
        low, high = accumulate(band, edges[order[position]], left, right, wide, checking)
        start, last = minimum(start, low), maximum(last, high)

    cells, coverage, marks = band.cells, band.coverage, band.marks
    winding = overlap = zero = splat(0.0)
    finish = right if pieces.is_cut else minimum(last, right)
    while start < finish:
        stop = minimum((start & -TILE) + TILE, finish) if wide else finish
        if not wide or marks[start >> TILE_SHIFT]:
            marks[start >> TILE_SHIFT] = 0
            for x in range(start, stop):
                cell = cells[x]
                winding += cell.change
                coverage[x], cell.change = apply_fill_rule(winding, even_odd), zero
                if checking:
                    overlap += maximum(maximum(abs(cell.rise), abs(cell.run)) - 1.0, 0.0)
                    cell.rise = cell.run = zero
            extend_spans(band, start, stop, False)
        else:
            covered = apply_fill_rule(winding, even_odd)
            if all_lanes(covered > 1 - NEGLIGIBLE):
                extend_spans(band, start, stop, True)
            elif not all_lanes(covered < NEGLIGIBLE):
                for x in range(start, stop):
                    coverage[x] = covered
                extend_spans(band, start, stop, False)
        start = stop
    for x in range(finish, finish + 2):
        cells[x].change = cells[x].rise = cells[x].run = zero
        marks[x >> TILE_SHIFT] = 0
    return reduce_add(overlap) if checking else 0.0
