"""Filled outlines.

Each edge adds the signed area to its right to the pixels that it crosses; a running sum along the row then gives each
pixel's mean winding number. That is its exact coverage, unless it holds three different winding numbers, as where
contours share an edge. The edges then add up to more than a pixel's width or height, and `samples` takes over.
"""

from ctypes import Structure

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.lanes import (
    clamp,
    every,
    floor,
    fused,
    greater,
    lesser,
    ramp,
    saturate,
    spread,
    total,
    where,
)
from kinescript.raster.kernels.memory import after, call, size_of, view
from kinescript.raster.kernels.pieces import Pieces, Reach, listed_in, set_reach, submit_pieces
from kinescript.raster.kernels.pixels import extend_runs
from kinescript.raster.kernels.planning import LARGEST, allocate, has_room, new_item, project
from kinescript.raster.layout import COVER_FILL, RESAMPLE_FILL, START, TILE, TILE_SHIFT, Item, Point, Row, Share
from kinescript.raster.structs import F32, Floats, Pointer, struct
from kinescript.scene.rows import EVEN_ODD, STROKED

NEGLIGIBLE = 1 / 1024
"""Coverage this close to 0 or 1 is rounding error."""
TOLERATED_OVERLAP = 0.6
"""In pixels of edge, over one band of one shape. A lone crossing stays under this; a shared edge does not."""
NARROW = 4 * TILE
"""A shape up to this wide has no gaps worth skipping."""
THINNEST = 1e-4


@struct
class Edge(Structure):
    reach: Reach
    x0: F32
    y0: F32
    x1: F32
    y1: F32


@native
def plan_fill(share: Share, row: Row) -> None:
    points, count = share.points, share.point_count
    left = top = LARGEST
    right = bottom = -LARGEST
    sum_x = sum_y = 0.0
    for index in range(count):
        point = points[index]
        x, y = project(share.frame, point.x, point.y)
        point.x, point.y = x, y = clamp(x, -LARGEST, LARGEST), clamp(y, -LARGEST, LARGEST)
        left, top, right, bottom = lesser(x, left), lesser(y, top), greater(x, right), greater(y, bottom)
        sum_x, sum_y = sum_x + x, sum_y + y
    item = new_item(share, COVER_FILL, size_of(Pieces), left, top, right, bottom)
    if not item or not has_room(share, 2 * count * size_of(Edge)):
        return
    bounds, pieces = item.bounds, after(Pieces, item)
    pieces.memory, pieces.even_odd = share.arena + share.used, row.flags & (EVEN_ODD | STROKED) == EVEN_ODD
    pieces.is_simple = is_star_shaped(points, count, sum_x / count, sum_y / count)
    if not pieces.is_simple:
        share.needs |= 1 << RESAMPLE_FILL
    edges = view(Edge, pieces.memory)
    whole = left >= bounds.left and top >= bounds.top and right <= bounds.right and bottom <= bounds.bottom

    made, first, width, pieces.is_cut = 0, 0, 0.0, not whole
    for index in range(count):
        following = index + 1
        if following == count or points[following].role == START:
            following, first = first, following
        x0, y0, x1, y1 = points[index].x, points[index].y, points[following].x, points[following].y
        if x0 != x1 or y0 != y1:
            width += lesser(abs(x1 - x0), bounds.right - bounds.left)
            made += (
                set_edge(edges[made], item, x0, y0, x1, y1) if whole else clip_edge(edges[made], item, x0, y0, x1, y1)
            )
    allocate(share, made * size_of(Edge))
    submit_pieces(share, item, made, size_of(Edge), width)


@inlined
def is_star_shaped(points: Pointer[Point], count: int, x: float, y: float) -> bool:
    """Whether they are one contour that goes once round (x, y) and never turns back, and so cannot overlap itself."""
    x0, y0 = points[count - 1].x - x, points[count - 1].y - y
    least = most = 0.0
    crossings = contours = 0
    for index in range(count):
        x1, y1 = points[index].x - x, points[index].y - y
        least, most = lesser(least, x0 * y1 - y0 * x1), greater(most, x0 * y1 - y0 * x1)
        crossings += (y0 < 0.0) != (y1 < 0.0)
        contours += points[index].role == START
        x0, y0 = x1, y1
    return contours == 1 and crossings == 2 and (least == 0.0 or most == 0.0)


@inlined
def set_edge(edge: Edge, item: Item, x0: float, y0: float, x1: float, y1: float) -> int:
    edge.x0, edge.y0, edge.x1, edge.y1 = x0, y0, x1, y1
    set_reach(edge.reach, item, lesser(edge.y0, edge.y1), greater(edge.y0, edge.y1))
    return 1


@native
def crossing(a0: float, b0: float, a1: float, b1: float, a: float) -> float:
    """Where a line's second coordinate is when its first is `a`, worked out from the nearer end."""
    if abs(a - a1) < abs(a - a0):
        a0, b0, a1, b1 = a1, b1, a0, b0
    return b0 if a == a0 else clamp(b0 + (a - a0) / (a1 - a0) * (b1 - b0), lesser(b0, b1), greater(b0, b1))


