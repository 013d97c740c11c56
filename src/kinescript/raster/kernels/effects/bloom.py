"""The last stage of bloom."""

from kinescript.raster.band_layout import Band, Column
from kinescript.raster.effect_layout import RGBA, Glow
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.effects.sheets import is_mixed, place_of, unpack_tile, words_at
from kinescript.raster.kernels.effects.tiles import is_flat, tiles_of
from kinescript.raster.kernels.lanes import fused, greater, saturate, spread
from kinescript.raster.kernels.memory import as_f32, as_floats
from kinescript.raster.kernels.pixels import settle_tile, wash_of
from kinescript.raster.layout import TILE
from kinescript.raster.structs import LANES


@inlined
def add_light(column: Column, picture: Column, gain: float, opaque: bool) -> None:
    red, green = saturate(fused(column.red, gain, picture.red)), saturate(fused(column.green, gain, picture.green))
    blue = saturate(fused(column.blue, gain, picture.blue))
    column.red, column.green, column.blue = red, green, blue
    if not opaque:  # Over transparency, the glow takes the least alpha that can carry its light.
        column.alpha = greater(greater(picture.alpha, red), greater(green, blue))


@native
def add_picture(band: Band, glow: Glow) -> None:
    """To a band that holds the picture's glow."""
    level, sheet, gain, opaque = band.levels[0], glow.picture, glow.gain, glow.opaque != 0
    first, end = tiles_of(sheet.window)
    for tile in range(first, end):
        place, columns = place_of(sheet, tile * TILE, band.top), level.columns + tile * TILE
        tint, picture, step = sheet.tints[place], band.tile, int(is_mixed(sheet.tints[place]))
        if step:
            unpack_tile(picture, words_at(sheet, place), TILE)
        else:
            for channel in range(RGBA):
                as_floats(picture)[channel] = spread(tint.channels[channel])
        if is_flat(level, tile) and not step:
            wash, column = wash_of(level, tile), picture[1]
            for channel in range(RGBA):
                as_floats(column)[channel] = spread(wash[channel * LANES])
            add_light(column, picture[0], gain, opaque)
            for channel in range(RGBA):
                wash[channel * LANES] = as_f32(column)[channel * LANES]
            continue
        settle_tile(level, tile)
        for x in range(TILE):
            add_light(columns[x], picture[x * step], gain, opaque)
    level.opaque = opaque
