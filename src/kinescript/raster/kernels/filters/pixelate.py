"""The stages of axis-aligned pixelation. As in a blur, work along x is done on columns, and along y on rows."""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.filters import RGB, RGBA, GridAxis, PixelGrid
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.structs import F32, LANES, Floats, Pointer
from kinescript.raster.kernels.core.tiles import fill_of, mark_materialised, materialise
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import all_lanes, minimum, splat, transpose, where
from kinescript.raster.kernels.dsl.pointers import as_floats
from kinescript.raster.kernels.filters.maths import box_distance, lerp, offsets, smoothstep
from kinescript.raster.kernels.filters.tiles import rows_of, tiles_of


@inlined
def means_at(band: Band, grid: PixelGrid, channel: int, row: int) -> Pointer[F32]:
    window = band.rpass.window
    height = (window.bottom - window.top + TILE - 1) & -TILE
    return grid.means + (channel * height + row) * grid.pitch


@inlined
def neighbours(division: GridAxis, cell: int) -> tuple[int, int, Floats]:
    """Return the pixels on either side of a cell's centre, and the weight of the second."""
    centre = division.centres[cell]
    first = int(centre)
    return first, minimum(first + 1, division.starts[division.count] - 1), splat(centre - first)


@native
def average_across(band: Band, grid: PixelGrid) -> None:
    """Store, for each row of the band, the mean across each cell."""
    level, window, across, means = band.levels[0], band.rpass.window, grid.across, band.workspace
    materialise(level, window.left, window.right)
    columns, pitch = level.columns + window.left, grid.pitch
    for cell in range(across.count):
        if across.centres:
            x, last, weight = neighbours(across, cell)
            for channel in range(grid.channels):
                one, other = as_floats(columns[x])[channel], as_floats(columns[last])[channel]
                means[channel * pitch + cell] = lerp(one, other, weight)
            continue
        left, right = across.starts[cell], across.starts[cell + 1]
        red = green = blue = alpha = splat(0.0)
        for x in range(left, right):
            red, green, blue = red + columns[x].red, green + columns[x].green, blue + columns[x].blue
            alpha += columns[x].alpha if grid.channels == RGBA else red
        per_pixel = 1.0 / (right - left)
        means[cell], means[pitch + cell] = red * per_pixel, green * per_pixel
        means[2 * pitch + cell], means[3 * pitch + cell] = blue * per_pixel, alpha * per_pixel
    for channel in range(grid.channels):
        for cell in range(0, across.count, LANES):
            out = means_at(band, grid, channel, band.top - window.top) + cell
            transpose(means + (channel * pitch + cell), out, pitch)


@inlined
def average_down(band: Band, grid: PixelGrid, channel: int, out: Pointer[Floats]) -> None:
    """Write one channel of each cell's mean, as a column of the band."""
    down, top = grid.down, band.top - band.rpass.window.top
    for cell in range(0, grid.across.count, LANES):
        mean, last = splat(0.0), -1
        for y in range(TILE):
            number = down.cell_of[top + y]
            if number != last and down.centres:
                first, second, weight = neighbours(down, number)
                one, other = means_at(band, grid, channel, first), means_at(band, grid, channel, second)
                mean, last = lerp(as_floats(one + cell)[0], as_floats(other + cell)[0], weight), number
            elif number != last:
                first, end = down.starts[number], down.starts[number + 1]
                mean, last = splat(0.0), number
                for row in range(first, end):
                    mean += as_floats(means_at(band, grid, channel, row) + cell)[0]
                mean *= 1.0 / (end - first)
            band.scratch[y] = mean
        transpose(band.scratch, out + cell, LANES)


@native
def paint_cells(band: Band, grid: PixelGrid) -> None:
    """Fill the band with its cells' colours, and the gaps with theirs."""
    level, window, means, pitch = band.levels[0], band.rpass.window, band.workspace, grid.pitch
    for channel in range(grid.channels):
        average_down(band, grid, channel, means + channel * pitch)
    level.opaque = grid.channels == RGB
    tall, rows = as_floats(grid.down.solid + (band.top - window.top))[0], rows_of(band)
    first, end = tiles_of(window)
    is_outlined = grid.is_outlined
    for x in range(first * TILE, end * TILE):
        pixels, mean = as_floats(level.columns[x]), means + grid.across.cell_of[x - window.left]
        wide = splat(grid.across.solid[x - window.left])
        solid = smoothstep(0.5 - box_distance(wide, tall)) if is_outlined else wide * tall
        if all_lanes(solid == 1.0):
            for channel in range(RGBA):
                pixels[channel] = mean[channel * pitch]
            continue
        u, v = offsets(grid.space, x, rows)
        within = (abs(u) <= grid.half_width) & (abs(v) <= grid.half_height)
        for channel in range(grid.channels):
            gap_fill = where(within, splat(grid.gap_fill.channels[channel]), 0.0)
            pixels[channel] = lerp(gap_fill, mean[channel * pitch], solid)
    for tile in range(first, end):
        mark_materialised(fill_of(level, tile))
