"""The stages of shaped pixelation. A lattice gives each pixel its cell, and an outline gives its coverage."""

from collections.abc import Callable

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.filters import RGBA, CellLattice, Warp
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.structs import Floats, Pointer
from kinescript.raster.kernels.core.tiles import fill_of, mark_materialised
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import clamp, floor, fma, maximum, saturate, splat, where
from kinescript.raster.kernels.dsl.pointers import as_floats
from kinescript.raster.kernels.filters.maths import (
    TINY,
    box_distance,
    folded,
    length,
    lerp,
    offsets,
    smoothstep,
    transformed,
)
from kinescript.raster.kernels.filters.sampling import sample_tile
from kinescript.raster.kernels.filters.surfaces import fill_tile
from kinescript.raster.kernels.filters.tiles import make_flat, rows_of, tiles_of
from kinescript.raster.kernels.filters.warps import source_color

Place = tuple[Floats, Floats, Floats, Floats]
"""The centre of a point's cell, and the point as seen from there: towards the shape's tip, and sideways."""
Lattice = Callable[[Floats, Floats, CellLattice], Place]
DistanceField = Callable[[Floats, Floats, CellLattice], Floats]
"""The signed distance from a point to a shape's edge, negative inside."""


def pixelating(lattice: Lattice, outline: DistanceField) -> Callable[[Band, CellLattice], None]:
    """Return the stage that fills a lattice's cells with a shape."""

    @native
    def stage(band: Band, cells: CellLattice) -> None:
        level, warp, rows = band.levels[0], cells.warp, rows_of(band)
        xs, ys = band.workspace, band.workspace + TILE
        covers, insides = band.workspace + 3 * TILE, band.workspace + 4 * TILE
        cos, sin = splat(cells.cos), splat(cells.sin)
        level.opaque = 0
        first, end = tiles_of(warp.picture.window)
        for tile in range(first, end):
            for x in range(TILE):
                u, v = offsets(warp.space, tile * TILE + x, rows)
                inside_u, inside_v = abs(u) <= cells.half_width, abs(v) <= cells.half_height
                u, v = fma(u, cos, v * sin) + cells.half_width, fma(v, cos, u * -sin) + cells.half_height
                u, v, along, sideways = lattice(u, v, cells)
                u, v = u - cells.half_width, v - cells.half_height
                u, v = fma(u, cos, v * -sin), fma(u, sin, v * cos)
                # A cell that the bounds cut takes its colour from within them.
                u = where(inside_u, clamp(u, -cells.last_u, cells.last_u), u)
                v = where(inside_v, clamp(v, -cells.last_v, cells.last_v), v)
                write_source(warp, u, v, xs + x, ys + x)
                if cells.has_gaps:
                    covers[x] = smoothstep(fma(outline(along, sideways, cells), -cells.scale, 0.5))
                    insides[x] = where(inside_u & inside_v, splat(1.0), 0.0)
            color, columns = source_color(warp, xs, ys), level.columns + tile * TILE
            if not color:
                sample_tile(warp, xs, ys, columns)
            elif cells.has_gaps:
                fill_tile(columns, color)
            else:
                make_flat(level, tile, color.channels)
                continue
            for x in range(TILE if cells.has_gaps else 0):
                pixels = as_floats(columns[x])
                for channel in range(RGBA):
                    pixels[channel] = lerp(insides[x] * cells.gap.channels[channel], pixels[channel], covers[x])
            mark_materialised(fill_of(level, tile))

    return stage


@inlined
def write_source(warp: Warp, u: Floats, v: Floats, x: Pointer[Floats], y: Pointer[Floats]) -> None:
    """Write the point of the window that is nearest to (u, v), counted from its first pixel."""
    window = warp.picture.window
    across, down = transformed(warp.to_pixels, u, v)
    x[0] = clamp(across + (warp.space.x - window.left), 0.0, window.right - window.left - 1.0)
    y[0] = clamp(down + (warp.space.y - window.top), 0.0, window.bottom - window.top - 1.0)


@inlined
def middle(value: Floats, pitch: float) -> Floats:
    """Return the middle of the interval that holds a value, when a line is cut at every multiple of `pitch`."""
    return (floor(value / pitch) + 0.5) * pitch


@inlined
def rectangular(u: Floats, v: Floats, cells: CellLattice) -> Place:
    x, y = middle(u, cells.pitch_u), middle(v, cells.pitch_v)
    return x, y, y - v, u - x


@inlined
def triangular(u: Floats, v: Floats, cells: CellLattice) -> Place:
    """Locate a point among triangles. Each rhombus of a sheared grid holds one that points down, then one up."""
    row = v / cells.pitch_v
    column = u / cells.pitch_u - row * 0.5
    i, j = floor(column), floor(row)
    points_down = (column - i) + (row - j) <= 1.0
    third = where(points_down, splat(1 / 3), 2 / 3)
    x, y = (i + j * 0.5 + third * 1.5) * cells.pitch_u, (j + third) * cells.pitch_v
    return x, y, where(points_down, v - y, y - v), u - x


@inlined
def hexagonal(u: Floats, v: Floats, cells: CellLattice) -> Place:
    """Locate a point among hexagons, whose centres are the corners and the middles of a grid of rectangles."""
    wide, tall = cells.pitch_u, cells.pitch_v
    x, y = floor(u / wide + 0.5) * wide, floor(v / tall + 0.5) * tall
    other_x, other_y = middle(u, wide), middle(v, tall)
    is_nearer = (u - x) * (u - x) + (v - y) * (v - y) <= (u - other_x) * (u - other_x) + (v - other_y) * (v - other_y)
    x, y = where(is_nearer, x, other_x), where(is_nearer, y, other_y)
    return x, y, u - x, v - y


@inlined
def rectangle(along: Floats, sideways: Floats, cells: CellLattice) -> Floats:
    return box_distance(abs(along) - cells.tip, abs(sideways) - cells.edge_sideways)


@inlined
def circle(along: Floats, sideways: Floats, cells: CellLattice) -> Floats:
    return length(along, sideways) - cells.tip


@inlined
def star(along: Floats, sideways: Floats, cells: CellLattice) -> Floats:
    """Return the distance to a star or a regular polygon. By symmetry, only the edge from its first tip counts."""
    a, b = folded(along, sideways, cells.points, 0.0)
    a, edge_a, edge_b = a - cells.tip, cells.edge_along, cells.edge_sideways
    weight = saturate((a * edge_a + b * edge_b) * (1.0 / maximum(edge_a * edge_a + edge_b * edge_b, TINY)))
    distance = length(a - weight * edge_a, b - weight * edge_b)
    return where(a * edge_b < b * edge_a, -distance, distance)


rectangles, circles = pixelating(rectangular, rectangle), pixelating(rectangular, circle)
stars, triangles, hexagons = (pixelating(lattice, star) for lattice in (rectangular, triangular, hexagonal))
