"""A loop compiled for one set of layouts: getting values into it, and its results back out."""

import struct
from array import array
from collections.abc import Callable
from struct import Struct
from typing import Any

import numpy as np

from kinescript.native.cells import Argument, Arguments, Attribute, Cell, Log, Pending, Prop, Returned, Stored, Written
from kinescript.native.code import ARENA, FINISHED, MOST_POOLS, ROWS
from kinescript.native.codec import Codec, Source, items_of, listed
from kinescript.native.failures import Refusal
from kinescript.native.flow import Knowledge
from kinescript.native.intrinsics import KEYS
from kinescript.native.layouts import FLOAT, INT, SHARED_HEADER, Layout, Vector, struct_format
from kinescript.native.logs import LogReader
from kinescript.native.machine import compile_text
from kinescript.native.objects import BUDGET, Objects
from kinescript.native.packed import Transfer, memory_at
from kinescript.native.tables import TALLY_IS_FULL
from kinescript.native.translator import translate
from kinescript.runtime.locating import INTERNAL
from kinescript.runtime.program import Region
from kinescript.runtime.run import Run
from kinescript.runtime.values import Value
from kinescript.scene.recorder import ROW_SIZE

FIRST_POOL_BYTES = 1 << 20
MOST_POOL_BYTES = 400_000_000
FEW_KEYS = 80
TALLY = Attribute("repeats.cells")


class Scratch:
    """The memory behind the pools, other than the display list's. It is kept, since fresh pages are slow."""

    def __init__(self) -> None:
        self.objects = Objects()
        self.ends = array("Q", bytes(24 * MOST_POOLS))
        """What the code knows as `%pools`."""
        self.address = self.ends.buffer_info()[0]
        self._buffers: dict[int, Any] = {}

    def grow(self, pool: int) -> None:
        size = len(self._buffers.get(pool, ()))
        if size >= MOST_POOL_BYTES:
            raise Refusal("it makes too many arrays")
        buffer = self._buffers[pool] = np.empty(min(max(FIRST_POOL_BYTES, 4 * size), MOST_POOL_BYTES), np.uint8)
        self.use(pool, buffer.ctypes.data, len(buffer))

    def use(self, pool: int, start: int, size: int) -> None:
        ends = self.ends
        ends[3 * pool] = ends[3 * pool + 2] = start
        ends[3 * pool + 1] = start + size

    def filled(self, pool: int) -> tuple[int, int]:
        """Its address, and how many bytes are taken."""
        start = self.ends[3 * pool + 2]
        return start, self.ends[3 * pool] - start


