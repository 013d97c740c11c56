"""Pixels that last from one frame to the next: the kept canvas, layers' trails and scramble's history."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.band_layout import band_size
from kinescript.raster.layout import tiles_in
from kinescript.raster.structs import address, aligned
from kinescript.scene.display_list import DisplayList

TrailKey = tuple[int, int]
"""A layer's identity, and how many times it has been drawn already in the frame."""


class Store:
    """A canvas's bands, in the form in which they are painted. It starts transparent."""

    def __init__(self, width: int, height: int) -> None:
        self._size = width, height
        self.memory = aligned(tiles_in(height) * band_size(tiles_in(width)), zeroed=True)
        self.address = address(self.memory)

    def copy(self) -> "Store":
        copy = Store(*self._size)
        copy.memory[:] = self.memory
        return copy


class Feedback(NamedTuple):
    """What scramble leaves for the next frame. Each frame makes a new one, so snapshots can share it."""

    pixels: NDArray[np.int32]
    refresh_due: float
    """The fraction of a refresh that has not been applied yet."""


@dataclass
class Kept:
    """All of a renderer's state."""

    canvas: Store | DisplayList | None = None
    """A scene that starts afresh stands for its pixels, until a frame is drawn over them."""
    trails: dict[TrailKey, Store] = field(default_factory=dict)
    feedback: Feedback | None = None

    def copy(self) -> "Kept":
        canvas = self.canvas.copy() if isinstance(self.canvas, Store) else self.canvas
        return Kept(canvas, {key: trail.copy() for key, trail in self.trails.items()}, self.feedback)

    @property
    def nbytes(self) -> int:
        size = sum(trail.memory.nbytes for trail in self.trails.values())
        size += self.feedback.pixels.nbytes if self.feedback else 0
        if isinstance(self.canvas, DisplayList):
            return size + self.canvas.rows.nbytes + self.canvas.numbers.nbytes
        return size + (self.canvas.memory.nbytes if self.canvas else 0)
