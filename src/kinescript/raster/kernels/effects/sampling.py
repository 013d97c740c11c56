"""Reads a finished window at scattered points, bilinearly.

Bands would cost sixteen loads a pixel. In a copy with 16-bit channels side by side, one load holds two neighbours.
The copy has a transparent rim, which spares the loop any test for the edge.
"""

from typing import Any

from llvmlite import ir
from numba.core.types.containers import UniTuple

from kinescript.raster.band_layout import Band, Column
from kinescript.raster.effect_layout import RGBA, TEXEL_RIM, Warp
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.effects.maths import Pair, between
from kinescript.raster.kernels.effects.sheets import (
    halves,
    is_mixed,
    joined,
    note_tint,
    pack_tile,
    place_of,
    put,
    unpack_tile,
)
from kinescript.raster.kernels.effects.tiles import tiles_of
from kinescript.raster.kernels.lanes import (
    INTS,
    floor,
    ramp,
    spread,
    to_ints,
    transpose,
    where,
)
from kinescript.raster.kernels.memory import PointerType, as_floats, as_i32, as_ints, prefetch, primitive
from kinescript.raster.layout import TILE
from kinescript.raster.structs import I32, LANES, Floats, Ints, Pointer

WORDS = 2
"""In a texel: red and green, then blue and alpha."""
RUN = LANES // WORDS
"""Texels in a vector."""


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
    level, sheet, words, stride = band.levels[0], warp.picture, as_ints(band.scratch), warp.pitch * WORDS
    first, end = tiles_of(sheet.window)
    for y in range(band.top, band.top + TILE):
        as_ints(texels_at(warp, first * TILE - TEXEL_RIM, y))[0] = as_ints(texels_at(warp, end * TILE, y))[0] = spread(
            0
        )
    for tile in range(first, end):
        tint, out = sheet.tints[place_of(sheet, tile * TILE, band.top)], texels_at(warp, tile * TILE, band.top)
        note_tint(level, tile, tint)
        for y in range(TILE):
            prefetch(out + (y * stride + 4 * LANES))
            prefetch(out + (y * stride + 5 * LANES))
        if is_mixed(tint):
            pack_tile(words, as_floats(level.columns + tile * TILE), 1, RGBA)
            transpose(words, out, stride)
            transpose(words + LANES, out + LANES, stride)
        else:
            low = joined(spread(tint.channels[0]), spread(tint.channels[1]))
            high = joined(spread(tint.channels[2]), spread(tint.channels[3]))
            row = where(to_ints(ramp()) & 1 == 0, low, high)
            for y in range(TILE):
                as_ints(out + y * stride)[0] = as_ints(out + y * stride)[1] = row


@native
def copy_texels(band: Band, warp: Warp, left: int, out: Pointer[Column]) -> None:
    """The pixels of a tile, where they are."""
    words = as_ints(band.scratch)
    for start in range(0, TILE, RUN):
        for y in range(TILE):
            words[y] = as_ints(texels_at(warp, left + start, band.top + y))[0]
        transpose(words, words, LANES)
        unpack_tile(out + start, words, RUN)


@inlined
def mix_halves(one: Ints, other: Ints, amount: Floats) -> Pair:
    (low, high), (next_low, next_high) = halves(one), halves(other)
    return between(low, next_low, amount), between(high, next_high, amount)


@native
def sample_tile(warp: Warp, xs: Pointer[Floats], ys: Pointer[Floats], out: Pointer[Column]) -> None:
    """The points are counted from the window's first pixel, lie within a pixel of the window, and are used up.

    The 16 vectors after `ys` are working space.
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
        red, green = between(red, red2, down), between(green, green2, down)
        put(out[x], red, green, between(blue, blue2, down), between(alpha, alpha2, down))
