"""Animation of display lists: subtract one from another, and add a share of the difference to later ones.

A row is found again by a key made of its identity, its kind, how many numbers it owns, and how many rows
before it had the same. Only rows that changed are kept, so a frame pays for what moves.
"""

from collections import deque
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinescript.scene.display_list import DisplayList
from kinescript.scene.rows import HIT, LAYOUT_BOX, RECT, ROW, SIZES, VALUES

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

# Odd 63-bit numbers with no pattern, to keep the parts of a key apart.
KIND_STRIDE = 0x2545F4914F6CDD1D
COUNT_STRIDE = 0x1B03738712FAD5C9
REPEAT_STRIDE = 0x5851F42D4C957F2D

KEPT_INDICES = 2
VALUES_START = ROW.itemsize // 8 - VALUES

LARGEST_OFFSET = 1e290
"""A larger change just appears, so that no sum of offsets is infinite."""

_IS_SIZE = np.array([[column in SIZES.get(kind, ()) for column in range(VALUES)] for kind in range(HIT + 1)])


class RowIndex:
    """Finds rows by key."""

    def __init__(self, plain_keys: Ints) -> None:
        self.plain_keys = plain_keys
        order = np.argsort(plain_keys, kind="stable")
        ordered = plain_keys[order]
        repeats = np.arange(len(order)) - np.searchsorted(ordered, ordered)
        self.keys = plain_keys.copy()
        self.keys[order] += repeats * REPEAT_STRIDE
        self._order = np.argsort(self.keys) if repeats.any() else order
        self._sorted = self.keys[self._order]

    def find(self, keys: Ints) -> Ints:
        """The position of each key's row, or -1."""
        if not len(self._sorted) or not len(keys):
            return np.full(len(keys), -1)
        nearest = np.minimum(np.searchsorted(self._sorted, keys), len(self._sorted) - 1)
        return np.where(self._sorted[nearest] == keys, self._order[nearest], -1)


class Indexer:
    """Keeps the last few indices, since runs and rehearsals take turns and differ in their rows."""

    def __init__(self) -> None:
        self._recent: deque[RowIndex] = deque(maxlen=KEPT_INDICES)

    def index(self, scene: DisplayList) -> RowIndex:
        rows = scene.rows
        keys = rows["identity"] + rows["kind"] * np.int64(KIND_STRIDE)
        if len(scene.numbers):
            keys += rows["count"] * np.int64(COUNT_STRIDE)
        for known in self._recent:
            if len(keys) == len(known.plain_keys) and (keys == known.plain_keys).all():
                return known
        self._recent.appendleft(RowIndex(keys))
        return self._recent[0]


@dataclass(frozen=True, eq=False)
class Cells:
    """Some numbers of some rows: `amounts[i]` belongs to number `places[i]` of the row with `keys[i]`."""

    keys: Ints
    places: Ints
    amounts: Floats

    def only(self, wanted: NDArray[np.bool_]) -> "Cells":
        return self if wanted.all() else Cells(self.keys[wanted], self.places[wanted], self.amounts[wanted])

    def moving(self) -> "Cells":
        return self.only((self.amounts != 0) & (np.abs(self.amounts) < LARGEST_OFFSET)) if len(self.keys) else self

    def without(self, other: "Cells") -> "Cells":
        return self.only(~np.isin(self.keys + self.places, other.keys + other.places))


