"""Additive animation: a value is its destination plus offsets that fade, each on its own curve.

An *offset* mirrors the value that it belongs to: a float for a number, a tuple for a colour, a list or dict for an
array or record, and None for any part that does not move.
"""

from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from kinescript.curves.curve import Curve
from kinescript.diagnostics import Fault
from kinescript.runtime.conversions import finite, to_float
from kinescript.runtime.printing import check_depth
from kinescript.runtime.values import SAME_TIME, Color, Value, is_array, span_of
from kinescript.scene import offsets as row_offsets
from kinescript.scene.display_list import DisplayList
from kinescript.scene.offsets import LARGEST_OFFSET, RowIndex, RowOffsets

if TYPE_CHECKING:
    from kinescript.runtime.run import Run

Offset: TypeAlias = Any

NEGLIGIBLE = 0.001
QUIET_SECONDS = 0.25
"""How long a script's own curve must keep an animation negligible before it counts as settled."""
LIVE_PER_EVENT = 10
"""This many times `Limits.events` animations may be live at once."""
LARGEST_WEIGHT = 1e9


class Motion(NamedTuple):
    start: float
    curve: Value
    reach: float
    """The largest of its offsets."""
    end: float | None
    """When it has settled, if its curve knows."""
    quiet_since: float | None = None


class Animation(NamedTuple):
    """What one call of `animate` set moving."""

    motion: Motion
    values: dict[int, Offset]
    rows: RowOffsets


class Follower(NamedTuple):
    target: Value
    motions: tuple[tuple[Motion, Offset], ...]


