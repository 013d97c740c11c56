"""Layouts: the types of the native tier. Each says how a value lies in 8-byte slots, and converts both ways.

`slots` has a letter for each: q an int, d a float, b a bool, p an address.
"""

import ctypes
import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain, islice
from typing import Any, Protocol, TypeAlias

from kinescript.curves.curve import Curve
from kinescript.native import symbols
from kinescript.runtime.css import color_or_none
from kinescript.runtime.values import Color, Function, Gradient, Packed, Samples, Tag, Value

EXACT_INTS = 2**53
"""A float64 holds every int below this."""
SHORT = 8
"""An array up to this long, inside another, is laid out in place."""
MOST_PARTS = 80
DEEPEST = 12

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
    """Moves arrays into and out of memory that native code can reach."""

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
        array = heap.fetch(address, length, self.element)
        return Samples(array) if self.cls is Samples else array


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


Layout: TypeAlias = Scalar | Fixed | Group | Vector | Tint
TINT = Tint()
EMPTY = Group(list, (), ())


def struct_format(layout_slots: str) -> str:
    return layout_slots.replace("b", "q").replace("p", "q")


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


def layout_of(value: Value) -> Layout:
    """The most general layout that needs no widening: numbers vary, and an array may change its length."""
    try:
        return _layout_of_all([value], False, 0)
    except Unsupported:
        if type(value) is not list or len(value) > SHORT:
            raise
        return Group(list, (), tuple(_layout_of_all([part], True, 1) for part in value))


def _layout_of_all(values: Sequence[Value], in_array: bool, depth: int) -> Layout:
    """One layout for many values, found a column at a time."""
    classes, first = set(map(type, values)), values[0]
    if depth > DEEPEST:
        raise Unsupported("a value is nested too deeply")
    if classes <= {int, float}:
        return NUMBER if len(classes) == 2 else INT if int in classes else FLOAT
    if all(issubclass(cls, list | Packed) for cls in classes):
        return _layout_of_arrays(values, in_array, depth)
    if classes == {Color, str} and all(
        type(value) is Color or symbols.number_of(value) is not None for value in values
    ):
        return TINT
    if len(classes) > 1:
        raise Unsupported("an array holds values of different kinds")
    if type(first) is bool:
        return BOOL
    if type(first) in (str, Tag) and all(symbols.number_of(value) is not None for value in values):
        return TEXT if type(first) is str else TAG
    if type(first) in (dict, tuple, Color, Function, Gradient) and len(first) <= MOST_PARTS:
        keys = tuple(first) if type(first) is dict else keys_of(type(first))
        shapes = set(map(tuple if type(first) is dict else len, values))
        if len(shapes) > 1:
            raise Unsupported("an array holds records with different fields")
        columns = zip(*map(parts_of, values), strict=True)
        return Group(type(first), keys, tuple(_layout_of_all(column, in_array, depth + 1) for column in columns))
    if type(first) is dict or any(Fixed(first) != Fixed(value) for value in values):
        raise Unsupported("a value is too varied to be laid out")
    return Fixed(first)


def _layout_of_arrays(arrays: Sequence[Value], in_array: bool, depth: int) -> Layout:
    arrays = list({id(array): array for array in arrays}.values())
    lengths = set(map(len, arrays))
    if lengths == {0}:
        return EMPTY
    if in_array and len(lengths) == 1 and len(arrays[0]) <= SHORT and set(map(type, arrays)) == {list}:
        return Group(list, (), tuple(_layout_of_all(column, True, depth + 1) for column in zip(*arrays, strict=True)))
    elements = [array.layout for array in arrays if isinstance(array, Packed)]  # type: ignore[attr-defined]
    if loose := list(chain.from_iterable(array for array in arrays if isinstance(array, list))):
        elements.append(_layout_of_all(loose, True, depth + 1))
    return Vector(reduce(join, elements), Samples if type(arrays[0]) is Samples else list)


def general(layout: Layout, in_array: bool = False) -> Layout:
    """The layout with its fixed numbers, strings and containers free to vary."""
    if isinstance(layout, Fixed):
        return _layout_of_all([layout.value], True, 0) if in_array else layout_of(layout.value)
    if isinstance(layout, Group):
        return Group(layout.cls, layout.keys, tuple(general(part, in_array) for part in layout.parts))
    return layout


def vector_of(elements: Sequence[Layout]) -> Vector:
    return Vector(reduce(join, (general(element, in_array=True) for element in elements)))


def join(a: Layout, b: Layout) -> Layout:
    """The narrowest layout that holds the values of both."""
    if a == b:
        return a
    if isinstance(a, Fixed) or isinstance(b, Fixed):
        beside_group = isinstance(a, Group) or isinstance(b, Group)
        a, b = (general(each, beside_group) if isinstance(each, Fixed) else each for each in (a, b))
        if not isinstance(a, Fixed) and not isinstance(b, Fixed):
            return join(a, b)
    elif a in NUMERIC and b in NUMERIC:
        return NUMBER
    elif a.cls is not b.cls and {a.cls, b.cls} <= {Color, str, Tint}:
        return TINT
    elif (
        isinstance(a, Group) and isinstance(b, Group) and (a.cls, a.keys, len(a.parts)) == (b.cls, b.keys, len(b.parts))
    ):
        return Group(a.cls, a.keys, tuple(map(join, a.parts, b.parts)))
    elif a.cls is b.cls and issubclass(a.cls, list):
        elements = [part for each in (a, b) for part in (each.parts if isinstance(each, Group) else [each.element])]  # type: ignore[union-attr]
        return Vector(vector_of(elements).element, a.cls)
    raise Unsupported("a variable or an array holds values of different kinds")
