"""The Python objects that native code refers to by handle: strings, paths, bitmaps and shaped text."""

import ctypes
from typing import Any

from kinescript.jit.types import symbols
from kinescript.paths.path import Path
from kinescript.scene.resources import Bitmap, GlyphRun

BYTES_PER_WEIGHT = 32
MAX_WEIGHT = 1_000_000
"""The table is emptied once its objects weigh more than this; see `is_overfull`. A weight roughly measures memory."""


class HandleTable(dict[int, Any]):
    """Keeps objects alive by handle. A handle is the object's `id`, which is larger than any symbol's number."""

    def __init__(self) -> None:
        self.weight = 0
        self.generation = ctypes.c_int64(1)
        """Counts the times that the table was emptied. Memoised results from earlier ones are void."""
        self.interruption: BaseException | None = None
        """An exception such as KeyboardInterrupt that a callback caught, to be raised after the code."""
        self.arrays: list[object] = []
        """The memory of the arrays in memoised results."""
        self._strings: dict[str, str] = {}
        self._limit, self._checked_weight = MAX_WEIGHT, 0
        self._included_in: tuple[object, int] | None = None
        """The `_contents` of the table that last included this one, and this one's size then."""
        self._contents = object()

    def __missing__(self, number: int) -> Any:
        return symbols.symbols[number]

    def handle_of(self, thing: Any) -> int:
        if type(thing) is str:
            thing = self._strings.setdefault(thing, thing)  # Equal strings share a handle, and so a memoised result.
        if id(thing) not in self:
            self[id(thing)] = thing
            self.weight += 16 + _weight_of(thing)
        return id(thing)

    def include(self, other: "HandleTable") -> None:
        """Make another table's handles valid in this one. Doing so again costs nothing."""
        if other._included_in != (self._contents, len(other)):
            self.update(other)
            other._included_in = self._contents, len(other)

    def is_overfull(self) -> bool:
        """Say whether to `forget` before an entry. There is room for what one entry adds, as the next may need it."""
        self._limit = max(self._limit, 2 * (self.weight - self._checked_weight))
        self._checked_weight = self.weight
        return self.weight > self._limit

    def forget(self) -> None:
        """Empty the table. No native code may be running."""
        for table in (self, self._strings, self.arrays):
            table.clear()
        self.weight = self._checked_weight = 0
        self._contents = object()
        self.generation.value += 1


def _weight_of(thing: Any) -> int:
    if isinstance(thing, GlyphRun):
        return len(thing.glyphs) // 32
    if isinstance(thing, Bitmap):
        return thing.pixels.size // 256  # Bitmaps weigh little, since they are cached anyway.
    return len(thing) // 8 if type(thing) is str else 4 * len(thing.points) if type(thing) is Path else 0
