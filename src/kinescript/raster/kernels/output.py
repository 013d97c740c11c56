"""From a band's floats to rows of straight RGBA bytes."""

from kinescript.raster.band_layout import LAYERED, TINTED, Band, Column, Level
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.lanes import (
    bits_of,
    every,
    fused,
    greater,
    lanes_of,
    lesser,
    lowest_bit,
    ramp,
    spread,
    store_where,
    transpose,
    where,
)
from kinescript.raster.kernels.memory import as_floats, as_i32, as_ints, prefetch
from kinescript.raster.kernels.pixels import (
    ALPHA,
    BLUE,
    GREEN,
    KEEP,
    groups_in,
    settle_compact,
    striped_row,
    tint_of,
    wash_of,
)
from kinescript.raster.layout import NOT_PLAIN, TILE, Pass
from kinescript.raster.structs import F32, LANES, Floats, Ints, Pointer

CLEAR = 0.5 / 255
"""An alpha below this is written as 0, with no colour."""
OPAQUE = 1 - CLEAR / 8
CHANNELS = 4
WHOLE_GROUP = (1 << LANES) - 1
LOOK_AHEAD = 2 * TILE
LEVELS = 255.0001
"""A little over, so that a half rounds up."""
ROUNDER = 2.0**23
"""Added to a float32, it leaves the nearest whole number in the low bits."""

Backdrop = tuple[float, float, float, float]


@inlined
def backdrop_of(job: Pass) -> Backdrop:
    return job.backdrop[0], job.backdrop[1], job.backdrop[2], job.backdrop[3]


@inlined
def level_of(channel: Floats) -> Ints:
    """A channel's byte, then two zeros, then a byte that means nothing. The channel must not be below -0.0009."""
    level: Ints = bits_of(fused(lesser(channel, 1.0), LEVELS, ROUNDER))
    return level


@inlined
def join(red: Floats, green: Floats, blue: Floats) -> Ints:
    """Little-endian RGBA, opaque."""
    return level_of(red) | level_of(green) << 8 | level_of(blue) << 16 | 0xFF << 24


@inlined
def pack(red: Floats, green: Floats, blue: Floats, alpha: Floats, backdrop: Backdrop) -> Ints:
    """Premultiplied pixels, over the backdrop, as straight bytes."""
    behind = 1.0 - alpha
    red, green, blue = (
        fused(behind, backdrop[0], red),
        fused(behind, backdrop[1], green),
        fused(behind, backdrop[2], blue),
    )
    if backdrop[3] >= 1.0 or every(alpha >= OPAQUE):
        return join(red, green, blue)
    alpha = fused(behind, backdrop[3], alpha)
    scale = where(alpha < CLEAR, 0.0, where(alpha >= OPAQUE, 1.0, 1.0 / greater(alpha, CLEAR)))
    return join(red * scale, green * scale, blue * scale) & 0xFFFFFF | level_of(alpha) << 24


@inlined
def pack_tile(pixels: Pointer[Ints], columns: Pointer[Column], wash: Pointer[F32], backdrop: Backdrop) -> None:
    red, green, blue, alpha, keep = wash[0], wash[GREEN], wash[BLUE], wash[ALPHA], wash[KEEP]
    for x in range(TILE):
        column = columns[x]
        for channel in range(CHANNELS):  # Stored bands are seldom in the cache.
            prefetch(as_floats(columns[x + TILE]) + channel)
        r, g, b = fused(column.red, keep, red), fused(column.green, keep, green), fused(column.blue, keep, blue)
        pixels[x] = pack(r, g, b, fused(column.alpha, keep, alpha), backdrop)


@inlined
def pack_opaque_tile(pixels: Pointer[Ints], columns: Pointer[Column], wash: Pointer[F32]) -> None:
    red, green, blue, keep = wash[0], wash[GREEN], wash[BLUE], wash[KEEP]
    if keep == 1.0:
        for x in range(TILE):
            pixels[x] = join(columns[x].red, columns[x].green, columns[x].blue)
    else:
        for x in range(TILE):
            column = columns[x]
            pixels[x] = join(
                fused(column.red, keep, red), fused(column.green, keep, green), fused(column.blue, keep, blue)
            )


@inlined
def pack_tinted_tile(pixels: Pointer[Ints], level: Level, tile: int) -> None:
    tints, (r, g, b, red, green, blue) = level.tints + tile * TILE, tint_of(level, tile)
    for x in range(TILE):
        pixels[x] = join(fused(tints[x], red, r), fused(tints[x], green, g), fused(tints[x], blue, b))


@native
def write_bytes(band: Band) -> None:
    job, level = band.job, band.levels[0]
    groups, backdrop = groups_in(job.tiles), backdrop_of(job)
    plain = job.plain + band.index * groups
    for group in range(groups):
        wash = level.washes[group]
        color, is_flat = wash.color, wash.keep == 0.0
        flat = pack(color.red, color.green, color.blue, color.alpha, backdrop)
        wanted = (flat != plain[group]) | (wash.keep != 0.0)
        if job.fingerprints:
            wanted &= as_ints(band.unchanged)[group] == 0
        plain[group] = where(wanted, where(is_flat, flat, NOT_PLAIN), plain[group])
        lanes = lanes_of(wanted & (ramp() < job.tiles - group * LANES))
        if (
            lanes == WHOLE_GROUP
            and every(is_flat & (flat == as_i32(plain + group)[0]))
            and fill_group(band, group, flat)
        ):
            continue
        while lanes:
            lane, lanes = lowest_bit(lanes), lanes & (lanes - 1)
            write_tile(band, group * LANES + lane, as_i32(plain + group)[lane], backdrop)


@inlined
def fill_group(band: Band, group: int, pixels: Ints) -> bool:
    """Write sixteen tiles of one colour, row by row, which memory takes faster. Tells whether they were all whole."""
    job, left = band.job, group * LANES * TILE
    if left + LANES * TILE > job.width:
        return False
    for y in range(band.top, lesser(band.top + TILE, job.height)):
        row = as_ints(job.output + (y * job.width + left))
        for tile in range(LANES):
            row[tile] = pixels
    return True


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
    if wash[KEEP] == LAYERED and is_whole:
        pixels[0] = join(columns[0].red, columns[0].green, columns[0].blue)
        for y in range(TILE):
            as_ints(output + y * width)[0] = spread(as_i32(pixels)[y])
        return
    if wash[KEEP] == LAYERED:
        settle_compact(level, tile)
    if wash[KEEP] == TINTED:
        pack_tinted_tile(pixels, level, tile)
    elif level.opaque:
        pack_opaque_tile(pixels, columns, wash)
    else:
        pack_tile(pixels, columns, wash, backdrop)
    if is_whole:
        transpose(pixels, output, width)
    else:
        transpose(pixels, pixels, TILE)
        for y in range(height):
            store_where(output + y * width, ramp() < width - left, pixels[y])
