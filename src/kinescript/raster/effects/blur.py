"""Gaussian blur, in a time that does not grow with its radius.

A narrow blur is one separable filter. For a wider one the window is shrunk to square cells, as large as σ allows, with
a quadratic B-spline. The cells are blurred by what variance is still missing, and enlarged with the same spline.
Variances add, so σ comes out exact, wherever in a cell a detail lies. Edges stay within 2/255 of a true Gaussian's,
and are furthest from it where the cells have just doubled.
"""

import math
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.brushes import NOTHING, Premultiplied
from kinescript.raster.buffers import Surface
from kinescript.raster.chain import Chain, new_sheet, sheet_size
from kinescript.raster.effect_layout import ALPHA_CHANNEL, RGB, RGBA, STRIDE, Haze, Softening, Tint
from kinescript.raster.effects.table import Target, effect, singles
from kinescript.raster.layout import TILE, TILE_SHIFT, tiles_in
from kinescript.raster.structs import LANES, address
from kinescript.scene import effects

WIDEST_IN_CELLS = 2.9
"""Past this σ the cells double. Any sooner, they would alias, and moving lines would shimmer."""
NARROWEST, WIDEST = 0.02, 1e7
"""Beyond these, a blur changes nothing and leaves nothing."""
REACH = 3.25
"""In σ. Further out, an edge has faded to under a sixth of one level in 255."""
NEWTON_STEPS = 4


@effect(effects.BLUR, reach=lambda sigma: REACH * max(sigma, 0))
def blur(target: Target, sigma: float) -> None:
    chain, sigma = target.chain, sigma * target.scale
    if sigma <= NARROWEST:
        return
    if chain.is_opaque and target.is_last:  # Thinning the edges would only let the backdrop through.
        gaussian(chain, sigma, range(RGB), chain.backdrop)
    else:
        chain.give_alpha()
        gaussian(chain, sigma, range(RGBA))


def cast_shadow(chain: Chain, sigma: float, dx: float, dy: float, color: Premultiplied) -> None:
    """Make the bands their own shadow, moved by at most a tile. A wide one needs `stop_short`."""
    haze = gaussian(chain, sigma, range(ALPHA_CHANNEL, RGBA), NOTHING, dx, dy)
    if haze:
        haze.color = Tint(color)
    else:
        chain.add("colors.dye", singles(*color))


def gaussian(
    chain: Chain, sigma: float, channels: range, outside: Premultiplied = NOTHING, dx: float = 0, dy: float = 0
) -> Haze | None:
    """End a sweep by taking some channels of the bands, and begin the next with them blurred and moved."""
    chain.trim(outside)
    if sigma <= WIDEST_IN_CELLS:
        across, down = _filter(sigma, dx, TILE, 1), _filter(sigma, dy, TILE, 1)
        picture = new_sheet(chain.window, chain.memory("softened", sheet_size(chain.window)))
        softening = Softening(picture, channels.start, len(channels), (outside,), across[:3], down[:3])
        chain.add("softening.soften_across", softening, across, down)
        chain.sweep()
        chain.add("softening.soften_down", softening)
        return None
    haze = _shrink(chain, min(sigma, WIDEST), channels, outside, dx, dy)
    chain.add("blur.blur_down", haze)
    chain.add("blur.widen_band", haze)
    return haze


def _shrink(chain: Chain, sigma: float, channels: range, outside: Premultiplied, dx: float, dy: float) -> Haze:
    shift = min(math.ceil(math.log2(sigma / WIDEST_IN_CELLS)), TILE_SHIFT)
    size, per_tile = 1 << shift, TILE >> shift
    width, height = chain.tiles * per_tile + 2, chain.bands * per_tile + 2
    missing = math.sqrt(sigma**2 - (size**2 - 1) / 2) / size
    across, down = _filter(missing, dx / size, width, 1 / size**2), _filter(missing, dy / size, height, 1)
    # An odd number of vectors, or the rows that are read together would share their places in the cache.
    pitch = (math.ceil(tiles_in(width) / STRIDE) * STRIDE + 1) * LANES
    cells = chain.memory("cells", len(channels), height, pitch)
    spills = chain.memory("spills", len(channels), chain.bands, 2, pitch)
    haze = Haze(chain.window, shift, channels.start, len(channels), (outside,), _spline(size), across[:3], down[:3])
    haze.width, haze.height, haze.pitch, haze.cells, haze.spills = width, height, pitch, address(cells), address(spills)
    chain.add("blur.shrink_band", haze, across, down)
    chain.sweep()
    cells[:, :: height - 1] = 0
    cells, spills = cells[..., :-LANES], spills[..., :-LANES]
    cells[:, : height - 2 : per_tile] += spills[:, :, 0]
    cells[:, per_tile + 1 :: per_tile] += spills[:, :, 1]
    return haze


def stop_short(chain: Chain, haze: Haze, memory: Surface) -> None:
    """Finish a wide blur but for its last stage, which is left to a shader. The memory is of `narrow_size`."""
    haze.narrow = address(memory)
    chain.stages = [("blur.blur_down", haze)]
    chain.sweep()


def narrow_size(haze: Haze) -> int:
    """The floats in all of a haze's narrow columns."""
    return tiles_in(haze.window.bottom - haze.window.top) * haze.channels * tiles_in(haze.width) * LANES * TILE


@cache
def _spline(size: int) -> tuple[float, ...]:
    box = np.ones(size)
    weights = np.pad(np.convolve(np.convolve(box, box), box), 1).reshape(3, size)[::-1].T / size**2
    return (*np.pad(weights.ravel(), (0, 3 * (TILE - size))).tolist(), *weights.sum(axis=0).tolist())


class _Filter(NamedTuple):
    """The fields of `Taps`, and what keeps its weights alive."""

    first: int
    taps: int
    start: int
    weights: NDArray[np.float32]


@lru_cache(maxsize=256)
def _filter(sigma: float, offset: float, length: int, gain: float) -> _Filter:
    """One that blurs and moves a row of `length` cells."""
    whole = math.floor(offset)
    radius, fraction = round(REACH * sigma), offset - whole
    if radius > length + TILE:  # The rest of the bell would lie off the row.
        radius = length + TILE
        weights = np.exp(-0.5 * ((np.arange(-radius, radius + 1) + fraction) / sigma) ** 2) / (sigma * math.tau**0.5)
    else:
        radius = max(radius, 1)
        weights = _bell(sigma, radius, fraction)
    first = radius + 1 - len(weights) - whole
    # Negligible weights would only make denormals, which are slow.
    taps = np.where(weights > 1e-9, weights * gain, 0).astype(np.float32)
    return _Filter(first, len(taps), address(taps), taps)


def _bell(sigma: float, radius: int, fraction: float) -> NDArray[np.float64]:
    """Up to `radius`, the bell around `-fraction` whose variance on whole cells is σ², by Newton's method."""
    if fraction and sigma < 0.9:  # Too narrow to be sampled just anywhere.
        return np.convolve(_bell(sigma, radius, 0), (fraction, 1 - fraction))
    squares = (np.arange(-radius - bool(fraction), radius + 1) + fraction) ** 2
    if sigma <= NARROWEST:
        return np.where(squares == 0, 1.0, 0.0)
    variance = sigma**2
    steepness = min(0.5 / variance, math.log(1 + 2 / variance))
    for _ in range(NEWTON_STEPS):
        weights: NDArray[np.float64] = np.exp(-steepness * squares)
        weights /= weights.sum()
        found = weights @ squares
        steepness += math.log(found / variance) * found / (weights @ squares**2 - found**2)
    return weights
