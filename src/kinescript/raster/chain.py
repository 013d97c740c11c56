"""Takes a plan's bands through the stages of effects.

A *stage* changes a finished band while it is still in the cache. An effect that reads other bands needs two *sweeps*
over the window: the first sets aside what it needs of each band, and the second makes the bands anew from that.
"""

from collections.abc import Hashable
from ctypes import Array, Structure
from typing import Any

from kinescript.raster import routines
from kinescript.raster.brushes import NOTHING, Brushes, Premultiplied, Stages, is_opaque
from kinescript.raster.buffers import Output, Surface
from kinescript.raster.effect_layout import RGBA, TILE_WORDS, Sheet, Tint
from kinescript.raster.layout import TILE, Stage, tiles_in
from kinescript.raster.planner import Planner
from kinescript.raster.structs import LANES, Block, location
from kinescript.raster.windows import Window

Settings = Structure | Array[Any]


class Scratch:
    """Memory that lasts from one sweep to the next. Fresh memory costs more in page faults than most effects take."""

    def __init__(self) -> None:
        self._blocks: dict[Hashable, Block] = {}

    def take(self, purpose: Hashable, *shape: int) -> Surface:
        """Floats, whose values are arbitrary."""
        block = self._blocks.get(purpose) or self._blocks.setdefault(purpose, Block())
        return block.floats(shape)


class Chain:
    """One plan on its way to a target, within a window that starts on a tile."""

    def __init__(
        self,
        brushes: Brushes,
        scratch: Scratch,
        plan: Planner,
        window: Window,
        backdrop: Premultiplied = NOTHING,
        store: int | None = None,
        fade: float = 1.0,
    ) -> None:
        self._brushes, self._scratch, self._plan, self._store, self._fade = brushes, scratch, plan, store, fade
        self.window, self.backdrop = window, backdrop
        self.tiles, self.bands = tiles_in(window[2] - window[0]), tiles_in(window[3] - window[1])
        self.is_opaque = backdrop[3] == 1
        """Whether the bands hold no alpha, after the stages so far."""
        # The stages see the backdrop. They can thin it, but a translucent one must not count twice.
        self._behind = backdrop if self.is_opaque else NOTHING
        self.stages: list[tuple[str, Settings]] = []
        """Those of the coming sweep, by their names in `kernels.effects`."""
        self._sweeps = 0
        self._held: list[object] = []
        if store or (backdrop[3] and not is_opaque(plan, backdrop, store)):
            self.add("tiles.lay_on_backdrop", Tint(backdrop))

    def add(self, name: str, settings: Settings, *needs: object) -> None:
        """`needs` are the arrays that the settings point at."""
        self.stages.append((name, settings))
        self._held += needs

    def memory(self, purpose: str, *shape: int) -> Surface:
        """For the coming sweep to write and the one after it to read."""
        return self._scratch.take((purpose, self._sweeps % 2), *shape)

    def lay_on(self, backdrop: Premultiplied) -> None:
        """Put a backdrop behind bands that have had none so far."""
        self.backdrop, self.is_opaque = backdrop, backdrop[3] == 1
        self._behind = backdrop if self.is_opaque else NOTHING
        if backdrop[3]:
            self.add("tiles.lay_on_backdrop", Tint(backdrop))

    def give_alpha(self) -> None:
        """Before a stage that can make pixels less than opaque."""
        if self.is_opaque:
            self.add("tiles.give_alpha", Tint())
            self.is_opaque = False

    def trim(self, outside: Premultiplied) -> None:
        """Before a stage that takes whole tiles for the picture."""
        if self.window[2] % TILE or self.window[3] % TILE:
            self.add("tiles.trim", Tint(outside))

    def keep(self, window: Window | None = None, memory: Surface | None = None) -> Sheet:
        """Set the bands aside as they are now: for the next sweep, or else in memory of `sheet_size`."""
        window = window or self.window
        sheet = new_sheet(window, self.memory("sheet", sheet_size(window)) if memory is None else memory)
        self.add("sheets.keep_band", sheet)
        return sheet

    def sweep(self, target: Output | Surface | None = None) -> None:
        """Take every band through the stages so far. Only the first sweep paints the shapes."""
        calls = [Stage(routines.address_of(f"effects.{name}"), location(settings)) for name, settings in self.stages]
        key = tuple([(name, bytes(settings)) for name, settings in self.stages])
        stages = Stages((Stage * len(calls))(*calls), key, self._sweeps > 0)
        store, fade = (None, 1.0) if self._sweeps else (self._store, self._fade)
        self._brushes.paint(self._plan, target, self._behind, store, fade, self.window, stages)
        self._sweeps += 1
        self.stages = []


def _tint_floats(window: Window) -> tuple[int, int]:
    """How many tiles a window has, and the floats for their tints, in whole vectors."""
    count = tiles_in(window[2] - window[0]) * tiles_in(window[3] - window[1])
    return count, tiles_in(count * RGBA) * TILE


def sheet_size(window: Window, with_words: bool = True) -> int:
    """In floats."""
    count, tints = _tint_floats(window)
    return tints + (count * TILE_WORDS * LANES if with_words else 0)


def new_sheet(window: Window, memory: Surface) -> Sheet:
    start = memory.ctypes.data
    return Sheet(window, tiles_in(window[2] - window[0]), start, start + _tint_floats(window)[1] * memory.itemsize)
