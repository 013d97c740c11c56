"""Runs a routine on several threads.

Waking a thread takes as long as painting a light frame. So after a job each worker spins in `kernels.pool` for a
moment, watching its mailbox, where it can be given more work without the GIL or the operating system.
"""

from collections.abc import Callable
from ctypes import Array
from functools import partial
from time import sleep

from kinescript.machine import threads
from kinescript.raster import routines
from kinescript.raster.abi.pool import JobOutcome, Mailbox, PoolJob
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import Address
from kinescript.raster.memory import location

POLL_INTERVAL = 5e-5
"""The seconds for which the caller sleeps between checks on a slow worker."""


class ThreadPool:
    """A pool of `size` threads, of which the caller is one. Only one thread at a time may call `run`."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._memory = (Mailbox * size)(*[Mailbox(yield_core=threads.YIELD)] * size)
        self._mailboxes = list(self._memory)
        self._job = PoolJob(mailboxes=location(self._memory))

    def run(
        self, routine: int, arguments: Array[Address], count: int, stop: Callable[[], object] | None = None
    ) -> None:
        """Call a routine in parallel with each of the first `count` arguments, repeating any call that returns 1.

        `stop` is called on Ctrl-C, and should make the calls end soon.
        """
        work = routines.entry(routine)
        if count == 1:
            while work(arguments[0], None):
                pass
            return
        for mailbox in self._mailboxes[1:count]:
            if not mailbox.has_worker:
                worker = partial(_run_worker, routines.entry(RoutineId.RUN_WORKER), mailbox)
                mailbox.has_worker = True
                threads.in_background(count - 1, worker)
        run_job, job = routines.entry(RoutineId.RUN_JOB), self._job
        job.routine, job.arguments = routines.table[routine], location(arguments)  # type: ignore[assignment]
        job.count, job.offered = count, 0
        try:
            self._finish(run_job)
        except BaseException:
            if stop:
                stop()
            self._finish(run_job)  # The workers are still using the caller's memory.
            raise

    def _finish(self, run_job: routines.Entry) -> None:
        while (outcome := run_job(location(self._job), None)) != JobOutcome.FINISHED:
            if outcome == JobOutcome.WAITING:
                sleep(POLL_INTERVAL)


def _run_worker(routine: routines.Entry, mailbox: Mailbox) -> None:
    routine(location(mailbox), location(threads.demand))
