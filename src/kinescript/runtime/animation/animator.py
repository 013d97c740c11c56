"""The animator holds the live animations, evaluates their curves, and retires those that have settled."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from kinescript.base.diagnostics import Fault
from kinescript.curves.curve import Curve
from kinescript.runtime.animation.number_offsets import CHANNEL, AnimatedNumbers, NumberLog, NumberOffsets
from kinescript.runtime.animation.value_offsets import (
    NEGLIGIBLE,
    Offset,
    differ,
    difference,
    reach_of,
    shifted,
    size_of,
    without,
)
from kinescript.runtime.budget import Budget
from kinescript.runtime.identity import hash_text, scope_of
from kinescript.runtime.values.conversions import finite, to_float
from kinescript.runtime.values.css import premultiplied, unpremultiplied
from kinescript.runtime.values.model import SAME_TIME, Color, Value, is_array, span_of
from kinescript.runtime.values.printing import check_depth
from kinescript.scene import offsets as command_offsets
from kinescript.scene.display_list import DisplayList
from kinescript.scene.offsets import CommandIndex, CommandOffsets, Indexer

if TYPE_CHECKING:
    from kinescript.scene.morphing.morph import Morph
    from kinescript.scene.morphing.splicing import Flights

QUIET_SECONDS = 0.25
"""A script's own curve counts as settled once its offsets have been negligible for this long."""
LIVE_PER_EVENT = 10
"""This many times `Limits.events` animations may be live at once."""
LARGEST_WEIGHT = 1e9
MORPH_REACH = 256.0
"""A morph counts as an offset this large, so that it ends only when its fades and its slides are both invisible."""
STEPS_PER_INTERRUPTION = 100
COLOR = hash_text("colour")


class Motion(NamedTuple):
    """The timing of one animation. Its *weight*, which scales its offsets, is 1 minus the curve's progress."""

    start: float
    curve: Value
    reach: float
    """The magnitude of its largest offset."""
    end: float | None
    """The time at which it settles. This is unknown for a script's own curve, which uses `quiet_since`."""
    quiet_since: float | None


class Animation(NamedTuple):
    """What one call of `animate` set moving."""

    motion: Motion
    numbers: NumberOffsets
    commands: CommandOffsets
    is_planned: bool = False
    """Whether a timeline began it. Such a one keeps all its offsets, as a seek does not see what frames reached."""
    morph: "Morph | None" = None


class Follower(NamedTuple):
    """The slot of a `follow` call: its latest target, and the offsets of the changes that are still moving."""

    target: Value
    motions: Sequence[tuple[Motion, Offset]]


class AnimationContext(Protocol):
    """The part of the `Run` that the animator uses."""

    budget: Budget
    time: float
    origin: float
    measuring: bool
    restricted: str | None

    def visit_key(self, identity: int) -> int: ...

    def since(self, time: float) -> float: ...

    def sample_curve(self, curve: Value, time: float) -> Value: ...


