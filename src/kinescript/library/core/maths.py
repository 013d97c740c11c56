"""Maths.

Every result is a float, except that `min`, `max`, `abs` and `clamp` of ints are ints.
Each function has a plain name and one that starts with `math::`.
"""

import math
from collections.abc import Callable
from typing import Annotated

from kinescript.base.diagnostics import Fault, Undefined
from kinescript.library.registry import FLOATS, CalledWith, builtin, constant, shortcut
from kinescript.runtime.run import Run
from kinescript.runtime.values.conversions import NULL, finite
from kinescript.runtime.values.model import Array, Callee, Identity, Value, a_kind, is_array
from kinescript.runtime.values.operators import check_int
from kinescript.runtime.values.printing import check_depth

Number = Annotated[float, "A number."]
IntOrFloat = Annotated[int | float, "A number."]
Lowest = Annotated[float, "The lower bound."]

constant(math.pi, "Half a turn, in radians.", "show(cos($PI))  // expect: -1", "$PI", module=__name__)
constant(math.tau, "A whole turn, in radians.", "show($TAU / $PI)  // expect: 2", "$TAU", module=__name__)
constant(math.e, "The base of natural logarithms.", "show(ln($E))  // expect: 1", "$E", module=__name__)


def _declare_unary(
    name: str, function: Callable[[float], float], doc: str, given: float, gives: float, *others: str
) -> None:
    def of_value(value: Number) -> float:
        return function(value)

    def of_angle(rad: Annotated[float, "An angle in radians."]) -> float:
        return function(rad)

    names = [spelling for each in (name, *others) for spelling in (each, f"math::{each}")]
    declare = builtin(*names, doc=doc, example=f"show({name}({given}))  // expect: {gives}")
    declare(of_angle if name in ("sin", "cos", "tan") else of_value)


def _floor(value: float) -> float:
    return value if not -1e18 < value < 1e18 else float(math.floor(value))


def _ceil(value: float) -> float:
    return -_floor(-value) + 0.0


def _trunc(value: float) -> float:
    return _floor(value) if value >= 0 else _ceil(value)


def _round(value: float) -> float:
    size = _floor(abs(value))
    if abs(value) - size >= 0.5:
        size += 1.0
    return size if value >= 0 else 0.0 - size


def _sign(value: float) -> float:
    return 1.0 if value > 0 else -1.0 if value < 0 else value + 0.0


_declare_unary("sin", math.sin, "The sine.", 0, 0)
_declare_unary("cos", math.cos, "The cosine.", 0, 1)
_declare_unary("tan", math.tan, "The tangent.", 0, 0)
_declare_unary("asin", math.asin, "The arcsine, in radians.", 0, 0)
_declare_unary("acos", math.acos, "The arccosine, in radians.", 1, 0)
_declare_unary("atan", math.atan, "The arctangent, in radians.", 0, 0)
_declare_unary("sqrt", math.sqrt, "The square root.", 9, 3)
_declare_unary("cbrt", math.cbrt, "The cube root.", -8, -2)
_declare_unary("exp", math.exp, "`$E` to this power.", 0, 1)
_declare_unary("ln", math.log, "The natural logarithm.", 1, 0, "log")
_declare_unary("log2", math.log2, "The logarithm to base 2.", 8, 3)
_declare_unary("log10", math.log10, "The logarithm to base 10.", 100, 2)
_declare_unary("sign", _sign, "-1, 0 or 1, as the number is below, at or above zero.", -7, -1)
_declare_unary("floor", _floor, "Rounds down. The result is a float; `value \\ 1` makes an int.", -1.5, -2)
_declare_unary("ceil", _ceil, "Rounds up.", 1.2, 2)
_declare_unary("round", _round, "Rounds to the nearest whole number, and halves away from zero.", -2.5, -3)
_declare_unary("trunc", _trunc, "Rounds towards zero.", -1.7, -1)


@builtin("atan2", "math::atan2")
def atan2(y: Annotated[float, "The point's y."], x: Annotated[float, "The point's x."]) -> float:
    """The direction of a point from the origin, in radians.

    Example:
        show(atan2(1, 0) / $PI)  // expect: 0.5
    """
    return math.atan2(y, x)


@builtin("hypot", "math::hypot")
def hypot(x: Annotated[float, "The point's x."], y: Annotated[float, "The point's y."]) -> float:
    """The distance of a point from the origin.

    Example:
        show(hypot(3, 4))  // expect: 5
    """
    return math.sqrt(x * x + y * y)


@builtin("pow", "math::pow")
def power(base: Number, exp: Annotated[float, "The exponent."]) -> float:
    """A number raised to a power.

    Example:
        show(pow(2, 10))  // expect: 1024
    """
    return math.pow(base, exp)


@builtin("abs", "math::abs")
def magnitude(value: IntOrFloat) -> int | float:
    """The absolute value of a number. It is an int if the number is.

    Example:
        show(abs(-2))  // expect: 2
    """
    return check_int(abs(value)) if type(value) is int else abs(value)


@builtin("min", "math::min")
def smaller(a: IntOrFloat, b: IntOrFloat) -> int | float:
    """The smaller of two numbers. It is an int if both are.

    Example:
        for i in 0..min(3, 1) { show(i) }  // expect: 0
    """
    if type(a) is not type(b):
        a, b = float(a), float(b)
    return b if b < a else a


