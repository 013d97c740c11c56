"""Applies to the run what native code has logged; see `tables`."""

from collections.abc import Iterable

from kinescript.native.cells import Log
from kinescript.native.codec import Codec
from kinescript.native.failures import Refusal
from kinescript.native.layouts import FLOAT, INT, Group, Layout
from kinescript.native.packed import Transfer, memory_at, rows_in
from kinescript.runtime.run import Run
from kinescript.runtime.values import Value


class LogReader:
    """Each method is given the address and the size of the log's entries."""

    def __init__(self, log: Log, layout: Layout) -> None:
        self._table, self._codec = log.table, Codec(layout)
        self._is_plain = isinstance(layout, Group) and all(part in (INT, FLOAT) for part in layout.parts)
        self.needs_check = log.table in ("unreached", "state_sites")

    def check(self, run: Run, address: int, size: int, heap: Transfer) -> None:
        if self._table == "unreached" and not run.reached.isdisjoint(memory_at(address, size).cast("q")):
            raise Refusal("a `tick` is reached twice")
        if self._table == "state_sites" and not run.slots.keys().isdisjoint(dict(self._pairs(address, size, heap))):
            raise Refusal("a follower's value changes its kind")

    def apply(self, run: Run, address: int, size: int, heap: Transfer) -> None:
        match self._table:
            case "resources":
                run.resources += map(heap.objects.__getitem__, memory_at(address, size).cast("q"))
            case "numbers":
                run.numbers += memory_at(address, size)
            case "reached":
                run.reached.update(memory_at(address, size).cast("q"))
            case "notes":
                run.animator.numbers.notes.packed += memory_at(address, size)
            case "slots" | "pending" | "timers":
                getattr(run, self._table).update(self._pairs(address, size, heap))
            case "state_sites":
                run.set_state_sites(run.state_sites | dict(self._pairs(address, size, heap)))
            case "listeners" | "alarms":
                getattr(run, self._table).extend(heap.unbuilt(address, size // self._codec.size, self._codec))
            case "shown" | "transitions":
                getattr(run, self._table).extend(heap.built(address, size // self._codec.size, self._codec))

    def _pairs(self, address: int, size: int, heap: Transfer) -> Iterable[tuple[int, Value]]:
        rows = rows_in(memory_at(address, size), self._codec)
        if self._is_plain:
            return rows
        if self._codec.has_arrays and isinstance(self._codec.layout, Group):  # A state may be written many times.
            rows = iter({row[0]: row for row in rows}.values())
        return [self._codec.build(row, heap) for row in rows]
