"""Checked conversions of script values, and of a host's Python data.

Each `to_*` function raises a Fault for a value of the wrong kind. Its `what` names the value there, as in "`radius`".
"""

from collections.abc import Iterable, Mapping
from datetime import date
from numbers import Integral, Real
from typing import Any, NoReturn

from kinescript.base.diagnostics import Fault, Undefined, did_you_mean
from kinescript.base.limits import MAX_VALUE_DEPTH
from kinescript.runtime.values.css import from_linear, parse_color, unit
from kinescript.runtime.values.model import (
    INT_MAX,
    INT_MIN,
    Color,
    Function,
    Gradient,
    Paint,
    Tag,
    Value,
    a_kind,
    is_array,
)

NULL = Tag("null")


def wrong_kind(value: Value, what: str, wanted: str, hint: str | None = None) -> NoReturn:
    raise Fault(f"{what} must be {wanted}, not {a_kind(value)}", hint)


def not_finite() -> NoReturn:
    raise Undefined("this number is not finite", "a calculation has overflowed")


def finite(value: Value) -> Value:
    """Return any value but a NaN or an infinity. Values pass through here on their way into storage."""
    if type(value) is float and value - value != 0.0:
        not_finite()
    return value


def to_float(value: Value, what: str) -> float:
    if type(value) is not int and type(value) is not float:
        wrong_kind(value, what, "a number")
    return float(value)


def to_number(value: Value, what: str) -> int | float:
    """Check for a number but keep an int an int, for a built-in whose result depends on that."""
    if type(value) is not int and type(value) is not float:
        wrong_kind(value, what, "a number")
    return value


def to_float_or_array(value: Value, what: str) -> Value:
    if type(value) is int or type(value) is float:
        return float(value)
    if not is_array(value):
        wrong_kind(value, what, "a number or an array")
    return value


def to_int(value: Value, what: str) -> int:
    """Accept a whole float too, since the results of `math::` are floats."""
    if type(value) is int:
        return value
    if type(value) is not float:
        wrong_kind(value, what, "an int")
    if not -9e18 < value < 9e18 or value != int(value):
        raise Fault(f"{what} must be a whole number, not {value!r}", "`value \\ 1` drops the fraction")
    return int(value)


def to_color(value: Value, what: str) -> Color:
    if type(value) is Color:
        return value
    if type(value) is str:
        return parse_color(value)
    if type(value) is not dict or "r" not in value or "g" not in value or "b" not in value:
        wrong_kind(value, what, "a colour", f'put it in quotes: "#{value.name}"' if type(value) is Tag else None)
    red = from_linear(to_float(value["r"], "a colour's `r`"))
    green = from_linear(to_float(value["g"], "a colour's `g`"))
    blue = from_linear(to_float(value["b"], "a colour's `b`"))
    return Color((red, green, blue, unit(to_float(value["a"], "a colour's `a`")) if "a" in value else 1.0))


def to_paint(value: Value, what: str) -> Paint:
    return value if type(value) is Gradient else to_color(value, what)


def to_choice(value: Value, what: str, choices: tuple[str, ...]) -> str:
    """Accept a string among `choices`, or the tag of the same name."""
    for choice in choices:
        if value == choice or (type(value) is Tag and value.name == choice):
            return choice
    name = value.name if type(value) is Tag else value
    listed = ", ".join(f'"{choice}"' for choice in choices)
    if type(name) is not str:
        wrong_kind(value, what, f"one of {listed}")
    raise Fault(f'{what} must be one of {listed}, not "{name[:40]}"', did_you_mean(name, choices))


def to_instance(value: Value, what: str, classes: tuple[type, ...], wanted: str) -> Value:
    if type(value) in classes:
        return finite(value)
    # Colours, gradients and functions are tuples too, but only a plain tuple is a drawable.
    if isinstance(value, classes) and not isinstance(value, tuple):
        return value
    if float in classes and type(value) is int:
        return float(value)
    hint = None
    if classes == (str,):
        hint = 'put a value in a string with "\\(value)"'
    elif Function in classes and value is None:
        hint = "to do something later, put it in a block after the call: `… { … }`"
    elif classes == (tuple,) and type(value) is Function:
        hint = "call the function to get its drawable"
    wrong_kind(value, what, wanted, hint)


def out_of_range(value: float, what: str, rule: str) -> NoReturn:
    raise Fault(f"{what} must be {rule}, not {value:g}")


class BadData(ValueError):
    """Plain data holds something that a script cannot. `keys` leads from the top of the data to it."""

    def __init__(self, problem: str, hint: str | None = None) -> None:
        super().__init__(problem, hint)
        self.problem, self.hint = problem, hint
        self.keys: list[int | str] = []

    def __str__(self) -> str:
        place = "".join(f"[{key}]" if isinstance(key, int) else f".{key[:40]}" for key in self.keys[:12])
        return f"`{place.removeprefix('.')}` {self.problem}" if place else f"it {self.problem}"


def from_python(value: Any, most_elements: int, depth: int = 0) -> Value:
    """Convert plain data, such as parsed JSON or a host's param, to a script's value."""
    if type(value) is float and value - value == 0.0:
        return value
    if value is None:
        return NULL
    if isinstance(value, bool | Color | Tag):
        return value
    if depth > MAX_VALUE_DEPTH:
        raise BadData(f"is nested more than {MAX_VALUE_DEPTH} deep")
    if isinstance(value, str | list | tuple | Mapping) and len(value) > most_elements:
        raise BadData(f"has more than {most_elements:,} elements", "`--max-elements` raises the limit")
    if isinstance(value, str):
        return str(value)
    if isinstance(value, list | tuple):
        return _parts_from_python(enumerate(value), most_elements, depth + 1)
    if isinstance(value, Mapping):
        names = list(map(str, value))
        parts = _parts_from_python(zip(names, value.values(), strict=True), most_elements, depth + 1)
        return dict(zip(names, parts, strict=True))
    if isinstance(value, Integral) and INT_MIN <= int(value) <= INT_MAX:
        return int(value)
    if isinstance(value, Real):
        if not abs(int(value) if isinstance(value, Integral) else float(value)) < 1.7e308:
            raise BadData(f"is {str(value)[:20]}, which is not a finite number", "write a missing number as null")
        return float(value)
    if isinstance(value, date):
        return value.isoformat()
    if hasattr(value, "columns") and hasattr(value, "to_dict"):
        return from_python(value.to_dict("records"), most_elements, depth + 1)
    if hasattr(value, "tolist"):
        return from_python(value.tolist(), most_elements, depth + 1)
    raise TypeError(f"a script cannot hold a {type(value).__name__}")


def _parts_from_python(items: Iterable[tuple[int | str, Any]], most_elements: int, depth: int) -> list[Value]:
    parts = []
    for key, item in items:
        try:
            parts.append(from_python(item, most_elements, depth))
        except BadData as error:
            error.keys.insert(0, key)
            raise
    return parts
