"""The memory behind the pools that native code allocates from; see `llvm.builder`."""

from array import array
from typing import Any

import numpy as np

from kinescript.jit.errors import Bailout
from kinescript.jit.llvm.builder import MAX_POOLS
from kinescript.jit.marshal.handles import HandleTable

FIRST_POOL_BYTES = 1 << 20
MAX_POOL_BYTES = 400_000_000


class PoolMemory:
    """One player's pools and handles. They are kept from entry to entry, because fresh pages are slow.

    Pool 0 is the display list's own memory. Any other pool is grown when it runs out, and the region is then run again.
    """

    def __init__(self) -> None:
        self.objects = HandleTable()
        self.ends = array("Q", bytes(24 * MAX_POOLS))
        """The array that the code knows as `%pools`: the next free address, the end and the start of each."""
        self.address = self.ends.buffer_info()[0]
        self._buffers: dict[int, Any] = {}

    def grow(self, pool: int) -> None:
        size = len(self._buffers.get(pool, ()))
        if size >= MAX_POOL_BYTES:
            raise Bailout("it makes too many arrays")
        buffer = self._buffers[pool] = np.empty(min(max(FIRST_POOL_BYTES, 4 * size), MAX_POOL_BYTES), np.uint8)
        self.use(pool, buffer.ctypes.data, len(buffer))

    def use(self, pool: int, start: int, size: int) -> None:
        """Point a pool at some memory, and empty it."""
        ends = self.ends
        ends[3 * pool] = ends[3 * pool + 2] = start
        ends[3 * pool + 1] = start + size

    def filled(self, pool: int) -> tuple[int, int]:
        """Return a pool's address, and how many of its bytes are taken."""
        start = self.ends[3 * pool + 2]
        return start, self.ends[3 * pool] - start
