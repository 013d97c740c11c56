"""The offsets of numbers that feed back into the script: sizes in layout, weights of text, paths and `animatable`.

These cannot be moved after the run, so each is looked up by a key as the script reaches it. A frame may have thousands,
and the keys and offsets lie in sorted arrays, which native code can search too.

An execution also *logs* every number that it reaches. The logs of a begin phase and a commit phase give the offsets of
a new animation. During the commit phase each number is *held* at the value that the begin phase showed, so that
whatever the script derives from it is not animated a second time.
"""

from array import array
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinescript.paths.path import Path
from kinescript.runtime.animation.value_offsets import NEGLIGIBLE
from kinescript.runtime.values.conversions import finite, not_finite
from kinescript.scene.offsets import LARGEST_OFFSET, Floats, Ints

LOG_ENTRY = np.dtype([("key", "i8"), ("root", "i8"), ("destination", "f8"), ("shown", "f8")])
"""`root` is the key of the whole value that the number is part of. `shown` is the number with its offsets."""
pack_entry = Struct("qqdd").pack
LogEntries = NDArray[np.void]

CHANNEL = 1 << 60
"""The keys of a colour's channels differ by multiples of this. `snap` ignores those bits, and stops all four."""
MOVING = -1.0
"""This is logged in place of the `id` of a path whose points are logged one by one."""
PARTS_PER_STEP = 8


@dataclass(frozen=True, eq=False)
class NumberOffsets:
    """The offsets of one animation, as parallel arrays."""

    keys: Ints
    roots: Ints
    amounts: Floats

    @cached_property
    def count(self) -> int:
        return len(self.keys)

    @cached_property
    def steps(self) -> int:
        """Their cost to a run. The parts of a colour, path or array cost less than separate numbers."""
        alone = int(np.count_nonzero(self.keys == self.roots))
        return alone + (self.count - alone) // PARTS_PER_STEP

    @property
    def reach(self) -> float:
        return float(np.abs(self.amounts).max(initial=0.0))

    def only(self, wanted: NDArray[np.bool_]) -> "NumberOffsets":
        return self if wanted.all() else NumberOffsets(self.keys[wanted], self.roots[wanted], self.amounts[wanted])

    def without(self, other: "NumberOffsets") -> "NumberOffsets":
        return self.only(~_is_among(self.keys % CHANNEL, np.sort(other.keys % CHANNEL))) if self.count else self


