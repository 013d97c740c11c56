"""Vector maths for filters. Calls into libm would take one lane at a time, and would differ between systems."""

import math

from kinescript.raster.abi.filters import EffectSpace
from kinescript.raster.abi.structs import F32, Floats, Pointer
from kinescript.raster.kernels.dsl.compiler import inlined
from kinescript.raster.kernels.dsl.lanes import floor, fma, maximum, minimum, saturate, splat, sqrt, where

TINY = 1e-12

# Taylor's series for sin(2πt), good to 1e-7 over a quarter turn. Highest power first.
_SINE = tuple((-1) ** k * math.tau ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(5, -1, -1))
# Abramowitz and Stegun 4.4.49 for atan(t) / t on 0..1, good to 2e-8, here in turns.
_ARCTANGENT = tuple(
    coefficient / math.tau
    for coefficient in (
        *(0.0028662257, -0.0161657367, 0.0429096138, -0.0752896400, 0.1065626393),
        *(-0.1420889944, 0.1999355085, -0.3333314528, 1.0),
    )
)

Pair = tuple[Floats, Floats]


@inlined
def lerp(start: Floats, end: Floats, amount: Floats) -> Floats:
    return fma(end - start, amount, start)


@inlined
def smoothstep(value: Floats) -> Floats:
    t = saturate(value)
    return t * t * fma(t, -2.0, 3.0)


@inlined
def from_whole(value: Floats) -> Floats:
    """Return the distance to the nearest whole number, which is a triangle wave."""
    return minimum(abs(value - floor(value + 0.5)), 0.5)


@inlined
def cos_turns(turns: Floats) -> Floats:
    t = 0.25 - from_whole(turns)
    s, c = t * t, _SINE
    return t * fma(fma(fma(fma(fma(s, c[0], c[1]), s, c[2]), s, c[3]), s, c[4]), s, c[5])


@inlined
def sin_turns(turns: Floats) -> Floats:
    return cos_turns(turns - 0.25)


@inlined
def turns_from_axis(x: Floats, y: Floats) -> Floats:
    """Return the unsigned angle between a vector and the x axis, in turns from 0 to 0.5."""
    across, down = abs(x), abs(y)
    t = minimum(across, down) / maximum(maximum(across, down), TINY)
    s, c = t * t, _ARCTANGENT
    high = fma(fma(fma(fma(s, c[0], c[1]), s, c[2]), s, c[3]), s, c[4])
    turns = t * fma(fma(fma(fma(high, s, c[5]), s, c[6]), s, c[7]), s, c[8])
    turns = where(across < down, 0.25 - turns, turns)
    return where(x < 0.0, 0.5 - turns, turns)


@inlined
def length(u: Floats, v: Floats) -> Floats:
    return sqrt(fma(u, u, v * v))


@inlined
def box_distance(a: Floats, b: Floats) -> Floats:
    """Return the signed distance to a rectangle, from the signed distances to its two pairs of sides."""
    return length(maximum(a, 0.0), maximum(b, 0.0)) + minimum(maximum(a, b), 0.0)


@inlined
def folded(u: Floats, v: Floats, segments: float, turns: float) -> Pair:
    """Mirror a point into the first half of the first of so many sectors, and then turn it."""
    angle = fma(from_whole(turns_from_axis(u, v) * segments), 1.0 / segments, turns)
    r = length(u, v)
    return r * cos_turns(angle), r * sin_turns(angle)


@inlined
def transformed(matrix: Pointer[F32], x: Floats, y: Floats) -> Pair:
    return fma(x, matrix[0], y * matrix[2]), fma(x, matrix[1], y * matrix[3])


@inlined
def offsets(space: EffectSpace, x: int, rows: Floats) -> Pair:
    """Return the positions of a column's pixels in an effect's own coordinates."""
    return transformed(space.from_pixels, splat(float(x)) - space.x, rows - space.y)
