"""The stages of pixelate. As in a blur, what goes across is done by columns, and what goes down by rows."""

from kinescript.raster.band_layout import Band
from kinescript.raster.effect_layout import RGB, RGBA, Mosaic
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.effects.maths import between, offsets
from kinescript.raster.kernels.effects.tiles import rows_of, tiles_of
from kinescript.raster.kernels.lanes import every, spread, transpose, where
from kinescript.raster.kernels.memory import as_floats
from kinescript.raster.kernels.pixels import mark_settled, settle, wash_of
from kinescript.raster.layout import TILE
from kinescript.raster.structs import F32, LANES, Floats, Pointer


@inlined
def means_at(band: Band, mosaic: Mosaic, channel: int, row: int) -> Pointer[F32]:
    window = band.job.window
    height = (window.bottom - window.top + TILE - 1) & -TILE
    return mosaic.means + (channel * height + row) * mosaic.pitch


@native
def average_across(band: Band, mosaic: Mosaic) -> None:
    level, window, across, means = band.levels[0], band.job.window, mosaic.across, band.workspace
    settle(level, window.left, window.right)
    columns, pitch = level.columns + window.left, mosaic.pitch
    for cell in range(across.count):
        left, right = across.starts[cell], across.starts[cell + 1]
        red = green = blue = alpha = spread(0.0)
        for x in range(left, right):
            red, green, blue = red + columns[x].red, green + columns[x].green, blue + columns[x].blue
            alpha += columns[x].alpha if mosaic.channels == RGBA else red
        share = 1.0 / (right - left)
        means[cell], means[pitch + cell] = red * share, green * share
        means[2 * pitch + cell], means[3 * pitch + cell] = blue * share, alpha * share
    for channel in range(mosaic.channels):
        for cell in range(0, across.count, LANES):
            out = means_at(band, mosaic, channel, band.top - window.top) + cell
            transpose(means + (channel * pitch + cell), out, pitch)


@inlined
def average_down(band: Band, mosaic: Mosaic, channel: int, out: Pointer[Floats]) -> None:
    """A column of the band for each cell."""
    down, top = mosaic.down, band.top - band.job.window.top
    for cell in range(0, mosaic.across.count, LANES):
        mean, last = spread(0.0), -1
        for y in range(TILE):
            number = down.cell_of[top + y]
            if number != last:
                first, end = down.starts[number], down.starts[number + 1]
                mean, last = spread(0.0), number
                for row in range(first, end):
                    mean += as_floats(means_at(band, mosaic, channel, row) + cell)[0]
                mean *= 1.0 / (end - first)
            band.scratch[y] = mean
        transpose(band.scratch, out + cell, LANES)


@native
def lay_cells(band: Band, mosaic: Mosaic) -> None:
    level, window, means, pitch = band.levels[0], band.job.window, band.workspace, mosaic.pitch
    for channel in range(mosaic.channels):
        average_down(band, mosaic, channel, means + channel * pitch)
    level.opaque = mosaic.channels == RGB
    tall, rows = as_floats(mosaic.down.solid + (band.top - window.top))[0], rows_of(band)
    first, end = tiles_of(window)
    for x in range(first * TILE, end * TILE):
        pixels, mean = as_floats(level.columns[x]), means + mosaic.across.cell_of[x - window.left]
        solid = tall * mosaic.across.solid[x - window.left]
        if every(solid == 1.0):
            for channel in range(RGBA):
                pixels[channel] = mean[channel * pitch]
            continue
        u, v = offsets(mosaic.frame, x, rows)
        within = (abs(u) <= mosaic.half_width) & (abs(v) <= mosaic.half_height)
        for channel in range(mosaic.channels):
            grout = where(within, spread(mosaic.grout.channels[channel]), 0.0)
            pixels[channel] = between(grout, mean[channel * pitch], solid)
    for tile in range(first, end):
        mark_settled(wash_of(level, tile))
