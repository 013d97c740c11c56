"""The pixels that are retained from one frame to the next: the kept canvas, layers' trails and scramble's history."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.abi.bands import band_size
from kinescript.raster.abi.geometry import tiles_in
from kinescript.raster.memory import address, aligned
from kinescript.scene.display_list import DisplayList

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
    trails: dict[TrailKey, RetainedBands] = field(default_factory=dict)
    feedback: Feedback | None = None

    def copy(self) -> "RetainedState":
        canvas = self.canvas.copy() if isinstance(self.canvas, RetainedBands) else self.canvas
        return RetainedState(canvas, {key: trail.copy() for key, trail in self.trails.items()}, self.feedback)

    @property
    def nbytes(self) -> int:
        size = sum(trail.memory.nbytes for trail in self.trails.values())
        size += self.feedback.pixels.nbytes if self.feedback else 0
        if isinstance(self.canvas, DisplayList):
            return size + self.canvas.commands.nbytes + self.canvas.numbers.nbytes
        return size + (self.canvas.memory.nbytes if self.canvas else 0)
