"""Stages that darken each pixel according to its position: vignette and scanlines. They leave alpha alone."""

from kinescript.raster.abi.bands import Band, Level
from kinescript.raster.abi.filters import Scanlines, Vignette
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.structs import Floats, Pointer
from kinescript.raster.kernels.core.tiles import fill_of, mark_materialised, splat_fill
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import all_lanes, fma, splat, sqrt
from kinescript.raster.kernels.filters.maths import cos_turns, offsets, smoothstep
from kinescript.raster.kernels.filters.tiles import flat_or_materialise, is_unchanged, rows_of, tiles_of


@inlined
def darken_tile(level: Level, tile: int, light: Pointer[Floats]) -> None:
    columns, fill = level.columns + tile * TILE, fill_of(level, tile)
    if flat_or_materialise(level, tile):
        red, green, blue, alpha = splat_fill(fill)
        if all_lanes(red + green + blue == 0.0):
            return
        for x in range(TILE):
            column, weight = columns[x], light[x]
            column.red, column.green, column.blue, column.alpha = red * weight, green * weight, blue * weight, alpha
        mark_materialised(fill)
    else:
        for x in range(TILE):
            column, weight = columns[x], light[x]
            column.red, column.green, column.blue = column.red * weight, column.green * weight, column.blue * weight


@inlined
def depth_at(vignette: Vignette, x: int, rows: Floats) -> Floats:
    """Return how far a column's pixels are into the vignette's fade, from 0 to 1."""
    u, v = offsets(vignette.space, x, rows)
    return smoothstep((sqrt(fma(u, u, v * v)) - vignette.inner) * vignette.slope)


@native
def darken_around(band: Band, vignette: Vignette) -> None:
    rows, light = rows_of(band), band.scratch
    first, end = tiles_of(band.rpass.window)
    for tile in range(first, end):
        left = tile * TILE
        # The clear part is convex, so it holds the whole tile if it holds both its sides.
        if is_unchanged(band, tile) or all_lanes(
            depth_at(vignette, left, rows) + depth_at(vignette, left + TILE - 1, rows) == 0.0
        ):
            continue
        for x in range(TILE):
            light[x] = fma(depth_at(vignette, left + x, rows), -vignette.amount, 1.0)
        darken_tile(band.levels[0], tile, light)


@native
def darken_stripes(band: Band, stripes: Scanlines) -> None:
    start, light = fma(rows_of(band), stripes.down, stripes.phase), band.scratch
    is_known = False
    first, end = tiles_of(band.rpass.window)
    for tile in range(first, end):
        if is_unchanged(band, tile):
            continue
        for x in range(0 if is_known else TILE):
            turns = fma(splat(float(tile * TILE + x)), stripes.across, start)
            light[x] = fma(cos_turns(turns), -stripes.depth, stripes.mean)
        is_known = stripes.across == 0.0
        darken_tile(band.levels[0], tile, light)
