"""Finds the point of a Bézier segment that lies at a given time.

A cubic that starts at 0 is held as the `a`, `b`, `c` of `a t³ + b t² + c t`. Time is scaled so that x(t) rises from
0 to 1. These functions are plain Python for single samples; `arrays` hands the same ones to Numba, and both give
the same bits.
"""

import math

CLOSE = 1e-12
"""How near the parameter gets to its root. The value is then within about 1e-11 of the segment's height."""

ROUNDS = 5
"""Of Halley's method. They are enough except close to where time stands still, and there `search` takes over."""

FLAT = 1e-12
"""A derivative below this is rounding error."""


def coefficients(first: float, second: float, end: float) -> tuple[float, float, float]:
    """The cubic whose control points are 0, `first`, `second` and `end`."""
    return end + 3.0 * (first - second), 3.0 * (second - 2.0 * first), 3.0 * first


def cubic(a: float, b: float, c: float, t: float) -> float:
    return ((a * t + b) * t + c) * t


def guess(a: float, b: float, c: float, x: float) -> float:
    """A first t: the inverse of the cubic strays from the diagonal about as far as the cubic does, the other way."""
    return x - (((a * x + b) * x + c) * x - x)


def refine(a: float, b: float, c: float, x: float, t: float, rounds: int) -> tuple[float, bool]:
    """Bring t nearer to where the cubic is x, by Halley's method, and tell whether a round found it there."""
    while rounds > 0:
        lead = a * t
        level = lead + b
        miss = (level * t + c) * t - x
        bend = level + 2.0 * lead
        slope = (bend + b) * t + c
        if abs(miss) <= CLOSE * slope:
            return t, 0.0 <= t <= 1.0
        divisor = slope * slope - miss * bend
        t -= miss * slope / (divisor if divisor > FLAT else FLAT)
        rounds -= 1
    return t, False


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
    t, found = refine(a, b, c, x, guess(a, b, c, x), ROUNDS)
    return t if found else search(a, b, c, x)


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
