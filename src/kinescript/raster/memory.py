"""Allocates memory for kernels, and takes the addresses that they are given."""

import ctypes
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.abi.structs import CACHE_LINE

_NO_BYTES = ctypes.c_char * 0


def address(array: NDArray[Any]) -> Any:
    """Return an array's address, for a `Pointer` field. The caller must keep the array alive."""
    if array.flags.writeable:  # This way takes a third of the time, which a light frame notices.
        return ctypes.addressof(_NO_BYTES.from_buffer(array))  # type: ignore[arg-type]
    return array.ctypes.data


def location(record: ctypes.Structure | ctypes.Array[Any] | ctypes.c_int64) -> Any:
    """Return a struct's address, for a `Ref` field. The caller must keep the struct alive."""
    return ctypes.addressof(record)


def aligned(size: int, zeroed: bool = False) -> NDArray[np.uint8]:
    """Allocate bytes that start on a cache line. Their pages cost nothing until they are touched."""
    memory = (np.zeros if zeroed else np.empty)(size + CACHE_LINE, np.uint8)
    start = -address(memory) % CACHE_LINE
    return memory[start : start + size]


class MemoryBlock:
    """A block of working memory for kernels, which grows on demand."""

    def __init__(self, size: int = 0, zeroed: bool = False) -> None:
        self._zeroed = zeroed
        self.size = -1
        self.reserve(size)

    def reserve(self, size: int) -> Any:
        """Return the address of at least `size` bytes. If the block has to grow, its contents are lost."""
        if size > self.size:
            self._memory = aligned(size, self._zeroed)
            self.size, self._address = size, address(self._memory)
        return self._address

    def floats(self, shape: tuple[int, ...]) -> NDArray[np.float32]:
        """Return the block as an array of floats, which keeps its memory even if the block later grows."""
        self.reserve(prod(shape) * ctypes.sizeof(ctypes.c_float))
        return np.ndarray(shape, np.float32, self._memory)
