"""A running timeline: its clock, and what each step adds to the plan."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kinescript.base.diagnostics import Fault, Span
from kinescript.runtime.film.curves import StepCurve
from kinescript.runtime.film.places import Places, Written
from kinescript.runtime.film.plan import Action, Addition, Change, Layer, Output, Plan, Scene, Write
from kinescript.runtime.film.schedule import MAX_BEATS, Beat
from kinescript.runtime.film.travel import AT_ONCE, offset_between, part_at
from kinescript.runtime.film.visibility import Reveal
from kinescript.runtime.locating import running_site
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import SAME_TIME, Drawable, Value, snapped
from kinescript.scene.transitions.cues import Transition

LONGEST_FILM = 1e6
"""In seconds. Past this, floats could not tell two times `SAME_TIME` apart."""


class NamedStep(NamedTuple):
    """An `add` or a `remove` of one name, which is looked up once the whole script has been rehearsed."""

    name: str
    reveal: Reveal
    span: Span
    addition: Addition | None
    """The block that this step adds, if it has one."""


@dataclass(eq=False)
class Section:
    """What the timelines of one scene, or those outside all scenes, have done so far."""

    plan: Plan
    places: Places
    layer: Layer
    beats_left: int
    scene: Scene | None = None
    beats: list[Beat] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)
    named_steps: list[NamedStep] = field(default_factory=list)
    drawn_names: set[str] = field(default_factory=set)
    """What the picture has `named` at its time 0."""
    own_slots: set[int] = field(default_factory=set)
    """The states that end with the scene."""
    length: float | None = None
    """When the longest timeline ends, in the section's own time."""

    @property
    def start(self) -> float:
        return self.scene.start if self.scene else 0.0

    @property
    def cutoff(self) -> float:
        """When the section's given duration ends, in the film's time."""
        return snapped(self.start + self.scene.duration) if self.scene and self.scene.given_duration else math.inf

    def add_beat(self, kind: str, name: str, start: float, end: float, payload: Any, timed_by: str) -> Beat:
        """Add a beat for the call that is running. `timed_by` names the argument that gives it its length."""
        self.beats_left -= 1
        if self.beats_left < 0:
            hint = "does a loop run on without end? To change many things in one beat, put the loop inside `play`"
            raise Fault(f"a piece may have {MAX_BEATS:,} beats", hint)
        site = running_site()
        assert site.span is not None
        scene = self.scene.name if self.scene else None
        self.beats.append(Beat(kind, name, start, end, site.span, site.arguments.get(timed_by), scene, payload))
        return self.beats[-1]