class Animator:
    def __init__(self, run: AnimationContext) -> None:
        self._run = run
        self.animations: tuple[Animation, ...] = ()
        self.watching = False
        """Whether this execution must look up and log its animated numbers."""
        self.snapping = False
        self.morphing = False
        """Whether this execution is the commit phase of a morph."""
        self.numbers = AnimatedNumbers()
        self._weights: list[float] = []
        self._indexer = Indexer()
        self._flights: Flights | None = None
        self._advanced: tuple[float, tuple[Animation, ...], int] = 0.0, (), 0
        """The time and the animations for which `_weights` were computed, and their cost in steps."""

    def prepare(self, is_run: bool, logging: bool, before: NumberLog | None, snapping: bool, morphing: bool) -> None:
        """Prepare for a run or rehearsal. In a commit phase, `before` is the begin phase's log."""
        self.snapping, self.morphing = snapping, morphing
        if logging or self.animations or self.watching:
            self._advance_all()
            live = [animation.numbers for animation in self.animations]
            self.watching = self.numbers.prepare(is_run, live, self._weights, before, morphing) or logging

    def _advance_all(self) -> None:
        time, animations, steps = self._advanced
        if time != self._run.time or animations is not self.animations:
            self._weights, remaining, steps, is_repeatable = [], [], 0, True
            self._advanced = 0.0, (), 0
            for animation in self.animations:
                weight, motion = self._advance(animation.motion)
                is_repeatable &= animation.motion.end is not None  # A script's own curve may read any state.
                if motion is not None:
                    remaining.append(animation if motion is animation.motion else animation._replace(motion=motion))
                    self._weights.append(weight)
                    atoms = animation.morph.size if animation.morph else 0
                    steps += animation.numbers.steps + (animation.commands.count + atoms) // 64
            self.animations = tuple(remaining)
            if is_repeatable:
                self._advanced = self._run.time, self.animations, steps
        self._run.budget.charge(steps)

    def value(self, identity: int, value: Value) -> Value:
        """Return a value with the offsets of its numbers and colours added, as `animatable` does."""
        run, value = self._run, self._in_floats(value, 0)
        if not self.watching or run.restricted or run.measuring:
            return value
        key = run.visit_key(identity)
        if type(value) is not float:
            self.numbers.record(-key, key, 0.0, 0.0)  # The value is reached, even if it holds no number.
            return self._moved(scope_of(key), key, value)
        return self.numbers.moved(key, key, value)

    def number(self, identity: int, value: float) -> float:
        if self._run.measuring:
            return value
        key = self._run.visit_key(identity)
        return self.numbers.moved(key, key, value)

    def size(self, identity: int, value: float) -> float:
        """Animate a number that stops at 0 when its curve overshoots.

        A morph leaves sizes alone and moves what is laid out in them, so that text is wrapped once, for where it ends.
        """
        if self.morphing and not self._run.measuring:
            return max(self.numbers.unheld(self._run.visit_key(identity), value), 0.0)
        return max(self.number(identity, value), 0.0)

    def _moved(self, key: int, root: int, value: Value) -> Value:
        """Move each part of a value. Its keys depend on the value's shape, so a change of shape is a cut."""
        if type(value) is float:
            return self.numbers.moved(key, root, value)
        if type(value) is Color:
            key, channels = scope_of(key ^ COLOR), premultiplied(value)
            red, green, blue, alpha = [self.numbers.moved(key ^ (CHANNEL * n), root, channels[n]) for n in range(4)]
            is_still = red == channels[0] and green == channels[1] and blue == channels[2] and alpha == channels[3]
            return value if is_still else unpremultiplied(red, green, blue, alpha)
        if type(value) is list:
            key = scope_of(key ^ len(value))
            return [self._moved(scope_of(key + position), root, part) for position, part in enumerate(value)]
        if type(value) is not dict:
            return value
        for name in value:
            key ^= hash_text(name)
        return {name: self._moved(scope_of(key) ^ hash_text(name), root, part) for name, part in value.items()}

    def start(self, curve: Value, before: DisplayList, after: DisplayList, is_planned: bool) -> None:
        """Animate what differs between the two phases of a change. With no curve, stop those things instead."""
        if self.morphing:
            from kinescript.scene.morphing.pairing import pair

            commands, morph = pair(before, after, self._indexer)
        else:
            commands, morph = command_offsets.difference(before, after, self._indexer), None
        numbers = self.numbers.changes()
        if curve is None:
            self.animations = tuple(
                each._replace(numbers=each.numbers.without(numbers), commands=each.commands.without(commands))
                for each in self.animations
            )
        elif numbers.count or commands.count or morph:
            self._check_count(len(self.animations))
            motion = self._motion(
                self._run.time, curve, max(commands.reach, numbers.reach, MORPH_REACH if morph else 0.0)
            )
            self.animations += (Animation(motion, numbers, commands, is_planned, morph),)

    def move(self, display_list: DisplayList, forget_missing: bool) -> DisplayList:
        """Add the live offsets to a display list that was just recorded, and return it with the live morphs."""
        if not any(animation.commands.count or animation.morph for animation in self.animations):
            self._flights = None
            return display_list
        index = self._indexer.index(display_list)
        placed = [animation.commands.placed_in(index, display_list) for animation in self.animations]
        each = zip(self.animations, placed, self._weights, strict=True)
        command_offsets.add_offsets(
            display_list,
            [
                (commands, weight)
                for animation, commands, weight in each
                if abs(weight) * animation.motion.reach >= NEGLIGIBLE
            ],
        )
        if any(animation.morph for animation in self.animations):  # Its old side may still have what is missing here.
            return self._morphed(display_list, index)
        if forget_missing and any(commands.remaining for commands in placed):
            self.animations = tuple(
                animation._replace(commands=commands.remaining)
                if commands.remaining and not animation.is_planned
                else animation
                for animation, commands in zip(self.animations, placed, strict=True)
            )
        return display_list

    def _morphed(self, display_list: DisplayList, index: CommandIndex) -> DisplayList:
        from kinescript.scene.morphing.splicing import Flights

        live = [(animation.commands, animation.morph) for animation in self.animations]
        if self._flights is None or self._flights.animations != live:
            self._run.budget.charge(len(live) * sum(morph is not None for _, morph in live))
            self._flights = Flights(live, self._flights)
        self._run.budget.charge(STEPS_PER_INTERRUPTION * self._flights.links)
        return self._flights.apply(display_list, index, self._weights)

    def drop_unreached(self) -> None:
        reached = self.numbers.reached_of([animation.numbers for animation in self.animations])
        self.animations = tuple(
            animation if numbers is animation.numbers or animation.is_planned else animation._replace(numbers=numbers)
            for animation, numbers in zip(self.animations, reached, strict=True)
            if numbers.count or animation.commands.count or animation.is_planned or animation.morph
        )

    def follow(
        self, follower: Follower | None, value: Value, curve: Value, first: Value
    ) -> tuple[Value, Follower, bool]:
        """Advance a follower of `value`. Return its current value, its new slot, and whether the slot changed."""
        value = self._in_floats(value, 0)
        start, is_changed = self._run.time, follower is None
        if follower is None:
            follower, start = Follower(self._in_floats(first, 0), []), self._run.origin
        motions = follower.motions
        if differ(follower.target, value):
            is_changed, change = True, difference(follower.target, value)
            if change is not None and self.snapping:
                motions = [(motion, without(offset, change)) for motion, offset in motions]
            elif change is not None:
                self._check_count(len(motions))
                motions = [*motions, (self._motion(start, curve, reach_of(change)), change)]
        result, remaining = value, []
        for motion, offset in motions:
            weight, continuing = self._advance(motion)
            is_changed = is_changed or continuing is None or motion.end is None
            if continuing is not None:
                remaining.append((continuing, offset))
                result = shifted(result, offset, weight)
                self._run.budget.charge(size_of(offset))
        return result, Follower(value, remaining), is_changed

    def _check_count(self, live: int) -> None:
        most = LIVE_PER_EVENT * self._run.budget.limits.events
        if live >= most:
            raise Fault(f"more than {most:,} animations are running at once", "does their curve ever settle at 1?")

    def _motion(self, start: float, curve: Value, reach: float) -> Motion:
        end = start + curve.settle_time(NEGLIGIBLE / max(reach, NEGLIGIBLE)) if isinstance(curve, Curve) else None
        return Motion(start, curve, reach, end, None)

    def _advance(self, motion: Motion) -> tuple[float, Motion | None]:
        """Return a motion's current weight, and the updated motion, or None if it has settled."""
        run = self._run
        age = run.since(motion.start)
        if motion.end is not None:
            return (0.0, None) if run.time > motion.end else (_bounded(1.0 - motion.curve.at(age)), motion)
        progress = run.sample_curve(motion.curve, age)
        try:
            weight = _bounded(1.0 - finite(to_float(progress, "a curve's result")))
        except Fault as fault:
            fault.span = span_of(motion.curve)
            raise
        if abs(weight) * motion.reach >= NEGLIGIBLE:
            return weight, motion._replace(quiet_since=None)
        if motion.quiet_since is None:
            return weight, motion._replace(quiet_since=run.time)
        return weight, None if run.time - motion.quiet_since >= QUIET_SECONDS - SAME_TIME else motion

    def _in_floats(self, value: Value, depth: int) -> Value:
        """Convert a value's ints to floats. This walk pays for, and bounds, every later walk over it."""
        kind = type(value)
        if kind is float or kind is int:
            return finite(float(value))
        if kind is not dict and not is_array(value):
            return value
        check_depth(depth + 1)
        self._run.budget.charge(len(value))
        if kind is dict:
            return {name: self._in_floats(part, depth + 1) for name, part in value.items()}
        return [self._in_floats(part, depth + 1) for part in value]


def _bounded(weight: float) -> float:
    return weight if -LARGEST_WEIGHT < weight < LARGEST_WEIGHT else max(-LARGEST_WEIGHT, min(weight, LARGEST_WEIGHT))
