"""Parses untrusted JSON."""

import json
import re
from typing import Any, NoReturn

import numpy as np

from kinescript.base.limits import MAX_VALUE_DEPTH

_NOT_BRACKETS = re.compile(r'(?:"(?:[^"\\]++|\\.)*+"?|[^\[\]{}"]++)++', re.DOTALL)
_STRING_OR_CONSTANT = re.compile(r'"(?:[^"\\]++|\\.)*+"|NaN|-?Infinity')


class NotFinite(json.JSONDecodeError):
    """The text has a NaN or an infinity, which Python writes although JSON has neither."""


def parse_json(text: str) -> Any:
    """Parse as `json.loads` does, but refuse nesting that could overflow its C stack, and non-finite numbers."""
    if text.count("[") + text.count("{") > MAX_VALUE_DEPTH:
        brackets = np.frombuffer(_NOT_BRACKETS.sub("", text).encode(), np.uint8)
        opens = np.isin(brackets, tuple(b"[{")).astype(np.int32)
        if np.cumsum(2 * opens - 1).max(initial=0) > MAX_VALUE_DEPTH:
            raise ValueError(f"it is nested more than {MAX_VALUE_DEPTH} deep")

    def refuse_constant(name: str) -> NoReturn:
        position = next(found.start() for found in _STRING_OR_CONSTANT.finditer(text) if found[0][0] != '"')
        raise NotFinite(f"{name} is not a finite number", text, position)

    return json.loads(text, parse_constant=refuse_constant)
