"""Sines and cosines in line, with the very bits that the C library gives the plain tier.

glibc works out a sum that is within a small fraction of a float's last place of the truth, and rounds it. So wherever
the truth is clear of a tie, it gives the nearest float. This finds the truth to about 14 more bits than a float has,
with no branch, and calls the library only near a tie. Other libraries are less exact, so they are always called.
"""

import platform
from array import array
from collections.abc import Callable
from fractions import Fraction
from functools import cache

from kinescript.native.code import Code, double
from kinescript.native.machine import has_fma

STEPS = 512
"""Of the table, in a whole turn."""
LARGEST_ANGLE = 1e6
SMALLEST_RESULT = 2.0**-20
"""Beyond these two, the angle's remainder is not known well enough."""
DOUBT = 0.012 * 2.0**-53
RELATIVE_DOUBT = 0.055 * 2.0**-53
SERIES_BELOW = 0.125
"""How far glibc's sum may be from the truth: DOUBT, or that share of a result which is small enough for its series.

DOUBT is six roundings of the correction that it adds to its table, which is below 2**-8. That is 0.048 of the last
place of the table's least results, where its error is greatest.
"""
ROUNDER = 1.5 * 2.0**52
"""Adding it leaves the nearest whole number in a float's low bits."""
TAU = Fraction("6.28318530717958647692528676655900576839433879875")
BITS = 160


@cache
def is_available() -> bool:
    library, version = platform.libc_ver()
    return library == "glibc" and [int(part) for part in version.split(".")[:2]] >= [2, 28] and has_fma()


def _in_two_floats(number: Fraction) -> tuple[float, float]:
    return float(number), float(number - Fraction(float(number)))


@cache
def _table() -> "array[float]":
    """The sine of each step as the sum of two floats, for a turn and a quarter, so that cosines are there too."""
    rising = []
    for step in range(STEPS // 4 + 1):
        total = term = angle = int(TAU * step / STEPS * 2**BITS)
        for power in range(3, 41, 2):
            term = -(term * angle * angle >> 2 * BITS) // (power * (power - 1))
            total += term
        rising.append(_in_two_floats(Fraction(total, 2**BITS)) if step else (0.0, 0.0))
    half = rising + rising[-2:0:-1]
    turn = half + [(-high, -low) for high, low in half]
    return array("d", [part for pair in turn + rising for part in pair])


def sine_or_cosine(code: Code, name: str, angle: str, exactly: Callable[[], str]) -> str:
    """`exactly` emits the call of the library. A sine and a cosine of one angle share most of their instructions."""

    def op(operator: str, a: str | float, b: str | float) -> str:
        return code.op(f"{operator} double {_value(a)}, {_value(b)}")

    def fma(a: str | float, b: str | float, c: str | float) -> str:
        return code.call("double", "llvm.fma.f64", *(("double", _value(each)) for each in (a, b, c)))

    def size(number: str) -> str:
        return code.call("double", "llvm.fabs.f64", ("double", number))

    # The angle is a whole number of steps, and `near + far`. The first of those is exact.
    step_high, step_low = _in_two_floats(-TAU / STEPS)
    rounded = fma(angle, float(STEPS / TAU), ROUNDER)
    steps = op("fsub", rounded, ROUNDER)
    near, far = fma(steps, step_high, angle), op("fmul", steps, step_low)
    rest = op("fadd", near, far)
    square = op("fmul", rest, rest)
    bend = op("fmul", square, fma(square, fma(square, -1 / 720, 1 / 24), -1 / 2))
    beyond = fma(op("fmul", rest, square), fma(square, fma(square, -1 / 5040, 1 / 120), -1 / 6), far)

    index = code.op(f"and i64 {code.op(f'bitcast double {rounded} to i64')}, {STEPS - 1}")
    entry = code.at(f"inttoptr (i64 {_table().buffer_info()[0]} to ptr)", code.op(f"shl i64 {index}, 1"))
    sine, cosine = (
        [code.op(f"load double, ptr {code.at(entry, start + part)}, !invariant.load !{{}}") for part in (0, 1)]
        for start in (0, STEPS // 2)
    )
    value, slope = (sine, cosine) if name == "sin" else (cosine, [code.op(f"fneg double {part}") for part in sine])

    head = fma(slope[0], near, value[0])
    lost = fma(slope[0], near, op("fsub", value[0], head))
    tail = op("fadd", lost, fma(value[0], bend, fma(slope[0], beyond, fma(slope[1], near, value[1]))))
    result = op("fadd", head, tail)
    error = op("fadd", op("fsub", head, result), tail)
    relative, is_small = op("fmul", size(head), RELATIVE_DOUBT), op("fcmp olt", size(head), SERIES_BELOW)
    doubt = code.op(f"select i1 {is_small}, double {relative}, double {double(DOUBT)}")
    outward = code.call("double", "llvm.copysign.f64", ("double", doubt), ("double", error))
    is_clear = op("fcmp oeq", op("fadd", result, op("fadd", error, outward)), result)
    for test in (op("fcmp olt", size(angle), LARGEST_ANGLE), op("fcmp ogt", size(head), SMALLEST_RESULT)):
        is_clear = code.op(f"and i1 {is_clear}, {test}")

    chosen = code.local("d")
    code.store(chosen, "d", [result])
    with code.when(code.op(f"xor i1 {is_clear}, true"), is_rare=True):
        code.store(chosen, "d", [exactly()])
    return code.load(chosen, "d")[0]


def _value(number: str | float) -> str:
    return number if isinstance(number, str) else double(number)
