"""Layouts: the types of the native tier. Each says how a value lies in 8-byte slots; `codec` converts both ways.

`slots` has a letter for each: q an int, d a float, b a bool, p an address, h the handle of a Python object.
"""

import ctypes
import dataclasses
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from kinescript.curves.curve import Curve
from kinescript.runtime.values import Tag, Value

EXACT_INTS = 2**53
"""A float64 holds every int below this."""
SHORT = 8
"""An array up to this long, inside another, is laid out in place."""
MOST_PARTS = 80

_zero = ctypes.c_int64(0)
SHARED_HEADER = ctypes.addressof(_zero)
"""The header of every array that native code does not own."""


class Number:
    """The class of a value that may be an int or a float: a float64, and whether it stands for an int."""


@dataclass(frozen=True)
class Scalar:
    cls: type
    slots: str


@dataclass(frozen=True)
class Opaque(Scalar):
    """A string, path or picture, which stays in Python. Native code passes it on, and calls back to look inside."""

    slots: str = "h"


STRING = Opaque(str)
"""Any string. The number of a TEXT serves as its handle."""
INT, FLOAT, BOOL, NUMBER = Scalar(int, "q"), Scalar(float, "d"), Scalar(bool, "b"), Scalar(Number, "db")
TEXT, TAG = Scalar(str, "q"), Scalar(Tag, "q")
NUMERIC = (INT, FLOAT, NUMBER)


@dataclass(frozen=True, eq=False)
class Fixed:
    """One particular value, which takes no room."""

    value: Any
    slots = ""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fixed) and self.is_value(other.value)

    def __hash__(self) -> int:
        return hash(type(self.value))

    def is_value(self, value: Any) -> bool:
        if value is self.value or type(value) is not type(self.value):
            return value is self.value
        if type(value) in (int, float, str):
            return repr(value) == repr(self.value)  # Unlike `==`, this tells 0.0 from -0.0.
        return isinstance(value, Curve | frozenset) and value == self.value


@dataclass(frozen=True)
class Group:
    """A record, colour, tuple or short array, part by part. `keys` names a record's fields or a class's."""

    cls: type
    keys: tuple[str, ...]
    parts: tuple["Layout", ...]

    @cached_property
    def slots(self) -> str:
        return "".join(part.slots for part in self.parts)


@dataclass(frozen=True)
class Vector:
    """An array of any length: its address, its length, and the address of its header (see `memory`)."""

    element: "Layout"
    cls: type = list
    slots = "pqp"


@dataclass(frozen=True)
class Either:
    """A value of one of several kinds: the index of its own, and then room for each. The others' rooms are blank."""

    options: tuple["Layout", ...]

    @property
    def cls(self) -> type:
        return Either

    @cached_property
    def slots(self) -> str:
        return "q" + "".join(option.slots for option in self.options)


Layout: TypeAlias = Scalar | Fixed | Group | Vector | Either
EMPTY = Group(list, (), ())


def struct_format(layout_slots: str) -> str:
    return layout_slots.replace("b", "q").replace("p", "q").replace("h", "q")


def keys_of(cls: type) -> tuple[str, ...]:
    if dataclasses.is_dataclass(cls):
        return tuple(field.name for field in dataclasses.fields(cls))
    return getattr(cls, "_fields", ())


def parts_of(value: Value) -> Any:
    if type(value) is dict:
        return value.values()
    return value if isinstance(value, list | tuple) else [getattr(value, key) for key in keys_of(type(value))]


def assemble(cls: type, keys: tuple[str, ...], parts: list[Value]) -> Value:
    if cls is dict:
        return dict(zip(keys, parts, strict=True))
    return cls(*parts) if keys else cls(parts)
