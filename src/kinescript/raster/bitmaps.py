"""Mipmaps: copies of a bitmap, stored by columns, each made when it is first drawn at about that size."""

from itertools import count
from threading import Lock
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.abi.resources import MIP_LEVELS, MIP_PADDING, MIP_STEPS, Mip, Texture
from kinescript.raster.memory import address, location
from kinescript.scene.resources import Bitmap

KEYS_PER_TEXTURE = MIP_LEVELS * MIP_LEVELS
BUDGET_IN_BITMAPS = 3
"""All of a bitmap's uniformly scaled mips fit in this. Only many different aspect ratios can overflow it."""
SMALLEST_BUDGET = 1 << 20
REDUCING_GAP = 3.0
"""A bitmap is box-filtered down to this many times a mip's size before the slower filter is applied."""

_serials = count(1)
_by_bitmap: WeakKeyDictionary[Bitmap, "Mipmap"] = WeakKeyDictionary()
_by_serial: WeakValueDictionary[int, "Mipmap"] = WeakValueDictionary()
_lock = Lock()


class Mipmap:
    """The mips of one bitmap. They are only ever added to, so kernels can read them while this object is alive."""

    def __init__(self, bitmap: Bitmap) -> None:
        self._pixels = bitmap.pixels
        self._made: list[tuple[Mip, NDArray[np.uint32]]] = []
        height, width, _ = bitmap.pixels.shape
        serial = next(_serials)
        self._texture = Texture(key=serial * KEYS_PER_TEXTURE, width=width, height=height, opaque=bitmap.opaque)
        self.address = location(self._texture)
        self.room = max(BUDGET_IN_BITMAPS * bitmap.pixels.nbytes, SMALLEST_BUDGET)
        _by_serial[serial] = self

    def add(self, index: int) -> None:
        if self._texture.mips[index]:
            return
        pixels = self._shrunk(*divmod(index, MIP_LEVELS)).view(np.uint32)[:, :, 0]
        height, width = pixels.shape
        memory = np.zeros((width + 1) * (height + 1) + MIP_PADDING, np.uint32)
        columns = memory[:-MIP_PADDING].reshape(width + 1, height + 1)
        columns[:-1, :-1] = pixels.T
        columns[-1], columns[:, -1] = columns[-2], columns[:, -2]
        columns[-1, -1] = columns[-2, -2]
        mip = Mip(pixels=address(memory), width=width, height=height, stride=height + 1)
        self._made.append((mip, memory))
        self._texture.mips[index] = location(mip)
        self.room -= memory.nbytes

    def _shrunk(self, level_x: int, level_y: int) -> NDArray[np.uint8]:
        if not level_x and not level_y:
            return self._pixels
        from kinescript.media.images.resample import shrink

        height, width, _ = self._pixels.shape
        size = max(round(width / 2 ** (level_x / MIP_STEPS)), 1), max(round(height / 2 ** (level_y / MIP_STEPS)), 1)
        return shrink(self._pixels, *size, REDUCING_GAP)


def mips_of(bitmap: Bitmap) -> Mipmap:
    """Return a bitmap's mipmap, which lives as long as the bitmap unless it outgrows its budget."""
    with _lock:
        mips = _by_bitmap.get(bitmap)
        if mips is None or mips.room < 0:
            mips = _by_bitmap[bitmap] = Mipmap(bitmap)
        return mips


def provide_mip(key: int) -> None:
    serial, index = divmod(key, KEYS_PER_TEXTURE)
    with _lock:
        _by_serial[serial].add(index)
