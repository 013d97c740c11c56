"""How a script's values are represented in Python.

    int, float, bool, string   Python's own              colour     `Color`, a tuple
    record                     a dict                    gradient   `Gradient`, a tuple
    array                      a list, or a `Packed`     function   `Function`, a tuple
    `__unit`                   None                      drawable   a plain tuple; see `Drawable`

Other kinds, such as tags, paths and curves, are classes with a `kind_name`. Scripts can read the entries of such an
object's `fields` dict, if it has one. Kinds are told apart by `type(value) is`, which is quick and which the JIT folds.

Two invariants hold everywhere. Values are immutable: code changes only a list or dict that it has just made, except in
`state.ownership`. And no container ever holds NaN or an infinity.
"""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, NewType, TypeAlias

from kinescript.base.diagnostics import Span

Value: TypeAlias = Any
Array: TypeAlias = Sequence[Value]
Record: TypeAlias = dict[str, Value]
Size: TypeAlias = tuple[float, float]

Identity = NewType("Identity", int)
"""The hash that finds a call again in the next run. A built-in that needs several adds small numbers to it."""

Drawable: TypeAlias = tuple[Callable[..., Size | None], tuple[Any, ...], Any]
"""A painting function, its arguments (the second is its identity), and the `Site` that made it, for errors."""

SAME_TIME = 1e-9
"""Two times closer than this, in seconds, are the same moment."""

FLICKS = 705_600_000.0
"""This many flicks make a second. A frame at any common rate is a whole number of them, as is a millisecond."""

INT_MIN, INT_MAX = -(2**63), 2**63 - 1


class Color(tuple[float, float, float, float]):
    """A colour as sRGB red, green, blue and straight alpha. It is made from one tuple: `Color((r, g, b, a))`."""

    __slots__ = ()
    kind_name = "colour"


BLACK = Color((0.0, 0.0, 0.0, 1.0))
WHITE = Color((1.0, 1.0, 1.0, 1.0))
TRANSPARENT = Color((0.0, 0.0, 0.0, 0.0))


class Gradient(NamedTuple):
    kind: int
    """The kind of its command in the display list."""
    geometry: tuple[float, float, float, float]
    stops: tuple[float, ...]
    """The offset, r, g, b and a of each stop, in order of offset."""


Paint: TypeAlias = Color | Gradient


@dataclass(frozen=True, slots=True)
class Tag:
    kind_name: ClassVar[str] = "tag"

    name: str
    payload: tuple[Value, ...] = ()


class Signature(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    required: frozenset[str]
    span: Span | None = None
    """Where the function is written, for errors that arise when no script is running."""
    may_set_timers: bool = False
    ignores_arguments: bool = False
    """This is true of a trailing block."""
    updates_first: bool = False
    """Whether a caller may lend it the ownership of its first argument; see `state.ownership.take`."""


class Function(tuple[Callable[..., Value], Signature, tuple[Value, ...]]):
    """A closure: code, signature and captures.

    It is called as `code(captures, identity, *arguments)`, with `...` in place of an argument that is left out.
    """

    __slots__ = ()
    kind_name = "function"

    @classmethod
    def of_block(cls, code: Callable[..., Value], span: Span | None = None) -> "Function":
        """Wrap an emitted block or initialiser, which takes nothing and captures nothing."""
        return cls((code, Signature("", (), frozenset(), span), ()))


def snapped(seconds: float) -> float:
    """Round a time to flicks, so that a sum or a difference of times does not depend on where in a film they lie."""
    return math.floor(seconds * FLICKS + 0.5) / FLICKS if abs(seconds) < 1e9 else seconds


def span_of(callee: Value) -> Span | None:
    return callee[1].span if type(callee) is Function else None


def may_set_timers(callee: Value) -> bool:
    return type(callee) is Function and callee[1].may_set_timers


def identity_of(drawable: Drawable) -> int:
    identity: int = drawable[1][1]
    return identity


class Callee:
    """The annotation of a built-in's parameter that takes a function or a curve, to be called through `Run.call`."""


class Samples(list[Value]):
    """An array of audio data, which reads as 0 outside its range."""

    __slots__ = ()
    kind_name = "array"


class Packed(Sequence[Value]):
    """An array whose elements share one layout and lie side by side in memory, as native code leaves them."""

    __slots__ = ("is_new",)
    kind_name = "array"
    is_new: bool
    """Whether native code made it and it has not been copied since."""

    @abstractmethod
    def element_count(self, seen: set[int]) -> int:
        """Count the elements as `storage.count_elements` would count the equivalent list."""

    @abstractmethod
    def copy(self) -> "Packed": ...

    @abstractmethod
    def put(self, index: int, value: Value) -> bool:
        """Overwrite an element in place, or return False if the value does not fit the layout."""

    @abstractmethod
    def as_points(self) -> bytes | None:
        """Return the x and y of each element as float64s, or None unless all are points."""

    @abstractmethod
    def as_colors(self) -> bytes | None:
        """Return the four channels of each element as float64s, or None unless all are colours."""


_KIND_NAMES = {
    int: "int",
    float: "float",
    bool: "bool",
    str: "string",
    list: "array",
    dict: "record",
    tuple: "drawable",
    Gradient: "gradient",
    type(None): "`__unit`",
}


def kind_of_class(cls: type) -> str:
    return _KIND_NAMES.get(cls) or getattr(cls, "kind_name", "curve")


def a_kind(value: Value) -> str:
    """Name the kind of a value for a message: "an int", "a string"."""
    return with_article(kind_of_class(type(value)))


def with_article(kind: str) -> str:
    return kind if kind[0] == "`" else f"an {kind}" if kind[0] in "aeiou" else f"a {kind}"


def is_array(value: Value) -> bool:
    return isinstance(value, list | Packed)
