"""The background thread that compiles regions, one at a time."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from time import perf_counter
from typing import Any, TypeVar

from kinescript.jit.errors import Bailout

SECONDS_YIELDED_PER_FRAME = 0.008
"""The compiler needs the GIL, and finishes far sooner if each frame lets it have that for a moment."""

T = TypeVar("T")


@cache
def _compiler() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, thread_name_prefix="kinescript-jit")


def _finish_compiles() -> None:
    """Wait for the compiler before a fork. A child forked in mid-compile would wait for ever for LLVM's lock."""
    if _compiler.cache_info().currsize:
        with suppress(RuntimeError):  # The interpreter is shutting down.
            _compiler().submit(lambda: None).result()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_finish_compiles, after_in_child=_compiler.cache_clear)


class CompileQueue:
    """One player's compiles. All the players of a process share the thread."""

    is_inline = False
    """Whether a compile runs at once on the caller's thread, as it must in a web page."""

    def __init__(self) -> None:
        self._pending: list[Future[Any]] = []
        self._opens_at = 0.0

    @property
    def is_open(self) -> bool:
        return perf_counter() >= self._opens_at

    def submit(self, job: Callable[[], T]) -> Future[T]:
        if not self.is_inline:
            self._pending.append(future := _compiler().submit(job))
            return future
        future = Future()
        try:
            future.set_result(job())
        except Bailout as bailout:
            future.set_exception(bailout)
        return future

    def close_for(self, seconds: float) -> None:
        """Cancel the compiles that have not begun, and ask for no more for a while."""
        self._opens_at = perf_counter() + seconds
        self._pending = [future for future in self._pending if not future.cancel()]

    def wait(self, seconds: float | None) -> None:
        if self._pending:
            self._pending = list(wait(self._pending, seconds).not_done)
