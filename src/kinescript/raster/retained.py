"""The pixels that are retained from one frame to the next: the kept canvas, layers' trails and scramble's history."""

import mmap
from contextlib import suppress
from ctypes import sizeof
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.abi.bands import Column, TileForm, band_size, fills_size
from kinescript.raster.abi.geometry import TILE, tiles_in
from kinescript.raster.abi.structs import LANES
from kinescript.raster.memory import address, aligned
from kinescript.scene.display_list import DisplayList

TILE_BYTES = TILE * sizeof(Column)
FILL_FIELDS = ("red", "green", "blue", "alpha", "keep", "form")
"""The vectors of `DeferredFills`, in order."""
INVISIBLE = 1 / 4096

TrailKey = tuple[int, int]
"""A layer's identity, and how many times it has been drawn already in the frame."""


class RetainedBands:
    """A whole canvas of bands, in the form in which the fine pass paints them. It starts transparent."""

    def __init__(self, width: int, height: int) -> None:
        self._size = width, height
        self.memory = aligned(tiles_in(height) * band_size(tiles_in(width)), zeroed=True)
        self.address = address(self.memory)

    def copy(self) -> "RetainedBands":
        copy = RetainedBands(*self._size)
        copy.memory[:] = self.memory
        return copy


class TrailBands(RetainedBands):
    """A layer's trail. Only the tiles that are not flat take memory, since untouched pages cost nothing."""

    def __init__(self, width: int, height: int) -> None:
        self._size, tiles, bands = (width, height), tiles_in(width), tiles_in(height)
        pages = mmap.mmap(-1, bands * band_size(tiles), access=mmap.ACCESS_COPY)
        with suppress(AttributeError, OSError):
            pages.madvise(mmap.MADV_NOHUGEPAGE)  # Touching one huge page would commit hundreds of tiles.
        self.memory = np.frombuffer(pages, np.uint8)
        self.address = address(self.memory)
        rows, start = self.memory.reshape(bands, -1), fills_size(tiles)
        self._fills = rows[:, :start].view(np.float32).reshape(bands, -1, len(FILL_FIELDS), LANES)
        self._tiles = rows[:, start : start + tiles * TILE_BYTES].reshape(bands, tiles, TILE_BYTES)
        self._wasted = 0
        """How many tiles have faded away since these pages were mapped."""

    def _field(self, name: str) -> NDArray[np.float32]:
        return self._fills[:, :, FILL_FIELDS.index(name)]

    def _in_use(self) -> NDArray[np.bool_]:
        in_use: NDArray[np.bool_] = self._field("form").view(np.int32) != TileForm.FLAT.value
        return in_use

    @property
    def nbytes(self) -> int:
        return self._fills.nbytes + int(np.count_nonzero(self._in_use())) * TILE_BYTES

    def copy(self) -> "TrailBands":
        copy = TrailBands(*self._size)
        copy._fills[:] = self._fills
        in_use = self._in_use().reshape(len(self._tiles), -1)[:, : self._tiles.shape[1]]
        copy._tiles[in_use] = self._tiles[in_use]
        return copy

    def pruned(self) -> "TrailBands":
        """Clear the tiles that have faded away. Return the trail, in fresh pages if too many of its own are idle."""
        faded = self._in_use() & (self._field("keep") < INVISIBLE) & (self._field("alpha") < INVISIBLE)
        if count := int(np.count_nonzero(faded)):
            self._fills.transpose(0, 1, 3, 2)[faded] = 0.0
            self._wasted += count
        return self.copy() if count and self._wasted * TILE_BYTES > 2 * self.nbytes else self


class Feedback(NamedTuple):
    """What scramble leaves for the next frame. Each frame makes a new one, so snapshots can share it."""

    pixels: NDArray[np.int32]
    refresh_due: float
    """The fraction of a refresh that has not been applied yet."""


@dataclass
class RetainedState:
    """Everything that a renderer carries from one frame to the next."""

    canvas: RetainedBands | DisplayList | None = None
    """A scene that wipes the canvas stands in for its pixels, until another frame is drawn over it."""
    trails: dict[TrailKey, TrailBands] = field(default_factory=dict)
    feedback: Feedback | None = None

    def copy(self) -> "RetainedState":
        canvas = self.canvas.copy() if isinstance(self.canvas, RetainedBands) else self.canvas
        return RetainedState(canvas, {key: trail.copy() for key, trail in self.trails.items()}, self.feedback)

    @property
    def nbytes(self) -> int:
        size = sum(trail.nbytes for trail in self.trails.values())
        size += self.feedback.pixels.nbytes if self.feedback else 0
        if isinstance(self.canvas, DisplayList):
            return size + self.canvas.commands.nbytes + self.canvas.numbers.nbytes
        return size + (self.canvas.memory.nbytes if self.canvas else 0)
