"""A least-recently-used cache whose entries have weights, such as their sizes in bytes."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    """A thread-safe LRU cache, which evicts entries until their total weight fits its budget."""

    def __init__(self, budget: int) -> None:
        self._room = budget
        self._entries: OrderedDict[Hashable, tuple[T, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            entry = self._entries.get(key)
            if entry is None:
                return None
            self._entries.move_to_end(key)
            return entry[0]

    def put(self, key: Hashable, value: T, weight: int) -> T:
        with self._lock:
            self._room += self._entries.pop(key, (value, 0))[1] - weight
            self._entries[key] = value, weight
            while self._room < 0:
                self._room += self._entries.popitem(last=False)[1][1]
        return value
