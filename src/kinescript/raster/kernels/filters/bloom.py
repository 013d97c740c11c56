"""The last stage of bloom, which adds the saved picture to its glow."""

from kinescript.raster.abi.bands import Band, Column
from kinescript.raster.abi.filters import RGBA, BloomSettings
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.structs import LANES
from kinescript.raster.kernels.core.tiles import fill_of, materialise_tile
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import fma, maximum, saturate, splat
from kinescript.raster.kernels.dsl.pointers import as_f32, as_floats
from kinescript.raster.kernels.filters.surfaces import is_mixed, place_of, unpack_tile, words_at
from kinescript.raster.kernels.filters.tiles import flat_or_materialise, tiles_of


@inlined
def add_light(column: Column, picture: Column, gain: float, opaque: bool) -> None:
    red, green = saturate(fma(column.red, gain, picture.red)), saturate(fma(column.green, gain, picture.green))
    blue = saturate(fma(column.blue, gain, picture.blue))
    column.red, column.green, column.blue = red, green, blue
    if not opaque:  # Over transparency, the glow takes the least alpha that can carry its light.
        column.alpha = maximum(maximum(picture.alpha, red), maximum(green, blue))


@native
def add_picture(band: Band, glow: BloomSettings) -> None:
    """Add the saved picture to a band that holds its blurred highlights."""
    level, surface, gain, opaque = band.levels[0], glow.picture, glow.gain, glow.opaque != 0
    first, end = tiles_of(surface.window)
    for tile in range(first, end):
        place, columns = place_of(surface, tile * TILE, band.top), level.columns + tile * TILE
        color, picture, step = surface.colors[place], band.tile, int(is_mixed(surface.colors[place]))
        if step:
            unpack_tile(picture, words_at(surface, place), TILE)
        else:
            for channel in range(RGBA):
                as_floats(picture)[channel] = splat(color.channels[channel])
        if flat_or_materialise(level, tile) and not step:
            fill, column = fill_of(level, tile), picture[1]
            for channel in range(RGBA):
                as_floats(column)[channel] = splat(as_f32(fill)[channel * LANES])
            add_light(column, picture[0], gain, opaque)
            for channel in range(RGBA):
                as_f32(fill)[channel * LANES] = as_f32(column)[channel * LANES]
            continue
        materialise_tile(level, tile)
        for x in range(TILE):
            add_light(columns[x], picture[x * step], gain, opaque)
    level.opaque = opaque
