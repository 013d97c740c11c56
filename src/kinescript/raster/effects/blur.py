"""Gaussian blur, in a time that does not grow with its radius.

A narrow blur is a separable convolution. For a wider one the window is downsampled to square cells, as large as σ
allows, with a quadratic B-spline. The cells are blurred by the variance that is still missing, and upsampled with the
same spline. Variances add, so σ comes out exact, wherever in a cell a detail lies. Edges stay within 2/255 of a true
Gaussian's, and are furthest from it where the cells have just doubled.
"""

import math
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.abi.filters import ALPHA_CHANNEL, RGB, RGBA, STRIDE, DirectBlur, DownsampledBlur, Rgba
from kinescript.raster.abi.geometry import TILE, TILE_SHIFT, tiles_in
from kinescript.raster.abi.structs import LANES
from kinescript.raster.buffers import FloatArray
from kinescript.raster.chain import FilterChain, new_surface, surface_size
from kinescript.raster.effects.table import EffectTarget, effect, singles
from kinescript.raster.fine import TRANSPARENT, Premultiplied
from kinescript.raster.memory import address
from kinescript.scene import effects

WIDEST_IN_CELLS = 2.9
"""Past this σ the cells double in size. If they did so sooner they would alias, and moving lines would shimmer."""
NARROWEST, WIDEST = 0.02, 1e7
"""A blur with a σ below the first changes nothing, and one above the second leaves nothing."""
REACH = 3.25
"""A blur is cut off at this many σ, where an edge has faded to under a sixth of one level in 255."""
NEWTON_STEPS = 4


@effect(effects.BLUR, reach=lambda sigma: REACH * max(sigma, 0))
def blur(target: EffectTarget, sigma: float) -> None:
    chain, sigma = target.chain, sigma * target.scale
    if sigma <= NARROWEST:
        return
    if chain.is_opaque and target.is_last:  # Translucent edges would only show the backdrop.
        gaussian(chain, sigma, range(RGB), chain.backdrop)
    else:
        chain.add_alpha()
        gaussian(chain, sigma, range(RGBA))


def cast_shadow(chain: FilterChain, sigma: float, dx: float, dy: float, color: Premultiplied) -> None:
    """Replace the bands with their shadow, offset by at most a tile. A wide one must end in `defer_upsampling`."""
    blur = gaussian(chain, sigma, range(ALPHA_CHANNEL, RGBA), TRANSPARENT, dx, dy)
    if blur:
        blur.color = Rgba(color)
    else:
        chain.add("colors.colorise", singles(*color))


def gaussian(
    chain: FilterChain,
    sigma: float,
    channels: range,
    outside: Premultiplied = TRANSPARENT,
    dx: float = 0,
    dy: float = 0,
) -> DownsampledBlur | None:
    """Blur and offset some channels of the bands. This ends one sweep and begins the next.

    Returns the downsampled blur, or None if the blur is narrow enough to be direct.
    """
    chain.trim(outside)
    if sigma <= WIDEST_IN_CELLS:
        across, down = _filter(sigma, dx, TILE, 1), _filter(sigma, dy, TILE, 1)
        picture = new_surface(chain.window, chain.memory("blurred across", surface_size(chain.window)))
        direct = DirectBlur(picture, channels.start, len(channels), (outside,), across[:3], down[:3])
        chain.add("direct_blur.blur_x", direct, across, down)
        chain.sweep()
        chain.add("direct_blur.blur_y", direct)
        return None
    blur = _downsample(chain, min(sigma, WIDEST), channels, outside, dx, dy)
    chain.add("downsampled_blur.blur_cells_y", blur)
    chain.add("downsampled_blur.upsample_band", blur)
    return blur


