"""Keeps the running timers in the order in which they are due."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from heapq import heapify, heappop, heappush

from kinescript.runtime.callbacks import Timer
from kinescript.runtime.run import Run


class TimerQueue:
    """A heap over `run.timers`. Each run and rehearsal makes a new such table, and the heap is then built again."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._table: dict[int, int] | None = None
        self._heap: list[tuple[float, int, int]] = []
        """Each timer's due time, its place in the order in which they were reached, and its identity."""

    def _current(self) -> list[tuple[float, int, int]]:
        run = self._run
        if self._table is not run.timers:
            self._table = run.timers
            self._heap = [(run.slots[identity].due, place, identity) for place, identity in enumerate(run.timers)]
            heapify(self._heap)
        return self._heap

    @property
    def due(self) -> float:
        return heap[0][0] if (heap := self._current()) else math.inf

    @contextmanager
    def taking(self, time: float) -> Iterator[list[int]]:
        """Give the timers that are due by a time, and afterwards queue again those that are still running."""
        run, heap, taken = self._run, self._current(), []
        while heap and heap[0][0] <= time:
            taken.append(heappop(heap))
        yield [identity for _, _, identity in taken]
        for _, place, identity in taken:
            if identity in run.timers:
                heappush(heap, (run.slots[identity].due, place, identity))

    def count_firing(self, identity: int) -> None:
        timer: Timer = self._run.slots[identity]
        self._run.slots[identity] = Timer(timer.anchor, timer.interval, timer.fired + 1, timer.repeats)
        if not timer.repeats:
            del self._run.timers[identity]
