"""Darkens a finished band, which spares a frame whose only effect is a vignette the way through a surface."""

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.lanes import every, ramp, saturate, spread, sqrt
from kinescript.raster.kernels.pixels import settle_tile
from kinescript.raster.layout import TILE, Vignette
from kinescript.raster.structs import Floats


@inlined
def depth_at(vignette: Vignette, x: int, down: Floats) -> Floats:
    """How far a column's pixels are into the fade, from 0 to 1."""
    across = spread(x - vignette.x)
    u, v = across * vignette.a + down * vignette.c, across * vignette.b + down * vignette.d
    return saturate((sqrt(u * u + v * v) - vignette.inner) * vignette.slope)


@native
def darken_band(band: Band) -> None:
    vignette, level = band.job.vignette, band.levels[0]
    down = ramp() + band.top - vignette.y
    for tile in range(band.job.tiles):
        left = tile * TILE
        if every(depth_at(vignette, left, down) + depth_at(vignette, left + TILE - 1, down) == 0.0):
            continue  # The clear part is convex, so it holds the whole tile.
        settle_tile(level, tile)
        for x in range(left, left + TILE):
            depth, column = depth_at(vignette, x, down), level.columns[x]
            light = 1.0 - depth * depth * (3.0 - 2.0 * depth) * vignette.amount
            column.red, column.green, column.blue = column.red * light, column.green * light, column.blue * light
