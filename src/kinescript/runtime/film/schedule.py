"""The schedule: every scene and step of a film, with its times and its place in the script."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from kinescript.base.diagnostics import Span, did_you_mean

MAX_BEATS = 100_000


class Beat(NamedTuple):
    """A scene or a step. Its times are in seconds from the film's start, and it ends no later than its scene."""

    kind: str
    """This is "scene", "cut" for a write outside `play`, or else the name of the step, such as "wait" or "say"."""
    name: str
    """A scene's or a mark's name, or what the step acts on."""
    start: float
    end: float
    span: Span
    """The call or the assignment."""
    duration_span: Span | None = None
    """The argument that gives it its length, if there is one: a number, a curve or a transition."""
    scene: str | None = None
    """The name of the scene that a step stands in."""
    payload: Any = None
    """What a step leaves for the hosts, such as a clip of sound."""

    @property
    def line(self) -> int:
        return self.span.source.position(self.span.start)[0]

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        return f"<Beat {self.kind}{name} from {self.start:g} to {self.end:g} s, line {self.line}>"


def find_beat(schedule: Sequence[Beat], name: str, kinds: Sequence[str] = ("scene", "mark")) -> Beat:
    """Return the first beat with a name, trying each kind in turn. If there is none, raise ValueError."""
    candidates = [beat for kind in kinds for beat in schedule if beat.kind == kind]
    if found := next((beat for beat in candidates if beat.name == name), None):
        return found
    names = list(dict.fromkeys(beat.name for beat in candidates))
    listed = ", ".join(f'"{known}"' for known in names[:12]) + ", …" * (len(names) > 12)
    hint = did_you_mean(name, names[:1000]) or (f"it has {listed}" if names else "it has none")
    raise ValueError(f'the script has no {" or ".join(kinds)} "{name}": {hint}')
