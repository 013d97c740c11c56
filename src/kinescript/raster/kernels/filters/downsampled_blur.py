"""The stages of a wide Gaussian blur, which works on a grid of cells: see `raster.effects.blur`.

In the first sweep, `downsample_band` reduces each band to rows of cells and blurs them along x. In the second,
`blur_cells_y` blurs them along y and upsamples them to one column of 16 pixels for each cell. `upsample_band`, or the
shader `shade_blur`, then upsamples those columns along x.

Resampling combines whole vectors, never the lanes of one. So it works along x while the data is in columns, and along y
after a transposition to rows.
"""

from kinescript.raster.abi.bands import Band, Column
from kinescript.raster.abi.filters import ALPHA_CHANNEL, RGB, RGBA, STRIDE, DownsampledBlur, Rgba, Taps
from kinescript.raster.abi.geometry import TILE, TILE_SHIFT
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.structs import F32, LANES, Floats, Pointer
from kinescript.raster.kernels.core.bins import INVISIBLE
from kinescript.raster.kernels.core.tiles import fill_of, mark_materialised
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import all_lanes, fma, maximum, minimum, splat, transpose
from kinescript.raster.kernels.dsl.pointers import as_f32, as_floats, prefetch, view
from kinescript.raster.kernels.filters.maths import Pair
from kinescript.raster.kernels.filters.surfaces import fill_tile
from kinescript.raster.kernels.filters.tiles import flat_or_materialise, make_flat, tiles_of

SUMS = 3 * TILE
"""The index of the three totals in `DownsampledBlur.spline`."""
EVEN = 1e-5
"""Values that differ by less than this fraction count as one flat colour."""


@inlined
def blocks_in(blur: DownsampledBlur) -> int:
    """Return the number of vectors in a row of cells."""
    return (blur.width + LANES - 1) >> TILE_SHIFT


@inlined
def downsample(
    blur: DownsampledBlur, source: Pointer[Floats], step: int, base: float, out: Pointer[Floats], gap: int, due: Pair
) -> Pair:
    """Downsample 16 vectors, `step` apart, into cells that are `gap` apart, starting one cell before their own.

    Cells overlap tiles: `due` is what earlier tiles gave the first two. Returns the same for the last two, which are
    not written.
    """
    before, own = due
    size = 1 << blur.shift
    for cell in range(TILE >> blur.shift):
        following = splat(0.0)
        for place in range(size):
            value, weights = source[(cell * size + place) * step] - base, blur.spline + 3 * place
            before, own = fma(value, weights[0], before), fma(value, weights[1], own)
            following = fma(value, weights[2], following)
        out[cell * gap], before, own = before, own, following
    return before, own


@inlined
def downsample_flat(blur: DownsampledBlur, value: Floats, out: Pointer[Floats], due: Pair) -> Pair:
    """Do what `downsample` does, for a flat tile."""
    before, own = due
    sums = blur.spline + SUMS
    for cell in range(TILE >> blur.shift):
        out[cell], before, own = fma(value, sums[0], before), fma(value, sums[1], own), value * sums[2]
    return before, own


@inlined
def upsample(blur: DownsampledBlur, cells: Pointer[Floats], gap: int, out: Pointer[Floats], step: int) -> None:
    """Upsample cells that are `gap` apart to 16 vectors that are `step` apart."""
    shift = blur.shift
    for cell in range(TILE >> shift):
        before, own, following = cells[cell * gap], cells[(cell + 1) * gap], cells[(cell + 2) * gap]
        for place in range(1 << shift):
            weights = blur.spline + 3 * place
            value = fma(before, weights[0], fma(own, weights[1], following * weights[2]))
            out[((cell << shift) + place) * step] = value


@native
def convolve(
    source: Pointer[F32], step: int, weights: Pointer[F32], count: int, out: Pointer[Floats], blocks: int
) -> None:
    """Write the weighted sum of `count` rows, which start `step` floats apart and are `blocks` vectors long."""
    for block in range(0, blocks, STRIDE):
        a = b = c = d = splat(0.0)
        for tap in range(count):
            row, weight = as_floats(source + tap * step) + block, splat(weights[tap])
            a, b = fma(row[0], weight, a), fma(row[1], weight, b)
            c, d = fma(row[2], weight, c), fma(row[3], weight, d)
        out[block], out[block + 1], out[block + 2], out[block + 3] = a, b, c, d


@inlined
def downsample_x(band: Band, blur: DownsampledBlur, channel: int, columns: Pointer[Floats]) -> None:
    """Downsample one channel of the band along x, to a column for each cell."""
    level, base, cells = band.levels[0], blur.base.channels[channel], TILE >> blur.shift
    first, end = tiles_of(blur.window)
    due = splat(0.0), splat(0.0)
    for tile in range(first, end):
        out = columns + (tile - first) * cells
        if flat_or_materialise(level, tile):
            due = downsample_flat(blur, splat(as_f32(fill_of(level, tile))[channel * LANES]) - base, out, due)
        else:
            due = downsample(blur, as_floats(level.columns[tile * TILE]) + channel, RGBA, base, out, 1, due)
    columns[blur.width - 2], columns[blur.width - 1] = due
    for cell in range(blur.width, blocks_in(blur) * LANES):
        columns[cell] = splat(0.0)


@inlined
def extent_of(taps: Taps) -> int:
    """Return how many vectors a convolution reads to either side."""
    return (maximum(-taps.first, taps.first + taps.count) + LANES - 1) >> TILE_SHIFT


