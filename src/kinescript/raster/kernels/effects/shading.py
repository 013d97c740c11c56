"""Stages that darken each pixel by where it is. They leave alpha alone."""

from kinescript.raster.band_layout import Band, Level
from kinescript.raster.effect_layout import Stripes, Vignette
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.effects.maths import cos_turns, offsets, smoothstep
from kinescript.raster.kernels.effects.tiles import is_flat, is_spared, rows_of, tiles_of
from kinescript.raster.kernels.lanes import every, fused, spread, sqrt
from kinescript.raster.kernels.pixels import ALPHA, BLUE, GREEN, mark_settled, wash_of
from kinescript.raster.layout import TILE
from kinescript.raster.structs import Floats, Pointer


@inlined
def darken_tile(level: Level, tile: int, light: Pointer[Floats]) -> None:
    columns, wash = level.columns + tile * TILE, wash_of(level, tile)
    if is_flat(level, tile):
        red, green, blue, alpha = spread(wash[0]), spread(wash[GREEN]), spread(wash[BLUE]), spread(wash[ALPHA])
        if every(red + green + blue == 0.0):
            return
        for x in range(TILE):
            column, share = columns[x], light[x]
            column.red, column.green, column.blue, column.alpha = red * share, green * share, blue * share, alpha
        mark_settled(wash)
    else:
        for x in range(TILE):
            column, share = columns[x], light[x]
            column.red, column.green, column.blue = column.red * share, column.green * share, column.blue * share


@inlined
def depth_at(vignette: Vignette, x: int, rows: Floats) -> Floats:
    """How far a column's pixels are into the fade, from 0 to 1."""
    u, v = offsets(vignette.frame, x, rows)
    return smoothstep((sqrt(fused(u, u, v * v)) - vignette.inner) * vignette.slope)


@native
def darken_around(band: Band, vignette: Vignette) -> None:
    rows, light = rows_of(band), band.scratch
    first, end = tiles_of(band.job.window)
    for tile in range(first, end):
        left = tile * TILE
        # The clear part is convex, so it holds the whole tile if it holds both its sides.
        if is_spared(band, tile) or every(
            depth_at(vignette, left, rows) + depth_at(vignette, left + TILE - 1, rows) == 0.0
        ):
            continue
        for x in range(TILE):
            light[x] = fused(depth_at(vignette, left + x, rows), -vignette.amount, 1.0)
        darken_tile(band.levels[0], tile, light)


@native
def darken_stripes(band: Band, stripes: Stripes) -> None:
    start, light = fused(rows_of(band), stripes.down, stripes.phase), band.scratch
    is_known = False
    first, end = tiles_of(band.job.window)
    for tile in range(first, end):
        if is_spared(band, tile):
            continue
        for x in range(0 if is_known else TILE):
            turns = fused(spread(float(tile * TILE + x)), stripes.across, start)
            light[x] = fused(cos_turns(turns), -stripes.depth, stripes.mean)
        is_known = stripes.across == 0.0
        darken_tile(band.levels[0], tile, light)
