"""Shares calls among threads that are already running, which takes a hundredth of the time of waking one."""

from kinescript.raster.crew_layout import FINISHED, OFFERED, PAUSED, TAKEN, VACANT, WAITING, Errand, Post
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.memory import call, observe, publish, swap_if
from kinescript.raster.structs import Pointer

PATIENCE = 1200
"""Turns of an idle loop before a thread goes to sleep: about half a millisecond, which outlasts a light script."""
CROWDED_TURNS = 4
"""Turns on the leader's core before a helper goes to sleep. Each lasts as long as the system lets the leader run."""
C_INT = 0xFFFFFFFF


@inlined
def take(post: Post) -> bool:
    return observe(post.state) == OFFERED and swap_if(post.state, OFFERED, TAKEN)


@inlined
def work_at(post: Post) -> int:
    unfinished = call(post.routine, post.argument, post.argument)
    publish(post.state, OFFERED if unfinished else VACANT)
    return unfinished


@inlined
def own_core(post: Post) -> int:
    return call(post.which_core, post, post) & C_INT if post.which_core else 0


@native
def stand_by(post: Post, summons: Pointer[int]) -> None:
    """Be a post's helper, until it has been quiet for a while or there is a summons to other work.

    On the leader's own core it is no help, so it gives up there too. It moves when it is next woken.
    """
    seen, idle, crowded = observe(summons), 0, 0
    while idle < PATIENCE and crowded < CROWDED_TURNS and observe(summons) == seen:
        idle += 1
        if take(post):
            work_at(post)
            idle = 0
        if post.which_core and own_core(post) == post.leaders_core:
            crowded += 1
        call(post.give_way, post, post)
    post.attended = 0


@native
def lead(errand: Errand) -> int:
    """Offer the calls, make any that no helper has taken, and wait a while for the rest."""
    for index in range(errand.offered, errand.count):
        post = errand.posts[index]
        post.routine, post.argument = errand.routine, errand.arguments[index]
        post.leaders_core = own_core(post)
        publish(post.state, OFFERED)
    errand.offered = errand.count
    for _ in range(PATIENCE):
        busy = False
        for index in range(errand.count):
            post = errand.posts[index]
            if take(post) and work_at(post):
                return PAUSED
            busy |= observe(post.state) != VACANT
        if not busy:
            return FINISHED
        call(errand.posts[0].give_way, errand, errand)
    return WAITING
