"""Calls from native code back into Python, for helpers such as shaping text, with their answers remembered.

A string that a loop builds is never built in native code. It stays a *recipe*: the calls that would make it, with
their numbers. Those are the key under which a `@remembered` helper's answer is kept, and only a miss calls Python.
"""

import ctypes
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from struct import Struct
from typing import Any, get_args

import numpy as np

from kinescript.diagnostics import Fault
from kinescript.native.layouts import FLOAT, INT, Fixed, Layout, struct_format
from kinescript.runtime.run import Run

ENTRIES = 1 << 16
MOST_OBJECTS = 50_000
CALLBACK = ctypes.CFUNCTYPE(None, ctypes.c_int64)


@dataclass(frozen=True)
class Recipe:
    """Like a layout, it builds a value from slots."""

    function: Callable[..., Any]
    arguments: tuple["Recipe | Layout", ...]

    def builder(self) -> Callable[[Iterator[Any]], Any]:
        """Only the arguments that vary are built for each call."""
        function = self.function
        given = [argument.value if isinstance(argument, Fixed) else None for argument in self.arguments]
        varying = [
            (n, _builder(argument)) for n, argument in enumerate(self.arguments) if not isinstance(argument, Fixed)
        ]

        def build(slots: Iterator[Any]) -> Any:
            for position, part in varying:
                given[position] = part(slots)
            return function(*given)

        return build


def _builder(part: Recipe | Layout) -> Callable[[Iterator[Any]], Any]:
    if isinstance(part, Recipe):
        return part.builder()
    return next if part is FLOAT or part is INT else lambda slots: part.build(slots, None)


class Objects:
    """Python objects that native code knows by index: paths, bitmaps and shaped text."""

    def __init__(self) -> None:
        self.items: list[Any] = []
        self.tables: list[Answers] = []
        self.interruption: BaseException | None = None
        self._constants = 0

    def constant(self, item: Any) -> int:
        self.items.append(item)
        self._constants = len(self.items)
        return self._constants - 1

    def trim(self) -> None:
        if len(self.items) > MOST_OBJECTS:
            del self.items[self._constants :]
            for table in self.tables:
                table.entries.fill(0)


class Answers:
    """One call's table. An entry is: whether it is filled, the key, the steps that the call took, and its results.

    Native code writes the key into the entry that it hashes to, and calls back with that entry's index.
    """

    def __init__(self, run: Run, objects: Objects, recipe: Recipe, key_slots: str) -> None:
        returns = get_args(recipe.function.__annotations__["return"])
        self.result_slots = "".join("d" if kind is float else "q" for kind in returns)
        self.is_object = [kind not in (int, float) for kind in returns]
        self.width = 2 + len(key_slots) + len(returns)
        self.count = ENTRIES if key_slots else 1
        self.entries = np.zeros(self.count * self.width, np.int64)
        memory, width, size = self.entries.data, self.width, 8 * self.width
        read, write = Struct("8x" + struct_format(key_slots)), Struct("q" + self.result_slots).pack_into
        build, positions = recipe.builder(), [n for n, is_object in enumerate(self.is_object) if is_object]

        def fill(entry: int) -> None:
            steps = run.steps
            try:
                results = list(build(iter(read.unpack_from(memory, entry * size))))
                for position in positions:
                    objects.items.append(results[position])
                    results[position] = len(objects.items) - 1
                write(memory, entry * size + read.size, steps - run.steps, *results)
                memory[entry * width] = 1
            finally:
                run.steps = steps

        server = _serve(fill, objects)
        next(server)
        self._callback = CALLBACK(server.send)
        self.callback_address = ctypes.cast(self._callback, ctypes.c_void_p).value
        objects.tables.append(self)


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
        except Fault:
            pass  # The plain tier will meet it too, and knows where it is.
        except BaseException as interruption:
            objects.interruption = interruption
