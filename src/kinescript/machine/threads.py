"""The process's worker threads, which run native code that has released the GIL.

A light frame takes less time than a round trip through `concurrent.futures`, so a task here is just two locks. Workers
start when they are first needed, and then wait on one queue.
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
YIELD = ctypes.cast(_yield, ctypes.c_void_p).value
"""The address of the system call that gives up the rest of a thread's time slice, for native code that spins."""


def core_count() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Task:
    """One call, which is made by whichever thread claims it first."""

    __slots__ = ("claim", "error", "index", "unfinished", "work")

    def __init__(self, work: Callable[[int], object], index: int) -> None:
        self.work: Callable[[int], object] | None = work
        self.index = index
        self.error: BaseException | None = None
        self.claim = Lock()
        self.unfinished = Lock()
        self.unfinished.acquire()

    def run(self) -> None:
        if self.claim.acquire(blocking=False):
            try:
                if self.work:
                    self.work(self.index)
            except BaseException as error:
                self.error = error
            finally:
                self.work = None  # A task may linger in the queue, and must not keep arrays alive.
                self.unfinished.release()

    def wait(self) -> None:
        with self.unfinished:
            pass


class _Workers:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.tasks: SimpleQueue[_Task] = SimpleQueue()
        self.count = 0

    def offer(self, tasks: list[_Task], workers: int) -> None:
        while self.count < workers:
            self.count += 1
            Thread(target=self._serve, name="kinescript", daemon=True).start()
        for task in tasks:
            self.tasks.put(task)

    def _serve(self) -> None:
        while True:
            self.tasks.get().run()


demand = ctypes.c_int64()
"""A counter that `in_parallel` increments when it needs workers, so that spinning ones return to the queue."""

_workers = _Workers()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_workers.reset)


def in_background(workers: int, work: Callable[[], object]) -> None:
    """Have a worker call `work`, starting `workers` threads if need be. It should return once `demand` changes."""
    _workers.offer([_Task(lambda _: work(), 0)], workers)


def in_parallel(threads: int, work: Callable[[int], object]) -> None:
    """Call `work(0)` to `work(threads - 1)` in parallel, and wait for all of them.

    The caller makes any call that no worker has started, so the calls must not wait for one another.
    """
    if threads <= 1:
        work(0)
        return
    tasks = [_Task(work, index) for index in range(1, threads)]
    demand.value += 1
    _workers.offer(tasks, len(tasks))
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
