"""Formats values as `show` and `\\(…)` write them."""

import json
from collections.abc import Sized

from kinescript.base.diagnostics import Fault
from kinescript.base.limits import MAX_VALUE_DEPTH, Limits
from kinescript.runtime.budget import Budget
from kinescript.runtime.values.conversions import not_finite
from kinescript.runtime.values.css import format_color
from kinescript.runtime.values.model import Color, Function, Tag, Value, is_array, kind_of_class

BRIEF = 400


def check_depth(depth: int) -> None:
    if depth > MAX_VALUE_DEPTH:
        raise Fault(f"this value is nested more than {MAX_VALUE_DEPTH} deep")


def to_text(budget: Budget, value: Value) -> str:
    kind = type(value)
    if kind is str:
        return value  # type: ignore[no-any-return]
    if kind is int:
        return str(value)
    return format_float(value) if kind is float else _nested(budget, value, 0)


def in_brief(value: Value) -> str:
    """Format a value for an inspector: as it prints inside an array, or just its size if that is long."""
    try:
        text = _nested(Budget(Limits(steps=BRIEF)), value, 0)
    except Fault:
        return f"({len(value):,} elements)" if isinstance(value, Sized) else "…"
    return text if len(text) <= BRIEF else f"{text[:BRIEF]}…"


def format_float(value: float) -> str:
    if value - value != 0.0:
        not_finite()
    return repr(value + 0.0).removesuffix(".0")  # Adding 0 turns -0 into 0.


def _nested(budget: Budget, value: Value, depth: int) -> str:
    kind = type(value)
    if kind is float:
        return format_float(value)
    if kind is int:
        return str(value)
    if kind is bool:
        return "true" if value else "false"
    if kind is str:
        budget.charge_string(len(value))
        return json.dumps(value, ensure_ascii=False)
    if is_array(value):
        return f"[{_listed(budget, value, None, depth)}]"
    if kind is dict:
        return f"{{{_listed(budget, list(value.values()), list(value), depth)}}}"
    if kind is Tag:
        budget.charge_string(len(value.name))
        return f"#{value.name}({_listed(budget, value.payload, None, depth)})" if value.payload else f"#{value.name}"
    if kind is Color:
        return format_color(value)
    if kind is Function:
        budget.charge_string(len(value[1].name))
        return f"<function {value[1].name}>" if value[1].name else "<function>"
    return "__unit" if value is None else f"<{kind_of_class(kind)}>"


def _listed(budget: Budget, items: Value, names: list[str] | None, depth: int) -> str:
    check_depth(depth + 1)
    budget.charge(len(items))
    parts = [_nested(budget, item, depth + 1) for item in items]
    if names:
        labels = (name if name.isidentifier() else _nested(budget, name, depth) for name in names)
        parts = [f"{label}: {part}" for label, part in zip(labels, parts, strict=True)]
    budget.charge_string(sum(map(len, parts)) + 2 * len(parts))
    return ", ".join(parts)


def joined(budget: Budget, *parts: str) -> str:
    if len(parts) > 8:  # A few strings within the limit can be joined first, which is quicker.
        budget.charge_string(sum(map(len, parts)))
        return "".join(parts)
    text = "".join(parts)
    if len(text) > 31:
        budget.charge_string(len(text))
    return text
