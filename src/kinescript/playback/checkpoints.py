"""Saved states to seek from, spaced by how long it would take to replay the frames between them."""

from bisect import bisect_right, insort
from typing import NamedTuple

from kinescript.playback.painter import History
from kinescript.runtime.state.snapshot import Snapshot
from kinescript.runtime.state.storage import rough_bytes

FIRST_SPACING = 0.025
"""Seconds of work."""
SPACING_PER_BYTE = 3e-9
"""Large ones, as of a kept canvas, are slow to copy, so they are farther apart."""
MOST = 256


class Checkpoint(NamedTuple):
    state: Snapshot
    history: History
    nbytes: int = 0

    @property
    def frame(self) -> int:
        """The next to be played."""
        return self.state.frame


class Checkpoints:
    """Past its budget it drops every other checkpoint and doubles the spacing, so the rest stay evenly spread."""

    def __init__(self, first: Checkpoint, budget: int) -> None:
        self._saved = [first]
        self._budget = budget
        self._spacing = FIRST_SPACING
        self._work = 0.0

    def is_due(self, frame: int, seconds: float) -> bool:
        """Note the work of the frame before `frame`, and say whether to `add` a checkpoint for it."""
        latest = self.before(frame)
        self._work = 0.0 if latest.frame == frame else self._work + seconds
        return self._budget > 0 and self._work >= max(self._spacing, latest.nbytes * SPACING_PER_BYTE)

    def add(self, state: Snapshot, history: History) -> None:
        self._work = 0.0
        stored = [*state.props.values(), *state.slots.values()]
        earlier = self.before(state.frame).state
        shared = set(map(id, (*earlier.props.values(), *earlier.slots.values())))
        size = history.nbytes + 100 * len(stored) + sum(rough_bytes(v) for v in stored if id(v) not in shared)
        insort(self._saved, Checkpoint(state, history, size), key=_frame_of)
        while len(self._saved) > MOST or sum(saved.nbytes for saved in self._saved) > self._budget:
            del self._saved[1::2]
            self._spacing *= 2

    def before(self, frame: int) -> Checkpoint:
        """The latest from which `frame` can be played."""
        return self._saved[bisect_right(self._saved, frame, key=_frame_of) - 1]

    def drop_after(self, frame: int) -> None:
        del self._saved[bisect_right(self._saved, frame, key=_frame_of) :]
        self._work = 0.0


def _frame_of(checkpoint: Checkpoint) -> int:
    return checkpoint.frame
