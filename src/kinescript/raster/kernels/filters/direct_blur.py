"""The two stages of a narrow Gaussian blur, which convolves tiles at full resolution and skips flat areas.

The surface between the stages holds its tiles transposed, so both convolutions combine whole vectors.
"""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.filters import ALPHA_CHANNEL, MIXED, RGB, RGBA, DirectBlur, Rgba, Taps
from kinescript.raster.abi.geometry import TILE, TILE_SHIFT
from kinescript.raster.abi.structs import LANES, Floats, Pointer
from kinescript.raster.kernels.core.tiles import fill_of, mark_materialised
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import minimum, splat, transpose
from kinescript.raster.kernels.dsl.pointers import as_f32, as_floats, view
from kinescript.raster.kernels.filters.downsampled_blur import convolve
from kinescript.raster.kernels.filters.surfaces import (
    are_alike,
    common_color,
    is_mixed,
    pack_tile,
    place_of,
    read_part,
    record_color,
    words_at,
)
from kinescript.raster.kernels.filters.tiles import make_flat, tiles_of

LINE = 4 * TILE
"""The most vectors that a convolution reads for one tile."""


@inlined
def filter_line(line: Pointer[Floats], taps: Taps, out: Pointer[Floats]) -> None:
    """Convolve a line into one tile's worth of vectors, and transpose them."""
    convolve(as_f32(line), LANES, taps.weights, taps.count, out, TILE)
    transpose(out, out, LANES)


@inlined
def read_across(band: Band, colors: Pointer[Rgba], channel: int, left: int, right: int, out: Pointer[Floats]) -> None:
    columns, x = band.levels[0].columns, left
    while x < right:
        stop, color = minimum((x & -TILE) + TILE, right), colors[x >> TILE_SHIFT]
        if is_mixed(color):
            for column in range(x, stop):
                out[column - left] = as_floats(columns[column])[channel]
        else:
            for column in range(x, stop):
                out[column - left] = splat(color.channels[channel])
        x = stop


@native
def blur_x(band: Band, blur: DirectBlur) -> None:
    """Blur the band along x, into the surface."""
    surface, taps, line, planes = blur.picture, blur.across, band.workspace, band.workspace + LINE
    colors = view(Rgba, planes + RGBA * TILE) + 2
    first, end = tiles_of(surface.window)
    for tile in range(first - 2, end + 2):
        if first <= tile < end:
            record_color(band.levels[0], tile, colors[tile])
        else:
            colors[tile] = blur.outside
    for tile in range(first, end):
        left, place = tile * TILE + taps.first, place_of(surface, tile * TILE, band.top)
        right, color = left + TILE - 1 + taps.count, colors[left >> TILE_SHIFT]
        flat = not is_mixed(color)
        for other in range(left >> TILE_SHIFT, (right + TILE - 1) >> TILE_SHIFT):
            flat &= are_alike(colors[other], color)
        surface.colors[place] = color
        if not flat:
            surface.colors[place].channels[ALPHA_CHANNEL] = MIXED
            for channel in range(blur.first_channel, blur.first_channel + blur.channels):
                read_across(band, colors, channel, left, right, line)
                filter_line(line, taps, planes + channel * TILE)
            pack_tile(words_at(surface, place), planes, TILE, 1)


@native
def blur_y(band: Band, blur: DirectBlur) -> None:
    """Blur along y, into the band. The band is then opaque, unless alpha is among the blurred channels."""
    level, surface, taps, line, plane = band.levels[0], blur.picture, blur.down, band.workspace, band.workspace + LINE
    top, bottom = band.top + taps.first, band.top + taps.first + TILE - 1 + taps.count
    level.opaque = blur.channels == RGB
    first, end = tiles_of(surface.window)
    for tile in range(first, end):
        left = tile * TILE
        color = common_color(surface, blur.outside, left, top, left, bottom - 1)
        if color:
            make_flat(level, tile, color.channels)
            continue
        for channel in range(blur.first_channel, blur.first_channel + blur.channels):
            y = top
            while y < bottom:
                stop = minimum((y & -TILE) + TILE, bottom)
                read_part(surface, blur.outside, left, y, channel, y & (TILE - 1), stop - y, line + (y - top), 1)
                y = stop
            filter_line(line, taps, plane)
            for x in range(TILE):
                as_floats(level.columns[left + x])[channel] = plane[x]
        mark_materialised(fill_of(level, tile))
