"""Layouts, which are the JIT's types. Each says how a value lies in 8-byte slots.

A layout's `slots` has a letter for each slot:

    q  an int      d  a float      b  a bool      p  an address      h  the handle of a Python object

So `{x: 1.5, on: true}` is an aggregate with the slots "db", and an array of such records has "pqp".
"""

import ctypes
import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from kinescript.curves.curve import Curve
from kinescript.runtime.values.model import Tag, Value

EXACT_INTS = 2**53
"""A float64 holds every int below this exactly."""
MAX_INLINE_LENGTH = 8
"""An array up to this long, inside another, is laid out in line as an aggregate."""
MAX_PARTS = 80
"""An aggregate may have this many parts."""

_zero = ctypes.c_int64(0)
SHARED_HEADER = ctypes.addressof(_zero)
"""The address of the header of every array that native code does not own; see `translate.memory`."""


class IntOrFloat:
    """The class of a NUMBER, which is held as a float64 and a flag that says whether it stands for an int."""


@dataclass(frozen=True)
class ScalarLayout:
    """A number, a bool, or the number of an interned string or tag."""

    cls: type
    slots: str


@dataclass(frozen=True)
class HandleLayout(ScalarLayout):
    """A string, path or picture that stays in Python. Native code passes it on, and calls back to look inside."""

    slots: str = "h"


STRING = HandleLayout(str)
"""Any string. A symbol's number is a valid handle too, so a SYMBOL widens to a STRING at no cost."""
INT, FLOAT, BOOL = ScalarLayout(int, "q"), ScalarLayout(float, "d"), ScalarLayout(bool, "b")
NUMBER = ScalarLayout(IntOrFloat, "db")
SYMBOL, TAG = ScalarLayout(str, "q"), ScalarLayout(Tag, "q")
"""An interned string, and an interned tag; see `symbols`."""
NUMERIC = (INT, FLOAT, NUMBER)


@dataclass(frozen=True, eq=False)
class Constant:
    """One particular value, known at compile time. It takes no slots, and is both a layout and an abstract value."""

    value: Any
    slots = ""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constant) and self.is_value(other.value)

    def __hash__(self) -> int:
        return hash(type(self.value))

    def is_value(self, value: Any) -> bool:
        if value is self.value or type(value) is not type(self.value):
            return value is self.value
        if type(value) in (int, float, str):
            return repr(value) == repr(self.value)  # Unlike `==`, this tells 0.0 from -0.0.
        return isinstance(value, Curve | frozenset) and value == self.value


@dataclass(frozen=True)
class AggregateLayout:
    """A record, colour, tuple or short array, as its parts end to end. `keys` names the fields, if any."""

    cls: type
    keys: tuple[str, ...]
    parts: tuple["Layout", ...]

    @cached_property
    def slots(self) -> str:
        return slots_in(self.parts)


@dataclass(frozen=True)
class ArrayLayout:
    """An array of any length, as the address of its elements, its length and the address of its header."""

    element: "Layout"
    cls: type = list
    slots = "pqp"


@dataclass(frozen=True)
class UnionLayout:
    """A value of one of several kinds, as the index of its option and then the slots of every option.

    Unlike in C, the options share no slots. Those not in use hold blanks, which are valid values, so any option is safe
    to read.
    """

    options: tuple["Layout", ...]

    @property
    def cls(self) -> type:
        return UnionLayout

    @cached_property
    def slots(self) -> str:
        return "q" + slots_in(self.options)


Layout: TypeAlias = ScalarLayout | Constant | AggregateLayout | ArrayLayout | UnionLayout
EMPTY = AggregateLayout(list, (), ())


def slots_in(layouts: Iterable[Layout]) -> str:
    """Return the slots of some layouts, end to end."""
    return "".join(layout.slots for layout in layouts)


def depth_of(layout: Layout) -> int:
    """Return how many containers deep a layout is."""
    if isinstance(layout, UnionLayout):
        return max(map(depth_of, layout.options))
    if isinstance(layout, AggregateLayout):
        return 1 + max(map(depth_of, layout.parts), default=0)
    return 1 + depth_of(layout.element) if isinstance(layout, ArrayLayout) else 0


def struct_format(layout_slots: str) -> str:
    """Translate slot letters into a format for `struct`."""
    return layout_slots.replace("b", "q").replace("p", "q").replace("h", "q")


def keys_of(cls: type) -> tuple[str, ...]:
    """Return the field names of a dataclass or a named tuple. Other classes have none."""
    if dataclasses.is_dataclass(cls):
        return tuple(field.name for field in dataclasses.fields(cls))
    return getattr(cls, "_fields", ())


def parts_of(value: Value) -> Any:
    """Return the parts of a container, in the order of its aggregate layout."""
    if type(value) is dict:
        return value.values()
    return value if isinstance(value, list | tuple) else [getattr(value, key) for key in keys_of(type(value))]


def assemble(cls: type, keys: tuple[str, ...], parts: list[Value]) -> Value:
    """Build a container from its parts. This is the inverse of `parts_of`."""
    if cls is dict:
        return dict(zip(keys, parts, strict=True))
    return cls(*parts) if keys else cls(parts)
