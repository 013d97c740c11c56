"""A gradient's stops for SVG, which mixes colours with straight alpha where we mix them premultiplied."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Stop = NDArray[np.float64]
"""A stop is its offset, red, green, blue and alpha."""

TOLERANCE = 0.5 / 255


def straight_stops(stops: NDArray[np.float64]) -> Iterator[Stop]:
    """Yield a gradient's stops, with more between them wherever the two ways of mixing would differ."""
    yield from stops[:1]
    for start, end in pairwise(stops):
        yield from _between(start, end)
        yield end


def _between(start: Stop, end: Stop) -> Iterator[Stop]:
    # The two mixes differ most half way, by a quarter of this product.
    if start[0] == end[0] or abs(end[4] - start[4]) * np.abs(end[1:4] - start[1:4]).max() / 4 <= TOLERANCE:
        return
    if start[4] == 0 or end[4] == 0:  # A transparent stop takes its neighbour's colour, which is exact.
        clear, other = (start, end) if start[4] == 0 else (end, start)
        yield np.array([clear[0], *other[1:4], 0.0])
        return
    middle = (start + end) / 2
    middle[1:4] = (start[1:4] * start[4] + end[1:4] * end[4]) / (start[4] + end[4])
    yield from _between(start, middle)
    yield middle
    yield from _between(middle, end)
