"""Samples a finished window at arbitrary points, bilinearly.

Sampling bands would cost sixteen loads a pixel. So they are first copied to rows of *texels*, 16-bit RGBA, where one
load fetches two neighbours. The copy has a transparent border, so the loop needs no test for the edge.
"""

from typing import Any

from llvmlite import ir
from numba.core.types.containers import UniTuple

from kinescript.raster.abi.bands import Band, Column
from kinescript.raster.abi.filters import RGBA, TEXEL_RIM, Warp
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.structs import I32, LANES, Floats, Ints, Pointer
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import INTS, floor, iota, splat, to_ints, transpose, where
from kinescript.raster.kernels.dsl.pointers import PointerType, as_floats, as_i32, as_ints, prefetch, primitive
from kinescript.raster.kernels.filters.maths import Pair, lerp
from kinescript.raster.kernels.filters.surfaces import (
    halves,
    is_mixed,
    joined,
    pack_tile,
    place_of,
    put,
    record_color,
    unpack_tile,
)
from kinescript.raster.kernels.filters.tiles import tiles_of

WORDS = 2
"""A texel is two words: red and green, then blue and alpha."""
RUN = LANES // WORDS
"""The number of texels in a vector."""


@primitive(lambda *_: UniTuple(INTS, 4), PointerType, PointerType)
def gather_fours(context: Any, builder: Any, sig: Any, arguments: Any) -> Any:
    """`gather_fours(words, indices)` reads four words in a row at each of 16 indices, and gives a vector for each."""
    word = ir.IntType(32)
    words, indices = (builder.bitcast(pointer, word.as_pointer()) for pointer in arguments)

    def shuffle(one: Any, other: Any, lanes: list[int]) -> Any:
        return builder.shuffle_vector(one, other, ir.VectorType(word, len(lanes))(lanes))

    def four_at(lane: int) -> Any:
        place = builder.gep(words, [builder.load(builder.gep(indices, [word(lane)]))])
        return builder.load(builder.bitcast(place, ir.VectorType(word, 4).as_pointer()), align=4)

    def every_fourth(first: int) -> Any:
        halves = (shuffle(four_at(lane), four_at(lane + 4), list(range(8))) for lane in (first, first + 8))
        return shuffle(next(halves), next(halves), list(range(LANES)))

    def zipped(one: Any, other: Any, *picks: int) -> Any:
        return shuffle(one, other, [start + pick for start in range(0, LANES, 4) for pick in picks])

    # Each group of four lanes is transposed on its own, which is what processors do quickest.
    a, b, c, d = map(every_fourth, range(4))
    pairs = [(zipped(a, b, *picks), zipped(c, d, *picks)) for picks in ((0, 16, 1, 17), (2, 18, 3, 19))]
    fours = [zipped(*pair, *picks) for pair in pairs for picks in ((0, 1, 16, 17), (2, 3, 18, 19))]
    return context.make_tuple(builder, sig.return_type, fours)


@inlined
def texels_at(warp: Warp, x: int, y: int) -> Pointer[I32]:
    window = warp.picture.window
    return warp.texels + ((y - window.top) * warp.pitch + x - window.left) * WORDS


@native
def write_texels(band: Band, warp: Warp) -> None:
    """Copy the band to the warp's texels."""
    level, surface, words, stride = band.levels[0], warp.picture, as_ints(band.scratch), warp.pitch * WORDS
    first, end = tiles_of(surface.window)
    for y in range(band.top, band.top + TILE):
        as_ints(texels_at(warp, first * TILE - TEXEL_RIM, y))[0] = as_ints(texels_at(warp, end * TILE, y))[0] = splat(0)
    for tile in range(first, end):
        color, out = surface.colors[place_of(surface, tile * TILE, band.top)], texels_at(warp, tile * TILE, band.top)
        record_color(level, tile, color)
        for y in range(TILE):
            prefetch(out + (y * stride + 4 * LANES))
            prefetch(out + (y * stride + 5 * LANES))
        if is_mixed(color):
            pack_tile(words, as_floats(level.columns + tile * TILE), 1, RGBA)
            transpose(words, out, stride)
            transpose(words + LANES, out + LANES, stride)
        else:
            low = joined(splat(color.channels[0]), splat(color.channels[1]))
            high = joined(splat(color.channels[2]), splat(color.channels[3]))
            row = where(to_ints(iota()) & 1 == 0, low, high)
            for y in range(TILE):
                as_ints(out + y * stride)[0] = as_ints(out + y * stride)[1] = row


@native
def copy_texels(band: Band, warp: Warp, left: int, out: Pointer[Column]) -> None:
    """Read back a tile that the warp does not move."""
    words = as_ints(band.scratch)
    for start in range(0, TILE, RUN):
        for y in range(TILE):
            words[y] = as_ints(texels_at(warp, left + start, band.top + y))[0]
        transpose(words, words, LANES)
        unpack_tile(out + start, words, RUN)


@inlined
def mix_halves(one: Ints, other: Ints, amount: Floats) -> Pair:
    (low, high), (next_low, next_high) = halves(one), halves(other)
    return lerp(low, next_low, amount), lerp(high, next_high, amount)


@native
def sample_tile(warp: Warp, xs: Pointer[Floats], ys: Pointer[Floats], out: Pointer[Column]) -> None:
    """Sample a tile's points, which are relative to the window and within a pixel of it.

    The points are overwritten, and so are the 16 vectors after `ys`.
    """
    places, upper, lower = as_ints(ys + TILE), warp.texels, warp.texels + warp.pitch * WORDS
    for x in range(TILE):
        left, top = floor(xs[x]), floor(ys[x])
        xs[x], ys[x], places[x] = xs[x] - left, ys[x] - top, (to_ints(top) * warp.pitch + to_ints(left)) * WORDS
    for x in range(TILE):
        across, down = xs[x], ys[x]
        a, b, c, d = gather_fours(upper, as_i32(places + x))
        (red, green), (blue, alpha) = mix_halves(a, c, across), mix_halves(b, d, across)
        a, b, c, d = gather_fours(lower, as_i32(places + x))
        (red2, green2), (blue2, alpha2) = mix_halves(a, c, across), mix_halves(b, d, across)
        red, green = lerp(red, red2, down), lerp(green, green2, down)
        put(out[x], red, green, lerp(blue, blue2, down), lerp(alpha, alpha2, down))
