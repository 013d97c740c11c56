"""Emits the check and conversion that a built-in's annotation asks for."""

from collections.abc import Callable
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from kinescript.base.diagnostics import Span
from kinescript.compiler.emit.builder import ANY, NUMBERS, WORK_PER_STEP, AnyNumber, Operand, PythonBuilder
from kinescript.compiler.emit.operators import finite, not_number
from kinescript.curves.curve import Curve
from kinescript.library.registry import Range, without_none
from kinescript.library.time.curves import curve_lasting
from kinescript.runtime.values import conversions
from kinescript.runtime.values.model import (
    Array,
    Callee,
    Color,
    Drawable,
    Function,
    Gradient,
    Packed,
    Record,
    Value,
    kind_of_class,
    with_article,
)

CLASSES: dict[Any, tuple[type, ...]] = {
    Array: (list, Packed),
    Record: (dict,),
    Drawable: (tuple,),
    Callee: (Function, Curve),
}
"""The Python classes of the values that each of these annotations accepts."""
CONVERTERS: dict[Any, Callable[[Value, str], Value]] = {
    float: conversions.to_float,
    int: conversions.to_int,
    int | float: conversions.to_number,
    float | Array: conversions.to_float_or_array,
    Color: conversions.to_color,
    Color | Gradient: conversions.to_paint,
}
STEPS_PER_CSS_COLOR = 3
"""The cost of parsing a string that the script has just made."""
BOUNDS = (("least", ">=", "at least"), ("above", ">", "above"), ("most", "<=", "at most"), ("below", "<", "below"))


def options_of(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def kind_of(annotation: Any) -> type:
    """Return the static kind of a value with this annotation."""
    if annotation == int | float:
        return AnyNumber
    return annotation if annotation in (int, float, bool, str, Color) else ANY


def describe(annotation: Any) -> str:
    """Put an annotation in the script's vocabulary, such as "a number" or "a string or a path"."""
    annotation = without_none(annotation)
    if get_origin(annotation) is Literal:
        return "one of " + ", ".join(f'"{choice}"' for choice in get_args(annotation))
    if annotation is Value:
        return "any value"
    if annotation == int | float:
        return "a number"
    names = []
    for option in options_of(annotation):
        cls = CLASSES.get(option, (get_origin(option) or option,))[0]
        names.append("a number" if option is float else with_article(kind_of_class(cls)))
    return " or ".join(names)


@cache
def _checker(annotation: Any) -> tuple[Callable[..., Value], tuple[Any, ...], tuple[type, ...]]:
    """Return the function that converts to an annotation, its further arguments, and the classes that need no call."""
    if get_origin(annotation) is Literal:
        return conversions.to_choice, (get_args(annotation),), ()
    if annotation in CONVERTERS:
        return CONVERTERS[annotation], (), (float,) if annotation == int | float else options_of(annotation)[:1]
    classes = tuple(cls for option in options_of(annotation) for cls in CLASSES.get(option, (option,)))
    return conversions.to_instance, (classes, describe(annotation)), classes[:1]


def convert(out: PythonBuilder, operand: Operand, annotation: Any, what: str, span: Span) -> Operand:
    """Check and convert an operand, which messages call `what`. A literal is converted now, and may raise a Fault."""
    if annotation is Value:
        return finite(out, operand, span)
    converter, extra, plain = _checker(annotation)
    if operand.value is not ...:
        return out.constant(converter(operand.value, what, *extra))
    if operand.kind in plain:
        return operand
    if annotation == int | float and operand.kind in NUMBERS:
        return operand
    if float in plain and operand.kind in NUMBERS:
        return out.inline(f"float({operand.code})", float, operand)
    operand = out.atom(operand)
    if operand.kind is str and Color in plain:
        out.spend(STEPS_PER_CSS_COLOR * WORK_PER_STEP)
    code = out.apply(converter, operand, *map(out.constant, (what, *extra)))
    if plain:
        code = f"{operand.code} if type({operand.code}) is {out.name_of(plain[0])} else {code}"
    return out.compute(code, kind_of(annotation), span)


def curve_if_number(out: PythonBuilder, operand: Operand, what: str, span: Span) -> Operand:
    """Turn a number into the curve that it stands for, and leave any other value as it is."""
    if operand.kind not in (*NUMBERS, ANY):
        return operand
    if operand.value is not ...:
        return out.constant(curve_lasting(operand.value, what))
    operand = out.atom(operand)
    curve = out.apply(curve_lasting, operand, out.constant(what))
    return out.compute(f"{operand.code} if {not_number(operand)} else {curve}", ANY, span)


def stop_at_zero(out: PythonBuilder, size: Operand) -> Operand:
    if size.value is not ...:
        return out.constant(max(size.value, 0.0))
    size = out.atom(size)
    return out.inline(f"0.0 if {size.code} < 0.0 else {size.code}", float, size)


def _comparisons(bounds: Range) -> list[tuple[str, str, float]]:
    return [(sign, words, bound) for name, sign, words in BOUNDS if (bound := getattr(bounds, name)) is not None]


def describe_range(bounds: Range) -> str:
    return " and ".join(f"{words} {bound:,}" for _, words, bound in _comparisons(bounds))


def check_range(out: PythonBuilder, operand: Operand, bounds: Range, what: str, span: Span) -> Operand:
    rules, rule = _comparisons(bounds), describe_range(bounds)
    operand = out.atom(operand)
    test = " and ".join(f"{operand.code} {sign} {bound!r}" for sign, _, bound in rules)
    if operand.value is ...:
        failure = out.apply(conversions.out_of_range, operand, out.constant(what), out.constant(rule))
        out.emit(f"if not ({test}): {failure}", span)
    elif not bounds.holds(operand.value):
        conversions.out_of_range(operand.value, what, rule)
    return operand
