"""The offsets of the numbers that `animate` moves: sizes in layout, weights of text, paths and `animatable`.

A frame may have thousands. Each has a key, and they are kept in arrays, where native code can look them up.
"""

from array import array
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinescript.runtime.animation.value_offsets import NEGLIGIBLE
from kinescript.runtime.values.conversions import finite, not_finite
from kinescript.scene.offsets import LARGEST_OFFSET, Floats, Ints
from kinescript.scene.resources import Path

NOTE = np.dtype([("key", "i8"), ("whole", "i8"), ("destination", "f8"), ("given", "f8")])
"""What a run notes of each number. `whole` is the key of the value that it is a part of, or else its own."""
pack_entry = Struct("qqdd").pack
Noted = NDArray[np.void]

CHANNEL = 1 << 60
"""The keys of a colour's channels differ by multiples of this, in bits that `snap` overlooks: it stops all four."""
MOVING = -1.0
"""Stands for the `id` of a path whose points are noted one by one."""
PARTS_PER_STEP = 8


@dataclass(frozen=True, eq=False)
class NumberOffsets:
    keys: Ints
    wholes: Ints
    amounts: Floats

    @cached_property
    def count(self) -> int:
        return len(self.keys)

    @cached_property
    def steps(self) -> int:
        """What they cost a run. The parts of a colour, a path or an array cost less than numbers that stand alone."""
        alone = int(np.count_nonzero(self.keys == self.wholes))
        return alone + (self.count - alone) // PARTS_PER_STEP

    @property
    def reach(self) -> float:
        return float(np.abs(self.amounts).max(initial=0.0))

    def only(self, wanted: NDArray[np.bool_]) -> "NumberOffsets":
        return self if wanted.all() else NumberOffsets(self.keys[wanted], self.wholes[wanted], self.amounts[wanted])

    def without(self, other: "NumberOffsets") -> "NumberOffsets":
        return self.only(~_is_among(self.keys % CHANNEL, np.sort(other.keys % CHANNEL))) if self.count else self


