"""Converts a finished band from columns of premultiplied floats to rows of straight RGBA bytes.

Tiles are examined in *groups* of 16, one in each lane, so that most flat ones are skipped without a branch each.
"""

from kinescript.raster.abi.bands import Band, Column, Level, TileFill, TileForm
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.passes import NOT_FLAT, RenderPass
from kinescript.raster.abi.structs import LANES, Floats, Ints, Pointer
from kinescript.raster.kernels.core.tiles import constant_y_row, expand_tile, fill_of, groups_in, mask_ramp
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import (
    all_lanes,
    bits_of,
    fma,
    iota,
    lowest_bit,
    masked_store,
    maximum,
    minimum,
    movemask,
    splat,
    transpose,
    where,
)
from kinescript.raster.kernels.dsl.pointers import as_floats, as_i32, as_ints, prefetch

CLEAR = 0.5 / 255
"""An alpha below this is written as 0, with no colour."""
OPAQUE = 1 - CLEAR / 8
CHANNELS = 4
WHOLE_GROUP = (1 << LANES) - 1
LOOK_AHEAD = 2 * TILE
BYTE_SCALE = 255.0001
"""This is a little over 255, so that a half rounds up."""
ROUNDER = 2.0**23
"""Adding this to a float32 leaves the nearest whole number in its low bits."""

Backdrop = tuple[float, float, float, float]


@inlined
def backdrop_of(rpass: RenderPass) -> Backdrop:
    return rpass.backdrop[0], rpass.backdrop[1], rpass.backdrop[2], rpass.backdrop[3]


@inlined
def to_byte(channel: Floats) -> Ints:
    """Quantise a channel, which must be above -0.0009, to the low byte. The top byte is junk, and the rest zero."""
    byte: Ints = bits_of(fma(minimum(channel, 1.0), BYTE_SCALE, ROUNDER))
    return byte


@inlined
def join(red: Floats, green: Floats, blue: Floats) -> Ints:
    """Pack three channels as opaque little-endian RGBA."""
    return to_byte(red) | to_byte(green) << 8 | to_byte(blue) << 16 | 0xFF << 24


@inlined
def pack(red: Floats, green: Floats, blue: Floats, alpha: Floats, backdrop: Backdrop) -> Ints:
    """Composite premultiplied pixels over the backdrop, and pack them as straight RGBA."""
    behind = 1.0 - alpha
    red, green, blue = (fma(behind, backdrop[0], red), fma(behind, backdrop[1], green), fma(behind, backdrop[2], blue))
    if backdrop[3] >= 1.0 or all_lanes(alpha >= OPAQUE):
        return join(red, green, blue)
    alpha = fma(behind, backdrop[3], alpha)
    scale = where(alpha < CLEAR, 0.0, where(alpha >= OPAQUE, 1.0, 1.0 / maximum(alpha, CLEAR)))
    return join(red * scale, green * scale, blue * scale) & 0xFFFFFF | to_byte(alpha) << 24


@inlined
def pack_tile(pixels: Pointer[Ints], columns: Pointer[Column], fill: TileFill, backdrop: Backdrop) -> None:
    red, green, blue, alpha, keep = fill.red, fill.green, fill.blue, fill.alpha, fill.keep
    for x in range(TILE):
        column = columns[x]
        for channel in range(CHANNELS):  # Retained bands are seldom in the cache.
            prefetch(as_floats(columns[x + TILE]) + channel)
        r, g, b = fma(column.red, keep, red), fma(column.green, keep, green), fma(column.blue, keep, blue)
        pixels[x] = pack(r, g, b, fma(column.alpha, keep, alpha), backdrop)


@inlined
def pack_opaque_tile(pixels: Pointer[Ints], columns: Pointer[Column], fill: TileFill) -> None:
    red, green, blue, keep = fill.red, fill.green, fill.blue, fill.keep
    if fill.form == TileForm.MATERIALISED:
        for x in range(TILE):
            pixels[x] = join(columns[x].red, columns[x].green, columns[x].blue)
    else:
        for x in range(TILE):
            column = columns[x]
            pixels[x] = join(fma(column.red, keep, red), fma(column.green, keep, green), fma(column.blue, keep, blue))


