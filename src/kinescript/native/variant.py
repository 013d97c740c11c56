"""A loop compiled for one set of layouts: getting values into it, and its results back out."""

import ctypes
import struct
from struct import Struct
from typing import Any

import numpy as np

from kinescript.native.cells import Argument, Arguments, Attribute, Cell, Log, Pending, Prop, Written
from kinescript.native.code import FINISHED, FIRST_BAIL, POOLS
from kinescript.native.flow import Knowledge
from kinescript.native.layouts import FLOAT, INT, struct_format
from kinescript.native.machine import compile_text
from kinescript.native.packed import Transfer
from kinescript.native.translator import Refusal, translate
from kinescript.runtime.locating import INTERNAL
from kinescript.runtime.program import Region
from kinescript.runtime.run import Run
from kinescript.runtime.values import Value
from kinescript.scene.rows import ROW

FIRST_POOL_BYTES = 1 << 20
MOST_POOL_BYTES = 400_000_000
POOL_ENDS = Struct(f"{2 * len(POOLS)}Q")
ROWS = POOLS.index("rows")


class Scratch:
    """The memory behind the pools, other than the display list's. It is kept, since fresh pages are slow."""

    def __init__(self) -> None:
        self.buffers = [np.empty(0, np.uint8) for _ in POOLS]
        self.bounds = [0] * (2 * len(POOLS))
        self.pools = ctypes.create_string_buffer(POOL_ENDS.size)

    def grow(self, pool: int) -> None:
        size = max(FIRST_POOL_BYTES, 4 * len(self.buffers[pool]))
        if len(self.buffers[pool]) >= MOST_POOL_BYTES:
            raise Refusal("it makes too many arrays")
        self.use(pool, np.empty(min(size, MOST_POOL_BYTES), np.uint8))

    def use(self, pool: int, buffer: Any) -> None:
        self.buffers[pool], start = buffer, buffer.ctypes.data
        self.bounds[2 * pool : 2 * pool + 2] = start, start + len(buffer)

    def filled(self, pool: str) -> Any:
        position = POOLS.index(pool)
        return self.buffers[position][: POOL_ENDS.unpack(self.pools)[2 * position] - self.bounds[2 * position]]


class Variant:
    def __init__(self, region: Region, namespace: dict[str, Any], knowledge: Knowledge) -> None:
        translation = translate(region, namespace, knowledge)
        text, self.layouts, self._outputs, self._pools, self._reasons, self._objects = translation
        self._compiled = compile_text(text)
        self._constants = knowledge.constants
        self._results = [region.inputs.index(name) for name in region.outputs]
        self._inputs = [(cell.reader(), layout) for cell, layout in self.layouts.items()]
        self._slots = [cell.slot.reader() for cell in {*self.layouts, *self._outputs} if isinstance(cell, Pending)]
        self._pack = Struct(struct_format("".join(layout.slots for layout in self.layouts.values()))).pack
        self._unpack = Struct(struct_format("".join(layout.slots for layout in self._outputs.values())))
        self._output = ctypes.create_string_buffer(self._unpack.size)
        self._rows = 256

    def enter(self, run: Run, arguments: Arguments, scratch: Scratch) -> tuple[Value, ...]:
        """True, then the loop's outputs. After a Misfit or a Refusal nothing has changed."""
        if "rows" in self._pools and not run.is_recording:
            raise Refusal("it runs where nothing may be drawn")
        heap, slots = Transfer(run.packed), list[Any]()
        for read, layout in self._inputs:
            value = read(run, arguments)
            if (layout is FLOAT and type(value) is float) or (layout is INT and type(value) is int):
                slots.append(value)
            else:
                layout.flatten(value, slots, heap)
        if len(self._slots) > 1 and len({read(run, arguments) for read in self._slots}) < len(self._slots):
            raise Refusal("it reaches one state by two names")
        try:
            inputs = self._pack(*slots)
        except struct.error:
            raise Refusal("its range ends past the largest int") from None
        try:
            self._call(run, inputs, scratch)
            results = iter(self._unpack.unpack(self._output))
            values = {cell: layout.build(results, heap) for cell, layout in self._outputs.items()}
            self._check_afterwards(run, scratch, values)
            self._commit_pools(run, scratch)
        finally:
            scratch.buffers[ROWS] = scratch.buffers[ROWS][:0].copy()  # The display list's memory is not ours to keep.
        return self._commit_outputs(run, arguments, values)

    def _call(self, run: Run, inputs: bytes, scratch: Scratch) -> None:
        self._objects.trim()
        while True:
            if "rows" in self._pools:
                scratch.use(ROWS, run.room_for(self._rows))
            POOL_ENDS.pack_into(scratch.pools, 0, *scratch.bounds)
            status = self._compiled.call(inputs, ctypes.addressof(self._output), ctypes.addressof(scratch.pools))
            if status == FINISHED:
                return
            interruption, self._objects.interruption = self._objects.interruption, None
            if interruption:
                raise interruption
            if status >= FIRST_BAIL:
                raise Refusal(*self._reasons[status - FIRST_BAIL])
            if status - 1 == ROWS:
                self._rows = 4 * len(scratch.buffers[ROWS]) // ROW.itemsize
            else:
                scratch.grow(status - 1)

    def _check_afterwards(self, run: Run, scratch: Scratch, values: dict[Cell, Value]) -> None:
        if "arena" in self._pools and len(scratch.filled("arena")) > 8 * run.copies:
            raise Refusal("it may copy more than the limit allows")
        if not run.reached.isdisjoint(values.get(Log("unreached"), ())):
            raise Refusal("a `tick` is reached twice")
        if "keys" in self._pools:
            keys = np.sort(scratch.filled("keys").view(np.int64))
            if (keys[1:] == keys[:-1]).any():
                raise Refusal("a key is repeated, or a state is reached twice")

    def _commit_pools(self, run: Run, scratch: Scratch) -> None:
        if "rows" in self._pools:
            self._rows = len(scratch.filled("rows")) // ROW.itemsize
            run.wrote_rows(self._rows)
            self._rows += self._rows // 8 + 16
        if "numbers" in self._pools:
            run.numbers += scratch.filled("numbers").data

    def _commit_outputs(self, run: Run, arguments: Arguments, values: dict[Cell, Value]) -> tuple[Value, ...]:
        for cell, value in values.items():
            if isinstance(cell, Attribute | Prop) or (isinstance(cell, Pending) and values.get(Written(cell))):
                cell.write(run, arguments, value)
            elif isinstance(cell, Log) and cell.of_values:
                getattr(run, cell.table).update(zip(values[Log(cell.table, cell.key)], value, strict=True))
        run.reached.update(values.get(Log("reached"), ()))
        run.resources += map(self._objects.items.__getitem__, values.get(Log("resources"), ()))
        return True, *(values.get(Argument(position), arguments[position]) for position in self._results)


def compile_variant(region: Region, namespace: dict[str, Any], knowledge: Knowledge) -> Variant:
    """The plain tier can always run the loop, so not even a fault of ours should stop a render."""
    try:
        return Variant(region, namespace, knowledge)
    except Refusal:
        raise
    except Exception as error:
        raise Refusal(f"{INTERNAL} in the native tier: {error!r}") from error
