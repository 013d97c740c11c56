"""The stages of scramble. They work on levels from 0 to 255, since its patterns grow out of how those are rounded."""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.filters import ALPHA_CHANNEL, RGB, RGBA, Scrambling
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.structs import Floats, Ints
from kinescript.raster.kernels.core.tiles import fill_of, mark_materialised, materialise
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import (
    floor,
    fma,
    gather,
    maximum,
    minimum,
    saturate,
    splat,
    to_floats,
    to_ints,
)
from kinescript.raster.kernels.dsl.pointers import as_floats
from kinescript.raster.kernels.filters.tiles import tiles_of


@inlined
def channel_of(pixels: Ints, channel: int) -> Floats:
    return to_floats(pixels >> 8 * channel & 0xFF)


@inlined
def over(source: Floats, alpha: Floats, beneath: Floats) -> Floats:
    return source + floor(beneath * (256.0 - alpha) * (1 / 256))


@inlined
def to_level(value: Floats) -> Floats:
    return floor(fma(saturate(value), 255.0, 0.5))


@inlined
def composite(scrambling: Scrambling, scene: Floats, alpha: Floats, history: Ints, channel: int) -> Floats:
    """Return one channel of the scene, over the refresh colour, over the history."""
    level, refresh = channel_of(history, channel), scrambling.refresh.channels
    for _ in range(scrambling.refreshes):
        level = over(splat(refresh[channel]), splat(refresh[ALPHA_CHANNEL]), level)
    return over(to_level(scene), alpha, level)


@native
def over_history(band: Band, scrambling: Scrambling) -> None:
    """Composite the band over the history, and write the result to `straight`."""
    level, width = band.levels[0], band.rpass.tiles * TILE
    materialise(level, 0, width)
    for x in range(width):
        scene, place = as_floats(level.columns[x]), band.index * width + x
        history, cover = scrambling.history[place], to_level(scene[ALPHA_CHANNEL])
        alpha = composite(scrambling, scene[ALPHA_CHANNEL], cover, history, ALPHA_CHANNEL)
        pixels = to_ints(alpha) << 24
        for channel in range(RGB):
            straight = composite(scrambling, scene[channel], cover, history, channel) * 255.0 / maximum(alpha, 1.0)
            pixels |= to_ints(minimum(straight + 0.5, 255.0)) << 8 * channel
        scrambling.straight[place] = pixels


@inlined
def rearranged(scrambling: Scrambling, place: int) -> Ints:
    if scrambling.planes == 1:
        whole: Ints = gather(scrambling.straight, scrambling.sources[place] >> 2)
        return whole
    pixels = splat(0)
    for channel in range(RGBA):
        source = scrambling.sources[channel * scrambling.plane_size + place]
        pixels |= (gather(scrambling.straight, source >> 2) >> ((source & 3) << 3) & 0xFF) << 8 * channel
    return pixels


@native
def rearrange(band: Band, scrambling: Scrambling) -> None:
    """Fill the band from `straight`, and write it to `result`."""
    level, width = band.levels[0], band.rpass.tiles * TILE
    level.opaque = 0
    for x in range(width):
        column, place = as_floats(level.columns[x]), band.index * width + x
        straight = rearranged(scrambling, place)
        pixels, alpha = straight >> 24 << 24, channel_of(straight, ALPHA_CHANNEL) * (1 / 255)
        for channel in range(RGB):
            premultiplied = floor(fma(channel_of(straight, channel), alpha, 0.5))
            column[channel] = premultiplied * (1 / 255)
            pixels |= to_ints(premultiplied) << 8 * channel
        column[ALPHA_CHANNEL], scrambling.result[place] = alpha, pixels
    first, end = tiles_of(band.rpass.window)
    for tile in range(first, end):
        mark_materialised(fill_of(level, tile))
