"""Infers layouts from sample values, and joins layouts.

The lattice runs from constants, through scalars, aggregates and arrays, up to unions. An int and a float join to
NUMBER. Records with the same fields join field by field, and short arrays of different lengths join to an array.
Whatever is left becomes a union, and past the limits below there is no layout at all, which raises Unsupported.
"""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from itertools import chain
from types import FunctionType

from kinescript.curves.progress import Delayed, Ease, Smooth, Spring
from kinescript.jit.errors import Unsupported
from kinescript.jit.types import symbols
from kinescript.jit.types.layouts import (
    BOOL,
    EMPTY,
    FLOAT,
    INT,
    MAX_INLINE_LENGTH,
    MAX_PARTS,
    NUMBER,
    NUMERIC,
    STRING,
    SYMBOL,
    TAG,
    AggregateLayout,
    ArrayLayout,
    Constant,
    HandleLayout,
    Layout,
    UnionLayout,
    keys_of,
    parts_of,
)
from kinescript.paths.path import Path
from kinescript.runtime.values.model import Function, Packed, Samples, Signature, Tag, Value
from kinescript.scene.resources import ImageFile
from kinescript.scene.transitions.cues import Cue, Cues, Transition

MAX_DEPTH = 16
MAX_OPTIONS = 32
MAX_SLOTS = 300
MAX_INTERNED = 20_000
"""A column of more strings than this is left as handles, so that one table cannot fill the symbol table."""
PARAMETRIC_CURVES = (Delayed, Ease, Smooth, Spring)
"""A single curve of these classes is a constant. Several join to an aggregate of their parameters."""


def layout_of(value: Value) -> Layout:
    """Infer a layout from one sample, for values like it: numbers may vary, and any array but a point may grow."""
    if type(value) is array:
        return ArrayLayout(FLOAT if value.typecode == "d" else INT, array)
    try:
        is_point = type(value) is list and len(value) in (2, 3) and set(map(type, value)) <= {int, float}
        return _layout_of_all([value], is_point, 0)
    except Unsupported:
        if type(value) is not list or len(value) > MAX_PARTS:
            raise
        return AggregateLayout(list, (), tuple(_layout_of_all([part], True, 1) for part in value))


def _layout_of_all(values: Sequence[Value], in_array: bool, depth: int) -> Layout:
    """Infer one layout for many values. It works a column at a time, which is far faster than joining."""
    classes = set(map(type, values))
    if depth > MAX_DEPTH:
        raise Unsupported("a value is nested too deeply")
    if classes <= {int, float}:
        return NUMBER if len(classes) == 2 else INT if int in classes else FLOAT
    if all(issubclass(cls, list | Packed) for cls in classes):
        return _layout_of_arrays(values, in_array, depth)
    if classes == {dict} and len(set(map(tuple, values))) == 1:
        return _layout_of_parts(values, in_array, depth)
    if len(classes) == 1 and classes.isdisjoint((dict, tuple, Function, Tag, FunctionType)):
        return _layout_of_one_kind(values, in_array, depth)
    by_kind: dict[object, list[Value]] = defaultdict(list)
    for value in values:
        by_kind[_kind_of(value)].append(value)
    if len(by_kind) > 1:
        return reduce(join, (_layout_of_all(alike, in_array, depth) for alike in by_kind.values()))
    return _layout_of_one_kind(values, in_array, depth)


def _kind_of(value: Value) -> object:
    """Return a key that is equal for values which can share a layout without a union."""
    cls = type(value)
    if cls is dict:
        return cls, *value
    if cls is tuple or cls is Function:
        return cls, *map(_kind_of, value)
    if cls is Tag:
        return cls, len(value.payload)
    return float if cls is int else id(value) if callable(value) else cls


def _layout_of_one_kind(values: Sequence[Value], in_array: bool, depth: int) -> Layout:
    first, cls = values[0], type(values[0])
    if cls is bool:
        return BOOL
    if cls is str and len(values := list(set(values))) > MAX_INTERNED:
        return STRING
    if cls in (str, Tag) and all(symbols.number_of(value) is not None for value in values):
        return SYMBOL if cls is str else TAG
    if cls in (str, Path, ImageFile, Transition, Cue, Cues):
        return STRING if cls is str else HandleLayout(cls)
    is_container = cls is Tag or (issubclass(cls, dict | tuple) and cls is not Signature)
    if not is_container and all(Constant(first) == Constant(value) for value in values):
        return Constant(first)
    if is_container or cls in PARAMETRIC_CURVES:
        return _layout_of_parts(values, in_array, depth)
    return reduce(join, list[Layout](map(Constant, values)))


