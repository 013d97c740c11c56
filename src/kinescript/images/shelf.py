"""The images that one script has loaded, under a budget."""

from pathlib import Path

from kinescript.images.decode import read_bitmap
from kinescript.memo import Memo
from kinescript.scene.resources import Bitmap

TOTAL_PIXELS = 250_000_000
"""A gigabyte, decoded."""

_recent: Memo[Bitmap] = Memo(budget=256 << 20)
"""Outlives scripts, so that a live edit does not decode every photograph again."""


class Shelf:
    def __init__(self, room: int = TOTAL_PIXELS) -> None:
        self._room = room
        self._bitmaps: dict[Path, Bitmap] = {}

    def read(self, path: Path) -> Bitmap:
        if path not in self._bitmaps:
            status = path.stat()
            version = (path, status.st_mtime_ns, status.st_ctime_ns, status.st_size)
            bitmap = _recent.get(version)
            if bitmap is None or _pixel_count(bitmap) > self._room:
                bitmap = read_bitmap(path, self._room)
                _recent.put(version, bitmap, bitmap.pixels.nbytes)
            self._room -= _pixel_count(bitmap)
            self._bitmaps[path] = bitmap
        return self._bitmaps[path]


def _pixel_count(bitmap: Bitmap) -> int:
    return bitmap.pixels.size // 4
