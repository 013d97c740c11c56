"""Mipmaps: copies of a bitmap, stored by columns, each made when it is first drawn at about that size."""

from collections.abc import Callable
from functools import partial
from itertools import count
from threading import Lock
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from kinescript.base.memo import Memo
from kinescript.raster.abi.resources import MIP_LEVELS, MIP_PADDING, MIP_STEPS, Mip, Texture
from kinescript.raster.memory import address, location
from kinescript.scene.resources import Bitmap, VideoFrame

KEYS_PER_TEXTURE = MIP_LEVELS * MIP_LEVELS
BUDGET_IN_BITMAPS = 3
"""All of a bitmap's uniformly scaled mips fit in this. Only many different aspect ratios can overflow it."""
SMALLEST_BUDGET = 1 << 20
REDUCING_GAP = 3.0
"""A bitmap is box-filtered down to this many times a mip's size before the slower filter is applied."""
VIDEO_PIXELS = 16_000_000
"""The latest frames of video keep their mips up to this many pixels, since one frame is often painted several times."""

_serials = count(1)
_by_bitmap: WeakKeyDictionary[Bitmap, "Mipmap"] = WeakKeyDictionary()
_by_frame: Memo["Mipmap"] = Memo(budget=VIDEO_PIXELS)
_by_serial: WeakValueDictionary[int, "Mipmap"] = WeakValueDictionary()
_lock = Lock()


class Mipmap:
    """The mips of one bitmap. They are only ever added to, so kernels can read them while this object is alive."""

    def __init__(self, width: int, height: int, opaque: bool, at_size: Callable[[int, int], NDArray[np.uint8]]) -> None:
        self._size, self._at_size = (width, height), at_size
        self._made: list[tuple[Mip, NDArray[np.uint32]]] = []
        serial = next(_serials)
        self._texture = Texture(key=serial * KEYS_PER_TEXTURE, width=width, height=height, opaque=opaque)
        self.address = location(self._texture)
        self.room = max(BUDGET_IN_BITMAPS * 4 * width * height, SMALLEST_BUDGET)
        _by_serial[serial] = self

    def add(self, index: int) -> None:
        if self._texture.mips[index]:
            return
        levels = zip(self._size, divmod(index, MIP_LEVELS), strict=True)
        width, height = (max(round(side / 2 ** (level / MIP_STEPS)), 1) for side, level in levels)
        pixels = self._at_size(width, height).view(np.uint32)[:, :, 0]
        memory = np.zeros((width + 1) * (height + 1) + MIP_PADDING, np.uint32)
        columns = memory[:-MIP_PADDING].reshape(width + 1, height + 1)
        columns[:-1, :-1] = pixels.T
        columns[-1], columns[:, -1] = columns[-2], columns[:, -2]
        columns[-1, -1] = columns[-2, -2]
        mip = Mip(pixels=address(memory), width=width, height=height, stride=height + 1)
        self._made.append((mip, memory))
        self._texture.mips[index] = location(mip)
        self.room -= memory.nbytes


def _shrunk(pixels: NDArray[np.uint8], width: int, height: int) -> NDArray[np.uint8]:
    if pixels.shape[:2] == (height, width):
        return pixels
    from kinescript.media.images.resample import shrink

    return shrink(pixels, width, height, REDUCING_GAP)


def mips_of(picture: Bitmap | VideoFrame) -> Mipmap:
    """Return a picture's mipmap. A bitmap's lives as long as the bitmap, unless it outgrows its budget."""
    with _lock:
        if isinstance(picture, VideoFrame):
            source = picture.source
            mips = _by_frame.get(picture)
            if mips is None or mips.room < 0:
                mips = Mipmap(source.width, source.height, source.opaque, partial(source.pixels, picture.index))
                _by_frame.put(picture, mips, min(max(source.width * source.height, 1 << 16), VIDEO_PIXELS // 2))
            return mips
        mips = _by_bitmap.get(picture)
        if mips is None or mips.room < 0:
            height, width, _ = picture.pixels.shape
            mips = _by_bitmap[picture] = Mipmap(width, height, picture.opaque, partial(_shrunk, picture.pixels))
        return mips


def provide_mip(key: int) -> None:
    serial, index = divmod(key, KEYS_PER_TEXTURE)
    with _lock:
        _by_serial[serial].add(index)
