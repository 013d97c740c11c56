"""The structs through which the threads of a pool pass work to one another, without Python."""

from enum import IntEnum
from typing import Annotated

from kinescript.raster.abi.structs import CACHE_LINE, U8, Inline, Pointer, Struct


class MailboxState(IntEnum):
    """Whether a mailbox holds a call, and whether a thread has claimed that call."""

    EMPTY = 0
    OFFERED = 1
    TAKEN = 2


class JobOutcome(IntEnum):
    """Why `run_job` has returned to Python."""

    FINISHED = 0
    PAUSED = 1
    """One of the caller's own calls has paused, so that Python can notice Ctrl-C."""
    WAITING = 2
    """A worker is taking so long that the caller should sleep."""


class Mailbox(Struct):
    """One call of a routine, for whichever thread takes it first. If the routine returns 1, it is offered again."""

    state: Annotated[Pointer[int], Inline(1)]
    routine: Pointer[U8]
    argument: Pointer[U8]
    yield_core: Pointer[U8]
    """`threads.YIELD`, which a spinning thread calls so that it never keeps a busy one off a core."""
    has_worker: int
    """Whether a worker is watching this mailbox, or has been woken to."""
    padding: Annotated[Pointer[U8], Inline(2 * CACHE_LINE)]


class PoolJob(Struct):
    """A routine, to be called once with each of `count` arguments."""

    mailboxes: Pointer[Mailbox]
    routine: Pointer[U8]
    arguments: Pointer[Pointer[U8]]
    count: int
    offered: int
    """How many of the calls have been put in their mailboxes."""