@native
def clip_edge(edges: Edge, item: Item, x0: float, y0: float, x1: float, y1: float) -> int:
    """Write what matters of an edge to the item's bounds, as up to two edges, and give how many.

    A part to the left still counts towards the winding, so it is moved onto the left side.
    """
    left, right = float(item.bounds.left), float(item.bounds.right)
    top, bottom = float(item.bounds.top & -TILE), float((item.bounds.bottom + TILE - 1) & -TILE)
    if greater(y0, y1) <= top or lesser(y0, y1) >= bottom or lesser(x0, x1) >= right:
        return 0
    start, end = clamp(y0, top, bottom), clamp(y1, top, bottom)
    x0, x1 = crossing(y0, x0, y1, x1, start) if start != y0 else x0, crossing(y0, x0, y1, x1, end) if end != y1 else x1
    if greater(x0, x1) <= left or lesser(x0, x1) >= right:
        return set_edge(edges, item, left, start, left, end) if x0 <= left else 0
    from_x, to_x = clamp(x0, left, right), clamp(x1, left, right)
    from_y = start if from_x == x0 else crossing(x0, start, x1, end, from_x)
    to_y = end if to_x == x1 else crossing(x0, start, x1, end, to_x)
    set_edge(edges, item, from_x, from_y, to_x, to_y)
    if lesser(x0, x1) >= left:
        return 1
    return 1 + set_edge(
        after(Edge, edges), item, left, start if x0 < left else to_y, left, from_y if x0 < left else end
    )


@inlined
def accumulate(band: Band, edge: Edge, left: int, right: int, marking: bool, checking: bool) -> tuple[int, int]:
    """Add an edge to the cells of the columns that it crosses, for all 16 rows at once. Gives the first and last."""
    x0, x1, y0, y1 = edge.x0, edge.x1, edge.y0 - band.top, edge.y1 - band.top
    start, end = saturate(y0 - ramp()), saturate(y1 - ramp())
    rise = end - start
    if y0 == y1:
        low, high = spread(lesser(x0, x1)), spread(greater(x0, x1))
        direction = where((ramp() <= y0) & (ramp() > y0 - 1.0), spread(1.0 if x1 > x0 else -1.0), 0.0)
        least, most = lesser(x0, x1), greater(x0, x1)
    else:
        slope = (x1 - x0) / (y1 - y0)
        enters, leaves = x0 + (clamp(y0, 0.0, TILE) - y0) * slope, x0 + (clamp(y1, 0.0, TILE) - y0) * slope
        least, most = lesser(enters, leaves), greater(enters, leaves)
        one, other = fused(ramp() - y0 + start, slope, x0), fused(ramp() - y0 + end, slope, x0)
        low, high = clamp(lesser(one, other), least, most), clamp(greater(one, other), least, most)
        direction = spread(1.0 if x1 > x0 else -1.0)

    first, last = int(clamp(least, left, right)), int(clamp(most, left, right))
    if marking:
        for tile in range(first >> TILE_SHIFT, ((last + 1) >> TILE_SHIFT) + 1):
            band.marks[tile] = 1
    # From here on, `low` and `high` are relative to the column. `passed` is the share of the rise left of its end.
    low, high = low - first, high - first
    per_width, passed, carried, cells = 1.0 / greater(high - low, THINNEST), spread(0.0), spread(0.0), band.cells
    for x in range(first, last + 1):
        before, passed = passed, where(high <= 1.0, 1.0, saturate(fused(low, -per_width, per_width)))
        within, enters_at, leaves_at = rise * (passed - before), saturate(low), saturate(high)
        cell, spilt = cells[x], (within * 0.5) * (enters_at + leaves_at)
        cell.change += within - spilt + carried
        if checking:
            cell.rise += within
            cell.run = fused(leaves_at - enters_at, direction, cell.run)
        low, high, carried = low - 1.0, high - 1.0, spilt
    cells[last + 1].change += carried
    return first, last + 1


@inlined
def by_rule(winding: Floats, even_odd: int) -> Floats:
    if even_odd:
        return abs(winding - 2.0 * floor(winding * 0.5 + 0.5))
    return lesser(abs(winding), 1.0)


@native
def cover_fill(band: Band, item: Item) -> None:
    if after(Pieces, item).is_simple:  # Each call is inlined, so this one does no work on overlaps.
        cover_edges(band, item, False)
    elif cover_edges(band, item, True) > TOLERATED_OVERLAP:
        call(band.job.routines[RESAMPLE_FILL], band, item)


@inlined
def cover_edges(band: Band, item: Item, checking: bool) -> float:
    """Gives by how many pixels edges overlap, if it is `checking` that."""
    pieces, left, right = after(Pieces, item), item.bounds.left, item.bounds.right
    edges, order, even_odd = view(Edge, pieces.memory), pieces.order, pieces.even_odd if checking else 0
    start, last, wide = right, left, right - left > NARROW
    first, end = listed_in(band, item)
    for position in range(first, end):
        low, high = accumulate(band, edges[order[position]], left, right, wide, checking)
        start, last = lesser(start, low), greater(last, high)

    cells, coverage, marks = band.cells, band.coverage, band.marks
    winding = overlap = zero = spread(0.0)
    finish = right if pieces.is_cut else lesser(last, right)
    while start < finish:
        stop = lesser((start & -TILE) + TILE, finish) if wide else finish
        if not wide or marks[start >> TILE_SHIFT]:
            marks[start >> TILE_SHIFT] = 0
            for x in range(start, stop):
                cell = cells[x]
                winding += cell.change
                coverage[x], cell.change = by_rule(winding, even_odd), zero
                if checking:
                    overlap += greater(greater(abs(cell.rise), abs(cell.run)) - 1.0, 0.0)
                    cell.rise = cell.run = zero
            extend_runs(band, start, stop, False)
        else:
            covered = by_rule(winding, even_odd)
            if every(covered > 1 - NEGLIGIBLE):
                extend_runs(band, start, stop, True)
            elif not every(covered < NEGLIGIBLE):
                for x in range(start, stop):
                    coverage[x] = covered
                extend_runs(band, start, stop, False)
        start = stop
    for x in range(finish, finish + 2):
        cells[x].change = cells[x].rise = cells[x].run = zero
        marks[x >> TILE_SHIFT] = 0
    return total(overlap) if checking else 0.0
