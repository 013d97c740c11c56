"""Emits operators and indexing, leaving out the checks that known kinds make needless."""

import math

from kinescript.base.diagnostics import Span
from kinescript.base.limits import MAX_NAME
from kinescript.compiler.emit.builder import ANY, NUMBERS, AnyNumber, Operand, PythonBuilder
from kinescript.runtime.program import Site
from kinescript.runtime.values import conversions, operators
from kinescript.runtime.values.model import Tag

SMALL_INT = 2**30 - 1
"""CPython compares ints up to this size quickly, so only a larger result gets the real overflow check."""


def not_number(operand: Operand) -> str:
    """Return the code for a test that an operand is neither an int nor a float."""
    return f"type({operand.code}) is not float and type({operand.code}) is not int"


def condition(out: PythonBuilder, operand: Operand, span: Span) -> Operand:
    """Check that an operand is a bool."""
    if operand.kind is bool:
        return operand
    operand = out.atom(operand)
    out.emit(f"if type({operand.code}) is not bool: {out.apply(operators.not_a_bool, operand)}", span)
    return operand._replace(kind=bool)


def finite(out: PythonBuilder, operand: Operand, span: Span) -> Operand:
    """Check that an operand is no infinity or NaN, as any value must be that goes into a container or is stored."""
    if operand.kind not in (float, AnyNumber, ANY) or operand.value is not ...:
        return operand
    operand = out.atom(operand)
    is_float = "" if operand.kind is not ANY else f"type({operand.code}) is float and "
    out.emit(f"if {is_float}{operand.code} - {operand.code} != 0.0: {out.apply(conversions.not_finite)}", span)
    return operand


def prefix(out: PythonBuilder, operator: str, operand: Operand, span: Span) -> Operand:
    if operator == "!":
        operand = condition(out, operand, span)
        return out.inline(f"not {operand.code}", bool, operand)
    if operand.kind not in NUMBERS:
        operand = out.atom(operand)
        what = out.constant(f"what follows `{operator}`")
        out.emit(f"if {not_number(operand)}: {out.apply(conversions.to_float, operand, what)}", span)
        operand = Operand(operand.code, AnyNumber)
    if operator == "+":
        return operand
    if operand.value is not ... and operand.value != -(2**63):
        return out.constant(-operand.value)
    return _checked_for_overflow(out, out.inline(f"-{operand.code}", operand.kind, operand), span)


def binary(out: PythonBuilder, operator: str, left: Operand, right: Operand, span: Span, right_span: Span) -> Operand:
    if operator in ("==", "!="):
        same = equal(out, left, right, span)
        return same if operator == "==" else out.inline(f"not {same.code}", bool, same)
    if operator in ("&", "|", "^"):
        left, right = _require(out, operator, left, right, span, int)
        return out.inline(f"{left.code} {operator} {right.code}", int, left, right)
    if operator in ("+", "<", "<=", ">", ">=") and left.kind in (ANY, str) and right.kind in (ANY, str):
        return _numbers_or_strings(out, operator, out.atom(left), out.atom(right), span)
    left, right = _require(out, operator, left, right, span, AnyNumber)
    if operator in ("<", "<=", ">", ">="):
        return out.inline(f"{left.code} {operator} {right.code}", bool, left, right)
    if operator == "**":
        return out.compute(out.apply(math.pow, left, right), float, Site(span, operator))
    kind = float if float in (left.kind, right.kind) else int if left.kind is right.kind is int else AnyNumber
    if operator in ("+", "-", "*"):
        return _checked_for_overflow(out, out.inline(f"{left.code} {operator} {right.code}", kind, left, right), span)
    right = out.atom(right)
    if right.value is ... or right.value == 0:
        out.emit(f"if {right.code} == 0: {out.apply(operators.zero_divisor)}", right_span)
    if operator == "/":
        return out.inline(f"{left.code} / {right.code}", float, left, right)
    return _divide(out, operator, left, right, kind, span)