def _downsample(
    chain: FilterChain, sigma: float, channels: range, outside: Premultiplied, dx: float, dy: float
) -> DownsampledBlur:
    """Sweep the bands into cells that are blurred along x."""
    shift = min(math.ceil(math.log2(sigma / WIDEST_IN_CELLS)), TILE_SHIFT)
    size, per_tile = 1 << shift, TILE >> shift
    width, height = chain.tiles * per_tile + 2, chain.bands * per_tile + 2
    missing = math.sqrt(sigma**2 - (size**2 - 1) / 2) / size
    across, down = _filter(missing, dx / size, width, 1 / size**2), _filter(missing, dy / size, height, 1)
    # The pitch is an odd number of vectors, or rows that are read together would compete for the same cache sets.
    pitch = (math.ceil(tiles_in(width) / STRIDE) * STRIDE + 1) * LANES
    cells = chain.memory("cells", len(channels), height, pitch)
    spills = chain.memory("spills", len(channels), chain.bands, 2, pitch)
    blur = DownsampledBlur(
        chain.window, shift, channels.start, len(channels), (outside,), _spline(size), across[:3], down[:3]
    )
    blur.width, blur.height, blur.pitch, blur.cells, blur.spills = width, height, pitch, address(cells), address(spills)
    chain.add("downsampled_blur.downsample_band", blur, across, down)
    chain.sweep()
    cells[:, :: height - 1] = 0
    cells, spills = cells[..., :-LANES], spills[..., :-LANES]
    cells[:, : height - 2 : per_tile] += spills[:, :, 0]
    cells[:, per_tile + 1 :: per_tile] += spills[:, :, 1]
    return blur


def defer_upsampling(chain: FilterChain, blur: DownsampledBlur, memory: FloatArray) -> None:
    """Finish a wide blur except for its upsampling, which `shade_blur` does. `memory` has `cell_columns_size`."""
    blur.cell_columns = address(memory)
    chain.stages = [("downsampled_blur.blur_cells_y", blur)]
    chain.sweep()


def cell_columns_size(blur: DownsampledBlur) -> int:
    """Return the number of floats that `DownsampledBlur.cell_columns` needs."""
    return tiles_in(blur.window.bottom - blur.window.top) * blur.channels * tiles_in(blur.width) * LANES * TILE


@cache
def _spline(size: int) -> tuple[float, ...]:
    """Return the weights for `DownsampledBlur.spline`: a box of `size` pixels, convolved with itself twice."""
    box = np.ones(size)
    weights = np.pad(np.convolve(np.convolve(box, box), box), 1).reshape(3, size)[::-1].T / size**2
    return (*np.pad(weights.ravel(), (0, 3 * (TILE - size))).tolist(), *weights.sum(axis=0).tolist())


class _Filter(NamedTuple):
    """The fields of a `Taps`, and the array that keeps its weights alive."""

    first: int
    taps: int
    start: int
    weights: NDArray[np.float32]


@lru_cache(maxsize=256)
def _filter(sigma: float, offset: float, length: int, gain: float) -> _Filter:
    """Return the kernel that blurs and offsets a row of `length` cells."""
    whole = math.floor(offset)
    radius, fraction = round(REACH * sigma), offset - whole
    if radius > length + TILE:  # The rest of the Gaussian would lie off the row.
        radius = length + TILE
        weights = np.exp(-0.5 * ((np.arange(-radius, radius + 1) + fraction) / sigma) ** 2) / (sigma * math.tau**0.5)
    else:
        radius = max(radius, 1)
        weights = _gaussian_weights(sigma, radius, fraction)
    first = radius + 1 - len(weights) - whole
    # Negligible weights would only make denormals, which are slow.
    taps = np.where(weights > 1e-9, weights * gain, 0).astype(np.float32)
    return _Filter(first, len(taps), address(taps), taps)


def _gaussian_weights(sigma: float, radius: int, fraction: float) -> NDArray[np.float64]:
    """Return a sampled Gaussian centred on `-fraction`, whose discrete variance Newton's method makes σ²."""
    if fraction and sigma < 0.9:  # So narrow a Gaussian can be sampled only at whole offsets.
        return np.convolve(_gaussian_weights(sigma, radius, 0), (fraction, 1 - fraction))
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
