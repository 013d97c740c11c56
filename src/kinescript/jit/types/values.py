"""Abstract values: what the translator knows of a value at compile time.

The translator runs Python on these in place of real values. All that is known, such as a value's class or a record's
fields, is in the abstract value itself. What is unknown until run time is in the SSA values that it names.

    Constant     the value itself
    Scalar       one SSA value, or two for a NUMBER
    Aggregate    an abstract value for each part, with no object in memory
    ArrayRef     the SSA values of an array's address, length and header
    TaggedUnion  an SSA index, and an abstract value for each option

Abstract values other than constants compare by identity, which is how a join sees that a variable is unchanged.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from kinescript.jit.errors import UNKNOWN_CALL, Unsupported
from kinescript.jit.types.layouts import (
    MAX_PARTS,
    STRING,
    AggregateLayout,
    ArrayLayout,
    Constant,
    Layout,
    ScalarLayout,
    UnionLayout,
    assemble,
    keys_of,
    parts_of,
)


@dataclass(eq=False)
class Scalar:
    """A number, bool, symbol or handle that is computed at run time."""

    layout: ScalarLayout
    value: str
    is_int: str = ""
    """The SSA flag of a NUMBER, and otherwise empty."""


@dataclass(eq=False)
class Aggregate:
    """A record, colour, tuple or short array whose parts are held separately, in registers."""

    cls: type
    parts: list["AbstractValue"]
    keys: tuple[str, ...] = ()


@dataclass(eq=False)
class ArrayRef:
    """An array in memory."""

    layout: ArrayLayout
    address: str
    length: str
    header: str


@dataclass(eq=False)
class TaggedUnion:
    """A value of one of several kinds. Code that examines it is translated once for each option."""

    layout: UnionLayout
    index: str
    options: list["AbstractValue"]


@dataclass(eq=False)
class Poison:
    """A value that has no layout. It may be passed around, but any use of it bails out for `reason`."""

    reason: str


class VirtualValue:
    """The base of values that exist only during translation; see `translate.virtuals`."""


@dataclass(eq=False)
class LazyString:
    """A string of at most `max_length` characters, as the Python call that will make it if it is ever needed."""

    function: Callable[..., Any]
    arguments: list["AbstractValue"]
    max_length: int


AbstractValue: TypeAlias = Constant | Scalar | Aggregate | ArrayRef | TaggedUnion | LazyString | Poison | VirtualValue

NONE, TRUE, FALSE = Constant(None), Constant(True), Constant(False)


def unsupported(value: AbstractValue, what: str = UNKNOWN_CALL) -> Unsupported:
    """Make the exception for a value that cannot be used. A poison value gives its own, earlier reason."""
    return Unsupported(value.reason if isinstance(value, Poison) else what)


def static_layout(value: AbstractValue) -> Layout:
    """Return the layout that an abstract value has as it stands."""
    match value:
        case Constant():
            return value
        case Scalar() | ArrayRef() | TaggedUnion():
            return value.layout
        case LazyString():
            return STRING
        case Aggregate():
            return AggregateLayout(value.cls, value.keys, tuple(map(static_layout, value.parts)))
    raise unsupported(value)


def class_of(value: AbstractValue) -> type:
    """Return the Python class that the value would have in the baseline tier."""
    if isinstance(value, Aggregate):
        return value.cls
    if isinstance(value, TaggedUnion):
        raise Unsupported("it examines a value whose kind varies")
    return type(value.value) if isinstance(value, Constant) else static_layout(value).cls  # type: ignore[union-attr]


def slots_of(operand: AbstractValue) -> list[str]:
    """Return the SSA values of an abstract value, in the order of its layout's slots."""
    match operand:
        case Scalar():
            return [operand.value, operand.is_int] if operand.is_int else [operand.value]
        case ArrayRef():
            return [operand.address, operand.length, operand.header]
        case Aggregate():
            return [value for part in operand.parts for value in slots_of(part)]
        case TaggedUnion():
            return [operand.index, *(value for option in operand.options for value in slots_of(option))]
    return []


def from_slots(layout: Layout, values: Iterator[str]) -> AbstractValue:
    """Build an abstract value from as many SSA values as its layout has slots. This is the inverse of `slots_of`."""
    match layout:
        case ScalarLayout():
            return Scalar(layout, *(next(values) for _ in layout.slots))
        case ArrayLayout():
            return ArrayRef(layout, next(values), next(values), next(values))
        case UnionLayout():
            return TaggedUnion(layout, next(values), [from_slots(option, values) for option in layout.options])
        case AggregateLayout():
            return Aggregate(layout.cls, [from_slots(part, values) for part in layout.parts], layout.keys)
    return layout


def expand(value: AbstractValue) -> AbstractValue:
    """Turn a small constant container into an aggregate of constants, and return anything else as it is."""
    if isinstance(value, Constant) and isinstance(value.value, list | tuple | dict) and len(value.value) <= MAX_PARTS:
        return as_aggregate(value.value)
    return value


def unpack(value: AbstractValue) -> list[AbstractValue]:
    """Return the parts of a value whose length is known at compile time."""
    if not isinstance(aggregate := expand(value), Aggregate):
        raise unsupported(value)
    return aggregate.parts


def as_aggregate(value: Any) -> Aggregate:
    keys = tuple(value) if type(value) is dict else keys_of(type(value))
    return Aggregate(type(value), [Constant(part) for part in parts_of(value)], keys)


def is_constant(value: AbstractValue) -> bool:
    return isinstance(value, Constant) or (isinstance(value, Aggregate) and all(map(is_constant, value.parts)))


def constant_value(value: AbstractValue) -> Any:
    """Return the Python value of an abstract value that `is_constant`."""
    if isinstance(value, Aggregate):
        return assemble(value.cls, value.keys, [constant_value(part) for part in value.parts])
    if not isinstance(value, Constant):
        raise unsupported(value)
    return value.value
