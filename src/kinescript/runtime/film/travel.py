"""Numbers that travel: under `play`, the script reads them on their way, so the picture follows their true path.

A travelling state holds its destination plus the share of each move's offset that its curve has yet to cover. An offset
is sparse: the old and the new value for a number, a dict of the parts that move for an array or a record, and None
if nothing does.
"""

from typing import Any, NamedTuple, TypeAlias

from kinescript.runtime.budget import Budget
from kinescript.runtime.film.curves import StepCurve
from kinescript.runtime.film.plan import Keys
from kinescript.runtime.values.conversions import finite
from kinescript.runtime.values.model import Color, Tag, Value, is_array
from kinescript.runtime.values.printing import check_depth

Offset: TypeAlias = Any

AT_ONCE: Offset = object()
"""Stands for the offset of a change that cannot travel."""
NUMBERS = (int, float)
COMPARED = (str, bool, Tag, Color)


class Move(NamedTuple):
    start: float
    curve: StepCurve
    offset: Offset


class Journey(NamedTuple):
    """A state that has numbers in flight."""

    destination: Value
    moves: tuple[Move, ...]

    def at(self, time: float) -> Value:
        value = self.destination
        for move in reversed(self.moves):
            if weight := 1.0 - move.curve.at(time - move.start):
                value = _shifted(value, move.offset, weight)
        return value

    def without(self, keys: Keys) -> "Journey":
        """End the travel of one place."""
        moves = (move._replace(offset=pruned(move.offset, keys)) for move in self.moves)
        return Journey(self.destination, tuple(move for move in moves if move.offset is not None))

    def overwritten(self, shown: Value, written: Value) -> "Journey":
        """Follow a write by something other than a timeline. Only the parts that it left as they were travel on."""
        moves = (
            move._replace(offset=_untouched(move.offset, shown, written))
            for move in self.moves
            if type(move.offset) is dict
        )
        remaining = tuple(move for move in moves if move.offset is not None)
        for move in remaining:
            written = _restored(written, self.destination, move.offset)
        return Journey(written, remaining)


def part_at(value: Value, keys: Keys) -> Value:
    """Return the value at a place, or None if there is no such place."""
    for key in keys:
        if not _has(value, key):
            return None
        value = value[key]
    return value


def is_count(first: Value, old: Value, new: Value) -> bool:
    """Say whether a change is from one whole number to another, in a place whose first value was an int."""
    kind = type(first) if type(first) in NUMBERS else type(old)
    return kind is int and type(old) in NUMBERS and type(new) in NUMBERS and old % 1 == 0 and new % 1 == 0


def offset_between(budget: Budget, first: Value, old: Value, new: Value, depth: int = 0) -> Offset:
    """Return the offset from `new` back to `old`, or AT_ONCE if anything but a travelling number differs."""
    if type(old) in NUMBERS and type(new) in NUMBERS:
        return None if old == new else AT_ONCE if is_count(first, old, new) else (old, new)
    if old is new or (type(old) is type(new) and type(old) in COMPARED and old == new):
        return None
    if not have_same_parts(old, new):
        return AT_ONCE
    check_depth(depth + 1)
    budget.charge(len(new))
    parts = {}
    for key in new if type(new) is dict else range(len(new)):
        part = offset_between(budget, first[key] if _has(first, key) else None, old[key], new[key], depth + 1)
        if part is AT_ONCE:
            return AT_ONCE
        if part is not None:
            parts[key] = part
    return parts or None


def have_same_parts(a: Value, b: Value) -> bool:
    if type(a) is dict:
        return type(b) is dict and a.keys() == b.keys()
    return is_array(a) and is_array(b) and len(a) == len(b)


def with_offset(whole: Offset, keys: Keys, offset: Offset) -> Offset:
    """Add an offset at a place of one that is still being built, which is changed in place."""
    if keys:
        whole = whole or {}
        whole[keys[0]] = with_offset(whole.get(keys[0]), keys[1:], offset)
    elif whole is None:
        whole = offset
    elif type(offset) is tuple:
        whole = whole[0], offset[1]
    else:
        for key, part in offset.items():
            with_offset(whole, (key,), part)
    return whole


def _has(container: Value, key: int | str) -> bool:
    if type(key) is int:
        return is_array(container) and key < len(container)
    return type(container) is dict and key in container


def _copy(container: Value) -> Value:
    return container.copy() if type(container) is dict else list(container)


def _shifted(value: Value, offset: Offset, weight: float) -> Value:
    if type(offset) is tuple:
        old, new = offset
        return old if weight == 1.0 and value == new else finite(value + (old - new) * weight)  # It sets off exactly.
    moved = _copy(value)
    for key, part in offset.items():
        moved[key] = _shifted(moved[key], part, weight)
    return moved


def pruned(offset: Offset, keys: Keys) -> Offset:
    if not keys:
        return None
    if type(offset) is not dict or keys[0] not in offset:
        return offset
    parts = offset | {keys[0]: pruned(offset[keys[0]], keys[1:])}
    return {key: part for key, part in parts.items() if part is not None} or None


def _untouched(offset: Offset, shown: Value, written: Value) -> Offset:
    if type(offset) is tuple:
        return offset if type(written) in NUMBERS and written == shown else None
    parts = ((key, _untouched(part, shown[key], written[key])) for key, part in offset.items() if _has(written, key))
    return {key: part for key, part in parts if part is not None} or None


def _restored(written: Value, destination: Value, offset: Offset) -> Value:
    """Put back the destination of each number that an offset moves."""
    if type(offset) is tuple:
        return destination
    restored = _copy(written)
    for key, part in offset.items():
        restored[key] = _restored(restored[key], destination[key], part)
    return restored
