"""From a band's floats to rows of straight RGBA bytes."""

from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.lanes import every, greater, lesser, ramp, spread, store_where, to_ints, transpose, where
from kinescript.raster.kernels.memory import as_i32, as_ints
from kinescript.raster.kernels.pixels import ALPHA, BLUE, GREEN, KEEP, wash_of
from kinescript.raster.layout import NOT_PLAIN, TILE, TILE_SHIFT, Band
from kinescript.raster.structs import LANES, Floats, Ints, Pointer

CLEAR = 0.5 / 255
"""An alpha below this is written as 0, with no colour."""
OPAQUE = 1 - CLEAR / 8


@inlined
def to_byte(channel: Floats, scale: Floats) -> Ints:
    return to_ints(lesser(channel * scale + 0.5, 255.0))


@inlined
def pack(red: Floats, green: Floats, blue: Floats, alpha: Floats, backdrop: Pointer[float]) -> Ints:
    """Premultiplied pixels, over the backdrop, as little-endian RGBA."""
    behind = 1.0 - alpha
    red, green, blue = red + behind * backdrop[0], green + behind * backdrop[1], blue + behind * backdrop[2]
    scale, high = spread(255.0), spread(-1 << 24)
    if backdrop[3] < 1.0 and not every(alpha >= OPAQUE):
        alpha += behind * backdrop[3]
        high = to_byte(alpha, scale) << 24
        scale = where(alpha < CLEAR, 0.0, where(alpha >= OPAQUE, scale, scale / greater(alpha, CLEAR)))
    return to_byte(red, scale) | to_byte(green, scale) << 8 | to_byte(blue, scale) << 16 | high


@native
def write_bytes(band: Band) -> None:
    job, level = band.job, band.levels[0]
    width, height = job.width, lesser(job.height - band.top, TILE)
    plain, output = job.plain + band.index * job.tiles, job.output + band.top * width
    pixels, flat = as_ints(band.scratch), as_ints(band.scratch + TILE)
    backdrop = job.backdrop
    for tile in range(job.tiles):
        if tile & (LANES - 1) == 0:
            color = level.washes[tile >> TILE_SHIFT].color
            flat[0] = pack(color.red, color.green, color.blue, color.alpha, backdrop)
        wash, left = wash_of(level, tile), tile * TILE
        keep = wash[KEEP]
        if keep == 0.0:
            packed = as_i32(flat)[tile & (LANES - 1)] & 0xFFFFFFFF
            if plain[tile] == packed:
                continue
            plain[tile] = packed
            for y in range(TILE):
                pixels[y] = spread(packed)
        else:
            plain[tile] = NOT_PLAIN
            red, green, blue, alpha = wash[0], wash[GREEN], wash[BLUE], wash[ALPHA]
            for x in range(TILE):
                column = level.columns[left + x]
                r, g, b, a = column.red, column.green, column.blue, column.alpha
                if keep != 1.0:
                    r, g, b, a = r * keep + red, g * keep + green, b * keep + blue, a * keep + alpha
                pixels[x] = pack(r, g, b, a, backdrop)
            transpose(pixels)
        if left + TILE <= width:
            for y in range(height):
                as_ints(output + (y * width + left))[0] = pixels[y]
        else:
            for y in range(height):
                store_where(output + (y * width + left), ramp() < width - left, pixels[y])
