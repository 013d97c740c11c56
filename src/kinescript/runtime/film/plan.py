"""The plan: what rehearsing a film leaves for playback. Nothing changes it once the planner has finished.

All times are the film's, unless a name says otherwise. Each cue has a `start`, at which it is delivered, and an `end`,
after which no frame depends on more than the values that it wrote.
"""

import math
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeAlias

from kinescript.base.diagnostics import Span
from kinescript.runtime.film.curves import StepCurve
from kinescript.runtime.film.schedule import Beat
from kinescript.runtime.program import PictureFacts, Site
from kinescript.runtime.values.model import SAME_TIME, Drawable, Value, snapped

Keys: TypeAlias = tuple[int | str, ...]
"""The indexes and field names that lead from a state to a place in it."""


class Transition(Protocol):
    """What the runtime needs of a `transition::` value. The library draws it."""

    @property
    def duration(self) -> float: ...


class Write(NamedTuple):
    slot: int
    keys: Keys
    value: Value
    span: Span


class Reveal(NamedTuple):
    """One `add` or `remove` of a thing."""

    start: float
    end: float
    transition: Transition
    is_leaving: bool


class Phase(NamedTuple):
    """A transition that is under way, with the seconds since it began."""

    transition: Transition
    age: float
    is_leaving: bool

    @classmethod
    def at(cls, time: float, start: float, transition: Transition, is_leaving: bool) -> "Phase":
        return cls(transition, max(snapped(time - start), 0.0), is_leaving)


@dataclass(eq=False)
class Visibility:
    """When one thing is added and removed."""

    reveals: list[Reveal] = field(default_factory=list)
    """They are in time order."""

    def at(self, time: float) -> list[Phase] | None:
        """Return None if the thing is hidden, and otherwise the transitions that it is in, innermost first."""
        count = bisect_right(self.reveals, time + SAME_TIME, key=lambda reveal: reveal.start)
        if count == 0:
            return [] if self.reveals[0].is_leaving else None
        latest = self.reveals[count - 1]
        if time + SAME_TIME >= latest.end:
            return None if latest.is_leaving else []
        # A thing that is removed while it is still entering goes on entering, so that it does not jump.
        recent = self.reveals[max(count - 2, 0) if latest.is_leaving else count - 1 : count]
        under_way = [reveal for reveal in recent if time + SAME_TIME < reveal.end]
        return [Phase.at(time, each.start, each.transition, each.is_leaving) for each in under_way]


@dataclass(eq=False)
class Addition:
    """The cue of an `add` with a block."""

    start: float
    name: str | None
    drawable: Drawable
    identity: int
    dynamic: dict[Any, Value]
    """The dynamic variables that the timeline had set."""
    keeps_slots: bool
    """Whether it may have states or clocks that must start with it."""
    visibility: Visibility = field(default_factory=Visibility)
    end: float = math.inf
    position: int = 0
    """Its index among the cues."""


@dataclass(eq=False)
class Change:
    """The cue of some writes: a `play`, or with no curve, cuts."""

    start: float
    writes: list[Write]
    curve: StepCurve | None = None
    morphs: bool = False
    """Whether any of the writes changes a value at once under a curve, so that the picture must be morphed."""

    @property
    def end(self) -> float:
        return self.start + self.curve.end if self.curve else self.start

    def is_in_step_with(self, other: "Change") -> bool:
        return self.start == other.start and self.curve == other.curve


@dataclass(eq=False)
class Layer:
    """What the timelines of one scene, or those outside all scenes, do to its picture."""

    facts: PictureFacts
    additions: dict[int, list[Addition]] = field(default_factory=dict)
    """The blocks that each timeline adds, in time order, by the timeline's identity."""
    named: dict[str, Visibility] = field(default_factory=dict)
    """The picture's own `named` things that are added or removed."""
    declared: dict[int, tuple[Value, Site]] = field(default_factory=dict)
    """The first value and the declaration of each state that a timeline declares."""
    kept: set[int] = field(default_factory=set)
    """The states that timelines declare or write. They last as long as the layer, whether or not a run reaches them."""


@dataclass(eq=False)
class Scene:
    """A scene, which is also the cue that starts it."""

    index: int
    name: str
    identity: int
    start: float
    duration: float
    given_duration: float | None
    enter: Transition | None
    layer: Layer
    end: float = math.inf
    """When the next scene has finished entering."""


Cue: TypeAlias = Scene | Change | Addition


@dataclass(eq=False)
class Plan:
    top: Layer
    scenes: list[Scene] = field(default_factory=list)
    cues: list[Cue] = field(default_factory=list)
    beats: list[Beat] = field(default_factory=list)
    first_values: dict[int, Value] = field(default_factory=dict)
    """What each state that a timeline writes held before that, which says which of its numbers are counts."""
    duration: float = 0.0
    """How long the scenes and the top-level timelines take."""
