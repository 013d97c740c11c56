"""Animation of display lists: subtract one from another, and add a share of the difference to later ones.

A row is found again by a key made of its identity, its kind, how many numbers it owns, and how many rows
before it had the same. Only rows that changed are kept, so a frame pays for what moves.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from kinescript.scene.display_list import DisplayList

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

# Odd 63-bit numbers with no pattern, to keep the parts of a key apart.
KIND_STRIDE = 0x2545F4914F6CDD1D
COUNT_STRIDE = 0x1B03738712FAD5C9
REPEAT_STRIDE = 0x5851F42D4C957F2D

LARGEST_OFFSET = 1e290
"""A larger change just appears, so that no sum of offsets is infinite."""


class RowIndex:
    """Finds rows by key. Successive frames mostly have the same rows, and then share one index."""

    def __init__(self, plain_keys: Ints) -> None:
        self.plain_keys = plain_keys
        order = np.argsort(plain_keys, kind="stable")
        ordered = plain_keys[order]
        repeats = np.arange(len(order)) - np.searchsorted(ordered, ordered)
        self.keys = plain_keys.copy()
        self.keys[order] += repeats * REPEAT_STRIDE
        self._order = np.argsort(self.keys) if repeats.any() else order
        self._sorted = self.keys[self._order]

    @classmethod
    def of(cls, scene: DisplayList, last: "RowIndex | None") -> "RowIndex":
        rows = scene.rows
        keys = rows["identity"] + rows["kind"] * np.int64(KIND_STRIDE)
        if len(scene.numbers):
            keys += rows["count"] * np.int64(COUNT_STRIDE)
        return last if last is not None and np.array_equal(keys, last.plain_keys) else cls(keys)

    def find(self, keys: Ints) -> Ints:
        """The position of each key's row, or -1."""
        if not len(self._sorted):
            return np.full(len(keys), -1)
        nearest = np.minimum(np.searchsorted(self._sorted, keys), len(self._sorted) - 1)
        return np.where(self._sorted[nearest] == keys, self._order[nearest], -1)


@dataclass(eq=False)
class Cells:
    """Some numbers of some rows: `amounts[i]` belongs to number `places[i]` of the row with `keys[i]`."""

    keys: Ints
    places: Ints
    amounts: Floats
    _found: tuple[RowIndex, Ints] | None = field(default=None, init=False)

    def rows_in(self, index: RowIndex) -> Ints:
        if self._found is None or self._found[0] is not index:
            self._found = index, index.find(self.keys)
        return self._found[1]

    def only(self, wanted: NDArray[np.bool_]) -> "Cells":
        return self if wanted.all() else Cells(self.keys[wanted], self.places[wanted], self.amounts[wanted])

    def without(self, other: "Cells") -> "Cells":
        return self.only(~np.isin(self.keys + self.places, other.keys + other.places))


@dataclass(frozen=True, eq=False)
class RowOffsets:
    """What to add to the rows' `values` and to their pooled `numbers`."""

    values: Cells
    numbers: Cells

    def __len__(self) -> int:
        return len(self.values.keys) + len(self.numbers.keys)

    @property
    def reach(self) -> float:
        return float(max(np.abs(cells.amounts).max(initial=0.0) for cells in (self.values, self.numbers)))

    def without(self, other: "RowOffsets") -> "RowOffsets":
        return RowOffsets(self.values.without(other.values), self.numbers.without(other.numbers))

    def present_in(self, index: RowIndex) -> "RowOffsets":
        return RowOffsets(*(cells.only(cells.rows_in(index) >= 0) for cells in (self.values, self.numbers)))

    def add_to(self, scene: DisplayList, index: RowIndex, weight: float) -> None:
        """Move a list that nobody else has seen yet. Every row must be `present_in` it."""
        if len(self.values.keys):
            # As one flat array of float64s, NumPy needs a single index for each number.
            flat, header = scene.rows.view(np.float64), scene.rows.dtype.fields["values"][1] // 8  # type: ignore[index]
            places = self.values.rows_in(index) * (scene.rows.itemsize // 8) + self.values.places + header
            flat[places] += self.values.amounts * weight
        if len(self.numbers.keys):
            places = scene.rows["start"][self.numbers.rows_in(index)] + self.numbers.places
            scene.numbers[places] += self.numbers.amounts * weight


def difference(before: DisplayList, after: DisplayList, last: RowIndex | None) -> tuple[RowOffsets, RowIndex]:
    """The offsets that make `after` look like `before`, and the index of `after`."""
    old_index = RowIndex.of(before, last)
    index = RowIndex.of(after, old_index)
    old, new, keys = before.rows, after.rows, index.keys
    if index is not old_index:
        found = old_index.find(keys)
        old, new, keys = old[found[found >= 0]], new[found >= 0], keys[found >= 0]

    with np.errstate(over="ignore"):
        rows, places = np.nonzero(old["values"] != new["values"])
        values = Cells(keys[rows], places, old["values"][rows, places] - new["values"][rows, places])

        counts = new["count"].astype(np.int64)
        rows = np.repeat(np.arange(len(new)), counts)
        places = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
        amounts = before.numbers[old["start"][rows] + places] - after.numbers[new["start"][rows] + places]
        numbers = Cells(keys[rows], places, amounts).only(amounts != 0)
    return RowOffsets(*(cells.only(np.abs(cells.amounts) < LARGEST_OFFSET) for cells in (values, numbers))), index