NO_CELLS = Cells(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


@dataclass(frozen=True, eq=False)
class RowOffsets:
    """What to add to the rows' `values` and to their pooled `numbers`."""

    values: Cells
    numbers: Cells
    _placed: dict[RowIndex, "Placed"] = field(default_factory=dict, init=False)

    @cached_property
    def count(self) -> int:
        return len(self.values.keys) + len(self.numbers.keys)

    @property
    def reach(self) -> float:
        return float(max(np.abs(cells.amounts).max(initial=0.0) for cells in (self.values, self.numbers)))

    def without(self, other: "RowOffsets") -> "RowOffsets":
        return RowOffsets(self.values.without(other.values), self.numbers.without(other.numbers))

    def placed_in(self, index: RowIndex, scene: DisplayList) -> "Placed":
        if index not in self._placed:
            if len(self._placed) >= KEPT_INDICES:
                del self._placed[next(iter(self._placed))]
            in_values, in_numbers = index.find(self.values.keys), index.find(self.numbers.keys)
            values, numbers = self.values.only(in_values >= 0), self.numbers.only(in_numbers >= 0)
            owners = in_values[in_values >= 0]
            places = owners * (ROW.itemsize // 8) + values.places + VALUES_START
            is_whole = values is self.values and numbers is self.numbers
            self._placed[index] = Placed(
                None if is_whole else RowOffsets(values, numbers),
                places,
                values.amounts,
                places[_are_sizes(scene, owners, values.places)],
                in_numbers[in_numbers >= 0],
                numbers,
            )
        return self._placed[index]


def _are_sizes(scene: DisplayList, rows: Ints, columns: Ints) -> NDArray[np.bool_]:
    kinds = scene.rows["kind"][rows]
    is_box = (kinds == RECT) & (scene.rows["flags"][rows] & LAYOUT_BOX != 0)
    found: NDArray[np.bool_] = _IS_SIZE[kinds, columns] | (is_box & (columns >= 2) & (columns <= 3))
    return found


class Placed(NamedTuple):
    """Offsets, with the rows that they have been found in."""

    remaining: RowOffsets | None
    """If some rows are missing."""
    places: Ints
    """Among the rows as one array of float64s."""
    amounts: Floats
    sizes: Ints
    """Those of the places that stop at 0."""
    owners: Ints
    numbers: Cells


def add_offsets(scene: DisplayList, moving: list[tuple[Placed, float]]) -> None:
    """Move a list that nobody else has seen yet, by a share of each of some offsets in turn."""
    if not moving:
        return
    places, amounts = [placed.places for placed, _ in moving], [placed.amounts for placed, _ in moving]
    cells = scene.rows.view(np.float64)
    if len(moving) == 1:
        cells[places[0]] += amounts[0] * moving[0][1]
    else:
        weights = np.repeat([weight for _, weight in moving], list(map(len, places)))
        np.add.at(cells, np.concatenate(places), np.concatenate(amounts) * weights)
    for placed, _ in moving:
        if len(placed.sizes):
            cells[placed.sizes] = np.maximum(cells[placed.sizes], 0.0)
    for placed, weight in moving:
        if len(placed.owners):
            scene.numbers[scene.rows["start"][placed.owners] + placed.numbers.places] += placed.numbers.amounts * weight


def difference(before: DisplayList, after: DisplayList, indexer: Indexer) -> RowOffsets:
    """The offsets that make `after` look like `before`."""
    old_index, index = indexer.index(before), indexer.index(after)
    old, new, keys = before.rows, after.rows, index.keys
    if index is not old_index:
        found = old_index.find(keys)
        old, new, keys = old[found[found >= 0]], new[found >= 0], keys[found >= 0]

    old_values, new_values = (rows.view(np.float64) for rows in (old, new))
    changed = np.flatnonzero(old_values.view(np.int64) != new_values.view(np.int64))
    changed = changed[changed % (ROW.itemsize // 8) >= VALUES_START]
    rows, places = np.divmod(changed, ROW.itemsize // 8)
    with np.errstate(over="ignore"):
        values = Cells(keys[rows], places - VALUES_START, old_values[changed] - new_values[changed])
        numbers = NO_CELLS
        if len(after.numbers):
            counts = new["count"].astype(np.int64)
            rows = np.repeat(np.arange(len(new)), counts)
            places = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
            amounts = before.numbers[old["start"][rows] + places] - after.numbers[new["start"][rows] + places]
            numbers = Cells(keys[rows], places, amounts)
    return RowOffsets(values.moving(), numbers.moving())
