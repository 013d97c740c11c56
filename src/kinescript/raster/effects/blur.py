"""Gaussian blur, in a time that does not grow with its radius.

A narrow blur is one separable filter of 13 taps. A wider one halves the plane with the filter [1 3 3 1] / 8, blurs
that by what variance is still missing, and doubles it with the same filter. Variances add, so σ comes out exact.
Edges stay within 2/255 of a true Gaussian's, and are furthest from it where one method hands over to the other.
Each half-size plane has a rim for what spills over the edge: sample `j` is made of samples `2j - 3` to `2j`.
"""

from functools import lru_cache

import numpy as np

from kinescript.raster.effects.maths import QUARTER, THREE, ZERO, Single, inlined
from kinescript.raster.effects.planes import LANES, Planes, Row, plane_kernel, row, row_or, scratch, worthwhile
from kinescript.raster.effects.table import Target, effect, singles
from kinescript.scene import effects
from kinescript.threads import in_parallel

RADIUS = 6
TAPS = 2 * RADIUS + 1
WIDEST_DIRECT = 2.28
"""The largest σ that the taps hold. Halving anything much narrower would alias, and moving lines would shimmer."""
RESAMPLING_VARIANCE = 1.5
"""Of halving and doubling together, in square pixels at full size."""
NARROWEST, WIDEST = 0.02, 1e7
"""Beyond these, a blur changes nothing and leaves nothing."""
REACH = 3.25
"""In σ. Further out, an edge has faded to under a sixth of one level in 255."""

SIXTY_FOURTH = np.float32(1 / 64)


@effect(effects.BLUR, reach=lambda sigma: REACH * max(sigma, 0))
def blur(target: Target, sigma: float) -> None:
    gaussian(target.surface, sigma * target.scale, target.threads)


def gaussian(planes: Planes, sigma: float, threads: int) -> Planes:
    """Blur each plane in place, with zeros all around it. `sigma` is in pixels."""
    count = min(worthwhile(threads, planes), len(planes))

    def work(share: int) -> None:
        # A thread takes a whole plane down and up again, so it is still in the cache when it is overwritten.
        for index in range(share, len(planes), count):
            _blur_plane(planes[index : index + 1], min(sigma, WIDEST), 0)

    if sigma > NARROWEST and planes.size:
        in_parallel(count, work)
    return planes


def halved_size(planes: Planes) -> tuple[int, int]:
    return planes.shape[1] // 2 + 2, planes.shape[2] // 2 + 2


def halved_sigma(sigma: float) -> float:
    return float((sigma * sigma - RESAMPLING_VARIANCE) ** 0.5 / 2)


def line_buffers(count: int, width: int) -> Planes:
    """Rows of zeros, with enough more on either side for any filter here to run off their ends."""
    lines = scratch("lines", 1, count, width + 2 * LANES)
    lines.fill(0)
    return lines[:, :, LANES:-LANES]


def _blur_plane(plane: Planes, sigma: float, level: int) -> None:
    width = plane.shape[2]
    if sigma <= WIDEST_DIRECT:
        _convolve(plane, _weights(sigma), line_buffers(TAPS + 1, width))
        return
    half = scratch(("half", level), 1, *halved_size(plane))
    _halve(plane, half, line_buffers(2, width))
    _blur_plane(half, halved_sigma(sigma), level + 1)
    _double(half, plane, line_buffers(1, half.shape[2]))


@lru_cache(maxsize=256)
def _weights(sigma: float) -> tuple[np.float32, ...]:
    """From the middle outwards: the bell `q ** (k * k)` whose variance on whole pixels is σ², found by bisection."""
    low, high = 0.0, 1.0
    for _ in range(22):
        q = (low + high) / 2
        bell = [q ** (k * k) for k in range(RADIUS + 1)]
        total = 2 * sum(bell) - 1
        variance = 2 * sum(k * k * weight for k, weight in enumerate(bell)) / total
        low, high = (q, high) if variance < sigma * sigma else (low, q)
    # Negligible weights would only make denormals, which are slow.
    return singles(*(weight / total if weight > 1e-7 else 0 for weight in bell))