class Variant:
    def __init__(self, region: Region, namespace: dict[str, Any], knowledge: Knowledge) -> None:
        text, self.layouts, outputs, pools, self._reasons, self._answers = translate(region, namespace, knowledge)
        self._compiled = compile_text(text, knowledge.is_heavy)
        self._constants = knowledge.constants
        self._pools = [pool for name, pool in pools.items() if name != ROWS]
        self._draws, self._arena, self._keys = ROWS in pools, pools.get(ARENA), pools.get(KEYS)
        self._logs = [
            (pool, LogReader(log, knowledge.logs[log])) for log, pool in pools.items() if isinstance(log, Log)
        ]
        self._counts = TALLY in self.layouts
        self._output = array("q", [0]) * (1 + len(_slots(outputs)))
        self._output_address = self._output.buffer_info()[0]
        self._read, self._write = _reader(self.layouts, outputs), _writer(region, outputs, self._output)
        self._rows = 256
        self.duplicated = 0
        """The slots that its latest entry brought back beyond those it made: copies of arrays that it was given."""

    def enter(self, run: Run, arguments: Arguments, scratch: Scratch) -> tuple[Value, ...]:
        """What a `return` gave or else `...`, then the outputs. After a Misfit or a Refusal nothing has changed."""
        objects = scratch.objects
        if objects.weight > BUDGET:
            objects.forget()
            run.packed.clear()
        if self._constants.objects:
            objects.update(self._constants.objects)
        heap = Transfer(objects, run.packed)
        tally = run.repeats.saved() if self._counts else None
        try:
            while not self._call(run, self._read(run, arguments, heap), scratch):
                if self._counts:
                    run.repeats.restore(tally)
            if self._pools:
                self._check_afterwards(run, scratch, heap)
        except struct.error:
            raise Refusal("its range ends past the largest int") from None
        except Refusal:
            if self._counts:
                run.repeats.restore(tally)
            raise
        if self._draws:
            rows = (scratch.ends[0] - scratch.ends[2]) // ROW_SIZE
            run.wrote_rows(rows)
            self._rows = rows + rows // 8 + 16
        for pool, log in self._logs:
            address, size = scratch.filled(pool)
            if size:
                log.apply(run, address, size, heap)
        results: tuple[Value, ...] = self._write(run, arguments, heap)
        self.duplicated = heap.copied and heap.copied - (scratch.filled(self._arena)[1] // 8 if self._arena else 0)
        return results

    def _call(self, run: Run, inputs: bytes, scratch: Scratch) -> bool:
        """False if it ran out of room, of which there is now more."""
        ends = scratch.ends
        if self._draws:
            scratch.use(0, *run.room_for(self._rows))
        for pool in self._pools:
            if ends[3 * pool + 2]:
                ends[3 * pool] = ends[3 * pool + 2]
            else:
                scratch.grow(pool)
        status = self._compiled.call(inputs, self._output_address, scratch.address)
        if interruption := scratch.objects.interruption:  # It may have come just after its callback had answered.
            scratch.objects.interruption = None
            raise interruption
        if status == FINISHED:
            return True
        if status == -1:
            self._rows = 4 * (ends[1] - ends[2]) // ROW_SIZE
        elif status < 0:
            scratch.grow(-1 - status)
        elif self._reasons[status - 1][0] == TALLY_IS_FULL:
            run.repeats.grow()
        else:
            raise Refusal(*self._reasons[status - 1])
        return False

    def _check_afterwards(self, run: Run, scratch: Scratch, heap: Transfer) -> None:
        if self._arena and scratch.filled(self._arena)[1] > 8 * run.copies:
            raise Refusal("it may copy more than the limit allows")
        for pool, log in self._logs:
            if log.needs_check:
                log.check(run, *scratch.filled(pool), heap)
        if self._keys and _has_repeats(memory_at(*scratch.filled(self._keys))):
            raise Refusal("a key is repeated, or a state is reached twice")


def _has_repeats(keys: memoryview) -> bool:
    if len(keys) < 8 * FEW_KEYS:
        return 8 * len(set(keys.cast("q"))) < len(keys)
    ordered = np.sort(np.frombuffer(keys, np.int64))
    return bool(np.count_nonzero(ordered[1:] == ordered[:-1]))


def _slots(layouts: dict[Cell, Layout]) -> str:
    return struct_format("".join(layout.slots for layout in layouts.values()))


def _reader(inputs: dict[Cell, Layout], outputs: dict[Cell, Layout]) -> Callable[[Run, Arguments, Transfer], bytes]:
    source, slots = Source(), []
    for cell, layout in inputs.items():
        value = source.variable(cell.source(source))
        if isinstance(cell, Stored) and isinstance(layout, Vector) and layout.element not in (FLOAT, INT):
            address = (
                f"heap.place_again({source.constant((cell.key,))}, {value}, {source.constant(Codec(layout.element))})"
            )
            slots += [source.variable(address), f"len({value})", str(SHARED_HEADER)]
        else:
            slots += source.flattened(layout, value)
    states = [cell.slot.source(source) for cell in inputs | outputs if isinstance(cell, Pending)]
    if len(states) > 1:
        refusal = f"{source.constant(Refusal)}('it reaches one state by two names')"
        source.lines.append(f"if len(set({listed(states)})) < {len(states)}: raise {refusal}")
    return source.function("run, arguments, heap", source.constant(Struct(_slots(inputs)).pack) + listed(slots))


def _writer(region: Region, outputs: dict[Cell, Layout], memory: "array[int]") -> Callable[..., Any]:
    source = Source()
    slots = items_of(
        source.variable(f"{source.constant(Struct(_slots(outputs)).unpack_from)}({source.constant(memory)})")
    )
    values = {cell: source.variable(source.built(layout, slots)) for cell, layout in outputs.items()}
    for cell, value in values.items():
        if isinstance(cell, Attribute | Prop):
            source.lines.append(f"{cell.source(source)} = {value}")
        if isinstance(cell, Prop):
            source.lines.append(f"run.owned.pop({source.constant(cell.name)}, None)")
        elif isinstance(cell, Pending) and Written(cell) in values:
            slot = cell.slot.source(source)
            source.lines.append(
                f"if {values[Written(cell)]}: run.pending[{slot}] = {value}; run.owned.pop({slot}, None)"
            )
    results: list[Cell] = [Returned(), *(Argument(region.inputs.index(name)) for name in region.outputs)]
    return source.function(
        "run, arguments, heap", listed([values.get(cell) or cell.source(source) for cell in results])
    )


def compile_variant(region: Region, namespace: dict[str, Any], knowledge: Knowledge) -> Variant:
    """The plain tier can always run the loop, so not even a fault of ours should stop a render."""
    try:
        return Variant(region, namespace, knowledge)
    except Refusal:
        raise
    except Exception as error:
        raise Refusal(f"{INTERNAL} in the native tier: {error!r}") from error
