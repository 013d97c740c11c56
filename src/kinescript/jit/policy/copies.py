"""Notices when the copies that native code makes are piling up.

An array inside another comes back from native code as a copy, where the baseline tier would share it. Usually the old
one is then dropped. A script that keeps them all, such as a history of a grid, would take far more memory than it
should.
"""

from kinescript.runtime.run import Run
from kinescript.runtime.state.storage import count_elements

SLOTS_PER_STEP = 8
"""An entry that copies at most this many 8-byte slots a step is not watched: the baseline tier may keep as much."""
COUNT_INTERVAL, MAX_GROWTH = 1 / 16, 1 / 8
"""As fractions of `Limits.stored`: how much is copied between counts, and how much the count may grow."""
SLOTS_PER_CONTAINER = 1_000
"""Counting is slow, so each container counted puts off the next count by this many copied slots."""


class CopyMonitor:
    """Watches how much the script stores while one region keeps making copies."""

    def __init__(self) -> None:
        self._until_count = 0.0
        self._first_count: int | None = None

    def are_piling_up(self, run: Run, slots: int) -> bool:
        """Note that an entry copied this many slots, and say whether the script now stores too much more."""
        self._until_count -= slots
        if self._until_count > 0:
            return False
        seen: set[int] = set()
        kept = count_elements((run.props, run.slots), seen)
        self._until_count = max(COUNT_INTERVAL * run.limits.stored, SLOTS_PER_CONTAINER * len(seen))
        if self._first_count is None:
            self._first_count = kept
        return kept - self._first_count > MAX_GROWTH * run.limits.stored
