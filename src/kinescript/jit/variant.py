"""A variant: one region, compiled for one set of input layouts.

An entry is a transaction. It reads and guards the inputs, runs the machine code, validates what the code assumed, and
only then commits the commands, the write logs and the outputs to the run.
"""

import struct
from array import array
from typing import Any

import numpy as np

from kinescript.jit.errors import VISITS_ARE_FULL, Bailout
from kinescript.jit.llvm.builder import ARENA, COMMANDS, FINISHED, KEYS
from kinescript.jit.llvm.engine import compile_ir
from kinescript.jit.marshal import run_fields
from kinescript.jit.marshal.boundary import format_of, input_reader, output_writer
from kinescript.jit.marshal.locations import Arguments
from kinescript.jit.marshal.logs import LogReader, WriteLog
from kinescript.jit.marshal.packed import Marshaller, memory_at
from kinescript.jit.marshal.pools import PoolMemory
from kinescript.jit.translate.region import translate
from kinescript.jit.translate.specialisation import Specialisation
from kinescript.runtime.locating import INTERNAL
from kinescript.runtime.program import Region
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import Value
from kinescript.scene.recorder import COMMAND_SIZE

FEW_KEYS = 80
"""Below this many keys, a set finds a repeat sooner than NumPy's sort does."""


class Variant:
    def __init__(self, region: Region, namespace: dict[str, Any], spec: Specialisation) -> None:
        text, self.layouts, outputs, pools, self._reasons, self._memo_tables = translate(region, namespace, spec)
        self._compiled = compile_ir(text, spec.is_heavy)
        self._constants = spec.constants
        self._pools = [pool for name, pool in pools.items() if name != COMMANDS]
        self._draws, self._arena, self._keys = COMMANDS in pools, pools.get(ARENA), pools.get(KEYS)
        self._logs = [
            (pool, LogReader(log, spec.logs[log])) for log, pool in pools.items() if isinstance(log, WriteLog)
        ]
        self._counts_visits = run_fields.VISIT_COUNTS in self.layouts
        self._output = array("q", [0]) * (1 + len(format_of(outputs)))
        self._output_address = self._output.buffer_info()[0]
        self._read, self._write = input_reader(self.layouts, outputs), output_writer(region, outputs, self._output)
        self._expected_commands = 256
        self.duplicated = 0
        """The slots that the latest entry copied out beyond those it allocated: copies of its input arrays."""

    def enter(self, run: Run, arguments: Arguments, memory: PoolMemory) -> tuple[Value, ...]:
        """Run the region, and return what a `return` in it gave, or `...`, followed by its outputs.

        If this raises GuardFailure or Bailout, the run is as it was.
        """
        objects = memory.objects
        if objects.is_overfull():
            objects.forget()
            run.packed.clear()
        if self._constants.objects:
            objects.include(self._constants.objects)
        heap = Marshaller(objects, run.packed)
        visits = run.visits.saved() if self._counts_visits else None
        try:
            while not self._call(run, self._read(run, arguments, heap), memory):
                if self._counts_visits:
                    run.visits.restore(visits)
            if self._pools:
                self._validate(run, memory, heap)
        except struct.error:
            raise Bailout("its range ends past the largest int") from None
        except Bailout:
            if self._counts_visits:
                run.visits.restore(visits)
            raise
        if self._draws:
            written = (memory.ends[0] - memory.ends[2]) // COMMAND_SIZE
            run.recorder.wrote_commands(written)
            self._expected_commands = written + written // 8 + 16
        for pool, log in self._logs:
            address, size = memory.filled(pool)
            if size:
                log.apply(run, address, size, heap)
        results: tuple[Value, ...] = self._write(run, arguments, heap)
        self.duplicated = heap.copied and heap.copied - (memory.filled(self._arena)[1] // 8 if self._arena else 0)
        return results

    def _call(self, run: Run, inputs: bytes, memory: PoolMemory) -> bool:
        """Run the machine code once. If it runs out of room, make more and return False."""
        ends = memory.ends
        if self._draws:
            memory.use(0, *run.recorder.room_for(self._expected_commands))
        for pool in self._pools:
            if ends[3 * pool + 2]:
                ends[3 * pool] = ends[3 * pool + 2]
            else:
                memory.grow(pool)
        status = self._compiled.call(inputs, self._output_address, memory.address)
        if interruption := memory.objects.interruption:  # Ctrl-C may come after a callback has succeeded.
            memory.objects.interruption = None
            raise interruption
        if status == FINISHED:
            return True
        if status == -1:
            self._expected_commands = 4 * (ends[1] - ends[2]) // COMMAND_SIZE
        elif status < 0:
            memory.grow(-1 - status)
        elif self._reasons[status - 1][0] == VISITS_ARE_FULL:
            run.visits.grow()
        else:
            raise Bailout(*self._reasons[status - 1])
        return False

    def _validate(self, run: Run, memory: PoolMemory, heap: Marshaller) -> None:
        """Make the checks that are cheaper once, at the end, than inside the code."""
        if self._arena and memory.filled(self._arena)[1] > 8 * run.budget.copies:
            raise Bailout("it may copy more than the limit allows")
        for pool, log in self._logs:
            if log.needs_check:
                log.check(run, *memory.filled(pool), heap)
        if self._keys and _has_repeats(memory_at(*memory.filled(self._keys))):
            raise Bailout("a key is repeated, or a state is reached twice")


def _has_repeats(keys: memoryview) -> bool:
    if len(keys) < 8 * FEW_KEYS:
        return 8 * len(set(keys.cast("q"))) < len(keys)
    ordered = np.sort(np.frombuffer(keys, np.int64))
    return bool(np.count_nonzero(ordered[1:] == ordered[:-1]))


def compile_variant(region: Region, namespace: dict[str, Any], spec: Specialisation) -> Variant:
    """Compile a variant. Even a fault in the JIT is only a bailout, since the baseline tier can run anything."""
    try:
        return Variant(region, namespace, spec)
    except Bailout:
        raise
    except Exception as error:
        raise Bailout(f"{INTERNAL} in the JIT: {error!r}") from error
