"""A transition as scripts hold it, and the cues that say how far something is through one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, TypeAlias

from kinescript.curves.curve import Curve
from kinescript.curves.progress import Ease
from kinescript.scene.parts import Unit

Side: TypeAlias = Literal["left", "right", "top", "bottom"]
Effect: TypeAlias = Literal["fade", "slide", "wipe", "grow", "write", "cut", "morph", "custom"]

DISSOLVE = 1
"""A GROUP with this option holds two faded scenes that are added. A format that cannot add lays one over the other."""


@dataclass(frozen=True)
class Transition:
    kind_name: ClassVar[str] = "transition"

    effect: Effect
    curve: Curve
    side: Side = "left"
    shift: tuple[float, float] = (0.0, 0.0)
    """How far from its place the thing is when it is out of sight."""
    by: Unit | None = None
    stagger: float | None = None
    """How long after the one before each piece starts, as a share of a piece's own time."""
    function: Any = field(default=None, hash=False)
    """The script's function, if the effect is "custom"."""

    @property
    def duration(self) -> float:
        """The seconds that all of its pieces take together."""
        return self.curve.stated_duration


@dataclass(frozen=True, eq=False)
class Cue:
    """A moment of a transition. Before its start and after its end, the thing is wholly there or wholly gone."""

    transition: Transition
    age: float
    """The seconds since the transition began."""
    leaving: bool = False
    box: tuple[float, float] | None = None
    """A scene gives its size, to stand for the box of its ink. It then leaves by the side that it did not enter by."""

    @property
    def is_over(self) -> bool:
        return self.age >= self.transition.duration

    @property
    def is_hidden(self) -> bool:
        return self.is_over if self.leaving else self.age <= 0 and not self.is_over

    @property
    def amount(self) -> float:
        """How present the thing is, from 0 to 1. A curve that overshoots takes it outside that range."""
        progress = 1.0 if self.is_over else self.transition.curve.at(self.age) if self.age > 0 else 0.0
        return 1.0 - progress if self.leaving else progress


CUT = Transition("cut", Ease.bezier(0.0, 0.0, 1.0, 1.0, 0.0))
HIDDEN = Cue(CUT, 0.0, leaving=True)


@dataclass(frozen=True, eq=False)
class Cues:
    """The cues of the named things that are hidden or in transition. The JIT relies on it never changing."""

    by_name: Mapping[str, Cue]


NO_CUES = Cues({})
