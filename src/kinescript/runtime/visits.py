"""Counts the visits to each identity in a run, so that a drawable which is drawn twice can animate as two."""

from array import array

FIRST_BUCKETS = 127
"""The number of buckets is always odd, so that every bit of an identity helps to choose its bucket."""


class VisitCounter:
    """A hash table with linear probing. It lies in a flat array so that native code can update it in place.

    `cells` holds an identity and its count for each bucket, followed by the number of buckets in use.
    """

    def __init__(self) -> None:
        self.cells = _empty_cells(FIRST_BUCKETS)

    def count(self, identity: int, times: int = 1) -> int:
        """Count a visit, and return how many came before it."""
        cells = self.cells
        end = len(cells) - 1
        at = identity % (end >> 1) * 2
        while cells[at + 1] and cells[at] != identity:
            at = at + 2 if at + 2 < end else 0
        count = cells[at + 1]
        cells[at], cells[at + 1] = identity, count + times
        if not count:
            cells[end] += 1
            if 4 * cells[end] > end:
                self.grow()
        return count

    def grow(self) -> None:
        old, self.cells = self.cells, _empty_cells(2 * len(self.cells) + 1)
        self._merge(old)

    def clear(self) -> None:
        if self.cells[-1]:
            self.cells = _empty_cells(len(self.cells) // 2)

    def saved(self) -> "array[int] | None":
        return self.cells[:] if self.cells[-1] else None

    def restore(self, saved: "array[int] | None") -> None:
        """Go back to the counts from `saved`, but keep any capacity gained since."""
        if saved and len(saved) == len(self.cells):
            self.cells = saved[:]
        else:
            self.clear()
            self._merge(saved or array("q"))

    def _merge(self, other: "array[int]") -> None:
        for identity, count in zip(other[:-1:2], other[1::2], strict=True):
            if count:
                self.count(identity, count)


def _empty_cells(buckets: int) -> "array[int]":
    return array("q", [0]) * (2 * buckets + 1)
