"""The triangles of a mesh, which leave no seam along the edges that they share.

Antialiasing both sides of an edge would let the background through. So an opaque facet wholly covers each pixel whose
centre is inside a shared edge, and fades out beyond it, over its neighbour. A translucent one would show that overlap,
so it takes just those pixels.
"""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import TILE, Plane
from kinescript.raster.abi.items import BlendMode, DrawItem
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import Floats, Struct
from kinescript.raster.kernels.core.bins import call_routine, new_item, submit
from kinescript.raster.kernels.core.matrix import length, map_point
from kinescript.raster.kernels.core.spans import add_span
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import clamp, fma, iota, maximum, minimum, saturate, splat, where
from kinescript.raster.kernels.dsl.pointers import after, as_u8, size_of
from kinescript.raster.kernels.shapes.edges import FARTHEST, FLAT
from kinescript.scene.commands import ALPHA, OPACITY

STEEP = 1e4
"""How fast coverage changes, per pixel, across an edge that is not antialiased."""
NUDGE = 1.37e-3
"""Such an edge is moved by this much, the same way for both facets, so that it passes through no pixel's centre."""


class FacetRecord(Struct):
    """A plane for each edge. Clamped to between 0 and 1, it is the coverage on that edge's inner side."""

    first: Plane
    second: Plane
    third: Plane


@native
def bin_facet(state: BinState, command: DrawCommand) -> None:
    """Bin a POLYGON of three points that has the flag FACET."""
    points, values, shared = state.rpass.numbers + command.start, command.values, command.option
    x0, y0 = map_point(state.ctm, points[0], points[1])
    x1, y1 = map_point(state.ctm, points[2], points[3])
    x2, y2 = map_point(state.ctm, points[4], points[5])
    left, right = minimum(minimum(x0, x1), x2), maximum(maximum(x0, x1), x2)
    top, bottom = minimum(minimum(y0, y1), y2), maximum(maximum(y0, y1), y2)
    if not abs(left) + abs(right) + abs(top) + abs(bottom) < FARTHEST * TILE:
        call_routine(state, RoutineId.BIN_OUTLINE, as_u8(command))
        return
    area = (x1 - x0) * (y2 - y0) - (y1 - y0) * (x2 - x0)
    if not abs(area) > FLAT:
        return
    item = new_item(state, RoutineId.COVER_FACET, size_of(FacetRecord), left, top, right, bottom)
    if item:
        facet, turn = after(FacetRecord, item), 1.0 if area > 0.0 else -1.0
        opaque = minimum(values[ALPHA], values[OPACITY]) >= 1.0 and state.blend == BlendMode.NORMAL
        set_edge(facet.first, x0, y0, x1, y1, turn, shared & 1, opaque)
        set_edge(facet.second, x1, y1, x2, y2, turn, shared & 2, opaque)
        set_edge(facet.third, x2, y2, x0, y0, turn, shared & 4, opaque)
        submit(state, item)


@inlined
def set_edge(edge: Plane, x0: float, y0: float, x1: float, y1: float, turn: float, shared: int, opaque: bool) -> None:
    """Set an edge's plane. It is measured from the midpoint, so that both of its facets round alike."""
    rate = STEEP if shared and not opaque else 1.0
    scale = turn * rate / length(x1 - x0, y1 - y0)
    edge.x, edge.y = (y0 - y1) * scale, (x1 - x0) * scale
    x, y = (x0 + x1) / 2 + NUDGE, (y0 + y1) / 2 + NUDGE * 0.618
    edge.constant = (1.0 if shared and opaque else 0.5) - (edge.x * x + edge.y * y)


@inlined
def columns_from(edge: Plane, y: float, level: float, left: int, right: int) -> tuple[int, int]:
    """Narrow a range of columns to those in which an edge's plane is at least `level`, at the height `y`."""
    excess = edge.y * y + edge.constant - level
    if abs(edge.x) < FLAT:
        return left, right if excess >= 0.0 else left
    crossing = int(clamp(0.5 - excess / edge.x, left, right))
    return (crossing, right) if edge.x > 0.0 else (left, crossing)


@inlined
def narrow(edge: Plane, top: float, level: float, left: int, right: int) -> tuple[int, int]:
    """Narrow a range to the band's columns that an edge touches, if `level` is 0, or wholly covers, if it is 1."""
    return columns_from(edge, top + (TILE - 0.5 if (edge.y > 0.0) == (level == 0.0) else 0.5), level, left, right)


@inlined
def inside(edge: Plane, x: int, top: float) -> Floats:
    return saturate(fma(iota(), edge.y, edge.x * (x + 0.5) + edge.y * (top + 0.5) + edge.constant))


@native
def cover_facet(band: Band, item: DrawItem) -> None:
    facet, bounds, top = after(FacetRecord, item), item.bounds, float(band.top)
    first, second, third = facet.first, facet.second, facet.third
    left, right = narrow(first, top, 0.0, bounds.left, bounds.right)
    left, right = narrow(second, top, 0.0, left, right)
    left, right = narrow(third, top, 0.0, left, right)
    start, end = narrow(first, top, 1.0, left, right)
    start, end = narrow(second, top, 1.0, start, end)
    start, end = narrow(third, top, 1.0, start, end)
    rows = band.uniform = where((iota() >= bounds.top - top) & (iota() < bounds.bottom - top), splat(1.0), 0.0)
    for side in range(2):
        for x in range(end if side else left, right if side else start):
            # Unlike their product, this sum is exact for a sliver.
            covered = inside(first, x, top) + inside(second, x, top) + inside(third, x, top) - 2.0
            band.coverage[x] = maximum(covered, 0.0) * rows
    add_span(band, left, start, False)
    add_span(band, start, end, True)
    add_span(band, end, right, False)
