"""Pools of large buffers. They are reused from frame to frame, because fresh memory costs a page fault every 4 kB."""

import weakref
from math import prod

import numpy as np
from numpy.typing import NDArray

from kinescript.base.diagnostics import Fault
from kinescript.raster.abi.geometry import tiles_in
from kinescript.raster.abi.passes import NOT_FLAT
from kinescript.raster.abi.structs import LANES
from kinescript.raster.memory import address, aligned

SPARE_FRAMES = 8
SEED_STEP = 0x278DDE6E5FD29F05
"""The step between seeds is large, so that two seeds never differ by as little as two serial numbers do."""
SURFACE_BUDGET = 1 << 30
SURFACE_BUDGET_IN_CANVASES = 6
SURFACE_PIXEL_SIZE = 16

FloatArray = NDArray[np.float32]


class FrameBuffer:
    """A frame's RGBA bytes, and what is known about each tile, so that an unchanged one is not written again."""

    def __init__(self, width: int, height: int) -> None:
        self._shape = (height, width, 4)
        self._memory = aligned(prod(self._shape))
        self._flat_colors = np.full((tiles_in(height), tiles_in(tiles_in(width)), LANES), NOT_FLAT, np.int32)
        self._fingerprints = np.zeros((tiles_in(height), tiles_in(width) + 1), np.int64)
        self._bytes = self._memory.data.toreadonly()
        self._lease: weakref.ref[NDArray[np.uint8]] | None = None
        self._conditions: object = None
        self._seed = 0
        self.pixels, self.flat_colors = address(self._memory), address(self._flat_colors)
        self.fingerprints = address(self._fingerprints)
        self.is_comparable = False
        """Whether the buffer had valid fingerprints when it was last painted."""

    def seed(self, conditions: object) -> int:
        """Return the fingerprint of an empty tile, which changes with `conditions`. Call this before painting.

        `conditions` is whatever the pixels depend on besides the shapes, or None if the pass has no fingerprints.
        """
        self.is_comparable = conditions is not None and self._conditions is not None
        if conditions != self._conditions:
            self._conditions, self._seed = conditions, (self._seed + SEED_STEP) % 2**62
        return self._seed

    @property
    def is_free(self) -> bool:
        return self._lease is None or self._lease() is None

    def lend(self) -> NDArray[np.uint8]:
        """Return the pixels, read-only. The buffer is in use for as long as they, or any view of them, exist."""
        lease = np.frombuffer(self._bytes, np.uint8)
        self._lease = weakref.ref(lease)
        return lease.reshape(self._shape)


class FrameBufferPool:
    """Hands out a frame buffer whose pixels nobody holds any longer."""

    def __init__(self, width: int, height: int) -> None:
        self._size = width, height
        self._outputs: list[FrameBuffer] = []

    def take(self) -> FrameBuffer:
        for output in self._outputs:
            if output.is_free:
                return output
        self._outputs = [*self._outputs[1 - SPARE_FRAMES :], FrameBuffer(*self._size)]
        return self._outputs[-1]


class SurfacePool:
    """Hands out memory for a frame's layers and shadows, within a budget, reusing the last frame's."""

    def __init__(self, width: int, height: int) -> None:
        self._budget = max(SURFACE_BUDGET, SURFACE_BUDGET_IN_CANVASES * width * height * SURFACE_PIXEL_SIZE)
        self._blocks: list[NDArray[np.uint8]] = []
        self._taken = self._spent = 0

    def restart(self) -> None:
        """Take back all the memory that was handed out."""
        del self._blocks[self._taken :]
        self._taken = self._spent = 0

    def spend(self, size: int) -> None:
        self._spent += size
        if self._spent > self._budget:
            raise Fault(
                f"this frame's layers and shadows need more than {self._budget >> 20:,} MB",
                "put many things in one `layer` or `shadow`, rather than each in its own",
            )

    def take(self, count: int) -> FloatArray:
        """Return `count` uninitialised floats."""
        size = count * 4
        self.spend(size)
        if self._taken == len(self._blocks):
            self._blocks.append(aligned(size))
        elif not size <= len(self._blocks[self._taken]) <= 4 * size:
            self._blocks[self._taken] = aligned(size + size // 4)
        self._taken += 1
        return np.ndarray(count, np.float32, self._blocks[self._taken - 1])
