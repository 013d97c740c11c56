"""Calls from native code back into Python, for `@memoised` functions such as the one that shapes text.

Each call site has a direct-mapped cache of results, keyed by the slots of the arguments, and only a miss calls Python.
An argument that is a lazy string adds the numbers that it would be made from to the key. So on a hit, the string of a
label such as "Score 12" is never built at all.
"""

import ctypes
import mmap
from array import array
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from struct import Struct
from typing import Any, get_args, get_origin

import numpy as np

from kinescript.jit.marshal.codec import FunctionSource, items_of, tuple_of
from kinescript.jit.marshal.handles import BYTES_PER_WEIGHT, HandleTable
from kinescript.jit.marshal.packed import Marshaller
from kinescript.jit.types.inference import layout_of
from kinescript.jit.types.layouts import (
    BOOL,
    FLOAT,
    INT,
    STRING,
    AggregateLayout,
    ArrayLayout,
    HandleLayout,
    Layout,
    keys_of,
    struct_format,
)
from kinescript.runtime.run import Run
from kinescript.runtime.state.storage import rough_bytes

ENTRIES = 1 << 16
CALLBACK = ctypes.CFUNCTYPE(None, ctypes.c_int64)
SCALARS = {float: FLOAT, int: INT, bool: BOOL, str: STRING}


@dataclass(frozen=True)
class Thunk:
    """A call to make in Python. Each argument is another thunk, or the layout of a value in the key's slots."""

    function: Callable[..., Any]
    arguments: tuple["Thunk | Layout", ...]

    def expression(self, source: FunctionSource, slots: Iterator[str]) -> str:
        """Return the Python expression for the call, given those for the key's slots."""
        parts = [
            part.expression(source, slots) if isinstance(part, Thunk) else source.build(part, slots)
            for part in self.arguments
        ]
        return source.constant(self.function) + tuple_of(parts)


def layout_of_result(shape: Any) -> Layout:
    """Return the layout for a result as `registry.memoised` describes it."""
    if get_origin(shape) is tuple:
        return AggregateLayout(tuple, (), tuple(map(layout_of_result, get_args(shape))))
    if isinstance(shape, array):
        return layout_of(shape)
    if isinstance(shape, dict):
        return AggregateLayout(dict, tuple(shape), tuple(map(layout_of_result, shape.values())))
    if isinstance(shape, tuple):
        return AggregateLayout(type(shape), keys_of(type(shape)), tuple(map(layout_of_result, shape)))
    if isinstance(shape, list):
        return ArrayLayout(layout_of_result(shape[0]), type(shape))
    return SCALARS.get(shape) or HandleLayout(shape)


class MemoTable:
    """The cache of one call site. An entry holds the generation that filled it, the key, the steps and the result.

    On a miss, native code writes the key into the entry that it hashes to, and calls back with that entry's index.
    A key that holds an array (the slot "p") always misses, so it needs only one entry.
    """

    def __init__(self, run: Run, objects: HandleTable, thunk: Thunk, key_slots: str, result: Layout) -> None:
        self.width = 2 + len(key_slots) + len(result.slots)
        self.count = ENTRIES if key_slots and "p" not in key_slots else 1
        # Most entries are never touched, and untouched pages of a fresh mapping cost nothing.
        self.entries = np.frombuffer(mmap.mmap(-1, 8 * self.count * self.width, access=mmap.ACCESS_COPY), np.int64)
        memory, width, size = self.entries.data, self.width, 8 * self.width
        read, write = Struct("8x" + struct_format(key_slots)), Struct("q" + struct_format(result.slots)).pack_into
        generation, heap, source = objects.generation, Marshaller(objects), FunctionSource()
        variable = source.variable(thunk.expression(source, items_of("row")))
        call = source.function("row, heap", tuple_of([variable, tuple_of(source.flatten(result, variable))]))
        has_arrays = "p" in key_slots + result.slots

        def fill(entry: int) -> None:
            steps, own = run.budget.steps, Marshaller(objects, is_nested=True) if has_arrays else heap
            try:
                value, slots = call(read.unpack_from(memory, entry * size), own)
                if own.alive:
                    objects.arrays.append(own.alive)
                    objects.weight += rough_bytes(value) // BYTES_PER_WEIGHT
                write(memory, entry * size + read.size, steps - run.budget.steps, *slots)
                memory[entry * width] = generation.value
            finally:
                run.budget.steps = steps

        server = _serve(fill, objects)
        next(server)
        self._callback = CALLBACK(server.send)
        self.callback_address = ctypes.cast(self._callback, ctypes.c_void_p).value


def _serve(fill: Callable[[int], None], objects: HandleTable) -> Generator[None, int, None]:
    """Run `fill` for each entry that is sent, and let no exception unwind through native code.

    After an exception the entry stays unfilled, and the code bails out. This is a generator because Ctrl-C is raised as
    soon as Python runs again, and by then a resumed generator, unlike a called function, is inside its `try`.
    """
    while True:
        try:
            while True:
                fill((yield))
        except GeneratorExit:
            return
        except Exception:
            pass  # The baseline tier will meet the same error, and can give its place.
        except BaseException as interruption:
            objects.interruption = interruption
