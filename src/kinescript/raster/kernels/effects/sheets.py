"""Sets finished bands aside as a sheet, and reads them again."""

from kinescript.raster.band_layout import Band, Column, Level
from kinescript.raster.effect_layout import ALPHA_CHANNEL, MIXED, RGBA, TILE_WORDS, Sheet, Tint
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.effects.maths import Pair
from kinescript.raster.kernels.effects.tiles import is_flat, tiles_of
from kinescript.raster.kernels.lanes import bits_of, clamp, fused, saturate, spread, to_floats
from kinescript.raster.kernels.memory import as_floats, as_words, null, prefetch, view
from kinescript.raster.kernels.output import ROUNDER
from kinescript.raster.kernels.pixels import wash_of
from kinescript.raster.kernels.planning import INVISIBLE
from kinescript.raster.layout import TILE, TILE_SHIFT, Item
from kinescript.raster.structs import LANES, Floats, Ints, Pointer

FULL = 0xFFFF
WIDEST_SEARCH = (4 * TILE) ** 2
"""In pixels."""


@inlined
def place_of(sheet: Sheet, x: int, y: int) -> int:
    """The number of the tile that holds a pixel of the window."""
    return ((y - sheet.window.top) >> TILE_SHIFT) * sheet.tiles + ((x - sheet.window.left) >> TILE_SHIFT)


@inlined
def is_mixed(tint: Tint) -> bool:
    return tint.channels[ALPHA_CHANNEL] == MIXED


@inlined
def note_tint(level: Level, tile: int, tint: Tint) -> None:
    if not is_flat(level, tile):
        tint.channels[ALPHA_CHANNEL] = MIXED
        return
    for channel in range(RGBA):
        tint.channels[channel] = wash_of(level, tile)[channel * LANES]
    if level.opaque:
        tint.channels[ALPHA_CHANNEL] = 1.0


@inlined
def joined(low: Floats, high: Floats) -> Ints:
    low, high = bits_of(fused(saturate(low), FULL, ROUNDER)), bits_of(fused(saturate(high), FULL, ROUNDER))
    return low & FULL | high << 16


@inlined
def halves(words: Ints) -> Pair:
    """From 0 to `FULL`."""
    return to_floats(words & FULL), to_floats(words >> 16)


@inlined
def put(column: Column, red: Floats, green: Floats, blue: Floats, alpha: Floats) -> None:
    """From channels that go up to `FULL`."""
    column.red, column.green = red * (1 / FULL), green * (1 / FULL)
    column.blue, column.alpha = blue * (1 / FULL), alpha * (1 / FULL)


@inlined
def words_at(sheet: Sheet, place: int) -> Pointer[Ints]:
    return sheet.words + place * TILE_WORDS


@inlined
def pack_tile(words: Pointer[Ints], pixels: Pointer[Floats], channel_step: int, step: int) -> None:
    for x in range(TILE):
        channels = pixels + x * step
        prefetch(words + (TILE_WORDS + 2 * x))
        prefetch(words + (TILE_WORDS + 2 * x + 1))
        words[2 * x] = joined(channels[0], channels[channel_step])
        words[2 * x + 1] = joined(channels[2 * channel_step], channels[3 * channel_step])


@inlined
def unpack_tile(columns: Pointer[Column], words: Pointer[Ints], count: int) -> None:
    for x in range(count):
        prefetch(words + (TILE_WORDS + 2 * x))
        prefetch(words + (TILE_WORDS + 2 * x + 1))
        (red, green), (blue, alpha) = halves(words[2 * x]), halves(words[2 * x + 1])
        put(columns[x], red, green, blue, alpha)


@inlined
def read_part(
    sheet: Sheet, outside: Tint, x: int, y: int, channel: int, first: int, count: int, out: Pointer[Floats], step: int
) -> None:
    """Some vectors of one channel of the tile that holds (x, y), to places that are `step` apart."""
    window, tint, place = sheet.window, outside, 0
    if window.left <= x & -TILE < window.right and window.top <= y & -TILE < window.bottom:
        place = place_of(sheet, x, y)
        tint = sheet.tints[place]
    if is_mixed(tint):
        words, shift = words_at(sheet, place) + (2 * first + (channel >> 1)), (channel & 1) * 16
        for index in range(count):
            prefetch(words + (TILE_WORDS + 2 * index))
            out[index * step] = to_floats(words[2 * index] >> shift & FULL) * (1 / FULL)
    else:
        for index in range(count):
            out[index * step] = spread(tint.channels[channel])


@inlined
def fill_tile(target: Pointer[Column], tint: Tint) -> None:
    for channel in range(RGBA):
        value = spread(tint.channels[channel])
        for x in range(TILE):
            as_floats(target[x])[channel] = value


@native
def keep_band(band: Band, sheet: Sheet) -> None:
    """If it is opaque, the alphas of its mixed tiles mean nothing."""
    level = band.levels[0]
    first, end = tiles_of(sheet.window)
    for tile in range(first, end if sheet.window.top <= band.top < sheet.window.bottom else first):
        place = place_of(sheet, tile * TILE, band.top)
        note_tint(level, tile, sheet.tints[place])
        if is_mixed(sheet.tints[place]):
            pack_tile(words_at(sheet, place), as_floats(level.columns + tile * TILE), 1, RGBA)


@inlined
def are_alike(one: Tint, other: Tint) -> bool:
    return as_words(one)[0] == as_words(other)[0] and as_words(one)[1] == as_words(other)[1]


@native
def common_tint(sheet: Sheet, outside: Tint, left: int, top: int, right: int, bottom: int) -> Tint:
    """The one colour of all the pixels from (left, top) to (right, bottom), or null if it is not known to have one."""
    window = sheet.window
    x0, x1 = clamp(left, window.left, window.right - 1), clamp(right, window.left, window.right - 1)
    y0, y1 = clamp(top, window.top, window.bottom - 1), clamp(bottom, window.top, window.bottom - 1)
    tint = sheet.tints[place_of(sheet, x0, y0)]
    is_within = x0 == left and x1 == right and y0 == top and y1 == bottom
    if is_mixed(tint) or not (is_within or are_alike(tint, outside)) or (x1 - x0) * (y1 - y0) > WIDEST_SEARCH:
        return null(Tint)
    for y in range(y0 & -TILE, y1 + 1, TILE):
        for place in range(place_of(sheet, x0, y), place_of(sheet, x1, y) + 1):
            if not are_alike(sheet.tints[place], tint):
                return null(Tint)
    return tint


@native
def shade_sheet(band: Band, item: Item) -> int:
    sheet = view(Sheet, item.paint)
    place = place_of(sheet, band.left, band.top)
    tint = sheet.tints[place]
    if is_mixed(tint):
        unpack_tile(band.source, words_at(sheet, place), TILE)
    elif tint.channels[ALPHA_CHANNEL] < INVISIBLE:
        return 0
    else:
        fill_tile(band.source, tint)
    return 1
