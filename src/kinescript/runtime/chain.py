"""A list that takes in whole sequences without reading them."""

from collections.abc import Sequence
from typing import Generic, TypeVar

T = TypeVar("T")


class Chain(Generic[T]):
    """Native code leaves a rehearsal's handlers packed, and an event needs only one or two of them."""

    __slots__ = ("_last", "_linked", "_links")

    def __init__(self) -> None:
        self._links: list[Sequence[T]] = []
        self._last: list[T] = []
        self._linked = 0

    def __len__(self) -> int:
        return self._linked + len(self._last)

    def __getitem__(self, index: int) -> T:
        for link in self._links:
            if index < len(link):
                return link[index]
            index -= len(link)
        return self._last[index]

    def append(self, item: T) -> None:
        self._last.append(item)

    def extend(self, items: Sequence[T]) -> None:
        self._links += self._last, items
        self._linked += len(self._last) + len(items)
        self._last = []
