"""From a band's floats to rows of straight RGBA bytes."""

from kinescript.raster.band_layout import Band, Column
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.lanes import every, greater, lesser, ramp, spread, store_where, to_ints, transpose, where
from kinescript.raster.kernels.memory import as_i32, as_ints, prefetch
from kinescript.raster.kernels.pixels import ALPHA, BLUE, GREEN, KEEP, wash_of
from kinescript.raster.layout import NOT_PLAIN, TILE, TILE_SHIFT, Pass
from kinescript.raster.structs import F32, LANES, Floats, Ints, Pointer

CLEAR = 0.5 / 255
"""An alpha below this is written as 0, with no colour."""
OPAQUE = 1 - CLEAR / 8

Backdrop = tuple[float, float, float, float]


@inlined
def backdrop_of(job: Pass) -> Backdrop:
    return job.backdrop[0], job.backdrop[1], job.backdrop[2], job.backdrop[3]


@inlined
def join(red: Floats, green: Floats, blue: Floats, alpha: Ints) -> Ints:
    """Little-endian RGBA, from channels that go up to 255 and have had a half added."""
    low = to_ints(lesser(red, 255.0)) | to_ints(lesser(green, 255.0)) << 8
    return low | to_ints(lesser(blue, 255.0)) << 16 | alpha << 24


@inlined
def pack(red: Floats, green: Floats, blue: Floats, alpha: Floats, backdrop: Backdrop) -> Ints:
    """Premultiplied pixels, over the backdrop, as straight bytes."""
    behind = 1.0 - alpha
    red, green, blue = red + behind * backdrop[0], green + behind * backdrop[1], blue + behind * backdrop[2]
    scale, high = spread(255.0), spread(255)
    if backdrop[3] < 1.0 and not every(alpha >= OPAQUE):
        alpha += behind * backdrop[3]
        high = to_ints(lesser(alpha * scale + 0.5, 255.0))
        scale = where(alpha < CLEAR, 0.0, where(alpha >= OPAQUE, scale, scale / greater(alpha, CLEAR)))
    return join(red * scale + 0.5, green * scale + 0.5, blue * scale + 0.5, high)


@inlined
def pack_tile(pixels: Pointer[Ints], columns: Pointer[Column], wash: Pointer[F32], backdrop: Backdrop) -> None:
    red, green, blue, alpha, keep = wash[0], wash[GREEN], wash[BLUE], wash[ALPHA], wash[KEEP]
    if backdrop[3] < 1.0:
        for x in range(TILE):
            column = columns[x]
            r, g, b = column.red * keep + red, column.green * keep + green, column.blue * keep + blue
            pixels[x] = pack(r, g, b, column.alpha * keep + alpha, backdrop)
        return
    # Over an opaque backdrop, all that happens to a channel is linear.
    scale, behind = 255 * keep, 1 - alpha
    red, green = 255 * (red + behind * backdrop[0]) + 0.5, 255 * (green + behind * backdrop[1]) + 0.5
    blue = 255 * (blue + behind * backdrop[2]) + 0.5
    for x in range(TILE):
        column = columns[x]
        hidden = column.alpha
        r, g = column.red - hidden * backdrop[0], column.green - hidden * backdrop[1]
        b = column.blue - hidden * backdrop[2]
        pixels[x] = join(r * scale + red, g * scale + green, b * scale + blue, spread(255))


@native
def write_bytes(band: Band) -> None:
    job, level = band.job, band.levels[0]
    width, height, backdrop = job.width, lesser(job.height - band.top, TILE), backdrop_of(job)
    plain, output = job.plain + band.index * job.tiles, job.output + band.top * width
    pixels, flat = as_ints(band.scratch), as_ints(band.scratch + TILE)
    for tile in range(job.tiles):
        if tile & (LANES - 1) == 0:
            color = level.washes[tile >> TILE_SHIFT].color
            flat[0] = pack(color.red, color.green, color.blue, color.alpha, backdrop)
        wash, left = wash_of(level, tile), tile * TILE
        if wash[KEEP] == 0.0:
            packed = as_i32(flat)[tile & (LANES - 1)] & 0xFFFFFFFF
            if plain[tile] == packed:
                continue
            plain[tile] = packed
            for y in range(TILE):
                pixels[y] = spread(packed)
        else:
            plain[tile] = NOT_PLAIN
            for y in range(TILE):  # The processor does not foresee sixteen rows being written at once.
                prefetch(output + (y * width + left + TILE))
            pack_tile(pixels, level.columns + left, wash, backdrop)
            transpose(pixels)
        if left + TILE <= width and height == TILE:
            for y in range(TILE):
                as_ints(output + (y * width + left))[0] = pixels[y]
        else:
            for y in range(height):
                store_where(output + (y * width + left), ramp() < width - left, pixels[y])
