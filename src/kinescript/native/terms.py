"""Terms: what the translator knows of a value. A `Fixed` layout is its own term, for a value that is known."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from kinescript.native.failures import Unsupported
from kinescript.native.layouts import (
    MOST_PARTS,
    STRING,
    Either,
    Fixed,
    Group,
    Layout,
    Scalar,
    Vector,
    assemble,
    keys_of,
    parts_of,
)


@dataclass(eq=False)
class Atom:
    """A number, bool or symbol that is computed when the code runs."""

    layout: Scalar
    value: str
    is_int: str = ""
    """For NUMBER."""


@dataclass(eq=False)
class Parts:
    """A record, colour, tuple or short array, held in registers."""

    cls: type
    parts: list["Term"]
    keys: tuple[str, ...] = ()


@dataclass(eq=False)
class Block:
    """An array in memory."""

    layout: Vector
    address: str
    length: str
    header: str


@dataclass(eq=False)
class Choice:
    """A value of one of several kinds. Whatever looks at it is translated once for each."""

    layout: Either
    index: str
    options: list["Term"]


@dataclass(eq=False)
class Unknown:
    """It can be passed around, but any use of it bails."""

    reason: str


class Special:
    """See `specials`."""


@dataclass(eq=False)
class Later:
    """A string of at most `longest` characters, which Python will make if it is needed."""

    function: Callable[..., Any]
    arguments: list["Term"]
    longest: int


Term: TypeAlias = Fixed | Atom | Parts | Block | Choice | Later | Unknown | Special

NONE, TRUE, FALSE = Fixed(None), Fixed(True), Fixed(False)


def cannot(term: Term, what: str = "it calls a built-in that the native tier does not know") -> Unsupported:
    return Unsupported(term.reason if isinstance(term, Unknown) else what)


def layout_of_term(term: Term) -> Layout:
    match term:
        case Fixed():
            return term
        case Atom() | Block() | Choice():
            return term.layout
        case Later():
            return STRING
        case Parts():
            return Group(term.cls, term.keys, tuple(map(layout_of_term, term.parts)))
    raise cannot(term)


def class_of(term: Term) -> type:
    if isinstance(term, Parts):
        return term.cls
    if isinstance(term, Choice):
        raise Unsupported("it examines a value whose kind varies")
    return type(term.value) if isinstance(term, Fixed) else layout_of_term(term).cls  # type: ignore[union-attr]


def slots_of(term: Term) -> list[str]:
    """Its values, in the order of its layout's slots."""
    match term:
        case Atom():
            return [term.value, term.is_int] if term.is_int else [term.value]
        case Block():
            return [term.address, term.length, term.header]
        case Parts():
            return [value for part in term.parts for value in slots_of(part)]
        case Choice():
            return [term.index, *(value for option in term.options for value in slots_of(option))]
    return []


def from_slots(layout: Layout, values: Iterator[str]) -> Term:
    match layout:
        case Scalar():
            return Atom(layout, *(next(values) for _ in layout.slots))
        case Vector():
            return Block(layout, next(values), next(values), next(values))
        case Either():
            return Choice(layout, next(values), [from_slots(option, values) for option in layout.options])
        case Group():
            return Parts(layout.cls, [from_slots(part, values) for part in layout.parts], layout.keys)
    return layout


def opened(term: Term) -> Term:
    """A known container as Parts, if it is small."""
    if not isinstance(term, Fixed) or not isinstance(term.value, list | tuple | dict) or len(term.value) > MOST_PARTS:
        return term
    return taken_apart(term.value)


def taken_apart(value: Any) -> Parts:
    keys = tuple(value) if type(value) is dict else keys_of(type(value))
    return Parts(type(value), [Fixed(part) for part in parts_of(value)], keys)


def is_known(term: Term) -> bool:
    return isinstance(term, Fixed) or (isinstance(term, Parts) and all(map(is_known, term.parts)))


def known(term: Term) -> Any:
    if isinstance(term, Parts):
        return assemble(term.cls, term.keys, [known(part) for part in term.parts])
    if not isinstance(term, Fixed):
        raise cannot(term)
    return term.value