def _divide(out: PythonBuilder, operator: str, left: Operand, right: Operand, kind: type, span: Span) -> Operand:
    """Emit `%` or integer division. Python's own operators agree with ours only where nothing is negative."""
    general = operators.remainder if operator == "%" else operators.quotient
    result_kind = kind if operator == "%" else int
    if kind is not int or right.value is ... or right.value <= 0:
        return out.compute(out.apply(general, left, right), result_kind, span)
    left = out.atom(left)
    floored = f"{left.code} {'%' if operator == '%' else '//'} {right.code}"
    return out.compute(f"{floored} if {left.code} >= 0 else {out.apply(general, left, right)}", int, span)


def _require(
    out: PythonBuilder, operator: str, a: Operand, b: Operand, span: Span, kind: type
) -> tuple[Operand, Operand]:
    """Check that both operands are of `kind`, and remember that they are."""
    fitting = NUMBERS if kind is AnyNumber else (kind,)
    if a.kind in fitting and b.kind in fitting:
        return a, b
    a, b = out.atom(a), out.atom(b)
    unchecked = [operand for operand in (a, b) if operand.kind not in fitting]
    tests = [not_number(operand) if kind is AnyNumber else f"type({operand.code}) is not int" for operand in unchecked]
    out.emit(f"if {' or '.join(tests)}: {out.apply(operators.bad_operands, out.constant(operator), a, b)}", span)
    out.refinements.update((operand.code, kind) for operand in unchecked)
    return (a if a.kind in fitting else Operand(a.code, kind)), (b if b.kind in fitting else Operand(b.code, kind))


def _checked_for_overflow(out: PythonBuilder, result: Operand, span: Span) -> Operand:
    if result.kind is float:
        return result
    result = out.atom(result)
    is_int = "" if result.kind is int else f"type({result.code}) is int and "
    large = f"not {-SMALL_INT} < {result.code} < {SMALL_INT}"
    out.emit(f"if {is_int}{large}: {out.apply(operators.check_int, result)}", span)
    return result


def _numbers_or_strings(out: PythonBuilder, operator: str, left: Operand, right: Operand, span: Span) -> Operand:
    """Emit `+` or a comparison for operands that may be strings."""
    not_numbers = f"{not_number(left)} or {not_number(right)}"
    if operator != "+":
        check = out.apply(operators.check_strings, "budget", out.constant(operator), left, right)
        out.emit(f"if {not_numbers}: {check}", span)
        return out.inline(f"{left.code} {operator} {right.code}", bool, left, right)
    joined = out.apply(operators.join_strings, "budget", left, right)
    if str in (left.kind, right.kind):
        return out.compute(joined, str, span)
    total = out.compute(f"{joined} if {not_numbers} else {left.code} + {right.code}", AnyNumber, span)
    return _checked_for_overflow(out, total, span)._replace(kind=ANY)


def equal(out: PythonBuilder, left: Operand, right: Operand, span: Span) -> Operand:
    if left.value is not ...:
        left, right = right, left
    is_simple_literal = right.value is not ... and (
        (right.kind is str and len(right.value) <= MAX_NAME) or (right.kind is Tag and not right.value.payload)
    )
    if (left.kind in NUMBERS and right.kind in NUMBERS) or left.kind is right.kind is bool or is_simple_literal:
        return out.inline(f"{left.code} == {right.code}", bool, left, right)
    if right.kind in NUMBERS:
        left = out.atom(left)
        return out.inline(f"type({left.code}) is not bool and {left.code} == {right.code}", bool, left, right)
    return out.compute(out.apply(operators.equal, "budget", left, right), bool, span)


def element(out: PythonBuilder, base: Operand, key: Operand, span: Span) -> Operand:
    """Emit `base[key]`, with the usual case in line."""
    base, key = out.atom(base), out.atom(key)
    general = out.apply(operators.element, base, key)
    if key.kind is str:
        quick = f"type({base.code}) is dict and {key.code} in {base.code}"
    else:
        is_int = "" if key.kind is int else f"type({key.code}) is int and "
        quick = f"type({base.code}) is list and {is_int}0 <= {key.code} < len({base.code})"
    # Python warns of an indexed literal, although it would never be evaluated.
    code = general if base.value is not ... else f"{base.code}[{key.code}] if {quick} else {general}"
    return out.compute(code, ANY, span)
