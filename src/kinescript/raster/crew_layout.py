"""How threads pass work to one another without Python."""

from ctypes import Structure
from typing import Annotated

from kinescript.raster.structs import CACHE_LINE, U8, Inline, Pointer, struct

# The states of a post.
VACANT, OFFERED, TAKEN = range(3)

# Why the leading thread has come back to Python.
FINISHED, PAUSED, WAITING = range(3)


@struct
class Post(Structure):
    """One call of a routine, for whichever thread takes it first. If the routine gives 1, it is offered again."""

    state: Annotated[Pointer[int], Inline(1)]
    routine: Pointer[U8]
    argument: Pointer[U8]
    give_way: Pointer[U8]
    """`threads.GIVE_WAY`. A thread calls it while it waits, so that it never keeps a busy one from a core."""
    which_core: Pointer[U8]
    """`threads.WHICH_CORE`, or null."""
    leaders_core: int
    attended: int
    """Whether a helper is watching it, or is on its way."""
    padding: Annotated[Pointer[U8], Inline(2 * CACHE_LINE)]


@struct
class Errand(Structure):
    """One routine, to be called with each of some arguments."""

    posts: Pointer[Post]
    routine: Pointer[U8]
    arguments: Pointer[Pointer[U8]]
    count: int
    offered: int
    """How many of the calls have been put in their posts."""
