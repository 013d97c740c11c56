"""The stages of upright pixelation. As in a blur, what goes across is done by columns, and what goes down by rows."""

from kinescript.raster.band_layout import Band
from kinescript.raster.effect_layout import RGB, RGBA, Division, Mosaic
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.effects.maths import between, box_distance, offsets, smoothstep
from kinescript.raster.kernels.effects.tiles import rows_of, tiles_of
from kinescript.raster.kernels.lanes import every, lesser, spread, transpose, where
from kinescript.raster.kernels.memory import as_floats
from kinescript.raster.kernels.pixels import mark_settled, settle, wash_of
from kinescript.raster.layout import TILE
from kinescript.raster.structs import F32, LANES, Floats, Pointer


@inlined
def means_at(band: Band, mosaic: Mosaic, channel: int, row: int) -> Pointer[F32]:
    window = band.job.window
    height = (window.bottom - window.top + TILE - 1) & -TILE
    return mosaic.means + (channel * height + row) * mosaic.pitch


@inlined
def neighbours(division: Division, cell: int) -> tuple[int, int, Floats]:
    """The pixels on either side of a cell's centre, and the weight of the second."""
    centre = division.centres[cell]
    first = int(centre)
    return first, lesser(first + 1, division.starts[division.count] - 1), spread(centre - first)


@native
def average_across(band: Band, mosaic: Mosaic) -> None:
    level, window, across, means = band.levels[0], band.job.window, mosaic.across, band.workspace
    settle(level, window.left, window.right)
    columns, pitch = level.columns + window.left, mosaic.pitch
    for cell in range(across.count):
        if across.centres:
            x, last, weight = neighbours(across, cell)
            for channel in range(mosaic.channels):
                one, other = as_floats(columns[x])[channel], as_floats(columns[last])[channel]
                means[channel * pitch + cell] = between(one, other, weight)
            continue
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
            if number != last and down.centres:
                first, second, weight = neighbours(down, number)
                one, other = means_at(band, mosaic, channel, first), means_at(band, mosaic, channel, second)
                mean, last = between(as_floats(one + cell)[0], as_floats(other + cell)[0], weight), number
            elif number != last:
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
    is_outlined = mosaic.is_outlined
    for x in range(first * TILE, end * TILE):
        pixels, mean = as_floats(level.columns[x]), means + mosaic.across.cell_of[x - window.left]
        wide = spread(mosaic.across.solid[x - window.left])
        solid = smoothstep(0.5 - box_distance(wide, tall)) if is_outlined else wide * tall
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
