"""A cache for work that is done again and again on nearly the same input."""

from collections import deque
from collections.abc import Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Generations(Generic[K, V]):
    """Keeps what the latest few jobs used, however large they were. Threads may share it, as each step is atomic."""

    def __init__(self, count: int) -> None:
        self._tables: deque[dict[K, V]] = deque(maxlen=count)

    def get(self, key: K) -> V | None:
        for table in tuple(self._tables):
            if (value := table.get(key)) is not None:
                return value
        return None

    def take(self, key: K) -> V | None:
        """Remove an entry and return it, so that the caller alone has it."""
        for table in tuple(self._tables):
            if (value := table.pop(key, None)) is not None:
                return value
        return None

    def add(self, table: dict[K, V]) -> None:
        """Keep what one job used, and forget what only the oldest did."""
        if table:
            self._tables.appendleft(table)

    def clear(self) -> None:
        self._tables.clear()
