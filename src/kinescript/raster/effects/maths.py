"""Float32 arithmetic for kernels. Calls into libm would stop a loop being vectorised, and differ between systems."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])
Single: TypeAlias = Any

ZERO, QUARTER, HALF, ONE, TWO, THREE = (np.float32(number) for number in (0, 0.25, 0.5, 1, 2, 3))
TINY = np.float32(1e-12)

# Taylor's series for sin(2πt), good to 1e-7 over a quarter turn. Highest power first.
_SINE = tuple(np.float32((-1) ** k * math.tau ** (2 * k + 1) / math.factorial(2 * k + 1)) for k in range(5, -1, -1))
# Abramowitz and Stegun 4.4.49 for atan(t) / t on 0..1, good to 2e-8, here in turns.
_ARCTANGENT = tuple(
    np.float32(coefficient / math.tau)
    for coefficient in (
        *(0.0028662257, -0.0161657367, 0.0429096138, -0.0752896400, 0.1065626393),
        *(-0.1420889944, 0.1999355085, -0.3333314528, 1.0),
    )
)


def inlined(function: F) -> F:
    """Let kernels call a function, as if its body stood there. Python can still call it too."""
    return cast(F, register_jitable(error_model="numpy", forceinline=True)(function))


@inlined
def larger(a: Single, b: Single) -> Single:
    return a if a > b else b


@inlined
def clamp(value: Single, low: Single, high: Single) -> Single:
    """NaN gives `low`."""
    value = larger(value, low)
    return value if value < high else high


@inlined
def smoothstep(value: Single) -> Single:
    t = clamp(value, ZERO, ONE)
    return t * t * (THREE - TWO * t)


@inlined
def from_whole(value: Single) -> Single:
    """The distance to the nearest whole number: a triangle wave."""
    return abs(value - np.rint(value))


@inlined
def cos_turns(turns: Single) -> Single:
    t = QUARTER - from_whole(turns)
    s, c = t * t, _SINE
    return t * (((((c[0] * s + c[1]) * s + c[2]) * s + c[3]) * s + c[4]) * s + c[5])


@inlined
def sin_turns(turns: Single) -> Single:
    return cos_turns(turns - QUARTER)


@inlined
def turns_from_axis(x: Single, y: Single) -> Single:
    """The unsigned angle between a vector and +x, from 0 to 0.5."""
    across, down = abs(x), abs(y)
    t = (across if across < down else down) / larger(larger(across, down), TINY)
    s, c = t * t, _ARCTANGENT
    high = (((c[0] * s + c[1]) * s + c[2]) * s + c[3]) * s + c[4]
    turns = t * ((((high * s + c[5]) * s + c[6]) * s + c[7]) * s + c[8])
    turns = QUARTER - turns if across < down else turns
    return HALF - turns if x < ZERO else turns


@inlined
def transformed(matrix: Any, x: Single, y: Single) -> tuple[Single, Single]:
    return matrix[0] * x + matrix[2] * y, matrix[1] * x + matrix[3] * y


@inlined
def offset(from_pixels: Any, center: Any, x: int, y: int) -> tuple[Single, Single]:
    """Where a pixel lies from a centre, in an effect's own coordinates."""
    return transformed(from_pixels, np.float32(np.int32(x)) - center[0], np.float32(y) - center[1])