class Timeline:
    """The clock of one `timeline` or `start` block. While its steps run, it is `run.timeline`."""

    def __init__(self, run: Run, section: Section, identity: int, now: float, dynamic: dict[Any, Value]) -> None:
        self._run, self._section, self._identity, self._dynamic = run, section, identity, dynamic
        self.read = section.places.read
        self.now = now
        """The seconds since the scene began."""
        self._begun_until = now
        self._play: Change | None = None
        """The `play` whose block is running."""

    @property
    def film_time(self) -> float:
        return snapped(self._section.start + self.now)

    def require_step(self, name: str) -> None:
        if self._play:
            hint = "its block holds only the writes that it animates; to overlap steps, use `start { … }`"
            raise Fault(f"`{name}` cannot be used inside `play`", hint)

    def run_steps(self, function: Value, identity: int) -> float:
        """Run a block on this clock, and return when all that it began has ended."""
        run = self._run
        outer = run.timeline, run.time, run.local_time
        run.timeline = self
        self.wait(0.0)
        run.call(function, identity)
        run.timeline, run.time, run.local_time = outer
        return max(self.now, self._begun_until)

    def wait(self, seconds: float) -> None:
        """Move the clock on, with no beat."""
        self.now = self._later(seconds)
        self._run.time, self._run.local_time = self.film_time, self.now

    def begin(self, kind: str, name: str, seconds: float, payload: Any = None, timed_by: str = "") -> Beat:
        """Add a beat that starts now. The clock stays where it is, but `wait()` will wait for the beat's end."""
        end = self._later(seconds)
        self._begun_until = max(self._begun_until, end)
        return self._section.add_beat(kind, name, self.film_time, snapped(self._section.start + end), payload, timed_by)

    def take(self, kind: str, name: str, seconds: float, timed_by: str = "") -> None:
        """Add a beat, and wait for it."""
        self.begin(kind, name, seconds, timed_by=timed_by)
        self.wait(seconds)

    @property
    def seconds_pending(self) -> float:
        """How long what this block has begun will go on for."""
        return max(self._begun_until - self.now, 0.0)

    def start(self, function: Value, identity: int) -> None:
        branch = Timeline(self._run, self._section, self._identity, self.now, self._dynamic)
        self._begun_until = max(self._begun_until, branch.run_steps(function, identity))

    def play(self, curve: Value, function: Value, identity: int) -> None:
        places, timing = self._section.places, StepCurve.of(self._run, curve)
        self._play = change = Change(self.film_time, [], timing if timing.end > 0.0 else None)
        places.hold()
        self._run.call(function, identity)
        places.release()
        self._play = None
        if change.writes:
            self._section.actions.append(change)
        self.take("play", self._names_of(change.writes), timing.wait, timed_by="curve")

    def write(self, slot: int, keys: tuple[Value, ...], value: Value, span: Span) -> None:
        """Record a `next` assignment."""
        section, now = self._section, self._run.time
        write, old = section.places.write(slot, keys, value, Written(min(now, section.cutoff), span))
        section.layer.kept.add(slot)
        if self._play:
            first = part_at(section.plan.first_values[slot], write.keys)
            self._play.morphs |= offset_between(self._run.budget, first, old, write.value) is AT_ONCE
            self._play.writes.append(write)
            return
        latest = section.beats[-1] if section.beats else None
        if not (latest and latest.span == span and latest.start == now):  # A loop of cuts at one moment is one beat.
            section.add_beat("cut", self._names_of([write]), now, now, None, "")
        cuts = section.actions[-1] if section.actions else None
        if isinstance(cuts, Change) and (cuts.start, cuts.curve) == (now, None):
            cuts.writes.append(write)
        else:
            section.actions.append(Change(now, [write]))

    def show(self, text: str) -> None:
        self._section.actions.append(Output(self.film_time, text))

    def add_block(self, name: str | None, transition: Transition, drawable: Drawable, identity: int) -> None:
        changed = {key: value for key, value in self._run.dynamic.items() if self._dynamic.get(key) is not value}
        addition = Addition(
            self.film_time, name, drawable, identity, changed, self._section.layer.facts.additions_start_slots
        )
        self._section.actions.append(addition)
        self._section.layer.additions[self._identity].append(addition)
        self.reveal([] if name is None else [name], transition, is_leaving=False, addition=addition)

    def reveal(
        self, names: Sequence[str], transition: Transition, is_leaving: bool, addition: Addition | None = None
    ) -> None:
        """Record an `add` or a `remove`, and wait for its transition."""
        kind, argument = ("remove", "leave") if is_leaving else ("add", "enter")
        beat = self.begin(kind, ", ".join(names), transition.duration, timed_by=argument)
        reveal = Reveal(beat.start, beat.end, transition, is_leaving)
        if addition:
            addition.visibility.reveals.append(reveal)
        span = running_site().arguments.get("names", beat.span)
        self._section.named_steps += [NamedStep(name, reveal, span, addition) for name in names]
        self.wait(transition.duration)

    def _later(self, seconds: float) -> float:
        if self._section.start + self.now + seconds > LONGEST_FILM + SAME_TIME:
            raise Fault(f"a film may last {LONGEST_FILM:,.0f} seconds", "times are in seconds, not milliseconds")
        return snapped(self.now + seconds)

    def _names_of(self, writes: list[Write]) -> str:
        spans = (self._run.state_sites[slot].span for slot in dict.fromkeys(write.slot for write in writes))
        return ", ".join(dict.fromkeys(span.text for span in spans if span))
