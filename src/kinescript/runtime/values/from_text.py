"""Parses a param's value from text: that after `--set NAME=`, or a cell of a batch."""

import json

from kinescript.runtime.values.model import Color, Tag, Value, a_kind, is_array

TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def read_like(text: str, default: Value) -> Value:
    """Parse text as a value of the same kind as `default`, so `007` stays a string, or raise ValueError."""
    kind = type(default)
    if kind is str or kind is Color:
        return text
    if kind is Tag:
        return Tag(text.strip().removeprefix("#"))
    try:
        value = (
            TRUTHS[text.strip().lower()] if kind is bool else kind(text) if kind in (int, float) else json.loads(text)
        )
        if type(value) is kind or (is_array(value) and is_array(default)):
            return value
    except (KeyError, ValueError, RecursionError):
        pass
    spellings = {bool: "true or false", int: "a whole number", float: "a number"}
    raise ValueError(f"it must be {spellings.get(kind, f'{a_kind(default)} in JSON')}, not {text[:80]!r}")
