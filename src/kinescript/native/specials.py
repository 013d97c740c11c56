"""Terms that exist only on the way to a value, such as a range or a bound method. They have no layout."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from kinescript.native.terms import Atom, Special, Term
from kinescript.runtime.run import Run


@dataclass(eq=False)
class Holder(Special):
    """The run, or a part of it whose attributes are cells."""

    prefix: str
    cls: type


RUN = Holder("", Run)


@dataclass(eq=False)
class Table(Special):
    """One of the run's; see `tables`."""

    name: str


@dataclass(eq=False)
class Intrinsic(Special):
    translate: Callable[..., Term]
    """Takes the translator and the call's arguments."""


@dataclass(eq=False)
class Method(Special):
    function: Callable[..., Any]
    owner: Term


@dataclass(eq=False)
class NumberType(Special):
    """`type` of a value that may be an int or a float."""

    is_int: Atom


@dataclass(eq=False)
class Range(Special):
    bounds: tuple[Term, ...]
    """Start, end and step."""


@dataclass(eq=False)
class Enumerated(Special):
    items: Term


@dataclass(eq=False)
class PackedRow(Special):
    fields: Sequence[Term]


@dataclass(eq=False)
class KeySet(Special):
    """A set that only logs what is added, plus its salt. Repeats are looked for when the loop has finished."""

    salt: Term