def _layout_of_parts(values: Sequence[Value], in_array: bool, depth: int) -> Layout:
    first = values[0]
    if len(parts_of(first)) > MAX_PARTS:
        raise Unsupported("a record has too many fields")
    keys = tuple(first) if type(first) is dict else keys_of(type(first))
    columns = zip(*map(parts_of, values), strict=True)
    return AggregateLayout(type(first), keys, tuple(_layout_of_all(column, in_array, depth + 1) for column in columns))


def _layout_of_arrays(arrays: Sequence[Value], in_array: bool, depth: int) -> Layout:
    arrays = list({id(each): each for each in arrays}.values())
    lengths = set(map(len, arrays))
    if lengths == {0}:
        return EMPTY
    if in_array and len(lengths) == 1 and len(arrays[0]) <= MAX_INLINE_LENGTH and set(map(type, arrays)) == {list}:
        columns = zip(*arrays, strict=True)
        return AggregateLayout(list, (), tuple(_layout_of_all(column, True, depth + 1) for column in columns))
    elements = [each.layout for each in arrays if isinstance(each, Packed)]  # type: ignore[attr-defined]
    if unpacked := list(chain.from_iterable(each for each in arrays if isinstance(each, list))):
        elements.append(_layout_of_all(unpacked, True, depth + 1))
    return ArrayLayout(reduce(join, elements), Samples if type(arrays[0]) is Samples else list)


def generalise(layout: Layout, in_array: bool = False) -> Layout:
    """Widen the constants in a layout, so that its numbers, strings and containers may vary."""
    if isinstance(layout, Constant):
        return _layout_of_all([layout.value], True, 0) if in_array else layout_of(layout.value)
    if isinstance(layout, AggregateLayout):
        return AggregateLayout(layout.cls, layout.keys, tuple(generalise(part, in_array) for part in layout.parts))
    return layout


def array_of(elements: Sequence[Layout]) -> ArrayLayout:
    """Return the layout of an array that can hold elements of all these layouts."""
    return ArrayLayout(reduce(join, (generalise(element, in_array=True) for element in elements)))


def join(a: Layout, b: Layout) -> Layout:
    """Return the narrowest layout that holds the values of both. It equals `a` if `a` already does."""
    if not isinstance(a, UnionLayout) and not isinstance(b, UnionLayout) and (layout := _unify(a, b)):
        return layout
    options: list[Layout] = list(a.options) if isinstance(a, UnionLayout) else [a]
    for new in b.options if isinstance(b, UnionLayout) else [b]:
        if not any(subsumes(option, new) for option in options):
            found = ((position, merged) for position, option in enumerate(options) if (merged := _unify(option, new)))
            position, merged = next(found, (len(options), new))
            options[position : position + 1] = [merged]
    union = UnionLayout(tuple(options))
    if len(options) > MAX_OPTIONS or len(union.slots) > MAX_SLOTS:
        raise Unsupported("a variable or an array holds values of too many kinds")
    return union


def subsumes(wider: Layout, layout: Layout) -> bool:
    """Say whether `wider` holds every value that `layout` does."""
    return _unify(wider, layout) == wider


def _unify(a: Layout, b: Layout) -> Layout | None:
    """Join two layouts, or return None if that would take a new union."""
    if a == b:
        return a
    if isinstance(a, UnionLayout) or isinstance(b, UnionLayout):
        return join(a, b)
    if isinstance(a, Constant) or isinstance(b, Constant):
        beside_aggregate = isinstance(a, AggregateLayout) or isinstance(b, AggregateLayout)
        a, b = (_widen_constant(each, beside_aggregate) if isinstance(each, Constant) else each for each in (a, b))
        return None if isinstance(a, Constant) or isinstance(b, Constant) else _unify(a, b)
    if a in NUMERIC and b in NUMERIC:
        return NUMBER
    if STRING in (a, b):
        return STRING if a.cls is b.cls else None
    if a.cls is not b.cls:
        return None
    if (
        isinstance(a, AggregateLayout)
        and isinstance(b, AggregateLayout)
        and (a.keys, len(a.parts)) == (b.keys, len(b.parts))
    ):
        # The code of a drawable or a closure decides what its other parts mean, so no part may be a union.
        parts = tuple(map(_unify if a.cls in (tuple, Function) else join, a.parts, b.parts))
        return AggregateLayout(a.cls, a.keys, tuple(filter(None, parts))) if all(parts) else None
    if issubclass(a.cls, list):
        return ArrayLayout(array_of([*_elements_of(a), *_elements_of(b)]).element, a.cls)
    return None


def _elements_of(layout: Layout) -> Sequence[Layout]:
    assert isinstance(layout, AggregateLayout | ArrayLayout)
    return layout.parts if isinstance(layout, AggregateLayout) else [layout.element]


def _widen_constant(constant: Constant, in_array: bool) -> Layout:
    if type(constant.value) in PARAMETRIC_CURVES:
        return _layout_of_parts([constant.value], True, 0)
    return generalise(constant, in_array)
