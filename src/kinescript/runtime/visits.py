"""Counts how often each identity comes up in a run."""

from array import array

FIRST_BUCKETS = 127
"""Odd, so that every bit of an identity helps to choose its bucket."""


class VisitCounter:
    """A hash table in plain memory, which both tiers write into.

    `cells` holds an identity and its count for each bucket, and last how many buckets are taken.
    """

    def __init__(self) -> None:
        self.cells = _blank(FIRST_BUCKETS)

    def count(self, identity: int, times: int = 1) -> int:
        """How many times it came up before this one."""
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
        old, self.cells = self.cells, _blank(2 * len(self.cells) + 1)
        self._take_in(old)

    def clear(self) -> None:
        if self.cells[-1]:
            self.cells = _blank(len(self.cells) // 2)

    def saved(self) -> "array[int] | None":
        return self.cells[:] if self.cells[-1] else None

    def restore(self, saved: "array[int] | None") -> None:
        """Any room that it has gained stays."""
        if saved and len(saved) == len(self.cells):
            self.cells = saved[:]
        else:
            self.clear()
            self._take_in(saved or array("q"))

    def _take_in(self, other: "array[int]") -> None:
        for identity, count in zip(other[:-1:2], other[1::2], strict=True):
            if count:
                self.count(identity, count)


def _blank(buckets: int) -> "array[int]":
    return array("q", [0]) * (2 * buckets + 1)
