"""Keeps a small dot's weight steady as it moves.

The formula in `discs` has the exact area, but a small dot meets too few pixels' centres for their sum to match it. So
the dot is drawn a little larger or smaller, by a table of its radius and its place in the pixel.
"""

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.kernels.compiler import inlined
from kinescript.raster.kernels.lanes import clamp

SMALLEST_ROUND = 1.0
"""Below this radius the formula blurs, and the square of the same area is the better likeness."""
SMALLEST_STEADY = 2.125
"""From this radius up, the sum is within 3% as it is."""
RADII_PER_PIXEL, PLACES = 64, 16
RADII = int((SMALLEST_STEADY - SMALLEST_ROUND) * RADII_PER_PIXEL)
BEFORE_CANVAS = 16384.0
"""Makes positions positive, so that they round down."""
UNIT = 1 / 1024
"""Of the table's entries, in pixels."""


def _corrections() -> NDArray[np.int8]:
    """By radius, then by the distances down and across from the nearest pixel's centre."""
    radius = (SMALLEST_ROUND + (np.arange(RADII) + 0.5) / RADII_PER_PIXEL)[:, None, None]
    along = ((np.arange(PLACES) + 0.5) / (2 * PLACES) - np.arange(-2, 4)[:, None]) ** 2
    squared = (along[:, None, :, None] + along[None, :, None, :]).reshape(-1, 1, PLACES, PLACES)
    drawn = radius
    for _ in range(6):  # Newton's method, damped because the true slope can be twice the circumference.
        excess = np.clip(0.5 + 0.5 * drawn - squared * (0.5 / drawn), 0, 1).sum(0) - np.pi * radius**2
        drawn = drawn - 0.7 * excess / (2 * np.pi * radius)
    return np.rint((drawn - radius) / UNIT).astype(np.int8).ravel()


CORRECTIONS = _corrections()


@inlined
def place_of(position: float) -> int:
    """Counted from the pixel's centre, either way. A position whose dot can be seen is far from overflowing."""
    step = int((position + BEFORE_CANVAS) * (2 * PLACES))
    return (step if step & PLACES else ~step) & (PLACES - 1)


@inlined
def steadied(x: float, y: float, radius: float) -> float:
    """The radius to draw a dot with, if its own is from `SMALLEST_ROUND` up to `SMALLEST_STEADY`."""
    size = clamp(int((radius - SMALLEST_ROUND) * RADII_PER_PIXEL), 0, RADII - 1)
    return radius + float(CORRECTIONS[(size * PLACES + place_of(y)) * PLACES + place_of(x)]) * UNIT
