"""Keeps a small dot from twinkling as it moves.

The formula in `discs` integrates to the exact area, but a small dot is sampled at too few pixels for their sum to match
it. So the dot's radius is corrected, by a table of its size and its position within the pixel.
"""

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.kernels.dsl.compiler import inlined
from kinescript.raster.kernels.dsl.lanes import clamp

SMALLEST_ROUND = 1.0
"""Below this radius the formula blurs, and a square of the same area is the better likeness."""
SMALLEST_UNCORRECTED = 2.125
"""From this radius up, the sum is within 3% of the area without correction."""
RADII_PER_PIXEL, PLACES = 64, 16
RADII = int((SMALLEST_UNCORRECTED - SMALLEST_ROUND) * RADII_PER_PIXEL)
BEFORE_CANVAS = 16384.0
"""Adding this makes a position positive, so that truncation rounds it down."""
UNIT = 1 / 1024
"""The unit of the table's entries, in pixels."""


def _corrections() -> NDArray[np.int8]:
    """Compute the table. It is indexed by radius, then by the y and x distances from the nearest pixel's centre."""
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
    """Return the table's index for a position's distance from its pixel's centre. A visible dot's cannot overflow."""
    step = int((position + BEFORE_CANVAS) * (2 * PLACES))
    return (step if step & PLACES else ~step) & (PLACES - 1)


@inlined
def corrected_radius(x: float, y: float, radius: float) -> float:
    """Return the radius to draw a dot with. Its own must be from `SMALLEST_ROUND` up to `SMALLEST_UNCORRECTED`."""
    size = clamp(int((radius - SMALLEST_ROUND) * RADII_PER_PIXEL), 0, RADII - 1)
    return radius + float(CORRECTIONS[(size * PLACES + place_of(y)) * PLACES + place_of(x)]) * UNIT
