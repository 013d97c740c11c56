"""The lock-free half of `raster.pool`. Handing a call to a spinning thread is 100 times as quick as waking one."""

from kinescript.raster.abi.pool import JobOutcome, Mailbox, MailboxState, PoolJob
from kinescript.raster.abi.structs import Pointer
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.pointers import call, compare_exchange, load_acquire, store_release

SPIN_COUNT = 1200
"""An idle thread spins this many times before it sleeps: about half a millisecond, which outlasts a light script."""
CROWDED_TURNS = 4
"""A worker sleeps after this many spins on the caller's core. Each lasts as long as the system runs the caller."""
C_INT = 0xFFFFFFFF


@inlined
def take(mailbox: Mailbox) -> bool:
    offered = MailboxState.OFFERED
    return load_acquire(mailbox.state) == offered and compare_exchange(mailbox.state, offered, MailboxState.TAKEN)


@inlined
def run_call(mailbox: Mailbox) -> int:
    unfinished = call(mailbox.routine, mailbox.argument, mailbox.argument)
    store_release(mailbox.state, MailboxState.OFFERED if unfinished else MailboxState.EMPTY)
    return unfinished


@inlined
def own_core(mailbox: Mailbox) -> int:
    return call(mailbox.which_core, mailbox, mailbox) & C_INT if mailbox.which_core else 0


@native
def run_worker(mailbox: Mailbox, summons: Pointer[int]) -> None:
    """Serve a mailbox, until it has been idle for a while or `summons` changes, which calls the thread to other work.

    A worker on the caller's own core is no help, so it stops then too. It moves when it is next woken.
    """
    seen, idle, crowded = load_acquire(summons), 0, 0
    while idle < SPIN_COUNT and crowded < CROWDED_TURNS and load_acquire(summons) == seen:
        idle += 1
        if take(mailbox):
            run_call(mailbox)
            idle = 0
        if mailbox.which_core and own_core(mailbox) == mailbox.callers_core:
            crowded += 1
        call(mailbox.give_way, mailbox, mailbox)
    mailbox.has_worker = 0


@native
def run_job(job: PoolJob) -> int:
    """Offer a job's calls, make any that no worker has taken, and wait a while for the rest."""
    for index in range(job.offered, job.count):
        mailbox = job.mailboxes[index]
        mailbox.routine, mailbox.argument = job.routine, job.arguments[index]
        mailbox.callers_core = own_core(mailbox)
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
        call(job.mailboxes[0].give_way, job, job)
    return JobOutcome.WAITING
