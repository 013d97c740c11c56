"""Finds the point of a Bézier segment that lies at a given time.

A segment is two cubics, x(t) and y(t), so sampling it means solving x(t) = x for t. A cubic that starts at 0 is held as
the `a`, `b`, `c` of `a t³ + b t² + c t`, and time is scaled so that x(t) rises from 0 to 1. These functions are plain
Python for single samples. `arrays` compiles the same ones with Numba, and both give the same bits.
"""

import math

TOLERANCE = 1e-12
"""The parameter is found to within this. The value is then accurate to about 1e-11 of the segment's height."""

ROUNDS = 5
"""This many rounds of Halley's method converge, except near a vertical tangent, where `search` takes over."""

EPSILON = 1e-12
"""A derivative below this is rounding error."""


def coefficients(first: float, second: float, end: float) -> tuple[float, float, float]:
    """Return the coefficients of the cubic whose control values are 0, `first`, `second` and `end`."""
    return end + 3.0 * (first - second), 3.0 * (second - 2.0 * first), 3.0 * first


def cubic(a: float, b: float, c: float, t: float) -> float:
    return ((a * t + b) * t + c) * t


def guess(a: float, b: float, c: float, x: float) -> float:
    """Estimate t: a cubic's inverse deviates from the diagonal about as far as the cubic does, on the other side."""
    return x - (((a * x + b) * x + c) * x - x)


def refine(a: float, b: float, c: float, x: float, t: float, rounds: int) -> tuple[float, bool]:
    """Improve t by up to `rounds` of Halley's method. Return it, and whether it has converged within 0..1."""
    while rounds > 0:
        lead = a * t
        level = lead + b
        error = (level * t + c) * t - x
        bend = level + 2.0 * lead
        slope = (bend + b) * t + c
        if abs(error) <= TOLERANCE * slope:
            return t, 0.0 <= t <= 1.0
        divisor = slope * slope - error * bend
        t -= error * slope / (divisor if divisor > EPSILON else EPSILON)
        rounds -= 1
    return t, False


def search(a: float, b: float, c: float, x: float) -> float:
    """Solve for t by Newton's method, safeguarded by bisection, which always converges."""
    low, high, t = 0.0, 1.0, x
    for _ in range(100):
        error = cubic(a, b, c, t) - x
        slope = (3.0 * a * t + 2.0 * b) * t + c
        if error == 0.0 or abs(error) <= TOLERANCE * slope or high - low <= TOLERANCE:
            break
        if error > 0.0:
            high = t
        else:
            low = t
        t = t - error / slope if slope > 0.0 else low
        if not low < t < high:
            t = 0.5 * (low + high)
    return t


def solve(a: float, b: float, c: float, x: float) -> float:
    """Return the t in 0..1 at which the cubic equals x, for x in 0..1."""
    if a == 0.0 and b == 0.0:
        return x
    t, found = refine(a, b, c, x, guess(a, b, c, x), ROUNDS)
    return t if found else search(a, b, c, x)


def gradient(xa: float, xb: float, xc: float, ya: float, yb: float, yc: float, x: float) -> float:
    """Return dy/dx at x. Where both derivatives vanish, as at a handle of zero length, higher ones decide."""
    t = solve(xa, xb, xc, x)
    still = EPSILON * (abs(ya) + abs(yb) + abs(yc))
    run, rise = (3.0 * xa * t + 2.0 * xb) * t + xc, (3.0 * ya * t + 2.0 * yb) * t + yc
    if run <= EPSILON and abs(rise) <= still:
        side = 1.0 if t < 1.0 - EPSILON else -1.0
        run, rise = side * (3.0 * xa * t + xb), side * (3.0 * ya * t + yb)
        if run <= EPSILON and abs(rise) <= still:
            run, rise = xa, ya
    return rise / run if run > EPSILON else math.copysign(math.inf, rise)
