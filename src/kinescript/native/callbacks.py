"""Calls from native code back into Python, for helpers such as shaping text, with their answers remembered.

A string that a loop builds is never built in native code. It stays a *recipe*: the calls that would make it, with
their numbers. Those are the key under which a `@remembered` helper's answer is kept, and only a miss calls Python.
"""

import ctypes
import mmap
from array import array
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from struct import Struct
from typing import Any, get_args, get_origin

import numpy as np

from kinescript.native.codec import Source, items_of, listed
from kinescript.native.inference import layout_of
from kinescript.native.layouts import BOOL, FLOAT, INT, STRING, Group, Layout, Opaque, Vector, keys_of, struct_format
from kinescript.native.objects import Objects
from kinescript.native.packed import Transfer
from kinescript.runtime.run import Run
from kinescript.runtime.storage import rough_bytes

ENTRIES = 1 << 16
CALLBACK = ctypes.CFUNCTYPE(None, ctypes.c_int64)
SCALARS = {float: FLOAT, int: INT, bool: BOOL, str: STRING}


@dataclass(frozen=True)
class Recipe:
    """A call, whose arguments lie in slots."""

    function: Callable[..., Any]
    arguments: tuple["Recipe | Layout", ...]

    def source_in(self, source: Source, slots: Iterator[str]) -> str:
        parts = [
            part.source_in(source, slots) if isinstance(part, Recipe) else source.built(part, slots)
            for part in self.arguments
        ]
        return source.constant(self.function) + listed(parts)


def layout_of_shape(shape: Any) -> Layout:
    """For what `registry.remembered` is told that a helper gives."""
    if get_origin(shape) is tuple:
        return Group(tuple, (), tuple(map(layout_of_shape, get_args(shape))))
    if isinstance(shape, array):
        return layout_of(shape)
    if isinstance(shape, dict):
        return Group(dict, tuple(shape), tuple(map(layout_of_shape, shape.values())))
    if isinstance(shape, tuple):
        return Group(type(shape), keys_of(type(shape)), tuple(map(layout_of_shape, shape)))
    if isinstance(shape, list):
        return Vector(layout_of_shape(shape[0]), type(shape))
    return SCALARS.get(shape) or Opaque(shape)


class Answers:
    """One call's table. An entry is: the generation that filled it, the key, the call's steps, and its result.

    Native code writes the key into the entry that it hashes to, and calls back with that entry's index.
    """

    def __init__(self, run: Run, objects: Objects, recipe: Recipe, key_slots: str, result: Layout) -> None:
        self.width = 2 + len(key_slots) + len(result.slots)
        self.count = ENTRIES if key_slots and "p" not in key_slots else 1
        # Most of it is never touched, and unlike the allocator's memory it then costs nothing.
        self.entries = np.frombuffer(mmap.mmap(-1, 8 * self.count * self.width, access=mmap.ACCESS_COPY), np.int64)
        memory, width, size = self.entries.data, self.width, 8 * self.width
        read, write = Struct("8x" + struct_format(key_slots)), Struct("q" + struct_format(result.slots)).pack_into
        generation, heap, source = objects.generation, Transfer(objects), Source()
        answer = source.variable(recipe.source_in(source, items_of("row")))
        call = source.function("row, heap", listed([answer, listed(source.flattened(result, answer))]))
        has_arrays = "p" in key_slots + result.slots

        def fill(entry: int) -> None:
            steps, own = run.steps, Transfer(objects, is_nested=True) if has_arrays else heap
            try:
                answer, slots = call(read.unpack_from(memory, entry * size), own)
                if own.alive:
                    objects.arrays.append(own.alive)
                    objects.weight += rough_bytes(answer) // 32
                write(memory, entry * size + read.size, steps - run.steps, *slots)
                memory[entry * width] = generation.value
            finally:
                run.steps = steps

        server = _serve(fill, objects)
        next(server)
        self._callback = CALLBACK(server.send)
        self.callback_address = ctypes.cast(self._callback, ctypes.c_void_p).value


def _serve(fill: Callable[[int], None], objects: Objects) -> Generator[None, int, None]:
    """No exception can pass through native code, so an entry is left unfilled instead, and the loop bails.

    Ctrl-C is raised as soon as Python runs again. A generator, unlike a function, is inside its `try` by then.
    """
    while True:
        try:
            while True:
                fill((yield))
        except GeneratorExit:
            return
        except Exception:
            pass  # The plain tier will meet it too, and knows where it is.
        except BaseException as interruption:
            objects.interruption = interruption