class Animator:
    def __init__(self, run: "Run") -> None:
        self._run = run
        self.animations: tuple[Animation, ...] = ()
        self.watching = False
        """Whether `value` has anything to do in this run."""
        self.notes: dict[int, tuple[Value, Value]] = {}
        """For each value of this rehearsal: its destination, and what it gave."""
        self._noting = self._snapping = False
        self._begun: dict[int, tuple[Value, Value]] | None = None
        self._changes: dict[int, Offset] = {}
        self._weights: list[float] = []
        self._live: dict[int, list[tuple[Offset, float]]] = {}
        self._index: RowIndex | None = None

    def prepare(self, noting: bool, begun: dict[int, tuple[Value, Value]] | None, snapping: bool) -> None:
        """Before a run or rehearsal. In a commit phase, `begun` is the notes of the begin phase."""
        self._noting, self._begun, self._snapping = noting, begun, snapping
        self.notes, self._changes, self._live, self._weights = {}, {}, {}, []
        remaining = []
        for animation in self.animations:
            weight, motion = self._advance(animation.motion)
            if motion is not None:
                remaining.append(animation._replace(motion=motion))
                self._weights.append(weight)
                self._run.charge(len(animation.values) + len(animation.rows) // 64)
                for key, offset in animation.values.items():
                    self._live.setdefault(key, []).append((offset, weight))
        self.animations = tuple(remaining)
        self.watching = noting or bool(self._live)

    def value(self, identity: int, value: Value) -> Value:
        """What `animatable` gives."""
        value = self._in_floats(value, 0)
        return self.number(identity, value) if self.watching and not self._run.sealed else value

    def number(self, identity: int, value: Value) -> Value:
        """`value`, for one that is in floats already."""
        run = self._run
        if run.measuring:
            return value
        key = run.nth_time(identity)
        if self._begun is not None:
            if key not in self._begun:
                return value
            noted, gave = self._begun[key]
            if (offset := _difference(noted, value)) is not None:
                self._changes[key] = offset
            run.reached.add(key)
            return _held(gave, value)
        result = value
        if key in self._live:
            run.reached.add(key)
            for offset, weight in self._live[key]:
                if type(offset) is not float:
                    run.charge(_size(offset))
                result = _shifted(result, offset, weight)
        if self._noting:
            self.notes[key] = value, result
        return result

    def start(self, curve: Value, before: DisplayList, after: DisplayList) -> None:
        """After a commit phase: animate what changed. With no curve, make it stop moving instead."""
        rows, self._index = row_offsets.difference(before, after, self._index)
        if curve is None:
            self.animations = tuple(
                Animation(motion, _without(values, self._changes) or {}, moving.without(rows))
                for motion, values, moving in self.animations
            )
        elif self._changes or len(rows):
            self._check_count(len(self.animations))
            reach = max(rows.reach, _reach(self._changes))
            self.animations += (Animation(self._motion(self._run.time, curve, reach), self._changes, rows),)

    def move(self, scene: DisplayList, forget_missing: bool) -> None:
        """Add the live offsets to a list that was just recorded."""
        if not any(len(animation.rows) for animation in self.animations):
            return
        self._index = index = RowIndex.of(scene, self._index)
        present = [animation._replace(rows=animation.rows.present_in(index)) for animation in self.animations]
        for animation, weight in zip(present, self._weights, strict=True):
            if abs(weight) * animation.motion.reach >= NEGLIGIBLE:
                animation.rows.add_to(scene, index, weight)
        if forget_missing:
            self.animations = tuple(present)

    def drop_unreached(self, reached: set[int]) -> None:
        kept = (
            Animation(motion, {key: offset for key, offset in values.items() if key in reached}, rows)
            for motion, values, rows in self.animations
        )
        self.animations = tuple(animation for animation in kept if animation.values or len(animation.rows))

    def follow(self, follower: Follower | None, value: Value, curve: Value, first: Value) -> tuple[Value, Follower]:
        """What a follower gives now that its target is `value`, and its new self."""
        value = self._in_floats(value, 0)
        start = self._run.time
        if follower is None:
            follower, start = Follower(self._in_floats(first, 0), ()), self._run.origin
        motions = follower.motions
        if (change := _difference(follower.target, value)) is not None:
            if self._snapping:
                motions = tuple((motion, _without(offset, change)) for motion, offset in motions)
            else:
                self._check_count(len(motions))
                motions += ((self._motion(start, curve, _reach(change)), change),)
        result, remaining = value, []
        for motion, offset in motions:
            weight, continuing = self._advance(motion)
            if continuing is not None:
                remaining.append((continuing, offset))
                result = _shifted(result, offset, weight)
                self._run.charge(_size(offset))
        return result, Follower(value, tuple(remaining))

    def _check_count(self, live: int) -> None:
        most = LIVE_PER_EVENT * self._run.limits.events
        if live >= most:
            raise Fault(f"more than {most:,} animations are running at once", "does their curve ever settle at 1?")

    def _motion(self, start: float, curve: Value, reach: float) -> Motion:
        end = start + curve.settle_time(NEGLIGIBLE / max(reach, NEGLIGIBLE)) if isinstance(curve, Curve) else None
        return Motion(start, curve, reach, end)

    def _advance(self, motion: Motion) -> tuple[float, Motion | None]:
        """The share of its offsets that a motion adds now, and its new self unless it has settled."""
        run = self._run
        age = run.time - motion.start
        if motion.end is not None:
            return (0.0, None) if run.time > motion.end else (_bounded(1.0 - motion.curve.at(age)), motion)
        outer, run.rehearsing = run.rehearsing, True  # A curve leaves no trace.
        progress = run.undoing_writes(run.call_sealed, "a curve", motion.curve, 0, age)
        run.rehearsing = outer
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
        """The value with its ints as floats. This pays for, and bounds, every later walk over it."""
        kind = type(value)
        if kind is float or kind is int:
            return finite(float(value))
        if kind is not dict and not is_array(value):
            return value
        check_depth(depth + 1)
        self._run.charge(len(value))
        if kind is dict:
            return {name: self._in_floats(part, depth + 1) for name, part in value.items()}
        return [self._in_floats(part, depth + 1) for part in value]


def _bounded(weight: float) -> float:
    return max(-LARGEST_WEIGHT, min(weight, LARGEST_WEIGHT))


def _same_shape(a: Value, b: Value) -> bool:
    """Whether two containers, or a container and its offset, have the same parts."""
    if type(a) is dict:
        return type(b) is dict and a.keys() == b.keys()
    return type(a) is list and type(b) is list and len(a) == len(b)


def _parts(container: Value) -> Any:
    return container if type(container) is dict else range(len(container))


def _rebuilt(container: Value, parts: list[Any]) -> Any:
    return dict(zip(container, parts, strict=True)) if type(container) is dict else parts


def _difference(before: Value, now: Value) -> Offset:
    if before is now:
        return None
    if type(now) is float:
        return before - now if type(before) is float and 0 < abs(before - now) < LARGEST_OFFSET else None
    if type(now) is Color:
        changed = type(before) is Color and before != now
        return tuple(old - new for old, new in zip(before, now, strict=True)) if changed else None
    if not _same_shape(before, now):
        return None
    parts = [_difference(before[key], now[key]) for key in _parts(now)]
    return _rebuilt(now, parts) if any(part is not None for part in parts) else None


def _shifted(value: Value, offset: Offset, weight: float) -> Value:
    if type(offset) is float:
        shift = offset * weight
        return finite(value + shift) if type(value) is float and abs(shift) >= NEGLIGIBLE else value
    if type(offset) is tuple and type(value) is Color:
        return Color(_shifted(channel, shift, weight) for channel, shift in zip(value, offset, strict=True))
    if not _same_shape(value, offset):
        return value
    return _rebuilt(value, [_shifted(value[key], offset[key], weight) for key in _parts(value)])


def _held(before: Value, now: Value) -> Value:
    """`now`, with every part that can move still where it was."""
    if before is now or (type(now) is type(before) and type(now) in (float, Color)):
        return before
    return _rebuilt(now, [_held(before[key], now[key]) for key in _parts(now)]) if _same_shape(before, now) else now


def _without(offset: Offset, change: Offset) -> Offset:
    """An offset, less the parts that `change` has too."""
    if change is None or offset is None:
        return offset
    if type(offset) is dict and type(change) is dict:
        return {key: _without(part, change.get(key)) for key, part in offset.items()}
    return list(map(_without, offset, change)) if _same_shape(offset, change) else None


def _size(offset: Offset) -> int:
    if type(offset) is not list and type(offset) is not dict:
        return 1
    return 1 + sum(map(_size, offset.values() if type(offset) is dict else offset))


def _reach(offset: Offset) -> float:
    if offset is None or type(offset) is float:
        return abs(offset or 0.0)
    return max(map(_reach, offset.values() if type(offset) is dict else offset), default=0.0)