@native
def downsample_band(band: Band, blur: DownsampledBlur) -> None:
    """Downsample the band to its rows of cells, and blur those along x."""
    blocks, cells, taps, pitch = blocks_in(blur), TILE >> blur.shift, blur.across, blur.pitch
    number, bands = (band.top - blur.window.top) >> TILE_SHIFT, (blur.height - 2) // cells
    columns, margin = band.workspace, extent_of(taps) + STRIDE
    lines, gap = columns + (blocks * LANES + margin), blocks + margin
    for line in range(cells + 3):
        for block in range(margin):
            lines[line * gap - margin + block] = splat(0.0)
    for plane in range(blur.channels):
        downsample_x(band, blur, blur.first_channel + plane, columns)
        for block in range(blocks):
            transpose(columns + block * LANES, band.scratch, LANES)
            due = downsample(blur, band.scratch, 1, 0.0, lines + block, gap, (splat(0.0), splat(0.0)))
            lines[cells * gap + block], lines[(cells + 1) * gap + block] = due
        for line in range(cells + 2):
            out = blur.cells + (plane * blur.height + number * cells + line) * pitch
            if not 0 < line <= cells:
                out = blur.spills + ((plane * bands + number) * 2 + minimum(line, 1)) * pitch
            convolve(as_f32(lines + line * gap) + taps.first, 1, taps.weights, taps.count, as_floats(out), blocks)


@inlined
def cell_columns_of(band: Band, blur: DownsampledBlur) -> Pointer[Floats]:
    """Return this band's cell columns."""
    if not blur.cell_columns:
        return band.workspace
    return blur.cell_columns + ((band.top - blur.window.top) >> TILE_SHIFT) * blur.channels * blocks_in(blur) * LANES


@native
def blur_cells_y(band: Band, blur: DownsampledBlur) -> None:
    """Blur the band's cells along y, and upsample them to its cell columns."""
    blocks, cells, taps, pitch = blocks_in(blur), TILE >> blur.shift, blur.down, blur.pitch
    lines, gap = band.workspace + RGBA * blocks * LANES, blocks + STRIDE
    top = (band.top - blur.window.top) >> blur.shift
    for plane in range(blur.channels):
        for block in range(0, blocks, STRIDE):  # Going a stride at a time lets the lines share what is cached.
            source = blur.cells + (plane * blur.height * pitch + block * LANES)
            for line in range(cells + 2):
                start = top + line + taps.first
                first, end = maximum(-start, 0), minimum(blur.height - start, taps.count)
                rows, out = source + (start + first) * pitch, lines + (line * gap + block)
                for ahead in range(STRIDE, 2 * STRIDE):
                    prefetch(rows + ((end - first - 1) * pitch + ahead * LANES))
                convolve(rows, pitch, taps.weights + first, end - first, out, STRIDE)
        cell_columns = cell_columns_of(band, blur) + plane * blocks * LANES
        base = blur.base.channels[blur.first_channel + plane]
        for block in range(blocks):
            upsample(blur, lines + block, gap, band.scratch, 1)
            for row in range(TILE if base else 0):
                band.scratch[row] += base
            transpose(band.scratch, cell_columns + block * LANES, LANES)


@native
def upsample_tile(band: Band, blur: DownsampledBlur, left: int, out: Pointer[Column], color: Rgba) -> bool:
    """Upsample a tile to `out` and return False; or, if it is flat, write its colour to `color` and return True."""
    cell_columns = cell_columns_of(band, blur) + ((left - blur.window.left) >> blur.shift)
    size, flat = blocks_in(blur) * LANES, True
    for plane in range(blur.channels):
        cells = cell_columns + plane * size
        value = color.channels[plane] = as_f32(cells)[0]
        least = most = cells[0]
        for cell in range(1, (TILE >> blur.shift) + 2):
            least, most = minimum(least, cells[cell]), maximum(most, cells[cell])
        if not all_lanes(maximum(most - value, value - least) <= value * EVEN):
            flat = False
            break
    for plane in range(0 if flat else blur.channels):
        upsample(blur, cell_columns + plane * size, 1, as_floats(out) + plane, RGBA)
    return flat


@native
def upsample_band(band: Band, blur: DownsampledBlur) -> None:
    """Fill the band from its cell columns. It is opaque unless they have alpha."""
    level, color = band.levels[0], view(Rgba, band.scratch)
    level.opaque, color.channels[ALPHA_CHANNEL] = blur.channels == RGB, 1.0
    first, end = tiles_of(blur.window)
    for tile in range(first, end):
        if upsample_tile(band, blur, tile * TILE, level.columns + tile * TILE, color):
            make_flat(level, tile, color.channels)
        else:
            mark_materialised(fill_of(level, tile))


@native
def shade_blur(band: Band, item: DrawItem) -> int:
    """The shader that shows a wide blur in another pass. It upsamples only the tiles that are visible."""
    blur, color, source = view(DownsampledBlur, item.paint), view(Rgba, band.scratch), band.source
    if upsample_tile(band, blur, band.left & -TILE, source, color):
        if color.channels[blur.channels - 1] < INVISIBLE:
            return 0
        fill_tile(source, color)
    for x in range(TILE if blur.channels == 1 else 0):
        alpha = source[x].red
        for channel in range(RGBA):
            as_floats(source[x])[channel] = alpha * blur.color.channels[channel]
    return 1
