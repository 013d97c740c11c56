"""The Python objects that native code knows by handle: strings, paths, bitmaps and shaped text."""

import ctypes
from typing import Any

from kinescript.native import symbols
from kinescript.scene.resources import Bitmap, GlyphRun, Path

BUDGET = 1_000_000
"""In units of about 32 bytes."""


class Objects(dict[int, Any]):
    """By `id`, which is larger than the number of any symbol."""

    def __init__(self) -> None:
        self.weight = 0
        self.generation = ctypes.c_int64(1)
        """An answer that was remembered in another one may refer to what is no longer here."""
        self.interruption: BaseException | None = None
        """What stopped the latest callback, if that was not the script's doing."""
        self.arrays: list[object] = []
        """The memory behind remembered answers."""
        self._strings: dict[str, str] = {}

    def __missing__(self, number: int) -> Any:
        return symbols.symbols[number]

    def handle_of(self, thing: Any) -> int:
        if type(thing) is str:
            thing = self._strings.setdefault(thing, thing)  # So that what is remembered of it is found again.
        if id(thing) not in self:
            self[id(thing)] = thing
            self.weight += 16 + _size(thing)
        return id(thing)

    def forget(self) -> None:
        """Between entries, once they weigh more than BUDGET."""
        for table in (self, self._strings, self.arrays):
            table.clear()
        self.weight = 0
        self.generation.value += 1


def _size(thing: Any) -> int:
    if isinstance(thing, GlyphRun):
        return len(thing.glyphs) // 32
    if isinstance(thing, Bitmap):
        return thing.pixels.size // 256  # Up to a point, the cache of images keeps them anyway.
    return len(thing) // 8 if type(thing) is str else 4 * len(thing.points) if type(thing) is Path else 0
