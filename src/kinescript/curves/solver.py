"""Finds the point of a Bézier segment that lies at a given time.

A cubic that starts at 0 is held as the `a`, `b`, `c` of `a t³ + b t² + c t`. Time is scaled so that x(t) rises from
0 to 1. These functions are plain Python for single samples; `arrays` hands the same ones to Numba, and both give
the same bits.
"""

import math

CLOSE = 1e-13
"""How near the parameter gets to its root. The value is then within about 1e-12 of the segment's height."""

FLAT = 1e-12
"""A derivative below this is rounding error."""


def coefficients(first: float, second: float, end: float) -> tuple[float, float, float]:
    """The cubic whose control points are 0, `first`, `second` and `end`."""
    return end + 3.0 * (first - second), 3.0 * (second - 2.0 * first), 3.0 * first


def cubic(a: float, b: float, c: float, t: float) -> float:
    return ((a * t + b) * t + c) * t


def estimate(a: float, b: float, c: float, x: float) -> float:
    """The t at which the cubic is x, or -1 if four steps of Halley's method do not find it.

    The steps are fixed in number, and free of branches, so that a loop over many samples is vectorised.
    """
    t = x
    for _ in range(4):
        lead = a * t
        miss = ((lead + b) * t + c) * t - x
        bend = 3.0 * lead + b
        slope = (bend + b) * t + c
        divisor = slope * slope - miss * bend
        t -= miss * slope / (divisor if divisor > FLAT else FLAT)
    miss = ((a * t + b) * t + c) * t - x
    found = abs(miss) <= CLOSE * ((3.0 * a * t + 2.0 * b) * t + c)
    return t if found & (t <= 1.0) else -1.0


def search(a: float, b: float, c: float, x: float) -> float:
    """The t at which the cubic is x, by Newton's method inside a shrinking bracket. It always converges."""
    low, high, t = 0.0, 1.0, x
    for _ in range(100):
        miss = cubic(a, b, c, t) - x
        slope = (3.0 * a * t + 2.0 * b) * t + c
        if miss == 0.0 or abs(miss) <= CLOSE * slope or high - low <= CLOSE:
            break
        if miss > 0.0:
            high = t
        else:
            low = t
        t = t - miss / slope if slope > 0.0 else low
        if not low < t < high:
            t = 0.5 * (low + high)
    return t


def solve(a: float, b: float, c: float, x: float) -> float:
    """The t in 0..1 at which the cubic is x, for x in 0..1."""
    if a == 0.0 and b == 0.0:
        return x
    t = estimate(a, b, c, x)
    return t if t >= 0.0 else search(a, b, c, x)


def gradient(xa: float, xb: float, xc: float, ya: float, yb: float, yc: float, x: float) -> float:
    """dy/dx at x. Where both coordinates stand still, as at a handle of no length, higher derivatives decide."""
    t = solve(xa, xb, xc, x)
    still = FLAT * (abs(ya) + abs(yb) + abs(yc))
    run, rise = (3.0 * xa * t + 2.0 * xb) * t + xc, (3.0 * ya * t + 2.0 * yb) * t + yc
    if run <= FLAT and abs(rise) <= still:
        side = 1.0 if t < 1.0 - FLAT else -1.0
        run, rise = side * (3.0 * xa * t + xb), side * (3.0 * ya * t + yb)
        if run <= FLAT and abs(rise) <= still:
            run, rise = xa, ya
    return rise / run if run > FLAT else math.copysign(math.inf, rise)
