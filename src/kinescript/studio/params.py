"""Converts between a script's params and the JSON in which the studio keeps and sends them.

A number, a bool or a string is stored as it is, and a colour as CSS. Any other value, such as an array, is stored as
`{"expression": TEXT}`, in the language's own syntax.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import kinescript
from kinescript.base.diagnostics import Fault, ScriptError
from kinescript.base.limits import Limits
from kinescript.runtime.budget import Budget
from kinescript.runtime.startup import Param
from kinescript.runtime.values.css import format_color, parse_color
from kinescript.runtime.values.model import Color, Tag, Value, a_kind, is_array
from kinescript.runtime.values.printing import to_text
from kinescript.studio.channel import Message

SCALAR_KINDS = {bool: "bool", int: "int", float: "float", str: "string"}
LARGEST_EDITABLE = Limits(steps=1000)
"""A value that takes more steps than this to print is too long to edit in a text box."""


def encode(value: Value) -> Any:
    if type(value) is Color:
        return format_color(value)
    return value if type(value) in SCALAR_KINDS else {"expression": _literal(value, Limits())}


def decode(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the values to give to a player. An expression that cannot be evaluated is a ValueError."""
    return {name: _evaluate(each["expression"]) if isinstance(each, dict) else each for name, each in stored.items()}


def describe(param: Param) -> Message:
    """Returns the kind of control that a param needs, with its value and its range."""
    value, bounds = param.value, None if param.low is None else (param.low, param.high)
    kind = SCALAR_KINDS.get(type(value), "other")
    if bounds and float in map(type, bounds):
        kind = "float"
    elif kind == "string":
        with suppress(Fault):
            parse_color(param.default)
            kind = "color"
    elif type(value) is Color:
        kind, value = "color", format_color(value)
    elif kind == "other":
        value = a_kind(value)
        if is_array(param.value) or type(param.value) in (dict, Tag):
            with suppress(Fault):
                kind, value = "expression", _literal(param.value, LARGEST_EDITABLE)
    return {"name": param.name, "kind": kind, "value": value, "range": bounds}


def _literal(value: Value, limits: Limits) -> str:
    to_text(Budget(limits), value)  # This refuses a value that is too large or too deep, before it is copied.
    return to_text(Budget(Limits()), _with_css_colors(value))


def _with_css_colors(value: Value) -> Value:
    """Replaces each colour by a CSS string, because the `#ff0000` that a colour prints as would be read as a tag."""
    if type(value) is Color:
        return format_color(value)
    if type(value) is dict:
        return {name: _with_css_colors(item) for name, item in value.items()}
    return [_with_css_colors(item) for item in value] if is_array(value) else value


def _evaluate(expression: str) -> Value:
    try:
        return kinescript.compile(f"param value = ({expression}\n)").play(pixels=False).params["value"].value
    except ScriptError as error:
        raise ValueError(error.message) from None
