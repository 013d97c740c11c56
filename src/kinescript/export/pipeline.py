"""Overlaps drawing and encoding, with a bounded queue between them so that memory stays flat."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Condition
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

BACKLOG = 3
"""The most pictures that wait for the encoder: enough to smooth out its bursts."""


def pipe_to_thread(items: Iterable[T], consume: Callable[[Iterator[T]], R]) -> R:
    """Call `consume(items)` on another thread, while this one, which receives Ctrl-C, produces the items.

    An error on either side stops both. It is raised here once the consumer has closed its files.
    """
    channel: _Channel[T] = _Channel()
    with ThreadPoolExecutor(1, "kinescript-export") as thread:
        try:
            consumer = thread.submit(consume, iter(channel))
            consumer.add_done_callback(lambda _: channel.abandon())
            for item in items:
                if not channel.put(item):
                    break
            channel.finish()
            return consumer.result()
        finally:
            channel.abandon()


def map_on_threads(work: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    """Map in parallel and yield in order, with at most `threads` items in progress."""
    with ThreadPoolExecutor(threads, "kinescript-encode") as pool:
        running: deque[Future[R]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


class _Abandoned(BaseException):
    """Unwinds a consumer whose producer has failed. The caller sees the producer's error instead."""


class _Channel(Generic[T]):
    """A bounded queue that either end can abandon."""

    def __init__(self) -> None:
        self._items: deque[T] = deque()
        self._changed = Condition()
        self._finished = self._abandoned = False

    def put(self, item: T) -> bool:
        """Wait for room and add an item. Return False if the consumer has gone."""
        with self._changed:
            self._changed.wait_for(lambda: len(self._items) < BACKLOG or self._abandoned)
            self._items.append(item)
            self._changed.notify()
            return not self._abandoned

    def finish(self) -> None:
        with self._changed:
            self._finished = True
            self._changed.notify()

    def abandon(self) -> None:
        with self._changed:
            self._abandoned = True
            self._changed.notify()

    def __iter__(self) -> Iterator[T]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._items or self._finished or self._abandoned)
                if self._abandoned:
                    raise _Abandoned
                if not self._items:
                    return
                item = self._items.popleft()
                self._changed.notify()
            yield item
