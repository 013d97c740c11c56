"""Snapshots to seek from, spaced by how long it would take to replay the frames between them."""

from bisect import bisect_right, insort
from operator import attrgetter
from typing import NamedTuple

from kinescript.playback.painter import History
from kinescript.runtime.state.snapshot import Snapshot
from kinescript.runtime.state.storage import rough_bytes

INITIAL_SPACING = 0.025
"""The seconds of work between checkpoints, until they have to be thinned."""
SPACING_PER_BYTE = 3e-9
"""Large checkpoints, such as those of a kept canvas, are slow to copy, so they are spaced this much farther apart."""
MAX_CHECKPOINTS = 256

_frame_of = attrgetter("frame")


class Checkpoint(NamedTuple):
    """The script's state and the retained pixels, between two frames."""

    state: Snapshot
    history: History
    nbytes: int = 0

    @property
    def frame(self) -> int:
        """The index of the frame that is played next."""
        return self.state.frame


class Checkpoints:
    """A session's checkpoints, in order. Past the byte budget every other one is dropped and the spacing doubles."""

    def __init__(self, first: Checkpoint, budget: int) -> None:
        self._saved = [first]
        self._budget = budget
        self._spacing = INITIAL_SPACING
        self._work = 0.0

    def is_due(self, frame: int, seconds: float) -> bool:
        """Count the `seconds` that the frame before `frame` took, and return whether to `add` a checkpoint now."""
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
        while len(self._saved) > MAX_CHECKPOINTS or sum(saved.nbytes for saved in self._saved) > self._budget:
            del self._saved[1::2]
            self._spacing *= 2

    def before(self, frame: int) -> Checkpoint:
        """Return the latest checkpoint from which `frame` can be played."""
        return self._saved[bisect_right(self._saved, frame, key=_frame_of) - 1]

    def drop_after(self, frame: int) -> None:
        del self._saved[bisect_right(self._saved, frame, key=_frame_of) :]
        self._work = 0.0
