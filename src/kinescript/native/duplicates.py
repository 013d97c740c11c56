"""Notices when native code's copies pile up.

An array inside another comes back from native code as a copy, where the plain tier would share it. Mostly the old one
is then dropped. A script that keeps them all, such as a history of a grid, would take far more memory than it should.
"""

from kinescript.runtime.run import Run
from kinescript.runtime.storage import count_elements

SLOTS_PER_STEP = 8
"""Copies of fewer are borne, since the plain tier may keep as much for each step."""
COUNTED_EVERY, GROWTH_BORNE = 1 / 16, 1 / 8
"""Shares of `Limits.stored`: the copies between two counts of what is kept, and by how much that may grow."""
SLOTS_PER_COUNTED = 1_000
"""Counting a container is slow, so each puts off the next count by so many slots."""


class Duplicates:
    """Those of one gate."""

    def __init__(self) -> None:
        self._until_count = 0.0
        self._first_count: int | None = None

    def pile_up(self, run: Run, slots: int) -> bool:
        """After an entry that copied so many."""
        self._until_count -= slots
        if self._until_count > 0:
            return False
        seen: set[int] = set()
        kept = count_elements((run.props, run.slots), seen)
        self._until_count = max(COUNTED_EVERY * run.limits.stored, SLOTS_PER_COUNTED * len(seen))
        if self._first_count is None:
            self._first_count = kept
        return kept - self._first_count > GROWTH_BORNE * run.limits.stored
