"""Converts between a script's params and the JSON in which the studio keeps and sends them.

A number, a bool or a string is stored as it is, and a colour as CSS. Any other value, such as an array, is stored as
`{"expression": TEXT}`, in the language's own syntax.
"""

from collections.abc import Mapping
from typing import Any

import kinescript
from kinescript.base.diagnostics import ScriptError
from kinescript.base.limits import Limits
from kinescript.playback.controls import SCALAR_KINDS, literal
from kinescript.runtime.values.css import format_color
from kinescript.runtime.values.model import Color, Value


def encode(value: Value) -> Any:
    if type(value) is Color:
        return format_color(value)
    return value if type(value) in SCALAR_KINDS else {"expression": literal(value, Limits())}


def decode(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the values to give to a player. An expression that cannot be evaluated is a ValueError."""
    return {name: _evaluate(each["expression"]) if isinstance(each, dict) else each for name, each in stored.items()}


def _evaluate(expression: str) -> Value:
    try:
        return kinescript.compile(f"param value = ({expression}\n)").play(pixels=False).params["value"].value
    except ScriptError as error:
        raise ValueError(error.message) from None
