"""The lock-free half of `raster.pool`. Handing a call to a spinning thread is 100 times as quick as waking one."""

from kinescript.raster.abi.pool import JobOutcome, Mailbox, MailboxState, PoolJob
from kinescript.raster.abi.structs import Pointer
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.pointers import call, compare_exchange, load_acquire, store_release

SPIN_COUNT = 1200
"""An idle thread spins this many times before it sleeps: about half a millisecond, which outlasts a light script."""


@inlined
def take(mailbox: Mailbox) -> bool:
    offered = MailboxState.OFFERED
    return load_acquire(mailbox.state) == offered and compare_exchange(mailbox.state, offered, MailboxState.TAKEN)


@inlined
def run_call(mailbox: Mailbox) -> int:
    unfinished = call(mailbox.routine, mailbox.argument, mailbox.argument)
    store_release(mailbox.state, MailboxState.OFFERED if unfinished else MailboxState.EMPTY)
    return unfinished


@native
def run_worker(mailbox: Mailbox, demand: Pointer[int]) -> None:
    """Serve a mailbox until it has been idle for a while, or `demand` changes because other work needs the thread."""
    seen, idle = load_acquire(demand), 0
    while idle < SPIN_COUNT and load_acquire(demand) == seen:
        idle += 1
        if take(mailbox):
            run_call(mailbox)
            idle = 0
        call(mailbox.yield_core, mailbox, mailbox)
    mailbox.has_worker = 0


@native
def run_job(job: PoolJob) -> int:
    """Offer a job's calls, make any that no worker has taken, and wait a while for the rest."""
    for index in range(job.offered, job.count):
        mailbox = job.mailboxes[index]
        mailbox.routine, mailbox.argument = job.routine, job.arguments[index]
        store_release(mailbox.state, MailboxState.OFFERED)
    job.offered = job.count
    for _ in range(SPIN_COUNT):
        busy = False
        for index in range(job.count):
            mailbox = job.mailboxes[index]
            if take(mailbox) and run_call(mailbox):
                return JobOutcome.PAUSED
            busy |= load_acquire(mailbox.state) != MailboxState.EMPTY
        if not busy:
            return JobOutcome.FINISHED
        call(job.mailboxes[0].yield_core, job, job)
    return JobOutcome.WAITING
