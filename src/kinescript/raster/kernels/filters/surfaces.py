"""Saves finished bands to an `OffscreenSurface`, and reads them back."""

from kinescript.raster.abi.bands import Band, Column, Level
from kinescript.raster.abi.filters import ALPHA_CHANNEL, MIXED, RGBA, TILE_WORDS, OffscreenSurface, Rgba
from kinescript.raster.abi.geometry import TILE, TILE_SHIFT
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.structs import LANES, Floats, Ints, Pointer
from kinescript.raster.kernels.core.bins import INVISIBLE
from kinescript.raster.kernels.core.tiles import fill_of
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import bits_of, clamp, fma, saturate, splat, to_floats
from kinescript.raster.kernels.dsl.pointers import as_f32, as_floats, as_words, null, prefetch, view
from kinescript.raster.kernels.filters.maths import Pair
from kinescript.raster.kernels.filters.tiles import flat_or_materialise, tiles_of
from kinescript.raster.kernels.fine.output import ROUNDER

FULL = 0xFFFF
WIDEST_SEARCH = (4 * TILE) ** 2
"""`common_color` gives up on an area of more pixels than this."""


@inlined
def place_of(surface: OffscreenSurface, x: int, y: int) -> int:
    """Return the index of the tile that holds a pixel of the window."""
    return ((y - surface.window.top) >> TILE_SHIFT) * surface.tiles + ((x - surface.window.left) >> TILE_SHIFT)


@inlined
def is_mixed(color: Rgba) -> bool:
    return color.channels[ALPHA_CHANNEL] == MIXED


@inlined
def record_color(level: Level, tile: int, color: Rgba) -> None:
    """Set `color` to a tile's flat colour, or mark it as `MIXED`."""
    if not flat_or_materialise(level, tile):
        color.channels[ALPHA_CHANNEL] = MIXED
        return
    for channel in range(RGBA):
        color.channels[channel] = as_f32(fill_of(level, tile))[channel * LANES]
    if level.opaque:
        color.channels[ALPHA_CHANNEL] = 1.0


@inlined
def joined(low: Floats, high: Floats) -> Ints:
    """Pack two channels into the halves of 32-bit words."""
    low, high = bits_of(fma(saturate(low), FULL, ROUNDER)), bits_of(fma(saturate(high), FULL, ROUNDER))
    return low & FULL | high << 16


@inlined
def halves(words: Ints) -> Pair:
    """Unpack two channels, each from 0 to `FULL`."""
    return to_floats(words & FULL), to_floats(words >> 16)


@inlined
def put(column: Column, red: Floats, green: Floats, blue: Floats, alpha: Floats) -> None:
    """Write a column, from channels that run from 0 to `FULL`."""
    column.red, column.green = red * (1 / FULL), green * (1 / FULL)
    column.blue, column.alpha = blue * (1 / FULL), alpha * (1 / FULL)


@inlined
def words_at(surface: OffscreenSurface, place: int) -> Pointer[Ints]:
    return surface.words + place * TILE_WORDS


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
    surface: OffscreenSurface,
    outside: Rgba,
    x: int,
    y: int,
    channel: int,
    first: int,
    count: int,
    out: Pointer[Floats],
    step: int,
) -> None:
    """Read `count` vectors of one channel of the tile that holds (x, y), to places that are `step` apart."""
    window, color, place = surface.window, outside, 0
    if window.left <= x & -TILE < window.right and window.top <= y & -TILE < window.bottom:
        place = place_of(surface, x, y)
        color = surface.colors[place]
    if is_mixed(color):
        words, shift = words_at(surface, place) + (2 * first + (channel >> 1)), (channel & 1) * 16
        for index in range(count):
            prefetch(words + (TILE_WORDS + 2 * index))
            out[index * step] = to_floats(words[2 * index] >> shift & FULL) * (1 / FULL)
    else:
        for index in range(count):
            out[index * step] = splat(color.channels[channel])


@inlined
def fill_tile(target: Pointer[Column], color: Rgba) -> None:
    for channel in range(RGBA):
        value = splat(color.channels[channel])
        for x in range(TILE):
            as_floats(target[x])[channel] = value


@native
def save_band(band: Band, surface: OffscreenSurface) -> None:
    """Save the band to a surface. If the band is opaque, the alpha of its mixed tiles is undefined."""
    level = band.levels[0]
    first, end = tiles_of(surface.window)
    for tile in range(first, end if surface.window.top <= band.top < surface.window.bottom else first):
        place = place_of(surface, tile * TILE, band.top)
        record_color(level, tile, surface.colors[place])
        if is_mixed(surface.colors[place]):
            pack_tile(words_at(surface, place), as_floats(level.columns + tile * TILE), 1, RGBA)


@inlined
def are_alike(one: Rgba, other: Rgba) -> bool:
    return as_words(one)[0] == as_words(other)[0] and as_words(one)[1] == as_words(other)[1]


@native
def common_color(surface: OffscreenSurface, outside: Rgba, left: int, top: int, right: int, bottom: int) -> Rgba:
    """Return the colour of all pixels from (left, top) to (right, bottom), or null unless they are one flat colour."""
    window = surface.window
    x0, x1 = clamp(left, window.left, window.right - 1), clamp(right, window.left, window.right - 1)
    y0, y1 = clamp(top, window.top, window.bottom - 1), clamp(bottom, window.top, window.bottom - 1)
    color = surface.colors[place_of(surface, x0, y0)]
    is_within = x0 == left and x1 == right and y0 == top and y1 == bottom
    if is_mixed(color) or not (is_within or are_alike(color, outside)) or (x1 - x0) * (y1 - y0) > WIDEST_SEARCH:
        return null(Rgba)
    for y in range(y0 & -TILE, y1 + 1, TILE):
        for place in range(place_of(surface, x0, y), place_of(surface, x1, y) + 1):
            if not are_alike(surface.colors[place], color):
                return null(Rgba)
    return color


@native
def shade_surface(band: Band, item: DrawItem) -> int:
    """The shader that shows an offscreen surface in another pass."""
    surface = view(OffscreenSurface, item.paint)
    place = place_of(surface, band.left, band.top)
    color = surface.colors[place]
    if is_mixed(color):
        unpack_tile(band.source, words_at(surface, place), TILE)
    elif color.channels[ALPHA_CHANNEL] < INVISIBLE:
        return 0
    else:
        fill_tile(band.source, color)
    return 1
