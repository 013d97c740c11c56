"""Finds the layout of some values, and the narrowest that holds those of two layouts."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from itertools import chain
from types import FunctionType

from kinescript.curves.progress import Delayed, Ease, Smooth, Spring
from kinescript.native import symbols
from kinescript.native.failures import Unsupported
from kinescript.native.layouts import (
    BOOL,
    EMPTY,
    FLOAT,
    INT,
    MOST_PARTS,
    NUMBER,
    NUMERIC,
    SHORT,
    STRING,
    TAG,
    TEXT,
    Either,
    Fixed,
    Group,
    Layout,
    Opaque,
    Vector,
    keys_of,
    parts_of,
)
from kinescript.runtime.values import Function, Packed, Samples, Signature, Tag, Value
from kinescript.scene.resources import ImageFile, Path

DEEPEST = 16
MOST_OPTIONS = 10
MOST_SLOTS = 300
TUNED_CURVES = (Delayed, Ease, Smooth, Spring)
"""One of these is compiled in, and several are laid out by their numbers."""


def layout_of(value: Value) -> Layout:
    """The most general layout that needs no widening: numbers vary, and any array but a point may grow."""
    if type(value) is array:
        return Vector(FLOAT if value.typecode == "d" else INT, array)
    try:
        is_point = type(value) is list and len(value) in (2, 3) and set(map(type, value)) <= {int, float}
        return _layout_of_all([value], is_point, 0)
    except Unsupported:
        if type(value) is not list or len(value) > MOST_PARTS:
            raise
        return Group(list, (), tuple(_layout_of_all([part], True, 1) for part in value))


def _layout_of_all(values: Sequence[Value], in_array: bool, depth: int) -> Layout:
    """One layout for many values, found a column at a time."""
    classes = set(map(type, values))
    if depth > DEEPEST:
        raise Unsupported("a value is nested too deeply")
    if classes <= {int, float}:
        return NUMBER if len(classes) == 2 else INT if int in classes else FLOAT
    if all(issubclass(cls, list | Packed) for cls in classes):
        return _layout_of_arrays(values, in_array, depth)
    if classes == {dict} and len(set(map(tuple, values))) == 1:
        return _layout_of_parts(values, in_array, depth)
    if len(classes) == 1 and classes.isdisjoint((dict, tuple, Function, Tag, FunctionType)):
        return _layout_of_alike(values, in_array, depth)
    by_shape: dict[object, list[Value]] = defaultdict(list)
    for value in values:
        by_shape[_shape_of(value)].append(value)
    if len(by_shape) > 1:
        return reduce(join, (_layout_of_all(alike, in_array, depth) for alike in by_shape.values()))
    return _layout_of_alike(values, in_array, depth)


def _shape_of(value: Value) -> object:
    cls = type(value)
    if cls is dict:
        return cls, *value
    if cls is tuple or cls is Function:
        return cls, *map(_shape_of, value)
    if cls is Tag:
        return cls, len(value.payload)
    return float if cls is int else id(value) if callable(value) else cls


def _layout_of_alike(values: Sequence[Value], in_array: bool, depth: int) -> Layout:
    first, cls = values[0], type(values[0])
    if cls is bool:
        return BOOL
    if cls in (str, Tag) and all(
        symbols.number_of(value) is not None for value in (set(values) if cls is str else values)
    ):
        return TEXT if cls is str else TAG
    if cls in (str, Path, ImageFile):
        return STRING if cls is str else Opaque(cls)
    is_container = cls is Tag or (issubclass(cls, dict | tuple) and cls is not Signature)
    if not is_container and all(Fixed(first) == Fixed(value) for value in values):
        return Fixed(first)
    if is_container or cls in TUNED_CURVES:
        return _layout_of_parts(values, in_array, depth)
    return reduce(join, list[Layout](map(Fixed, values)))


def _layout_of_parts(values: Sequence[Value], in_array: bool, depth: int) -> Layout:
    first = values[0]
    if len(parts_of(first)) > MOST_PARTS:
        raise Unsupported("a record has too many fields")
    keys = tuple(first) if type(first) is dict else keys_of(type(first))
    columns = zip(*map(parts_of, values), strict=True)
    return Group(type(first), keys, tuple(_layout_of_all(column, in_array, depth + 1) for column in columns))


def _layout_of_arrays(arrays: Sequence[Value], in_array: bool, depth: int) -> Layout:
    arrays = list({id(each): each for each in arrays}.values())
    lengths = set(map(len, arrays))
    if lengths == {0}:
        return EMPTY
    if in_array and len(lengths) == 1 and len(arrays[0]) <= SHORT and set(map(type, arrays)) == {list}:
        return Group(list, (), tuple(_layout_of_all(column, True, depth + 1) for column in zip(*arrays, strict=True)))
    elements = [each.layout for each in arrays if isinstance(each, Packed)]  # type: ignore[attr-defined]
    if loose := list(chain.from_iterable(each for each in arrays if isinstance(each, list))):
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
    """The narrowest layout that holds the values of both. It is `a` if that does."""
    if not isinstance(a, Either) and not isinstance(b, Either) and (layout := _merged(a, b)):
        return layout
    options: list[Layout] = list(a.options) if isinstance(a, Either) else [a]
    for new in b.options if isinstance(b, Either) else [b]:
        if not any(holds(option, new) for option in options):
            found = ((position, merged) for position, option in enumerate(options) if (merged := _merged(option, new)))
            position, merged = next(found, (len(options), new))
            options[position : position + 1] = [merged]
    either = Either(tuple(options))
    if len(options) > MOST_OPTIONS or len(either.slots) > MOST_SLOTS:
        raise Unsupported("a variable or an array holds values of too many kinds")
    return either


def holds(wider: Layout, layout: Layout) -> bool:
    return _merged(wider, layout) == wider


def _merged(a: Layout, b: Layout) -> Layout | None:
    """None if they are of different kinds."""
    if a == b:
        return a
    if isinstance(a, Either) or isinstance(b, Either):
        return join(a, b)
    if isinstance(a, Fixed) or isinstance(b, Fixed):
        beside_group = isinstance(a, Group) or isinstance(b, Group)
        a, b = (_loosened(each, beside_group) if isinstance(each, Fixed) else each for each in (a, b))
        return None if isinstance(a, Fixed) or isinstance(b, Fixed) else _merged(a, b)
    if a in NUMERIC and b in NUMERIC:
        return NUMBER
    if STRING in (a, b):
        return STRING if a.cls is b.cls else None
    if a.cls is not b.cls:
        return None
    if isinstance(a, Group) and isinstance(b, Group) and (a.keys, len(a.parts)) == (b.keys, len(b.parts)):
        # The parts of a drawable or a closure go together, so they cannot vary one by one.
        parts = tuple(map(_merged if a.cls in (tuple, Function) else join, a.parts, b.parts))
        return Group(a.cls, a.keys, tuple(filter(None, parts))) if all(parts) else None
    if issubclass(a.cls, list):
        elements = [part for each in (a, b) for part in (each.parts if isinstance(each, Group) else [each.element])]  # type: ignore[union-attr]
        return Vector(vector_of(elements).element, a.cls)
    return None


def _loosened(fixed: Fixed, in_array: bool) -> Layout:
    return _layout_of_parts([fixed.value], True, 0) if type(fixed.value) in TUNED_CURVES else general(fixed, in_array)
