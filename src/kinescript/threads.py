"""Runs kernels on all cores.

A light frame takes less time than a round trip through `concurrent.futures`, so the hand-off here is two locks.
"""

import ctypes
import os
import sys
from collections.abc import Callable
from queue import SimpleQueue
from threading import Lock, Thread

if sys.platform == "win32":
    _yield = ctypes.windll.kernel32.SwitchToThread
else:
    _yield = ctypes.CDLL(None).sched_yield
GIVE_WAY = ctypes.cast(_yield, ctypes.c_void_p).value
"""The address of the system's function that offers the rest of a thread's turn to another."""


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Task:
    """One call, made by whichever thread gets to it first."""

    __slots__ = ("claim", "error", "share", "unfinished", "work")

    def __init__(self, work: Callable[[int], object], share: int) -> None:
        self.work: Callable[[int], object] | None = work
        self.share = share
        self.error: BaseException | None = None
        self.claim = Lock()
        self.unfinished = Lock()
        self.unfinished.acquire()

    def run(self) -> None:
        if self.claim.acquire(blocking=False):
            try:
                if self.work:
                    self.work(self.share)
            except BaseException as error:
                self.error = error
            finally:
                self.work = None  # An idle helper still holds its last task, which must not keep arrays alive.
                self.unfinished.release()

    def wait(self) -> None:
        with self.unfinished:
            pass


class _Helpers:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.tasks: SimpleQueue[_Task] = SimpleQueue()
        self.count = 0

    def offer(self, tasks: list[_Task], helpers: int) -> None:
        while self.count < helpers:
            self.count += 1
            Thread(target=self._serve, name="kinescript", daemon=True).start()
        for task in tasks:
            self.tasks.put(task)

    def _serve(self) -> None:
        while True:
            self.tasks.get().run()


summons = ctypes.c_int64()
"""Changes whenever `in_parallel` wants helpers."""

_helpers = _Helpers()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helpers.reset)


def in_background(helpers: int, work: Callable[[], object]) -> None:
    """Have one of at least so many helpers call `work`, which should return soon after `summons` changes."""
    _helpers.offer([_Task(lambda _: work(), 0)], helpers)


def in_parallel(threads: int, work: Callable[[int], object]) -> None:
    """Call `work(0)` to `work(threads - 1)` side by side, and wait for all of them.

    The caller takes on any share that no helper has started, so shares must not wait for one another.
    """
    if threads <= 1:
        work(0)
        return
    tasks = [_Task(work, share) for share in range(1, threads)]
    summons.value += 1
    _helpers.offer(tasks, len(tasks))
    try:
        work(0)
    except BaseException:
        for task in tasks:
            task.work = None
        raise
    finally:
        for task in tasks:
            task.run()
        for task in tasks:
            task.wait()
    for task in tasks:
        if task.error:
            raise task.error
