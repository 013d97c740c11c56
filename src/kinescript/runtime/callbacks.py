"""The records of functions that a script hands over to be called later: by input, by a timer or by `animate`."""

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from kinescript.runtime.values.model import Size, Value

T = TypeVar("T")


class Callback(NamedTuple):
    """A function, with the dynamic variables and bounds that were current when it was handed over."""

    function: Value
    identity: int
    dynamic: dict[Any, Value]
    bounds: Size


class Listener(NamedTuple):
    """An input handler that a rehearsal has drawn. Its hit area in the display list holds its index."""

    kind: int
    """The kind of handler, from `scene.hit_test`."""
    key: int
    """The identity that finds the same handler in a later rehearsal."""
    callbacks: tuple[Callback, ...]


class Timer(NamedTuple):
    """The schedule of an `after` or `every`. Each firing is computed from the anchor, so rounding never builds up."""

    anchor: float
    interval: float
    fired: int
    repeats: bool

    @property
    def due(self) -> float:
        return self.anchor + (self.fired + 1) * self.interval


class QueuedChange(NamedTuple):
    """A call of `animate` that waits for the current execution to end. A call of `snap` is one with no curve."""

    curve: Value
    change: Callback
    morph: bool


class ChunkedList(Generic[T]):
    """A list that is extended by whole sequences without reading them.

    Native code leaves a rehearsal's callbacks packed. An event needs only one or two, so the rest are never unpacked.
    """

    __slots__ = ("_chunked", "_chunks", "_tail")

    def __init__(self) -> None:
        self._chunks: list[Sequence[T]] = []
        self._chunked = 0
        self._tail: list[T] = []

    def __len__(self) -> int:
        return self._chunked + len(self._tail)

    def __getitem__(self, index: int) -> T:
        for chunk in self._chunks:
            if index < len(chunk):
                return chunk[index]
            index -= len(chunk)
        return self._tail[index]

    def append(self, item: T) -> None:
        self._tail.append(item)

    def extend(self, items: Sequence[T]) -> None:
        self._chunks += self._tail, items
        self._chunked += len(self._tail) + len(items)
        self._tail = []
