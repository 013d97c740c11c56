"""From a band's floats to rows of straight RGBA bytes."""

from kinescript.raster.band_layout import Band, Column
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.lanes import every, greater, lesser, ramp, spread, store_where, to_ints, transpose, where
from kinescript.raster.kernels.memory import as_floats, as_i32, as_ints, prefetch
from kinescript.raster.kernels.pixels import ALPHA, BLUE, GREEN, KEEP, groups_in, striped_row, wash_of
from kinescript.raster.layout import NOT_PLAIN, TILE, Pass
from kinescript.raster.structs import F32, LANES, Floats, Ints, Pointer

CLEAR = 0.5 / 255
"""An alpha below this is written as 0, with no colour."""
OPAQUE = 1 - CLEAR / 8
CHANNELS = 4
LOOK_AHEAD = 2 * TILE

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
def fetch_column(column: Column, channels: int) -> None:
    for channel in range(channels):
        prefetch(as_floats(column) + channel)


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
        fetch_column(columns[x + TILE], CHANNELS)
        hidden = column.alpha
        r, g = column.red - hidden * backdrop[0], column.green - hidden * backdrop[1]
        b = column.blue - hidden * backdrop[2]
        pixels[x] = join(r * scale + red, g * scale + green, b * scale + blue, spread(255))


@inlined
def pack_opaque_tile(pixels: Pointer[Ints], columns: Pointer[Column], wash: Pointer[F32]) -> None:
    scale, red, green, blue = 255 * wash[KEEP], 255 * wash[0] + 0.5, 255 * wash[GREEN] + 0.5, 255 * wash[BLUE] + 0.5
    for x in range(TILE):
        column = columns[x]
        fetch_column(columns[x + TILE], CHANNELS - 1)
        r, g, b = column.red * scale + red, column.green * scale + green, column.blue * scale + blue
        pixels[x] = join(r, g, b, spread(255))


@native
def write_bytes(band: Band) -> None:
    job, level = band.job, band.levels[0]
    groups, backdrop = groups_in(job.tiles), backdrop_of(job)
    plain, before = job.plain + band.index * groups, as_ints(band.scratch + TILE)
    for group in range(groups):
        wash = level.washes[group]
        color, is_flat = wash.color, wash.keep == 0.0
        flat = pack(color.red, color.green, color.blue, color.alpha, backdrop)
        if every(is_flat & (flat == plain[group])):
            continue
        before[0], plain[group] = plain[group], where(is_flat, flat, NOT_PLAIN)
        for lane in range(lesser(job.tiles - group * LANES, LANES)):
            packed = as_i32(plain + group)[lane]
            if packed == NOT_PLAIN or packed != as_i32(before)[lane]:
                write_tile(band, group * LANES + lane, packed, backdrop)


@inlined
def write_tile(band: Band, tile: int, packed: int, backdrop: Backdrop) -> None:
    job, level, pixels, left = band.job, band.levels[0], as_ints(band.scratch), tile * TILE
    width, height = job.width, lesser(job.height - band.top, TILE)
    output = job.output + (band.top * width + left)
    for y in range(TILE):  # The processor does not foresee sixteen rows being written at once.
        prefetch(output + (y * width + LOOK_AHEAD))
    wash, columns, is_whole = wash_of(level, tile), level.columns + left, left + TILE <= width and height == TILE
    if wash[KEEP] <= 0.0:
        row = spread(packed)
        if packed == NOT_PLAIN:
            red, green, blue, alpha = striped_row(columns[0], wash)
            row = pack(red, green, blue, alpha, backdrop)
        for y in range(height):
            if is_whole:
                as_ints(output + y * width)[0] = row
            else:
                store_where(output + y * width, ramp() < width - left, row)
        return
    if level.opaque:
        pack_opaque_tile(pixels, columns, wash)
    else:
        pack_tile(pixels, columns, wash, backdrop)
    if is_whole:
        transpose(pixels, output, width)
    else:
        transpose(pixels, pixels, TILE)
        for y in range(height):
            store_where(output + y * width, ramp() < width - left, pixels[y])
