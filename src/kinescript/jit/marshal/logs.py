"""Write logs: what native code adds to the run's tables and lists.

Native code must leave the run as it was until it has finished, so it appends each addition to a pool. When it has
finished, every log is first checked and then applied.
"""

from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from kinescript.jit.errors import Bailout
from kinescript.jit.marshal import run_fields
from kinescript.jit.marshal.codec import Codec
from kinescript.jit.marshal.packed import Marshaller, memory_at, rows_in
from kinescript.jit.marshal.run_fields import RunField
from kinescript.jit.types.layouts import FLOAT, INT, AggregateLayout, Layout
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import Value


class WriteLog(NamedTuple):
    """Names the pool that holds the additions to one of the run's containers."""

    table: RunField
    key: int = 0
    """The key of the declaration, in a log of states. Each declaration has its own log and so its own layout."""
    is_assumption: bool = False
    """Whether the entries are not additions, but identities that the code assumed the container to lack."""


class LogReader:
    """Reads one log. Its methods take the address of the log's entries and their total size in bytes."""

    def __init__(self, log: WriteLog, layout: Layout) -> None:
        self._log, self._codec, self._table_of = log, Codec(layout), attrgetter(log.table.path)
        self._is_numeric = isinstance(layout, AggregateLayout) and all(part in (INT, FLOAT) for part in layout.parts)
        self.needs_check = log.is_assumption or log.table == run_fields.STATE_SITES
        self._format = _FORMATS[log.table]

    def check(self, run: Run, address: int, size: int, heap: Marshaller) -> None:
        """Bail out if the run contradicts what the code assumed of it."""
        if self._log.is_assumption:
            if not self._table_of(run).isdisjoint(memory_at(address, size).cast("q")):
                raise Bailout("a `tick` is reached twice")
        # The other log that is checked lists new states. One that exists already was made by another declaration,
        # which happens only to a follower, since it has a declaration for each kind of value.
        elif not run.slots.keys().isdisjoint(dict(self._pairs(address, size, heap))):
            raise Bailout("a follower's value changes its kind")

    def apply(self, run: Run, address: int, size: int, heap: Marshaller) -> None:
        table, codec = self._table_of(run), self._codec
        match self._format:
            case "bytes":
                table += memory_at(address, size)
            case "handles":
                table += map(heap.objects.__getitem__, memory_at(address, size).cast("q"))
            case "identities" if not self._log.is_assumption:
                table.update(memory_at(address, size).cast("q"))
            case "pairs":
                table.update(self._pairs(address, size, heap))
            case "sites":
                run.set_state_sites(table | dict(self._pairs(address, size, heap)))
            case "packed":
                table.extend(heap.fetch_packed(address, size // codec.size, codec))
            case "values":
                table.extend(heap.fetch_list(address, size // codec.size, codec))

    def _pairs(self, address: int, size: int, heap: Marshaller) -> Iterable[tuple[int, Value]]:
        """Read the entries as pairs of an identity and a value."""
        rows = rows_in(memory_at(address, size), self._codec)
        if self._is_numeric:
            return rows
        if self._codec.has_arrays and isinstance(self._codec.layout, AggregateLayout):
            rows = iter({row[0]: row for row in rows}.values())  # Only the last write of each state is worth building.
        return [self._codec.build(row, heap) for row in rows]


_FORMATS = {
    **dict.fromkeys((run_fields.NUMBERS, run_fields.NUMBER_LOG), "bytes"),
    **dict.fromkeys((run_fields.SLOTS, run_fields.PENDING, run_fields.TIMERS), "pairs"),
    **{field: "packed" if field in run_fields.HANDLER_LISTS else "values" for field in run_fields.LISTS},
    run_fields.RESOURCES: "handles",
    run_fields.REACHED: "identities",
    run_fields.STATE_SITES: "sites",
}
"""What the entries are in the log of each container."""
