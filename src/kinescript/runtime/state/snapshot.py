"""The snapshot, which serves errors, motion blur, live edits and seeking alike."""

from typing import Any, NamedTuple

from kinescript.runtime.animation.animator import Animation
from kinescript.runtime.callbacks import Callback
from kinescript.runtime.program import Site
from kinescript.runtime.values.model import Value


class Snapshot(NamedTuple):
    """Everything that the next frame depends on.

    The tables are shallow copies. Their values are shared with the run, which gives up all ownership when a snapshot is
    taken, and so never writes into them.
    """

    frame: int
    time: float
    delivered: int
    unmetered: int
    due_blocks: tuple[str, ...]
    props: dict[str, Value]
    slots: dict[int, Any]
    state_sites: dict[int, Site]
    one_shots: list[tuple[float, Callback]]
    timers: dict[int, int]
    next_interval: float
    shown: list[str]
    animations: tuple[Animation, ...]
    devices: dict[str, Any]
    gestures: dict[str, Any]
    playhead: Any
    """Where a film's director stands."""
