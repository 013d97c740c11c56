"""Runs the fine pass with filter stages after it.

A *stage* is a kernel that changes a finished band while it is still in the cache. An effect that reads other bands
needs two *sweeps* over the window: the first saves what it needs of each band, and the second rebuilds the bands from
that.
"""

from collections.abc import Hashable
from ctypes import Array, Structure
from typing import Any

from kinescript.raster import routines
from kinescript.raster.abi.filters import RGBA, TILE_WORDS, OffscreenSurface, Rgba
from kinescript.raster.abi.geometry import TILE, tiles_in
from kinescript.raster.abi.passes import FilterStage
from kinescript.raster.abi.structs import LANES
from kinescript.raster.buffers import FloatArray, FrameBuffer
from kinescript.raster.coarse import CoarseRasteriser
from kinescript.raster.fine import TRANSPARENT, FineRasteriser, Premultiplied, StageList, is_opaque
from kinescript.raster.memory import MemoryBlock, location
from kinescript.raster.windows import Window

Settings = Structure | Array[Any]


class ScratchMemory:
    """Memory that lasts from one sweep to the next. Fresh memory costs more in page faults than most effects take."""

    def __init__(self) -> None:
        self._blocks: dict[Hashable, MemoryBlock] = {}

    def take(self, purpose: Hashable, *shape: int) -> FloatArray:
        """Return uninitialised floats. Each purpose has its own block."""
        block = self._blocks.get(purpose) or self._blocks.setdefault(purpose, MemoryBlock())
        return block.floats(shape)


class FilterChain:
    """Collects the stages for one binned pass, and runs them sweep by sweep. Its window starts on a tile."""

    def __init__(
        self,
        fine: FineRasteriser,
        scratch: ScratchMemory,
        coarse: CoarseRasteriser,
        window: Window,
        backdrop: Premultiplied = TRANSPARENT,
        retained: int | None = None,
    ) -> None:
        self._fine, self._scratch, self._coarse, self._retained = fine, scratch, coarse, retained
        self.window, self.backdrop = window, backdrop
        self.tiles, self.bands = tiles_in(window[2] - window[0]), tiles_in(window[3] - window[1])
        self.is_opaque = backdrop[3] == 1
        """Whether the bands are still without alpha after the stages so far."""
        # Stages see the backdrop in the bands. Only an opaque one can go behind them again without showing twice.
        self._behind = backdrop if self.is_opaque else TRANSPARENT
        self.stages: list[tuple[str, Settings]] = []
        """The stages of the next sweep: the name of each in `kernels.filters`, and its settings."""
        self._sweeps = 0
        self._held: list[object] = []
        if retained or (backdrop[3] and not is_opaque(coarse, backdrop, retained)):
            self.add("tiles.over_backdrop", Rgba(backdrop))

    def add(self, name: str, settings: Settings, *needs: object) -> None:
        """Add a stage to the next sweep. `needs` are the arrays that its settings point at, which are kept alive."""
        self.stages.append((name, settings))
        self._held += needs

    def memory(self, purpose: str, *shape: int) -> FloatArray:
        """Return memory for the next sweep to write and the one after it to read."""
        return self._scratch.take((purpose, self._sweeps % 2), *shape)

    def add_backdrop(self, backdrop: Premultiplied) -> None:
        """Put a backdrop behind bands that have had none so far."""
        self.backdrop, self.is_opaque = backdrop, backdrop[3] == 1
        self._behind = backdrop if self.is_opaque else TRANSPARENT
        if backdrop[3]:
            self.add("tiles.over_backdrop", Rgba(backdrop))

    def add_alpha(self) -> None:
        """Make the bands store alpha. Call this before a stage that can make pixels translucent."""
        if self.is_opaque:
            self.add("tiles.add_alpha", Rgba())
            self.is_opaque = False

    def trim(self, outside: Premultiplied) -> None:
        """Fill what the last tiles hold beyond the window. Call this before a stage that reads whole tiles."""
        if self.window[2] % TILE or self.window[3] % TILE:
            self.add("tiles.trim", Rgba(outside))

    def keep(self, window: Window | None = None, memory: FloatArray | None = None) -> OffscreenSurface:
        """Save the bands as they now are: in `memory`, of `surface_size`, or by default only until the next sweep."""
        window = window or self.window
        surface = new_surface(window, self.memory("surface", surface_size(window)) if memory is None else memory)
        self.add("surfaces.save_band", surface)
        return surface

    def sweep(self, target: FrameBuffer | FloatArray | None = None) -> None:
        """Take every band through the stages so far. Only the first sweep paints the shapes."""
        calls = [
            FilterStage(routines.address_of(f"filters.{name}"), location(settings)) for name, settings in self.stages
        ]
        key = tuple([(name, bytes(settings)) for name, settings in self.stages])
        stages = StageList((FilterStage * len(calls))(*calls), key, self._sweeps > 0)
        retained = None if self._sweeps else self._retained
        self._fine.paint(self._coarse, target, self._behind, retained, self.window, stages)
        self._sweeps += 1
        self.stages = []


def _color_floats(window: Window) -> tuple[int, int]:
    """Return a window's number of tiles, and the floats that their colours take, rounded up to whole vectors."""
    count = tiles_in(window[2] - window[0]) * tiles_in(window[3] - window[1])
    return count, tiles_in(count * RGBA) * TILE


def surface_size(window: Window, with_words: bool = True) -> int:
    """Return the number of floats that an `OffscreenSurface` needs for a window."""
    count, colors = _color_floats(window)
    return colors + (count * TILE_WORDS * LANES if with_words else 0)


def new_surface(window: Window, memory: FloatArray) -> OffscreenSurface:
    start = memory.ctypes.data
    return OffscreenSurface(
        window, tiles_in(window[2] - window[0]), start, start + _color_floats(window)[1] * memory.itemsize
    )
