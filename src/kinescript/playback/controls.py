"""What a host needs to know in order to offer controls for a piece: its params, its input, and whether it ends."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from kinescript.base.diagnostics import Fault
from kinescript.base.limits import Limits
from kinescript.playback.player import Player
from kinescript.runtime.budget import Budget
from kinescript.runtime.program import Program
from kinescript.runtime.startup import Param
from kinescript.runtime.values.css import format_color, parse_color
from kinescript.runtime.values.model import Color, Tag, Value, a_kind, is_array
from kinescript.runtime.values.printing import to_text

POINTER_TRAITS = frozenset({"click", "button", "drag", "hover", "input"})
SCALAR_KINDS = {bool: "bool", int: "int", float: "float", str: "string"}
LARGEST_EDITABLE = Limits(steps=1000)
"""A value that takes more steps than this to print is too long to edit in a text box."""


def inputs_used(program: Program) -> dict[str, bool]:
    """Return which kinds of input a script uses. A browser sends it no other, and so keeps its own keys."""
    traits, blocks = program.traits, " ".join(block.event for block in program.event_blocks)
    polls_keys = "input" in traits and ("keyboard::" in program.source.text or bool(program.imports))
    return {
        "pointer": not traits.isdisjoint(POINTER_TRAITS) or "pointer" in blocks,
        "keys": polls_keys or "key" in traits or "key" in blocks,
        "scroll": "scroll" in blocks,
    }


def has_own_length(player: Player, options: Mapping[str, Any]) -> bool:
    """Say whether a piece's duration is more than the default."""
    is_stated = any(each.kind == "canvas" and each.name == "duration" for each in player.sketch.program.definitions)
    return is_stated or options.get("duration") is not None or bool(player.schedule or player.mix.clips)


def describe(param: Param) -> dict[str, Any]:
    """Return the kind of control that a param needs, with its value and its range."""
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
                kind, value = "expression", literal(param.value, LARGEST_EDITABLE)
    return {"name": param.name, "kind": kind, "value": value, "range": bounds}


def literal(value: Value, limits: Limits) -> str:
    to_text(Budget(limits), value)  # This refuses a value that is too large or too deep, before it is copied.
    return to_text(Budget(Limits()), _with_css_colors(value))


def _with_css_colors(value: Value) -> Value:
    """Replace each colour by a CSS string, because the `#ff0000` that a colour prints as would be read as a tag."""
    if type(value) is Color:
        return format_color(value)
    if type(value) is dict:
        return {name: _with_css_colors(item) for name, item in value.items()}
    return [_with_css_colors(item) for item in value] if is_array(value) else value
