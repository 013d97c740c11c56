"""Runs a routine on several threads.

Waking a thread takes as long as painting a light frame, so helpers stay in `kernels.handoff` for a moment afterwards,
where they need neither the GIL nor the operating system to be given more.
"""

from collections.abc import Callable
from ctypes import Array, c_void_p
from functools import partial
from time import sleep

from kinescript import threads
from kinescript.raster import routines
from kinescript.raster.crew_layout import FINISHED, WAITING, Errand, Post
from kinescript.raster.layout import LEAD, STAND_BY
from kinescript.raster.structs import location

NAP = 5e-5
"""In seconds, between looks at a helper that is taking long."""


class Crew:
    """For one thread at a time to lead."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._memory = (Post * size)(*[Post(give_way=threads.GIVE_WAY, which_core=threads.WHICH_CORE)] * size)
        self._posts = list(self._memory)
        self._errand = Errand(posts=location(self._memory))

    def run(
        self, routine: int, arguments: Array[c_void_p], count: int, stop: Callable[[], object] | None = None
    ) -> None:
        """Call a routine with each of the first `count` arguments, side by side, and again for as long as it gives 1.

        On Ctrl-C, `stop` should make the calls end soon.
        """
        work = routines.entry(routine)
        if count == 1:
            while work(arguments[0], None):
                pass
            return
        for post in self._posts[1:count]:
            if not post.attended:
                helper = partial(_stand_by, routines.entry(STAND_BY), post)
                post.attended = True
                threads.in_background(count - 1, helper)
        lead, errand = routines.entry(LEAD), self._errand
        errand.routine, errand.arguments = routines.table[routine], location(arguments)  # type: ignore[assignment]
        errand.count, errand.offered = count, 0
        try:
            self._finish(lead)
        except BaseException:
            if stop:
                stop()
            self._finish(lead)  # The helpers are using the caller's memory.
            raise

    def _finish(self, lead: routines.Entry) -> None:
        while (outcome := lead(location(self._errand), None)) != FINISHED:
            if outcome == WAITING:
                sleep(NAP)


def _stand_by(routine: routines.Entry, post: Post) -> None:
    routine(location(post), location(threads.summons))
