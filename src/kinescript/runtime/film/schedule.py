"""The schedule: every scene and step of a film, with its times and its place in the script."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from kinescript.base.diagnostics import Span, did_you_mean
from kinescript.runtime.values.model import SAME_TIME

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


def first_frame(time: float, fps: Fraction) -> int:
    """Return the first frame at or after a time."""
    return math.ceil((time - SAME_TIME) * fps.numerator / fps.denominator)


def scene_at(schedule: Sequence[Beat], time: float) -> Beat | None:
    """Return the scene that is playing at a time. After the end, that is the last one."""
    return next((beat for beat in reversed(schedule) if beat.kind == "scene" and beat.start <= time + SAME_TIME), None)


def find_beat(schedule: Sequence[Beat], name: str, kinds: Sequence[str] = ("scene", "mark")) -> Beat:
    """Return the first beat with a name, trying each kind in turn. If there is none, raise ValueError."""
    candidates = [beat for kind in kinds for beat in schedule if beat.kind == kind]
    if found := next((beat for beat in candidates if beat.name == name), None):
        return found
    names = list(dict.fromkeys(beat.name for beat in candidates))
    listed = ", ".join(f'"{known}"' for known in names[:12]) + ", …" * (len(names) > 12)
    hint = did_you_mean(name, names[:1000]) or (f"it has {listed}" if names else "it has none")
    raise ValueError(f'the script has no {" or ".join(kinds)} "{name}": {hint}')


def corresponding_frame(
    frame: int, old: Sequence[Beat], old_fps: Fraction, new: Sequence[Beat], new_fps: Fraction
) -> int:
    """Return the frame of an edited film that is as far into its scene as `frame` was, or else at the same time."""
    before, after = ([beat for beat in schedule if beat.kind == "scene"] for schedule in (old, new))
    was = scene_at(before, float(frame / old_fps))
    now = next((scene for scene in after if was and scene.name == was.name), None)
    if was and now is None and len(before) == len(after):  # It has been renamed.
        now = after[before.index(was)]
    if was is None or now is None:
        return math.floor(frame / old_fps * new_fps)
    first = first_frame(now.start, new_fps)
    found = first + math.floor((frame - first_frame(was.start, old_fps)) / old_fps * new_fps)
    is_past_the_end = frame >= first_frame(was.end, old_fps) and now is after[-1]
    return found if is_past_the_end else max(first, min(found, first_frame(now.end, new_fps) - 1))
