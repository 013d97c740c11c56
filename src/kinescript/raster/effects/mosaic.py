"""Pixelate: each cell becomes the mean of its pixels. The grid starts at the origin and is always upright."""

import math

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.effects.maths import ONE, ZERO, Single, clamp, offset
from kinescript.raster.effects.planes import Planes, plane_kernel, row, scratch
from kinescript.raster.effects.table import SMALLEST, Linear, Target, effect, singles
from kinescript.scene import effects
from kinescript.scene.rows import ALPHA, BLUE, GREEN, RED


def _reach(size: float, gap: float, *others: float) -> float | None:
    """Coloured gaps fill the bounds, wherever the picture is."""
    return None if gap > 0 and others[-1] > 0 else max(size, 0)


@effect(effects.PIXELATE, reach=_reach, columns=(0, 1, 2, 3, RED, GREEN, BLUE, ALPHA))
def pixelate(target: Target, size: float, gap: float, wide: float, tall: float, *gap_color: float) -> None:
    """The gaps are coloured within the bounds, which are `wide` by `tall`, and transparent outside them."""
    _, height, width = target.surface.shape
    size = max(size, SMALLEST)
    a, b, c, d, left, top = target.matrix
    columns = _cells(width, left, size * math.hypot(a, c), gap / size)
    rows = _cells(height, top, size * math.hypot(b, d), gap / size)
    red, green, blue, alpha = (clamp(channel, 0, 1) for channel in gap_color)
    grout = singles(red * alpha, green * alpha, blue * alpha, alpha)
    bounds = target.from_pixels(), singles(*target.index(wide / 2, tall / 2)), singles(abs(wide) / 2, abs(tall) / 2)

    def work(surface: Planes, top: int, bottom: int) -> None:
        _average(surface, top, bottom, *columns, *rows, grout, *bounds, scratch("lines", 1, 1, width))

    target.each_strip(work)


def _cells(count: int, origin: float, size: float, gap: float) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """Along one axis: the first pixel of each cell and the end of the last; and how much of each pixel is no gap."""
    size = max(size, 1)
    edges = (np.arange(count + 1) - origin % size) / size
    cell = np.floor(edges[:-1] + 0.5 / size)
    starts = np.concatenate(([0], np.flatnonzero(np.diff(cell)) + 1, [count]))
    tile = 1 - clamp(gap, 0, 1)
    tile_so_far = np.floor(edges) * tile + np.clip(edges % 1 - (1 - tile) / 2, 0, tile)
    return starts, (np.diff(tile_so_far) * size).astype(np.float32)


@plane_kernel
def _average(
    surface: Planes,
    top: int,
    bottom: int,
    lefts: NDArray[np.intp],
    across: NDArray[np.float32],
    tops: NDArray[np.intp],
    down: NDArray[np.float32],
    grout: tuple[Single, ...],
    from_pixels: Linear,
    center: Linear,
    half: Linear,
    lines: Planes,
) -> None:
    """Fill the rows of cells that begin between `top` and `bottom`."""
    width, means = surface.shape[2], row(lines, 0, 0)
    for band in range(len(tops) - 1):
        first, end = tops[band], tops[band + 1]
        if not top <= first < bottom:
            continue
        for plane in range(4):
            for x in range(width):
                means[x] = ZERO
            for y in range(first, end):
                pixels = row(surface, plane, y)
                for x in range(width):
                    means[x] += pixels[x]
            for cell in range(len(lefts) - 1):
                left, right, total = lefts[cell], lefts[cell + 1], 0.0
                for x in range(left, right):
                    total += means[x]
                mean = np.float32(total / ((right - left) * (end - first)))
                for x in range(left, right):
                    means[x] = mean
            behind = grout[plane]
            for y in range(first, end):
                pixels, tall = row(surface, plane, y), down[y]
                for x in range(width):
                    tile = across[x] * tall
                    u, v = offset(from_pixels, center, x, y)
                    within = (abs(u) <= half[0]) & (abs(v) <= half[1])
                    pixels[x] = means[x] * tile + (behind if within else ZERO) * (ONE - tile)
