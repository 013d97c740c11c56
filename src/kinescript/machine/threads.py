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

_libc = ctypes.CDLL(None) if sys.platform == "linux" else None
WHICH_CORE = ctypes.cast(_libc.sched_getcpu, ctypes.c_void_p).value if _libc else None
"""The address of the system's function that tells a thread where it is running, if threads can move themselves."""
_which_core = ctypes.PYFUNCTYPE(ctypes.c_int)(WHICH_CORE) if WHICH_CORE else None  # Such a call keeps the GIL.
_MACHINE_CORES = os.cpu_count() or 1


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _has_spare_core() -> bool:
    """Whether Linux has a core for every thread that is ready to run at this moment."""
    try:
        with open("/proc/loadavg", "rb", buffering=0) as load:
            return int(load.read().split()[3].partition(b"/")[0]) <= _MACHINE_CORES
    except (OSError, ValueError, IndexError):
        return False


def _leave(core: int) -> None:
    """Move this thread off a core if another is idle, without tying it to another.

    Linux often wakes a thread on its waker's core, though another is idle, and is slow to part two that take turns.
    """
    if sys.platform == "linux" and _libc and _which_core and _which_core() == core >= 0 and _has_spare_core():
        cores = os.sched_getaffinity(0)
        allowed, size = sum(1 << each for each in cores), (max(cores) // 64 + 1) * 8
        for mask in (allowed & ~(1 << core), allowed):  # If it is refused, the thread only stays where it is.
            # `os.sched_setaffinity` would hold the GIL while it waits for the other core.
            _libc.sched_setaffinity(0, ctypes.c_size_t(size), mask.to_bytes(size, "little"))


class _Task:
    """One call, made by whichever thread gets to it first."""

    __slots__ = ("claim", "core", "error", "share", "unfinished", "work")

    def __init__(self, work: Callable[[int], object], share: int) -> None:
        self.work: Callable[[int], object] | None = work
        self.share = share
        self.core = _which_core() if _which_core else -1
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
            task = self.tasks.get()
            _leave(task.core)
            task.run()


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
