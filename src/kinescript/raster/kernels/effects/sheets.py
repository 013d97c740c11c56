"""Sets finished bands aside as a sheet, and reads them again."""

from kinescript.raster.band_layout import Band, Column, Level
from kinescript.raster.effect_layout import ALPHA_CHANNEL, MIXED, RGB, RGBA, Sheet, Tint
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.effects.tiles import is_flat, tiles_of
from kinescript.raster.kernels.lanes import clamp, spread
from kinescript.raster.kernels.memory import as_floats, as_words, null, prefetch, view
from kinescript.raster.kernels.pixels import wash_of
from kinescript.raster.kernels.planning import INVISIBLE
from kinescript.raster.layout import TILE, TILE_SHIFT, Item
from kinescript.raster.structs import LANES, Pointer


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
def copy_tile(target: Pointer[Column], source: Pointer[Column], channels: int) -> None:
    for x in range(TILE):
        for channel in range(channels):
            prefetch(as_floats(source[x + TILE]) + channel)
            as_floats(target[x])[channel] = as_floats(source[x])[channel]


@inlined
def fill_tile(target: Pointer[Column], tint: Tint) -> None:
    for channel in range(RGBA):
        value = spread(tint.channels[channel])
        for x in range(TILE):
            as_floats(target[x])[channel] = value


@native
def keep_band(band: Band, sheet: Sheet) -> None:
    """Without alphas, if it is opaque."""
    level = band.levels[0]
    first, end = tiles_of(sheet.window)
    for tile in range(first, end if sheet.window.top <= band.top < sheet.window.bottom else first):
        place = place_of(sheet, tile * TILE, band.top)
        note_tint(level, tile, sheet.tints[place])
        if is_mixed(sheet.tints[place]):
            copy_tile(sheet.columns + place * TILE, level.columns + tile * TILE, RGB if level.opaque else RGBA)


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
    if is_mixed(tint) or not (is_within or are_alike(tint, outside)) or (x1 - x0) * (y1 - y0) > (4 * TILE) ** 2:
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
        copy_tile(band.source, sheet.columns + place * TILE, RGBA)
    elif tint.channels[ALPHA_CHANNEL] < INVISIBLE:
        return 0
    else:
        fill_tile(band.source, tint)
    return 1
