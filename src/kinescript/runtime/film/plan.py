"""The plan: what rehearsing a film leaves for playback. Nothing changes it once the planner has finished.

All times are the film's, unless a name says otherwise. Each action has a `start`, at which it is delivered, and an
`end`, after which no frame depends on more than the values that it wrote.
"""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from kinescript.base.diagnostics import Span
from kinescript.runtime.film.curves import StepCurve
from kinescript.runtime.film.schedule import Beat
from kinescript.runtime.film.visibility import Visibility
from kinescript.runtime.program import PictureFacts, Site
from kinescript.runtime.values.model import Drawable, Value
from kinescript.scene.transitions.cues import Transition

Keys: TypeAlias = tuple[int | str, ...]
"""The indexes and field names that lead from a state to a place in it."""


class Write(NamedTuple):
    slot: int
    keys: Keys
    value: Value
    span: Span


@dataclass(eq=False)
class Addition:
    """The action of an `add` with a block."""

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
    """Its index among the actions."""


@dataclass(eq=False)
class Change:
    """The action of some writes: a `play`, or with no curve, cuts."""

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
    """A scene, which is also the action that starts it."""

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


@dataclass(eq=False)
class NameCheck:
    """The action that warns if the picture does not have a name which could not be checked at load."""

    start: float
    name: str
    span: Span

    @property
    def end(self) -> float:
        return self.start


@dataclass(eq=False)
class Output:
    """The action of a `show` in a timeline, which reports its text with the frame that its moment falls in."""

    start: float
    text: str

    @property
    def end(self) -> float:
        return self.start


Action: TypeAlias = Scene | Change | Addition | NameCheck | Output


@dataclass(eq=False)
class Plan:
    top: Layer
    scenes: list[Scene] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)
    beats: list[Beat] = field(default_factory=list)
    first_values: dict[int, Value] = field(default_factory=dict)
    """What each state that a timeline writes held before that, which says which of its numbers are counts."""
    duration: float = 0.0
    """How long the scenes and the top-level timelines take."""