NO_OFFSETS = NumberOffsets(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


class NumberLog:
    """The numbers that one run or rehearsal reached, as packed `LOG_ENTRY` records."""

    def __init__(self) -> None:
        self.packed = bytearray()
        self.resources: list[Any] = []
        """The resources of its display list, which include the paths that were at rest."""
        self.earlier_paths = bytearray()
        """In a commit phase, the entries that the begin phase omitted, for paths that have since changed."""

    @cached_property
    def by_key(self) -> LogEntries:
        return _by_key(self.packed)

    @cached_property
    def paths(self) -> dict[float, Path]:
        return {id(resource): resource for resource in self.resources if type(resource) is Path}


class _Merged:
    """The offsets of all live animations, sorted by key and then by age."""

    def __init__(self, sources: list[NumberOffsets]) -> None:
        self.sources = sources
        keys = np.concatenate([source.keys for source in (NO_OFFSETS, *sources)])
        order = np.argsort(keys, kind="stable")
        self.keys = array("q", keys[order].tobytes())
        self._amounts = np.concatenate([source.amounts for source in (NO_OFFSETS, *sources)])[order]
        self._owners = np.repeat(np.arange(len(sources)), [source.count for source in sources])[order]

    def shifts(self, weights: list[float]) -> "array[float]":
        shifts = self._amounts * np.array(weights)[self._owners]
        shifts[np.abs(shifts) < NEGLIGIBLE] = -0.0  # Adding this changes no number, not even a zero.
        return array("d", shifts.tobytes())


class AnimatedNumbers:
    """Looks up and logs the animated numbers of the current execution."""

    def __init__(self) -> None:
        self.log = NumberLog()
        self._keys, self._amounts = array("q"), array("d")
        """The sorted keys, each with the offset to add or, in a commit phase, the value to hold."""
        self._live_keys, self._live_amounts = self._keys, self._amounts
        """The offsets to add, which a morph's commit phase needs as well as the values to hold."""
        self._holding = False
        self._before = NumberLog()
        self._merged = _Merged([])
        self._reached: list[NumberLog] = []
        """The logs of the frame's run, and of the begin phases since."""
        self._last_reached: tuple[list[NumberOffsets], Ints] = [], NO_OFFSETS.keys

    def prepare(
        self,
        is_run: bool,
        live: list[NumberOffsets],
        weights: list[float],
        before_log: NumberLog | None,
        morphing: bool,
    ) -> bool:
        """Begin a new log, and say whether any number is held or moved."""
        self.log, self._holding = NumberLog(), before_log is not None
        if is_run:
            self._reached = []
        self._reached.append(before_log or self.log)
        if (morphing or not before_log) and any(offsets.count for offsets in live):
            self._merged = self._merged if live == self._merged.sources else _Merged(live)
            self._keys, self._amounts = self._merged.keys, self._merged.shifts(weights)
        else:
            self._keys, self._amounts = array("q"), array("d")
        self._live_keys, self._live_amounts = self._keys, self._amounts
        if before_log:
            self._before = before_log
            self._keys = array("q", before_log.by_key["key"].tobytes())
            self._amounts = array("d", before_log.by_key["shown"].tobytes())
        return bool(self._keys)

    def moved(self, key: int, root: int, destination: float) -> float:
        keys, shown = self._keys, destination
        position = bisect_left(keys, key)
        while position < len(keys) and keys[position] == key:
            shown = self._amounts[position] if self._holding else finite(shown + self._amounts[position])
            position += 1
        self.record(key, root, destination, shown)
        return shown

    def unheld(self, key: int, destination: float) -> float:
        """Return a number with its live offsets, in a commit phase that neither holds it nor gives it a new one."""
        keys, shown = self._live_keys, destination
        position = bisect_left(keys, key)
        while position < len(keys) and keys[position] == key:
            shown = finite(shown + self._live_amounts[position])
            position += 1
        return shown

    def record(self, key: int, root: int, destination: float, shown: float) -> None:
        self.log.packed += pack_entry(key, root, destination, shown)

    def path_is_still(self, root: int, first: int, count: int, path_id: float) -> bool:
        """Say whether a path is at rest. Its coordinates have `count` keys from `first` on.

        A path at rest is logged as a single entry, which holds its `id`.
        """
        position = bisect_left(self._keys, first)
        is_still = position == len(self._keys) or self._keys[position] >= first + count
        self.record(root, root, 0.0, path_id if is_still else MOVING)
        return is_still and not (self._holding and self._earlier_path_id(root, path_id) != path_id)

    def _earlier_path_id(self, root: int, otherwise: float) -> float:
        position = bisect_left(self._keys, root)
        return self._amounts[position] if position < len(self._keys) and self._keys[position] == root else otherwise

    def moved_points(self, root: int, first: int, path: Path) -> Floats:
        """Return and log the current points of a path that is not at rest."""
        destinations = path.points.ravel()
        start, end = bisect_left(self._keys, first), bisect_left(self._keys, first + len(destinations))
        places, amounts = np.array(self._keys[start:end], np.int64) - first, np.array(self._amounts[start:end])
        shown = destinations.copy()
        if not self._holding:
            with np.errstate(over="ignore", invalid="ignore"):
                np.add.at(shown, places, amounts)
            if not np.isfinite(shown).all():
                not_finite()
        elif start < end:
            shown = amounts
        elif before := self._before.paths.get(self._earlier_path_id(root, MOVING)):
            before = before.twin or before
            if np.array_equal(before.verbs, path.verbs):
                shown = before.points.ravel()
                self.log.earlier_paths += _point_entries(root, first, shown, shown)
        self.log.packed += _point_entries(root, first, destinations, shown)
        return shown.reshape(-1, 2)

    def changes(self) -> NumberOffsets:
        """After a commit phase, return the offsets that take its numbers back to the begin phase's."""
        if not self._before.packed or not self.log.packed:
            return NO_OFFSETS
        before, after = (
            np.frombuffer(self._before.packed + self.log.earlier_paths, LOG_ENTRY),
            np.frombuffer(self.log.packed, LOG_ENTRY),
        )
        if not np.array_equal(before["key"], after["key"]):
            before, after = _by_key(before), _by_key(after)
            before, after = (
                before[_is_among(before["key"], after["key"])],
                after[_is_among(after["key"], before["key"])],
            )
        with np.errstate(over="ignore"):
            amounts = before["destination"] - after["destination"]
        moved = np.flatnonzero((amounts != 0) & (np.abs(amounts) < LARGEST_OFFSET))
        return NumberOffsets(after["key"][moved], after["root"][moved], amounts[moved])

    def reached_of(self, live: list[NumberOffsets]) -> list[NumberOffsets]:
        """Drop the offsets of the values that this frame did not reach."""
        if not any(offsets.count for offsets in live):
            return live
        roots = np.concatenate([np.frombuffer(log.packed, LOG_ENTRY)["root"] for log in dict.fromkeys(self._reached)])
        if live != self._last_reached[0] or not np.array_equal(roots, self._last_reached[1]):  # Most frames repeat.
            ordered = np.sort(roots)
            if not _is_among(np.concatenate([offsets.roots for offsets in live]), ordered).all():
                live = [offsets.only(_is_among(offsets.roots, ordered)) for offsets in live]
            self._last_reached = live, roots
        return live


def _by_key(log: bytearray | LogEntries) -> LogEntries:
    entries = np.frombuffer(log, LOG_ENTRY)
    return entries.take(np.argsort(entries["key"]))


def _point_entries(root: int, first: int, destinations: Floats, shown: Floats) -> bytes:
    log = np.empty(len(destinations), LOG_ENTRY)
    log["key"], log["root"] = first + np.arange(len(log)), root
    log["destination"], log["shown"] = destinations, shown
    return log.tobytes()


def _is_among(keys: Ints, ordered: Ints) -> NDArray[np.bool_]:
    if not len(ordered):
        return np.zeros(len(keys), np.bool_)
    found: NDArray[np.bool_] = ordered.take(np.searchsorted(ordered, keys), mode="clip") == keys
    return found
