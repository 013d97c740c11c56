"""The stages of a narrow blur, which filters tiles at full size, and only those near an edge.

The sheet between the two holds its tiles transposed, so both filters run from one vector to the next.
"""

from kinescript.raster.band_layout import Band
from kinescript.raster.effect_layout import ALPHA_CHANNEL, MIXED, RGB, RGBA, Softening, Taps, Tint
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.effects.blur import convolve
from kinescript.raster.kernels.effects.sheets import (
    are_alike,
    common_tint,
    is_mixed,
    note_tint,
    pack_tile,
    place_of,
    read_part,
    words_at,
)
from kinescript.raster.kernels.effects.tiles import make_flat, tiles_of
from kinescript.raster.kernels.lanes import lesser, spread, transpose
from kinescript.raster.kernels.memory import as_f32, as_floats, view
from kinescript.raster.kernels.pixels import mark_settled, wash_of
from kinescript.raster.layout import TILE, TILE_SHIFT
from kinescript.raster.structs import LANES, Floats, Pointer

LINE = 4 * TILE
"""The most vectors that a filter reads for one tile."""


@inlined
def filter_line(line: Pointer[Floats], taps: Taps, out: Pointer[Floats]) -> None:
    """Into a tile's worth of vectors, transposed."""
    convolve(as_f32(line), LANES, taps.weights, taps.count, out, TILE)
    transpose(out, out, LANES)


@inlined
def read_across(band: Band, tints: Pointer[Tint], channel: int, left: int, right: int, out: Pointer[Floats]) -> None:
    columns, x = band.levels[0].columns, left
    while x < right:
        stop, tint = lesser((x & -TILE) + TILE, right), tints[x >> TILE_SHIFT]
        if is_mixed(tint):
            for column in range(x, stop):
                out[column - left] = as_floats(columns[column])[channel]
        else:
            for column in range(x, stop):
                out[column - left] = spread(tint.channels[channel])
        x = stop


@native
def soften_across(band: Band, blur: Softening) -> None:
    sheet, taps, line, planes = blur.picture, blur.across, band.workspace, band.workspace + LINE
    tints = view(Tint, planes + RGBA * TILE) + 2
    first, end = tiles_of(sheet.window)
    for tile in range(first - 2, end + 2):
        if first <= tile < end:
            note_tint(band.levels[0], tile, tints[tile])
        else:
            tints[tile] = blur.outside
    for tile in range(first, end):
        left, place = tile * TILE + taps.first, place_of(sheet, tile * TILE, band.top)
        right, tint = left + TILE - 1 + taps.count, tints[left >> TILE_SHIFT]
        flat = not is_mixed(tint)
        for other in range(left >> TILE_SHIFT, (right + TILE - 1) >> TILE_SHIFT):
            flat &= are_alike(tints[other], tint)
        sheet.tints[place] = tint
        if not flat:
            sheet.tints[place].channels[ALPHA_CHANNEL] = MIXED
            for channel in range(blur.first_channel, blur.first_channel + blur.channels):
                read_across(band, tints, channel, left, right, line)
                filter_line(line, taps, planes + channel * TILE)
            pack_tile(words_at(sheet, place), planes, TILE, 1)


@native
def soften_down(band: Band, blur: Softening) -> None:
    """The band is then opaque, unless alpha is among the channels."""
    level, sheet, taps, line, plane = band.levels[0], blur.picture, blur.down, band.workspace, band.workspace + LINE
    top, bottom = band.top + taps.first, band.top + taps.first + TILE - 1 + taps.count
    level.opaque = blur.channels == RGB
    first, end = tiles_of(sheet.window)
    for tile in range(first, end):
        left = tile * TILE
        tint = common_tint(sheet, blur.outside, left, top, left, bottom - 1)
        if tint:
            make_flat(level, tile, tint.channels)
            continue
        for channel in range(blur.first_channel, blur.first_channel + blur.channels):
            y = top
            while y < bottom:
                stop = lesser((y & -TILE) + TILE, bottom)
                read_part(sheet, blur.outside, left, y, channel, y & (TILE - 1), stop - y, line + (y - top), 1)
                y = stop
            filter_line(line, taps, plane)
            for x in range(TILE):
                as_floats(level.columns[left + x])[channel] = plane[x]
        mark_settled(wash_of(level, tile))