@builtin("max", "math::max")
def larger(a: IntOrFloat, b: IntOrFloat) -> int | float:
    """The larger of two numbers. It is an int if both are.

    Example:
        show(max(3, 2))  // expect: 3
    """
    if type(a) is not type(b):
        a, b = float(a), float(b)
    return b if b > a else a


@builtin("clamp", "math::clamp")
def clamp(
    value: IntOrFloat, min: Annotated[int | float, "The lower bound."], max: Annotated[int | float, "The upper bound."]
) -> int | float:
    """Limits a number to a range. The result is an int if all three arguments are.

    Example:
        show(clamp(12, 0, 10))  // expect: 10
    """
    if type(value) is not type(min) or type(value) is not type(max):
        value, min, max = float(value), float(min), float(max)
    return min if value < min else max if value > max else value


@builtin("lerp", "math::lerp", constant=True)
def lerp(
    run: Run,
    a: Annotated[float | Array, "The value at 0."],
    b: Annotated[float | Array, "The value at 1."],
    amount: Annotated[float, "How far from `a` to `b`; it may go past either."],
) -> float | Array:
    """A number part of the way between two others. Arrays of one shape, such as points, go element by element.

    Example:
        show(lerp(10, 20, 0.25))  // expect: 12.5
        show(lerp([0, 0], [8, 4], 0.25))  // expect: [2, 1]
    """
    if type(a) is float and type(b) is float:
        return b if amount == 1.0 else a + (b - a) * amount
    return _lerp_arrays(run, a, b, amount, 1)


def _lerp_arrays(run: Run, a: Value, b: Value, amount: float, depth: int) -> Array:
    if not is_array(a) or not is_array(b):
        raise Fault(f"`lerp` needs two numbers or two arrays, not {a_kind(a)} and {a_kind(b)}")
    if len(a) != len(b):
        raise Fault(f"`lerp` needs arrays of one length, not {len(a)} and {len(b)}")
    check_depth(depth)
    run.budget.charge(len(a))
    between = []
    for position, start in enumerate(a):
        end = b[position]
        if (type(start) is float or type(start) is int) and (type(end) is float or type(end) is int):
            between.append(finite(_between(float(start), float(end), amount)))
        else:
            between.append(_lerp_arrays(run, start, end, amount, depth + 1))
    return between


@shortcut("lerp", around=FLOATS)
def _between(a: float, b: float, amount: float) -> float:
    return b if amount == 1.0 else a + (b - a) * amount


@builtin("wrap", "math::wrap")
def wrap(value: Number, min: Lowest, max: Annotated[float, "The upper bound, which is exclusive."]) -> float:
    """Wraps a number into a range, as a modulo does.

    Example:
        show(wrap(370, 0, 360))  // expect: 10
    """
    wrapped = min + (value - min) % (max - min)
    return min if wrapped == max else wrapped


@builtin("smoothstep", "math::smoothstep")
def smoothstep(
    value: Number, min: Annotated[float, "The value that gives 0."], max: Annotated[float, "The value that gives 1."]
) -> float:
    """Goes smoothly from 0 to 1 as a number goes from `min` to `max`.

    Example:
        show(smoothstep(1, 0, 4))  // expect: 0.15625
    """
    if min == max:
        return 0.0 if value < min else 1.0
    fraction = clamp((value - min) / (max - min), 0.0, 1.0)
    return fraction * fraction * (3.0 - 2.0 * fraction)


@builtin("map", "math::map")
def remap(
    value: Number,
    input_min: Annotated[float, "The value that gives `output_min`."],
    input_max: Annotated[float, "The value that gives `output_max`."],
    output_min: Annotated[float, "The start of the output range."],
    output_max: Annotated[float, "The end of the output range."],
    clamp: Annotated[bool, "Whether to clamp the result to the output range."] = False,
) -> float:
    """Maps a number linearly from one range to another.

    Example:
        show(map(5, 0, 10, 100, 200))  // expect: 150
    """
    fraction = (value - input_min) / (input_max - input_min)
    return _between(output_min, output_max, max(min(fraction, 1.0), 0.0) if clamp else fraction)


@builtin("math::evaluate", constant=True)
def evaluate(
    run: Run,
    identity: Identity,
    f: Annotated[Callee, "A function of one argument, which may not draw.", CalledWith("x")],
    x: Annotated[Value, "Its argument."],
) -> Value:
    """The result of a function, or `#null` if it divides by zero or has no real, finite result. Other errors stand.

    Example:
        show([math::evaluate(x => 1 / x, 0), math::evaluate(sqrt, 9)])  // expect: [#null, 3]
    """
    return call_where_defined(run, identity, f, x)


def call_where_defined(run: Run, identity: int, f: Callee, x: Value) -> Value:
    """Native code calls `call_for_result` instead, and leaves the undefined cases to the baseline tier."""
    outer = run.restricted, run.recorder.emit, run.budget.depth, run.dynamic, run.width, run.height, run.measuring
    try:
        return call_for_result(run, identity, f, x)
    except (Undefined, ArithmeticError, ValueError):
        run.restricted, run.recorder.emit, run.budget.depth, run.dynamic, run.width, run.height, run.measuring = outer
        return NULL


def call_for_result(run: Run, identity: int, f: Callee, x: Value) -> Value:
    return finite(run.call_restricted("a function that is evaluated", f, identity, x))