@inlined
def pack_mask_tile(pixels: Pointer[Ints], level: Level, tile: int) -> None:
    masks, (r, g, b, red, green, blue) = level.masks + tile * TILE, mask_ramp(level, tile)
    for x in range(TILE):
        pixels[x] = join(fma(masks[x], red, r), fma(masks[x], green, g), fma(masks[x], blue, b))


@native
def write_bytes(band: Band) -> None:
    """Write the band to the frame buffer, except for tiles that are unchanged or already have their flat colour."""
    rpass, level = band.rpass, band.levels[0]
    groups, backdrop = groups_in(rpass.tiles), backdrop_of(rpass)
    flat_colors = rpass.flat_colors + band.index * groups
    for group in range(groups):
        fills = level.fills[group]
        color, is_flat = fills.color, fills.form == TileForm.FLAT
        flat = pack(color.red, color.green, color.blue, color.alpha, backdrop)
        wanted = (flat != flat_colors[group]) | (fills.form != TileForm.FLAT)
        if rpass.fingerprints:
            wanted &= as_ints(band.unchanged)[group] == 0
        flat_colors[group] = where(wanted, where(is_flat, flat, NOT_FLAT), flat_colors[group])
        lanes = movemask(wanted & (iota() < rpass.tiles - group * LANES))
        if (
            lanes == WHOLE_GROUP
            and all_lanes(is_flat & (flat == as_i32(flat_colors + group)[0]))
            and fill_group(band, group, flat)
        ):
            continue
        while lanes:
            lane, lanes = lowest_bit(lanes), lanes & (lanes - 1)
            write_tile(band, group * LANES + lane, as_i32(flat_colors + group)[lane], backdrop)


@inlined
def fill_group(band: Band, group: int, pixels: Ints) -> bool:
    """Write 16 tiles of one colour row by row, which is faster. Returns False if they overhang the frame."""
    rpass, left = band.rpass, group * LANES * TILE
    if left + LANES * TILE > rpass.width:
        return False
    for y in range(band.top, minimum(band.top + TILE, rpass.height)):
        row = as_ints(rpass.output + (y * rpass.width + left))
        for tile in range(LANES):
            row[tile] = pixels
    return True


@inlined
def write_tile(band: Band, tile: int, packed: int, backdrop: Backdrop) -> None:
    """Write one tile, in whatever form it is. `packed` is its flat colour, or `NOT_FLAT`."""
    rpass, level, pixels, left = band.rpass, band.levels[0], as_ints(band.scratch), tile * TILE
    width, height = rpass.width, minimum(rpass.height - band.top, TILE)
    output = rpass.output + (band.top * width + left)
    for y in range(TILE):  # The hardware prefetcher does not follow sixteen rows at once.
        prefetch(output + (y * width + LOOK_AHEAD))
    fill, columns, is_whole = fill_of(level, tile), level.columns + left, left + TILE <= width and height == TILE
    if fill.form == TileForm.FLAT or fill.form == TileForm.CONSTANT_Y:
        row = splat(packed)
        if packed == NOT_FLAT:
            red, green, blue, alpha = constant_y_row(columns[0], fill)
            row = pack(red, green, blue, alpha, backdrop)
        for y in range(height):
            if is_whole:
                as_ints(output + y * width)[0] = row
            else:
                masked_store(output + y * width, iota() < width - left, row)
        return
    if fill.form == TileForm.CONSTANT_X and is_whole:
        pixels[0] = join(columns[0].red, columns[0].green, columns[0].blue)
        for y in range(TILE):
            as_ints(output + y * width)[0] = splat(as_i32(pixels)[y])
        return
    if fill.form == TileForm.CONSTANT_X:
        expand_tile(level, tile)
    if fill.form == TileForm.MASK:
        pack_mask_tile(pixels, level, tile)
    elif level.opaque:
        pack_opaque_tile(pixels, columns, fill)
    else:
        pack_tile(pixels, columns, fill, backdrop)
    if is_whole:
        transpose(pixels, output, width)
    else:
        transpose(pixels, pixels, TILE)
        for y in range(height):
            masked_store(output + y * width, iota() < width - left, pixels[y])
