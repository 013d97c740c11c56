"""Moves pixels between bands and planar float images, which glyph masks and motion blur are computed in."""

from kinescript.raster.abi.bands import Band, Level, TileForm
from kinescript.raster.abi.geometry import TILE, TILE_SHIFT
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.passes import NOT_FLAT, RenderPass
from kinescript.raster.abi.structs import LANES
from kinescript.raster.kernels.core.bins import INVISIBLE
from kinescript.raster.kernels.core.tiles import fill_of, groups_in, materialise_tile, place_level, resolve_tile
from kinescript.raster.kernels.dsl.compiler import native
from kinescript.raster.kernels.dsl.lanes import (
    clamp,
    iota,
    masked_load,
    masked_store,
    maximum,
    minimum,
    splat,
    transpose,
)
from kinescript.raster.kernels.dsl.pointers import as_f32, as_floats, fetch_add, prefetch, view
from kinescript.raster.kernels.fine.output import CHANNELS, pack

LOOK_AHEAD = 512
"""`pack_planar` prefetches this many pixels ahead."""
NO_BACKDROP = (0.0, 0.0, 0.0, 0.0)
"""A planar image already has the backdrop in its pixels."""


@native
def write_planar(band: Band) -> None:
    """Composite a finished band over the backdrop, and write it to the pass's planar image."""
    rpass, level, pixels = band.rpass, band.levels[0], band.scratch
    window = rpass.window
    width, height = window.right - window.left, window.bottom - window.top
    rows = minimum(window.bottom - band.top, TILE)
    for channel in range(CHANNELS):
        plane = rpass.planar + ((channel * height + band.top - window.top) * width - window.left)
        backdrop = 0.0 if level.opaque else rpass.backdrop[channel]
        for tile in range(window.left >> TILE_SHIFT, (window.right + TILE - 1) >> TILE_SHIFT):
            fill, left = fill_of(level, tile), tile * TILE
            if fill.form == TileForm.CONSTANT_Y:
                materialise_tile(level, tile)
            keep, flat = fill.keep, splat(as_f32(fill)[channel * LANES] + (1.0 - fill.alpha) * backdrop)
            if level.opaque and channel == CHANNELS - 1:
                keep, flat = 0.0, splat(1.0)
            if keep:
                for x in range(TILE):
                    column = level.columns[left + x]
                    hidden = splat(0.0) if level.opaque else column.alpha * backdrop
                    pixels[x] = (as_floats(column)[channel] - hidden) * keep + flat
                transpose(pixels, pixels, TILE)
            for y in range(rows):
                row = pixels[y] if keep else flat
                prefetch(plane + (y * width + left + 2 * TILE))
                if left + TILE <= window.right:
                    as_floats(plane + (y * width + left))[0] = row
                else:
                    masked_store(plane + (y * width + left), iota() < window.right - left, row)


@native
def pack_planar(rpass: RenderPass) -> None:
    """Convert the pass's planar image to the bytes of its output, sharing the bands with other threads."""
    width, size = rpass.width, rpass.width * rpass.height
    while True:
        band = fetch_add(rpass.queue.next, 1)
        if band >= rpass.queue.end or rpass.queue.stopped:
            return
        end = minimum((band + 1) * TILE, rpass.height) * width
        for start in range(band * TILE * width, end, LANES):
            there, source = iota() < end - start, rpass.planar + start
            for channel in range(CHANNELS):
                prefetch(source + (channel * size + LOOK_AHEAD))
            prefetch(rpass.output + (start + LOOK_AHEAD))
            red, green = masked_load(as_floats(source), there), masked_load(as_floats(source + size), there)
            blue = masked_load(as_floats(source + 2 * size), there)
            alpha = masked_load(as_floats(source + 3 * size), there)
            red, green, blue = maximum(red, 0.0), maximum(green, 0.0), maximum(blue, 0.0)
            masked_store(rpass.output + start, there, pack(red, green, blue, clamp(alpha, 0.0, 1.0), NO_BACKDROP))
        groups = groups_in(rpass.tiles)
        for group in range(band * groups, (band + 1) * groups):
            rpass.flat_colors[group] = splat(NOT_FLAT)


@native
def shade_retained(band: Band, item: DrawItem) -> int:
    """The shader that shows retained bands of the pass's own size, which `item.paint` points at."""
    rpass, level, start = band.rpass, view(Level, band.scratch), band.left & -TILE
    place_level(level, item.paint + band.index * rpass.band_size, rpass.tiles, False)
    fill, columns, source = fill_of(level, start >> TILE_SHIFT), level.columns + start, band.source
    if fill.form == TileForm.FLAT and fill.alpha < INVISIBLE:
        return 0
    resolve_tile(source, columns, fill, False)
    return 1
