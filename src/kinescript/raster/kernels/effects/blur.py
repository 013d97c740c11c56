"""The stages of a wide blur: see `raster.effects.blur`.

Every filter runs from one vector to the next, never between lanes. So what goes across a band's columns is done before
it is transposed to rows, and what goes down is done after, when there is less of it.
"""

from kinescript.raster.band_layout import Band, Column
from kinescript.raster.effect_layout import ALPHA_CHANNEL, RGB, RGBA, STRIDE, Haze, Taps, Tint
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.effects.maths import Pair
from kinescript.raster.kernels.effects.sheets import fill_tile
from kinescript.raster.kernels.effects.tiles import is_flat, make_flat, tiles_of
from kinescript.raster.kernels.lanes import every, fused, greater, lesser, spread, transpose
from kinescript.raster.kernels.memory import as_f32, as_floats, prefetch, view
from kinescript.raster.kernels.pixels import mark_settled, wash_of
from kinescript.raster.kernels.planning import INVISIBLE
from kinescript.raster.layout import TILE, TILE_SHIFT, Item
from kinescript.raster.structs import F32, LANES, Floats, Pointer

SUMS = 3 * TILE
"""Where in a haze's spline the sums are."""
EVEN = 1e-5
"""Values that differ by less than this part of themselves are one colour."""


@inlined
def blocks_in(haze: Haze) -> int:
    """The vectors in a row of cells."""
    return (haze.width + LANES - 1) >> TILE_SHIFT


@inlined
def shrink(
    haze: Haze, source: Pointer[Floats], step: int, base: float, out: Pointer[Floats], gap: int, due: Pair
) -> Pair:
    """Add 16 vectors, `step` apart, to cells that are `gap` apart, from the one before their own.

    `due` is what the first two cells have so far. Gives the same for the last two, which it does not write.
    """
    before, own = due
    size = 1 << haze.shift
    for cell in range(TILE >> haze.shift):
        following = spread(0.0)
        for place in range(size):
            value, weights = source[(cell * size + place) * step] - base, haze.spline + 3 * place
            before, own = fused(value, weights[0], before), fused(value, weights[1], own)
            following = fused(value, weights[2], following)
        out[cell * gap], before, own = before, own, following
    return before, own


@inlined
def shrink_flat(haze: Haze, value: Floats, out: Pointer[Floats], due: Pair) -> Pair:
    before, own = due
    sums = haze.spline + SUMS
    for cell in range(TILE >> haze.shift):
        out[cell], before, own = fused(value, sums[0], before), fused(value, sums[1], own), value * sums[2]
    return before, own


@inlined
def enlarge(haze: Haze, cells: Pointer[Floats], gap: int, out: Pointer[Floats], step: int) -> None:
    """The reverse of `shrink`."""
    shift = haze.shift
    for cell in range(TILE >> shift):
        before, own, following = cells[cell * gap], cells[(cell + 1) * gap], cells[(cell + 2) * gap]
        for place in range(1 << shift):
            weights = haze.spline + 3 * place
            value = fused(before, weights[0], fused(own, weights[1], following * weights[2]))
            out[((cell << shift) + place) * step] = value


@native
def convolve(
    source: Pointer[F32], step: int, weights: Pointer[F32], count: int, out: Pointer[Floats], blocks: int
) -> None:
    """Add up `count` rows, which begin `step` floats apart."""
    for block in range(0, blocks, STRIDE):
        a = b = c = d = spread(0.0)
        for tap in range(count):
            row, weight = as_floats(source + tap * step) + block, spread(weights[tap])
            a, b = fused(row[0], weight, a), fused(row[1], weight, b)
            c, d = fused(row[2], weight, c), fused(row[3], weight, d)
        out[block], out[block + 1], out[block + 2], out[block + 3] = a, b, c, d


@inlined
def narrow_band(band: Band, haze: Haze, channel: int, columns: Pointer[Floats]) -> None:
    level, base, cells = band.levels[0], haze.base.channels[channel], TILE >> haze.shift
    first, end = tiles_of(haze.window)
    due = spread(0.0), spread(0.0)
    for tile in range(first, end):
        out = columns + (tile - first) * cells
        if is_flat(level, tile):
            due = shrink_flat(haze, spread(wash_of(level, tile)[channel * LANES]) - base, out, due)
        else:
            due = shrink(haze, as_floats(level.columns[tile * TILE]) + channel, RGBA, base, out, 1, due)
    columns[haze.width - 2], columns[haze.width - 1] = due
    for cell in range(haze.width, blocks_in(haze) * LANES):
        columns[cell] = spread(0.0)


@inlined
def extent_of(taps: Taps) -> int:
    """How far a filter reads to either side, in vectors."""
    return (greater(-taps.first, taps.first + taps.count) + LANES - 1) >> TILE_SHIFT


