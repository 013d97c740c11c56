"""Layouts: the types of the native tier. Each says how a value lies in 8-byte slots, and converts both ways.

`slots` has a letter for each: q an int, d a float, b a bool, p an address, h the handle of a Python object.
"""

import ctypes
import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice
from typing import Any, Protocol, TypeAlias

from kinescript.curves.curve import Curve
from kinescript.native import symbols
from kinescript.runtime.css import color_or_none
from kinescript.runtime.values import Color, Packed, Samples, Tag, Value

EXACT_INTS = 2**53
"""A float64 holds every int below this."""
SHORT = 8
"""An array up to this long, inside another, is laid out in place."""
MOST_PARTS = 80

_zero = ctypes.c_int64(0)
SHARED_HEADER = ctypes.addressof(_zero)
"""The header of every array that native code does not own."""


ERROR = "it met an error"


class Unsupported(Exception):
    """The native tier cannot do this. The message says what, for `--profile`."""

    @property
    def is_error(self) -> bool:
        return str(self) == ERROR


class Misfit(Exception):
    """A value does not have the layout that the code was compiled for."""


class Heap(Protocol):
    """Moves arrays and objects into and out of native code's reach."""

    def handle_of(self, thing: Value) -> int: ...

    def object_of(self, handle: int) -> Value: ...

    def place(self, array: Sequence[Value], element: "Layout") -> int: ...

    def fetch(self, address: int, length: int, element: "Layout") -> Sequence[Value]: ...


class Number:
    """The class of a value that may be an int or a float: a float64, and whether it stands for an int."""


@dataclass(frozen=True)
class Scalar:
    cls: type
    slots: str

    def flatten(self, value: Value, out: list[Any], heap: Heap | None) -> None:
        cls = type(value)
        if self.cls is Number and (cls is float or (cls is int and abs(value) < EXACT_INTS)):
            out += (value, cls is int)
        elif cls is not self.cls:
            raise Misfit
        elif cls is str or cls is Tag:
            if (number := symbols.number_of(value)) is None:
                raise Misfit
            out.append(number)
        else:
            out.append(value)

    def build(self, slots: Iterator[Any], heap: Heap | None) -> Value:
        value, cls = next(slots), self.cls
        if cls is float or cls is int:
            return value
        if cls is Number:
            return int(value) if next(slots) else value
        return bool(value) if cls is bool else symbols.symbols[value]


@dataclass(frozen=True)
class Opaque(Scalar):
    """A string, path or picture, which stays in Python. Native code passes it on, and calls back to look inside."""

    slots: str = "h"

    def flatten(self, value: Value, out: list[Any], heap: Heap | None) -> None:
        if heap is None or not isinstance(value, self.cls):
            raise Misfit
        out.append(heap.handle_of(value))

    def build(self, slots: Iterator[Any], heap: Heap | None) -> Value:
        assert heap is not None
        return heap.object_of(next(slots))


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
        return isinstance(other, Fixed) and self._is(other.value)

    def __hash__(self) -> int:
        return hash(type(self.value))

    def _is(self, value: Any) -> bool:
        if value is self.value or type(value) is not type(self.value):
            return value is self.value
        if type(value) in (int, float, str):
            return repr(value) == repr(self.value)  # Unlike `==`, this tells 0.0 from -0.0.
        return isinstance(value, Curve) and value == self.value

    def flatten(self, value: Value, out: list[Any], heap: Heap | None) -> None:
        if not self._is(value):
            raise Misfit

    def build(self, slots: Iterator[Any], heap: Heap | None) -> Value:
        return self.value


@dataclass(frozen=True)
class Group:
    """A record, colour, tuple or short array, part by part. `keys` names a record's fields or a class's."""

    cls: type
    keys: tuple[str, ...]
    parts: tuple["Layout", ...]

    @cached_property
    def slots(self) -> str:
        return "".join(part.slots for part in self.parts)

    def flatten(self, value: Value, out: list[Any], heap: Heap | None) -> None:
        cls = type(value)
        if cls is not self.cls or (cls is dict and tuple(value) != self.keys):
            raise Misfit
        parts = parts_of(value)
        if len(parts) != len(self.parts):
            raise Misfit
        for layout, part in zip(self.parts, parts, strict=True):
            if layout is FLOAT and type(part) is float:
                out.append(part)
            else:
                layout.flatten(part, out, heap)

    def build(self, slots: Iterator[Any], heap: Heap | None) -> Value:
        parts = [next(slots) if part is FLOAT else part.build(slots, heap) for part in self.parts]
        return assemble(self.cls, self.keys, parts)


@dataclass(frozen=True)
class Vector:
    """An array of any length: its address, its length, and the address of its header (see `memory`)."""

    element: "Layout"
    cls: type = list
    slots = "pqp"

    def flatten(self, value: Value, out: list[Any], heap: Heap | None) -> None:
        if heap is None or (list if isinstance(value, Packed) else type(value)) is not self.cls:
            raise Misfit
        out += (heap.place(value, self.element), len(value), SHARED_HEADER)

    def build(self, slots: Iterator[Any], heap: Heap | None) -> Value:
        assert heap is not None
        address, length, _ = next(slots), next(slots), next(slots)
        items = heap.fetch(address, length, self.element)
        return Samples(items) if self.cls is Samples else items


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

    @cached_property
    def _blanks(self) -> list[tuple[list[int], list[int]]]:
        """Before and after each option."""
        blank = [SHARED_HEADER if slot == "p" else 0 for slot in self.slots[1:]]
        ends = list(accumulate((len(option.slots) for option in self.options), initial=0))
        return [([index, *blank[: ends[index]]], blank[ends[index + 1] :]) for index in range(len(self.options))]

    def flatten(self, value: Value, out: list[Any], heap: Heap | None) -> None:
        start = len(out)
        for option, (before, after) in zip(self.options, self._blanks, strict=True):
            out += before
            try:
                option.flatten(value, out, heap)
            except Misfit:
                del out[start:]
            else:
                out += after
                return
        raise Misfit

    def build(self, slots: Iterator[Any], heap: Heap | None) -> Value:
        own = list(islice(slots, len(self.slots)))
        return self.options[own[0]].build(iter(own[len(self._blanks[own[0]][0]) :]), heap)


class Tint:
    """The class, and the layout, of a value that is sometimes a colour and sometimes a CSS string.

    It is the string's number, or -1, and four channels. Native code can pass it on and paint with it, but no more.
    """

    slots = "qdddd"

    @property
    def cls(self) -> type:
        return Tint

    def flatten(self, value: Value, out: list[Any], heap: Heap | None) -> None:
        if type(value) is Color:
            out += (-1, *value)
        elif type(value) is str and (number := symbols.number_of(value)) is not None:
            out += (number, *(color_or_none(value) or (-1.0,) * 4))
        else:
            raise Misfit

    def build(self, slots: Iterator[Any], heap: Heap | None) -> Value:
        number, *channels = islice(slots, 5)
        return Color(channels) if number < 0 else symbols.symbols[number]


Layout: TypeAlias = Scalar | Fixed | Group | Vector | Tint | Either
TINT = Tint()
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
