"""Fits one cubic Bézier easing to evenly spaced values.

Once the handles' x are chosen, the curve is linear in their y, which least squares then gives. So a grid of x is tried
all at once, and the best kept.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kinescript.paths.cubics import Floats

_FIRST_XS = (0.333, 0.667, 0, 0.1, 0.2, 0.25, 0.42, 0.5, 0.8)
_SECOND_XS = (0.667, 0.333, 0.1, 0.2, 0.25, 0.42, 0.58, 0.8, 1)
_HANDLES = np.array([(first, second) for first in _FIRST_XS for second in _SECOND_XS])
"""These include CSS's easings. The thirds give the quadratic and cubic ones, and come first, so that they win a tie."""
MOST_OVERSHOOT = 3.0


class Easing(NamedTuple):
    x1: float
    y1: float
    x2: float
    y2: float


LINEAR = Easing(0, 0, 1, 1)


def fit(values: Floats, slack: Floats, may_overshoot: bool) -> Easing | None:
    """Return an easing from the first row of `values` to the last that is within `slack` of each, if there is one."""
    offsets = values - values[0]
    chord = offsets[-1]
    reach = float(abs(chord).max())
    if reach < 1e-9:
        return LINEAR if (abs(offsets).max(axis=1) <= slack).all() else None
    progress = offsets @ chord / (chord @ chord)
    # One easing serves all dimensions, so any distance from the chord is an error that no easing mends.
    room = (slack - abs(offsets - progress[:, None] * chord).max(axis=1)) / reach
    if room.min() <= 0:
        return None
    times, first, second, last, solver = _basis(len(values))
    if (abs(progress - times) <= room).all():
        return LINEAR
    wanted = progress - last
    heights = np.einsum("hyn,hn->hy", solver, wanted).round(max(2, math.ceil(math.log10(reach)) + 1))
    heights = heights.clip(-MOST_OVERSHOOT, 1 + MOST_OVERSHOOT) if may_overshoot else heights.clip(0, 1)
    errors = (abs(heights[:, :1] * first + heights[:, 1:] * second - wanted) / room).max(axis=1)
    best = 0 if errors[0] <= 1 else int(errors.argmin())
    if errors[best] > 1:
        return None
    short = heights[best].round(2)
    is_enough = (abs(short[0] * first[best] + short[1] * second[best] - wanted[best]) <= room).all()
    (x1, x2), (y1, y2) = _HANDLES[best].tolist(), ((short if is_enough else heights[best]) + 0.0).tolist()
    return Easing(x1, y1, x2, y2)


def _bernstein(t: Floats) -> tuple[Floats, Floats, Floats]:
    return 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3


@lru_cache(maxsize=128)
def _basis(count: int) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """Return even times, each control point's weight at them for each pair of handles, and the least-squares solver."""
    times, parameters = np.linspace(0, 1, count), np.linspace(0, 1, 1025)
    a, b, c = _bernstein(parameters)
    first, second, last = _bernstein(
        np.array([np.interp(times, x1 * a + x2 * b + c, parameters) for x1, x2 in _HANDLES])
    )
    design = np.stack([first, second], axis=1)
    solver = np.linalg.solve(design @ design.transpose(0, 2, 1) + 1e-12 * np.eye(2), design)
    return times, first, second, last, solver.astype(np.float64)
