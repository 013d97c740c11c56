"""An executor on local processes. Run as a program, this module is one of those processes.

Unlike `ProcessPoolExecutor`, it does not run the caller's main module again in each worker, loses only one task when a
worker dies, and can stop its workers in the middle of a task. Tasks and results are pickled over a worker's standard
input and output.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, BinaryIO, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class LocalProcesses(ThreadPoolExecutor):
    """Each thread passes its tasks to a process of its own. Shutting down abandons the tasks that are running."""

    def __init__(self, count: int) -> None:
        super().__init__(count, "kinescript-worker")
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._starting = threading.Lock()
        self._stopped = False
        # A killed worker cannot clean up, so its temporary files go in a folder that we remove.
        self._scratch = tempfile.TemporaryDirectory(prefix="kine-", ignore_cleanup_errors=True)

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return super().submit(self._call, partial(fn, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        with self._starting:
            self._stopped = True
            for process in self._processes.values():
                process.kill()
        super().shutdown(cancel_futures=True)
        for process in self._processes.values():
            _reap(process)
        self._scratch.cleanup()

    def _call(self, task: Callable[[], T]) -> T:
        process = self._own_process()
        assert process.stdin is not None and process.stdout is not None
        try:
            process.stdin.write(pickle.dumps(task))
            process.stdin.flush()
            result: T | Exception = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            raise BrokenExecutor(f"its process ended with code {_reap(process)}") from error
        if isinstance(result, Exception):
            raise result
        return result

    def _own_process(self) -> "subprocess.Popen[bytes]":
        with self._starting:
            if self._stopped:
                raise BrokenExecutor("the workers were stopped")
            thread = threading.get_ident()
            if thread not in self._processes or self._processes[thread].returncode is not None:
                self._processes[thread] = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=os.environ | {"TMPDIR": self._scratch.name, "PYTHONPATH": os.pathsep.join(sys.path)},
                    # Workers must not receive Ctrl-C. The first option is for POSIX and the second for Windows.
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
            return self._processes[thread]


@contextmanager
def started(count: int) -> Iterator[tuple[Executor, int]]:
    with LocalProcesses(count) as executor:
        yield executor, count


def _reap(process: "subprocess.Popen[bytes]") -> int:
    with suppress(OSError), process:  # Closing a pipe flushes it, into a process that is gone.
        process.kill()
    return process.wait()


def _serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not land among the replies.
    tasks: SimpleQueue[Callable[[], Any]] = SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, tasks), daemon=True).start()
    while True:
        task = tasks.get()
        try:
            result = task()
        except Exception as error:
            result = error
        pickle.dump(result, replies)
        replies.flush()


def _listen(requests: BinaryIO, tasks: SimpleQueue[Callable[[], Any]]) -> None:
    """Read tasks into a queue. This has its own thread, so that a busy worker notices when its parent is gone."""
    try:
        while True:
            tasks.put(pickle.load(requests))
    finally:
        os._exit(1)


if __name__ == "__main__":
    _serve()
