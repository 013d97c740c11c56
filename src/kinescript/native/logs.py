"""Applies to the run what native code has logged; see `tables`."""

import ctypes
from collections.abc import Iterable
from struct import iter_unpack
from typing import NamedTuple

from kinescript.native.cells import Log
from kinescript.native.layouts import FLOAT, INT, Group, Layout, struct_format
from kinescript.native.packed import Transfer
from kinescript.native.translator import Refusal
from kinescript.runtime.run import Run
from kinescript.runtime.values import Value


class Entries(NamedTuple):
    """Those of one log, where native code left them."""

    log: Log
    layout: Layout
    address: int
    size: int
    heap: Transfer

    def check(self, run: Run) -> None:
        if self.log.table == "unreached" and not run.reached.isdisjoint(self._built()):
            raise Refusal("a `tick` is reached twice")
        if self.log.table == "state_sites" and not run.slots.keys().isdisjoint(dict(self._pairs())):
            raise Refusal("a follower's value changes its kind")

    def apply(self, run: Run) -> None:
        match self.log.table:
            case "numbers":
                run.numbers += self._memory()
            case "notes":
                run.animator.numbers.notes.packed += self._memory()
            case "resources":
                run.resources += map(self.heap.objects.__getitem__, self._built())
            case "reached":
                run.reached.update(self._built())
            case "state_sites":
                run.set_state_sites(run.state_sites | dict(self._pairs()))
            case "slots" | "pending" | "timers":
                getattr(run, self.log.table).update(self._pairs())
            case "listeners" | "alarms":
                getattr(run, self.log.table).extend(self.heap.unbuilt(self.address, self._count, self.layout))
            case "shown" | "transitions":
                getattr(run, self.log.table).extend(self._built())

    @property
    def _count(self) -> int:
        return self.size // (8 * len(self.layout.slots))

    def _memory(self) -> bytes:
        return ctypes.string_at(self.address, self.size)

    def _built(self) -> list[Value]:
        return self.heap.built(self.address, self._count, self.layout)

    def _pairs(self) -> Iterable[tuple[int, Value]]:
        if not isinstance(self.layout, Group):
            return self._built()
        value, rows = self.layout.parts[1], iter_unpack(struct_format(self.layout.slots), self._memory())
        if value is FLOAT or value is INT:
            return rows
        latest = {row[0]: row for row in rows}  # A state may be written many times.
        return [(identity, value.build(iter(row[1:]), self.heap)) for identity, row in latest.items()]