NO_OFFSETS = NumberOffsets(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


class NumberLog:
    """Of one run or rehearsal."""

    def __init__(self) -> None:
        self.packed = bytearray()
        self.resources: list[Any] = []
        """Its display list's, among which are the paths that were at rest."""

    @cached_property
    def in_order(self) -> Noted:
        return _in_order(self.packed)

    @cached_property
    def paths(self) -> dict[float, Path]:
        return {id(resource): resource for resource in self.resources if type(resource) is Path}


class _Merged:
    """The offsets of all live animations, by key and then by age."""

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
    """What a run or rehearsal asks for the numbers that it meets."""

    def __init__(self) -> None:
        self.log = NumberLog()
        self._keys, self._amounts = array("q"), array("d")
        """In order: what to add to each number, or in a commit phase what to hold it at."""
        self._holding = False
        self._begun = NumberLog()
        self._begun_paths = bytearray()
        """NumberLog that the begin phase left out, of paths that have turned out to change."""
        self._merged = _Merged([])
        self._reached: list[NumberLog] = []
        """Of the frame's run, and of the begin phases since."""
        self._last_reached: tuple[list[NumberOffsets], Ints] = [], NO_OFFSETS.keys

    def prepare(self, is_run: bool, live: list[NumberOffsets], weights: list[float], begun: NumberLog | None) -> bool:
        """Says whether any number is held or moved."""
        self.log, self._holding = NumberLog(), begun is not None
        if is_run:
            self._reached = []
        self._reached.append(begun or self.log)
        if begun:
            self._begun, self._begun_paths = begun, bytearray()
            self._keys = array("q", begun.in_order["key"].tobytes())
            self._amounts = array("d", begun.in_order["given"].tobytes())
        elif any(offsets.count for offsets in live):
            self._merged = self._merged if live == self._merged.sources else _Merged(live)
            self._keys, self._amounts = self._merged.keys, self._merged.shifts(weights)
        else:
            self._keys, self._amounts = array("q"), array("d")
        return bool(self._keys)

    def moved(self, key: int, whole: int, destination: float) -> float:
        keys, given = self._keys, destination
        position = bisect_left(keys, key)
        while position < len(keys) and keys[position] == key:
            given = self._amounts[position] if self._holding else finite(given + self._amounts[position])
            position += 1
        self.record(key, whole, destination, given)
        return given

    def record(self, key: int, whole: int, destination: float, given: float) -> None:
        self.log.packed += pack_entry(key, whole, destination, given)

    def path_is_still(self, whole: int, first: int, count: int, path_id: float) -> bool:
        """Its coordinates have so many keys from `first`, but are noted only once they move."""
        position = bisect_left(self._keys, first)
        is_still = position == len(self._keys) or self._keys[position] >= first + count
        self.record(whole, whole, 0.0, path_id if is_still else MOVING)
        return is_still and not (self._holding and self._begun_path_id(whole, path_id) != path_id)

    def _begun_path_id(self, whole: int, otherwise: float) -> float:
        position = bisect_left(self._keys, whole)
        return self._amounts[position] if position < len(self._keys) and self._keys[position] == whole else otherwise

    def moved_points(self, whole: int, first: int, path: Path) -> Floats:
        """For a path that is not still."""
        destinations = path.points.ravel()
        start, end = bisect_left(self._keys, first), bisect_left(self._keys, first + len(destinations))
        places, amounts = np.array(self._keys[start:end], np.int64) - first, np.array(self._amounts[start:end])
        given = destinations.copy()
        if not self._holding:
            with np.errstate(over="ignore", invalid="ignore"):
                np.add.at(given, places, amounts)
            if not np.isfinite(given).all():
                not_finite()
        elif start < end:
            given = amounts
        elif before := self._begun.paths.get(self._begun_path_id(whole, MOVING)):
            before = before.twin or before
            if np.array_equal(before.verbs, path.verbs):
                given = before.points.ravel()
                self._begun_paths += _noted(whole, first, given, given)
        self.log.packed += _noted(whole, first, destinations, given)
        return given.reshape(-1, 2)

    def changes(self) -> NumberOffsets:
        """After a commit phase: the offsets that make its numbers look like those of the begin phase."""
        if not self._begun.packed or not self.log.packed:
            return NO_OFFSETS
        before, after = (
            np.frombuffer(self._begun.packed + self._begun_paths, NOTE),
            np.frombuffer(self.log.packed, NOTE),
        )
        if not np.array_equal(before["key"], after["key"]):
            before, after = _in_order(before), _in_order(after)
            before, after = (
                before[_is_among(before["key"], after["key"])],
                after[_is_among(after["key"], before["key"])],
            )
        with np.errstate(over="ignore"):
            amounts = before["destination"] - after["destination"]
        moved = np.flatnonzero((amounts != 0) & (np.abs(amounts) < LARGEST_OFFSET))
        return NumberOffsets(after["key"][moved], after["whole"][moved], amounts[moved])

    def reached_of(self, live: list[NumberOffsets]) -> list[NumberOffsets]:
        """Without the offsets of values that this frame did not reach."""
        if not any(offsets.count for offsets in live):
            return live
        wholes = np.concatenate([np.frombuffer(notes.packed, NOTE)["whole"] for notes in dict.fromkeys(self._reached)])
        if live != self._last_reached[0] or not np.array_equal(wholes, self._last_reached[1]):  # Most frames are alike.
            ordered = np.sort(wholes)
            if not _is_among(np.concatenate([offsets.wholes for offsets in live]), ordered).all():
                live = [offsets.only(_is_among(offsets.wholes, ordered)) for offsets in live]
            self._last_reached = live, wholes
        return live


def _in_order(notes: bytearray | Noted) -> Noted:
    noted = np.frombuffer(notes, NOTE)
    return noted.take(np.argsort(noted["key"]))


def _noted(whole: int, first: int, destinations: Floats, given: Floats) -> bytes:
    notes = np.empty(len(destinations), NOTE)
    notes["key"], notes["whole"] = first + np.arange(len(notes)), whole
    notes["destination"], notes["given"] = destinations, given
    return notes.tobytes()


def _is_among(keys: Ints, ordered: Ints) -> NDArray[np.bool_]:
    if not len(ordered):
        return np.zeros(len(keys), np.bool_)
    found: NDArray[np.bool_] = ordered.take(np.searchsorted(ordered, keys), mode="clip") == keys
    return found
