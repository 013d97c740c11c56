"""Between bands and surfaces, the planar float images that glyphs are drawn to and moments are averaged in."""

from kinescript.raster.band_layout import Band, Level
from kinescript.raster.kernels.compiler import native
from kinescript.raster.kernels.lanes import (
    clamp,
    greater,
    lesser,
    load_where,
    ramp,
    spread,
    store_where,
    transpose,
)
from kinescript.raster.kernels.memory import as_floats, prefetch, take_tickets, view
from kinescript.raster.kernels.output import CHANNELS, pack
from kinescript.raster.kernels.pixels import ALPHA, KEEP, groups_in, place_level, settle_tile, wash_of, write_washed
from kinescript.raster.kernels.planning import INVISIBLE
from kinescript.raster.layout import NOT_PLAIN, TILE, TILE_SHIFT, Item, Pass
from kinescript.raster.structs import LANES

LOOK_AHEAD = 512
"""In pixels."""
NO_BACKDROP = (0.0, 0.0, 0.0, 0.0)
"""A surface has it in its pixels already."""


@native
def write_surface(band: Band) -> None:
    """Copy a finished band, over the backdrop, to the pass's surface."""
    job, level, pixels = band.job, band.levels[0], band.scratch
    window = job.window
    width, height = window.right - window.left, window.bottom - window.top
    rows = lesser(window.bottom - band.top, TILE)
    for channel in range(CHANNELS):
        plane = job.surface + ((channel * height + band.top - window.top) * width - window.left)
        backdrop = 0.0 if level.opaque else job.backdrop[channel]
        for tile in range(window.left >> TILE_SHIFT, (window.right + TILE - 1) >> TILE_SHIFT):
            wash, left = wash_of(level, tile), tile * TILE
            if wash[KEEP] < 0.0:
                settle_tile(level, tile)
            keep, flat = wash[KEEP], spread(wash[channel * LANES] + (1.0 - wash[ALPHA]) * backdrop)
            if level.opaque and channel == CHANNELS - 1:
                keep, flat = 0.0, spread(1.0)
            if keep:
                for x in range(TILE):
                    column = level.columns[left + x]
                    hidden = spread(0.0) if level.opaque else column.alpha * backdrop
                    pixels[x] = (as_floats(column)[channel] - hidden) * keep + flat
                transpose(pixels, pixels, TILE)
            for y in range(rows):
                row = pixels[y] if keep else flat
                prefetch(plane + (y * width + left + 2 * TILE))
                if left + TILE <= window.right:
                    as_floats(plane + (y * width + left))[0] = row
                else:
                    store_where(plane + (y * width + left), ramp() < window.right - left, row)


@native
def pack_surface(job: Pass) -> None:
    """Write the pass's surface to its output: the bands that no other thread has taken."""
    width, size = job.width, job.width * job.height
    while True:
        band = take_tickets(job.queue.next, 1)
        if band >= job.queue.end or job.queue.stopped:
            return
        end = lesser((band + 1) * TILE, job.height) * width
        for start in range(band * TILE * width, end, LANES):
            there, source = ramp() < end - start, job.surface + start
            for channel in range(CHANNELS):
                prefetch(source + (channel * size + LOOK_AHEAD))
            prefetch(job.output + (start + LOOK_AHEAD))
            red, green = load_where(as_floats(source), there), load_where(as_floats(source + size), there)
            blue, alpha = (
                load_where(as_floats(source + 2 * size), there),
                load_where(as_floats(source + 3 * size), there),
            )
            red, green, blue = greater(red, 0.0), greater(green, 0.0), greater(blue, 0.0)
            store_where(job.output + start, there, pack(red, green, blue, clamp(alpha, 0.0, 1.0), NO_BACKDROP))
        groups = groups_in(job.tiles)
        for group in range(band * groups, (band + 1) * groups):
            job.plain[group] = spread(NOT_PLAIN)


@native
def shade_store(band: Band, item: Item) -> int:
    """Show stored bands of the pass's own size, which `item.paint` points at."""
    job, level, start = band.job, view(Level, band.scratch), band.left & -TILE
    place_level(level, item.paint + band.index * job.band_size, job.tiles, False)
    wash, columns, source = wash_of(level, start >> TILE_SHIFT), level.columns + start, band.source
    if wash[KEEP] == 0.0 and wash[ALPHA] < INVISIBLE:
        return 0
    write_washed(source, columns, wash, False)
    return 1
