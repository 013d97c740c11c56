"""States as timelines see them. Emitted code calls `read` and `write` in place of its own reads and stores.

Steps run in the order of the script, and `start` takes the clock back. So `run.slots` holds the latest value that any
step has written, which is the right one to read unless that step lies in the future. That case is an error.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from kinescript.base.diagnostics import Fault, Span
from kinescript.runtime.film.plan import Keys, Write
from kinescript.runtime.film.travel import is_count, part_at
from kinescript.runtime.run import Run
from kinescript.runtime.state import ownership
from kinescript.runtime.values.model import Value
from kinescript.runtime.values.operators import checked_key


class Written(NamedTuple):
    time: float
    span: Span


@dataclass(slots=True)
class _Place:
    """A node in the tree of the places that have been written."""

    within: Written
    """The latest write to this place or to any part of it."""
    whole: Written | None = None
    parts: dict[int | str, "_Place"] = field(default_factory=dict)


class Places:
    def __init__(self, run: Run, first_values: dict[int, Value]) -> None:
        self._run, self._first_values = run, first_values
        self._written: dict[int | str, _Place] = {}
        self.latest_write = 0.0
        self._owned: ownership.Owned = {}
        self._held: dict[int, Value] | None = None
        """The states that the current `play` has written, whose reads must not see that yet."""

    def read(
        self, slot: int, captured: Value, keys: tuple[Value, ...], is_next: bool, escapes: bool, is_length: bool
    ) -> Value:
        """Return the whole of a state, of which the caller will take the part at `keys`."""
        held = self._held
        value = held[slot] if held and is_next and slot in held else self._run.slots.get(slot, captured)
        if slot in self._written:
            place = _place_in(value, keys)
            # Only a write of the whole can change a length, and it counts as one of every part, even of no index.
            self._check_order("read", slot, (*place, -1) if is_length else place)
            if escapes:
                ownership.share(self._owned, slot, None, place)
        return value

    def write(self, slot: int, keys: tuple[Value, ...], value: Value, when: Written) -> tuple[Write, Value]:
        """Make a write, and return its record and the value that it replaced."""
        run = self._run
        if slot not in run.slots:
            raise Fault("this state does not exist when the timeline runs", "declare it above the timeline")
        table = run.slots if self._held is None else self._held
        root = table.get(slot, run.slots[slot])
        first = self._first_values.setdefault(slot, root)
        place = _place_in(root, keys, must_exist=True)
        self._check_order("written", slot, place)
        old = part_at(root, place)
        if self._held is not None and is_count(part_at(first, place), old, value):
            value = int(value) if abs(value) < 2**63 else value
        table[slot] = stored(run, self._owned, slot, root, place, value)
        self.note(slot, place, when)
        run.commits += 1
        return Write(slot, place, value, when.span), old

    def hold(self) -> None:
        """Begin a `play`. Its writes go into copies, so that reads still see the values from before it."""
        self._held = {}
        self._owned.clear()

    def release(self) -> None:
        self._run.slots.update(self._held or {})
        self._held = None
        self._run.commits += 1

    def share_all(self) -> None:
        """Give up every container, before code that is not a timeline's can see it."""
        self._owned.clear()

    def _check_order(self, verb: str, slot: int, keys: Keys) -> None:
        place, now = self._written.get(slot), self._run.time
        for key in keys:
            if place is None or (place.whole and place.whole.time > now):
                break
            place = place.parts.get(key)
        else:
            if place and place.within.time > now:
                raise _out_of_order(verb, now, place.within)
            return
        if place and place.whole:
            raise _out_of_order(verb, now, place.whole)

    def note(self, slot: int, keys: Keys, when: Written) -> None:
        self.latest_write = max(self.latest_write, when.time)
        parts = self._written
        for key in (slot, *keys):
            place = parts.get(key) or parts.setdefault(key, _Place(when))
            place.within = when if when.time >= place.within.time else place.within
            parts = place.parts
        place.whole = when


def stored(run: Run, owned: ownership.Owned, slot: int, root: Value, keys: Keys, value: Value) -> Value:
    """Return a state's value with one place replaced, in place where `owned` allows."""
    if keys:
        return ownership.store(run, owned, slot, root, keys, value)
    ownership.forget(owned, slot)
    return value


def _place_in(value: Value, keys: tuple[Value, ...], must_exist: bool = False) -> Keys:
    """Turn a script's indexes into ints and strings. For a read, stop at one that is not a part, such as a colour's."""
    place = []
    for key in keys:
        try:
            place.append(checked_key(value, key))
        except Fault:
            if must_exist:
                raise
            break
        value = value[place[-1]]
    return tuple(place)


def _out_of_order(verb: str, now: float, later: Written) -> Fault:
    line, write = later.span.source.position(later.span.start)[0], " ".join(later.span.text.split())[:60]
    message = f"this is {verb} at {now:g} s, but `{write}` on line {line} has already written it for {later.time:g} s"
    hint = "`wait()` for what `start` began, use only the part that you need, or keep the value in a `let` beforehand"
    return Fault(message, hint)
