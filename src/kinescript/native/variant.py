"""A loop compiled for one set of layouts: getting values into it, and its results back out."""

import ctypes
import struct
from array import array
from collections.abc import Hashable
from struct import Struct
from typing import Any

import numpy as np

from kinescript.native import logs
from kinescript.native.cells import Argument, Arguments, Attribute, Cell, Log, Pending, Prop, Returned, Stored, Written
from kinescript.native.code import ARENA, FINISHED, MOST_POOLS, ROWS
from kinescript.native.flow import Knowledge
from kinescript.native.intrinsics import KEYS
from kinescript.native.layouts import BOOL, FLOAT, INT, SHARED_HEADER, Fixed, Layout, Vector, struct_format
from kinescript.native.machine import compile_text
from kinescript.native.objects import Objects
from kinescript.native.packed import Transfer
from kinescript.native.tables import TALLY_IS_FULL
from kinescript.native.translator import Refusal, translate
from kinescript.runtime.locating import INTERNAL
from kinescript.runtime.program import Region
from kinescript.runtime.run import Run
from kinescript.runtime.values import Value
from kinescript.scene.rows import ROW

FIRST_POOL_BYTES = 1 << 20
MOST_POOL_BYTES = 400_000_000
RETURNED = Returned()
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
        text, self.layouts, self._outputs, pools, self._reasons, self._answers = translate(region, namespace, knowledge)
        self._compiled = compile_text(text)
        self._constants = knowledge.constants
        self._pools: dict[Hashable, int] = pools
        self._logs = [(log, pool, knowledge.logs[log]) for log, pool in pools.items() if isinstance(log, Log)]
        self._results = [(Argument(position), position) for position in map(region.inputs.index, region.outputs)]
        self._inputs = [(cell.reader(), layout, _gathered(cell, layout)) for cell, layout in self.layouts.items()]
        self._slots = [cell.slot.reader() for cell in {*self.layouts, *self._outputs} if isinstance(cell, Pending)]
        self._counts = TALLY in self.layouts
        self._pack = Struct(struct_format("".join(layout.slots for layout in self.layouts.values()))).pack
        self._unpack = Struct(struct_format("".join(layout.slots for layout in self._outputs.values())))
        self._output = ctypes.create_string_buffer(self._unpack.size)
        self._rows = 256

    def enter(self, run: Run, arguments: Arguments, scratch: Scratch) -> tuple[Value, ...]:
        """What a `return` gave or else `...`, then the outputs. After a Misfit or a Refusal nothing has changed."""
        if scratch.objects.trim():
            run.packed.clear()
        heap = Transfer(scratch.objects, run.packed)
        heap.objects.update(self._constants.objects)
        tally = run.repeats.saved() if self._counts else None
        try:
            while not self._call(run, self._packed(run, arguments, heap), scratch):
                if self._counts:
                    run.repeats.restore(tally)
            results = iter(self._unpack.unpack(self._output))
            values = {cell: layout.build(results, heap) for cell, layout in self._outputs.items()}
            entries = [
                logs.Entries(log, layout, *filled, heap)
                for log, pool, layout in self._logs
                if (filled := scratch.filled(pool))[1]
            ]
            self._check_afterwards(run, scratch, entries)
        except Refusal:
            if self._counts:
                run.repeats.restore(tally)
            raise
        if ROWS in self._pools:
            rows = scratch.filled(0)[1] // ROW.itemsize
            run.wrote_rows(rows)
            self._rows = rows + rows // 8 + 16
        for each in entries:
            each.apply(run)
        for cell, value in values.items():
            if isinstance(cell, Attribute | Prop) or (isinstance(cell, Pending) and values.get(Written(cell))):
                cell.write(run, arguments, value)
        return values.get(RETURNED, ...), *[values.get(cell, arguments[position]) for cell, position in self._results]

    def _packed(self, run: Run, arguments: Arguments, heap: Transfer) -> bytes:
        slots: list[Any] = []
        for read, layout, gathered in self._inputs:
            value = read(run, arguments)
            if (layout is FLOAT and type(value) is float) or (layout is INT and type(value) is int):
                slots.append(value)
            elif gathered:
                slots += heap.place_again(gathered[0], value, gathered[1]), len(value), SHARED_HEADER
            elif type(layout) is not Fixed or value is not layout.value:
                layout.flatten(value, slots, heap)
        if len(self._slots) > 1 and len({read(run, arguments) for read in self._slots}) < len(self._slots):
            raise Refusal("it reaches one state by two names")
        try:
            return self._pack(*slots)
        except struct.error:
            raise Refusal("its range ends past the largest int") from None

    def _call(self, run: Run, inputs: bytes, scratch: Scratch) -> bool:
        """False if it ran out of room, of which there is now more."""
        ends = scratch.ends
        for pool in self._pools.values():
            if not pool:
                scratch.use(0, *run.room_for(self._rows))
            elif ends[3 * pool + 2]:
                ends[3 * pool] = ends[3 * pool + 2]
            else:
                scratch.grow(pool)
        status = self._compiled.call(inputs, ctypes.addressof(self._output), scratch.address)
        if status == FINISHED:
            return True
        interruption, scratch.objects.interruption = scratch.objects.interruption, None
        if interruption:
            raise interruption
        if status == -1:
            self._rows = 4 * (ends[1] - ends[2]) // ROW.itemsize
        elif status < 0:
            scratch.grow(-1 - status)
        elif self._reasons[status - 1][0] == TALLY_IS_FULL:
            run.repeats.grow()
        else:
            raise Refusal(*self._reasons[status - 1])
        return False

    def _check_afterwards(self, run: Run, scratch: Scratch, entries: list[logs.Entries]) -> None:
        if ARENA in self._pools and scratch.filled(self._pools[ARENA])[1] > 8 * run.copies:
            raise Refusal("it may copy more than the limit allows")
        for each in entries:
            each.check(run)
        if KEYS in self._pools and (filled := scratch.filled(self._pools[KEYS]))[1] > 8:
            keys = np.sort(np.frombuffer(ctypes.string_at(*filled), np.int64))
            if (keys[1:] == keys[:-1]).any():
                raise Refusal("a key is repeated, or a state is reached twice")


def _gathered(cell: Cell, layout: Layout) -> tuple[Stored, Layout] | None:
    """The name and the element of an array of slots that are worth packing one by one."""
    if isinstance(cell, Stored) and isinstance(layout, Vector) and layout.element not in (FLOAT, INT, BOOL):
        return cell, layout.element
    return None


def compile_variant(region: Region, namespace: dict[str, Any], knowledge: Knowledge) -> Variant:
    """The plain tier can always run the loop, so not even a fault of ours should stop a render."""
    try:
        return Variant(region, namespace, knowledge)
    except Refusal:
        raise
    except Exception as error:
        raise Refusal(f"{INTERNAL} in the native tier: {error!r}") from error