@native
def shrink_band(band: Band, haze: Haze) -> None:
    """Write the band's cells, blurred across."""
    blocks, cells, taps, pitch = blocks_in(haze), TILE >> haze.shift, haze.across, haze.pitch
    number, bands = (band.top - haze.window.top) >> TILE_SHIFT, (haze.height - 2) // cells
    columns, margin = band.workspace, extent_of(taps) + STRIDE
    lines, gap = columns + (blocks * LANES + margin), blocks + margin
    for line in range(cells + 3):
        for block in range(margin):
            lines[line * gap - margin + block] = spread(0.0)
    for plane in range(haze.channels):
        narrow_band(band, haze, haze.first_channel + plane, columns)
        for block in range(blocks):
            transpose(columns + block * LANES, band.scratch, LANES)
            due = shrink(haze, band.scratch, 1, 0.0, lines + block, gap, (spread(0.0), spread(0.0)))
            lines[cells * gap + block], lines[(cells + 1) * gap + block] = due
        for line in range(cells + 2):
            out = haze.cells + (plane * haze.height + number * cells + line) * pitch
            if not 0 < line <= cells:
                out = haze.spills + ((plane * bands + number) * 2 + lesser(line, 1)) * pitch
            convolve(as_f32(lines + line * gap) + taps.first, 1, taps.weights, taps.count, as_floats(out), blocks)


@inlined
def narrow_at(band: Band, haze: Haze) -> Pointer[Floats]:
    if not haze.narrow:
        return band.workspace
    return haze.narrow + ((band.top - haze.window.top) >> TILE_SHIFT) * haze.channels * blocks_in(haze) * LANES


@native
def blur_down(band: Band, haze: Haze) -> None:
    """Write the band's narrow columns."""
    blocks, cells, taps, pitch = blocks_in(haze), TILE >> haze.shift, haze.down, haze.pitch
    lines, gap = band.workspace + RGBA * blocks * LANES, blocks + STRIDE
    top = (band.top - haze.window.top) >> haze.shift
    for plane in range(haze.channels):
        for block in range(0, blocks, STRIDE):  # A stride at a time, so that the lines share what is in the cache.
            source = haze.cells + (plane * haze.height * pitch + block * LANES)
            for line in range(cells + 2):
                start = top + line + taps.first
                first, end = greater(-start, 0), lesser(haze.height - start, taps.count)
                rows, out = source + (start + first) * pitch, lines + (line * gap + block)
                for ahead in range(STRIDE, 2 * STRIDE):
                    prefetch(rows + ((end - first - 1) * pitch + ahead * LANES))
                convolve(rows, pitch, taps.weights + first, end - first, out, STRIDE)
        narrow, base = narrow_at(band, haze) + plane * blocks * LANES, haze.base.channels[haze.first_channel + plane]
        for block in range(blocks):
            enlarge(haze, lines + block, gap, band.scratch, 1)
            for row in range(TILE if base else 0):
                band.scratch[row] += base
            transpose(band.scratch, narrow + block * LANES, LANES)


@native
def widen_tile(band: Band, haze: Haze, left: int, out: Pointer[Column], tint: Tint) -> bool:
    """Write a tile's first channels to `out`; or else to `tint`, if it is flat, and then give True."""
    narrow = narrow_at(band, haze) + ((left - haze.window.left) >> haze.shift)
    size, flat = blocks_in(haze) * LANES, True
    for plane in range(haze.channels):
        cells = narrow + plane * size
        value = tint.channels[plane] = as_f32(cells)[0]
        least = most = cells[0]
        for cell in range(1, (TILE >> haze.shift) + 2):
            least, most = lesser(least, cells[cell]), greater(most, cells[cell])
        if not every(greater(most - value, value - least) <= value * EVEN):
            flat = False
            break
    for plane in range(0 if flat else haze.channels):
        enlarge(haze, narrow + plane * size, 1, as_floats(out) + plane, RGBA)
    return flat


@native
def widen_band(band: Band, haze: Haze) -> None:
    """Fill the band from its narrow columns. It is opaque unless they have alpha."""
    level, tint = band.levels[0], view(Tint, band.scratch)
    level.opaque, tint.channels[ALPHA_CHANNEL] = haze.channels == RGB, 1.0
    first, end = tiles_of(haze.window)
    for tile in range(first, end):
        if widen_tile(band, haze, tile * TILE, level.columns + tile * TILE, tint):
            make_flat(level, tile, tint.channels)
        else:
            mark_settled(wash_of(level, tile))


@native
def shade_haze(band: Band, item: Item) -> int:
    haze, tint, source = view(Haze, item.paint), view(Tint, band.scratch), band.source
    if widen_tile(band, haze, band.left & -TILE, source, tint):
        if tint.channels[haze.channels - 1] < INVISIBLE:
            return 0
        fill_tile(source, tint)
    for x in range(TILE if haze.channels == 1 else 0):
        alpha = source[x].red
        for channel in range(RGBA):
            as_floats(source[x])[channel] = alpha * haze.color.channels[channel]
    return 1