@plane_kernel
def _convolve(plane: Planes, w: tuple[Single, ...], lines: Planes) -> None:
    """Filter rows into a ring of the last 13, and the ring's columns back into the row at its middle."""
    _, height, width = plane.shape
    line = row(lines, 0, TAPS)
    for ahead in range(height + RADIUS):
        newest = row(lines, 0, ahead % TAPS)
        if ahead < height:
            source = row(plane, 0, ahead)
            for x in range(width):
                line[x] = source[x]
            for x in range(width):
                near = w[1] * (line[x - 1] + line[x + 1]) + w[2] * (line[x - 2] + line[x + 2])
                middle = w[3] * (line[x - 3] + line[x + 3]) + w[4] * (line[x - 4] + line[x + 4])
                far = w[5] * (line[x - 5] + line[x + 5]) + w[6] * (line[x - 6] + line[x + 6])
                newest[x] = (w[0] * line[x] + near) + (middle + far)
        else:
            for x in range(width):
                newest[x] = ZERO
        y = ahead - RADIUS
        if y >= 0:
            out, here = row(plane, 0, y), row(lines, 0, y % TAPS)
            (up1, down1), (up2, down2), (up3, down3) = _pair(lines, y, 1), _pair(lines, y, 2), _pair(lines, y, 3)
            (up4, down4), (up5, down5), (up6, down6) = _pair(lines, y, 4), _pair(lines, y, 5), _pair(lines, y, 6)
            for x in range(width):
                near = w[1] * (up1[x] + down1[x]) + w[2] * (up2[x] + down2[x])
                middle = w[3] * (up3[x] + down3[x]) + w[4] * (up4[x] + down4[x])
                far = w[5] * (up5[x] + down5[x]) + w[6] * (up6[x] + down6[x])
                out[x] = (w[0] * here[x] + near) + (middle + far)


@inlined
def _pair(ring: Planes, y: int, distance: int) -> tuple[Row, Row]:
    return row(ring, 0, (y - distance) % TAPS), row(ring, 0, (y + distance) % TAPS)


@plane_kernel
def _halve(plane: Planes, half: Planes, lines: Planes) -> None:
    for y in range(half.shape[1]):
        zeros = row(lines, 0, 1)
        a, b = row_or(plane, 0, 2 * y - 3, zeros), row_or(plane, 0, 2 * y - 2, zeros)
        c, d = row_or(plane, 0, 2 * y - 1, zeros), row_or(plane, 0, 2 * y, zeros)
        halve_rows(a, b, c, d, plane.shape[2], row(lines, 0, 0), row(half, 0, y))


@plane_kernel
def _double(half: Planes, plane: Planes, lines: Planes) -> None:
    for y in range(plane.shape[1]):
        double_row(half, 0, y, plane.shape[2], row(lines, 0, 0), row(plane, 0, y))


@inlined
def halve_rows(a: Row, b: Row, c: Row, d: Row, width: int, line: Row, out: Row) -> None:
    """Make four rows into one of half the width. `line` is one of `line_buffers`."""
    for x in range(width):
        line[x] = (a[x] + d[x]) + THREE * (b[x] + c[x])
    for x in range(width // 2 + 2):
        out[x] = ((line[2 * x - 3] + line[2 * x]) + THREE * (line[2 * x - 2] + line[2 * x - 1])) * SIXTY_FOURTH


@inlined
def double_row(half: Planes, plane: int, y: int, width: int, line: Row, out: Row) -> None:
    """Make row `y` of the full-size plane. `line` is working space, as wide as `half`."""
    near, far = row(half, plane, y // 2 + 1), row(half, plane, y // 2 + 2 * (y % 2))
    for x in range(half.shape[2]):
        line[x] = (THREE * near[x] + far[x]) * (QUARTER * QUARTER)
    for x in range(width // 2):
        middle, before, after = THREE * line[x + 1], line[x], line[x + 2]
        out[2 * x] = middle + before
        out[2 * x + 1] = middle + after
    if width % 2:
        out[width - 1] = THREE * line[width // 2 + 1] + line[width // 2]
