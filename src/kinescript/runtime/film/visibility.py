"""When things are added and removed, and from that the cue that each is drawn with at a time."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from kinescript.runtime.values.model import SAME_TIME, snapped
from kinescript.scene.transitions.cues import HIDDEN, NO_CUES, Cue, Cues, Transition


class Reveal(NamedTuple):
    """One `add` or `remove` of a thing."""

    start: float
    end: float
    transition: Transition
    is_leaving: bool

    def cue_at(self, time: float) -> Cue:
        return Cue(self.transition, max(snapped(time - self.start), 0.0), self.is_leaving)


@dataclass(eq=False)
class Visibility:
    """The reveals of one thing, in time order."""

    reveals: list[Reveal] = field(default_factory=list)

    def cue_at(self, time: float) -> Cue | None:
        """Return the thing's cue, or None if it is simply there."""
        count = bisect_right(self.reveals, time + SAME_TIME, key=lambda reveal: reveal.start)
        if count == 0:
            return None if self.reveals[0].is_leaving else HIDDEN
        earlier, latest = self.reveals[max(count - 2, 0)], self.reveals[count - 1]
        if time + SAME_TIME >= latest.end:
            return HIDDEN if latest.is_leaving else None
        cue = latest.cue_at(time)
        if earlier.is_leaving != latest.is_leaving and time + SAME_TIME < earlier.end:
            # An interrupted transition goes on until the new one meets it, so that the thing does not jump.
            return (min if latest.is_leaving else max)(cue, earlier.cue_at(time), key=lambda each: each.amount)
        return cue


class NamedCues:
    """The cues of a picture's named things. They stay one object while none changes, so native code can cache them."""

    def __init__(self, named: dict[str, Visibility]) -> None:
        self._named = named
        self._moments = sorted({time for each in named.values() for reveal in each.reveals for time in reveal[:2]})
        """The times at which a transition starts or ends."""
        self._interval, self._time, self._cues = -1, 0.0, NO_CUES
        self._moving: list[str] = []

    def at(self, time: float) -> Cues:
        interval = bisect_right(self._moments, time + SAME_TIME)
        if interval != self._interval and self._named:
            cues = self._cues_of(list(self._named), time)
            self._cues, self._moving = Cues(cues), [name for name, cue in cues.items() if cue is not HIDDEN]
        elif time != self._time and self._moving:
            self._cues = Cues({**self._cues.by_name, **self._cues_of(self._moving, time)})
        self._interval, self._time = interval, time
        return self._cues

    def _cues_of(self, names: list[str], time: float) -> dict[str, Cue]:
        return {name: cue for name in names if (cue := self._named[name].cue_at(time))}
