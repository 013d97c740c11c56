"""Caches decoded images, and limits how many pixels one frame may use.

The images of the current and previous runs are always held. Others stay in a cache that all scripts share, and an image
that has to be decoded twice, as in a looping sequence, moves to a larger cache of the script's own.
"""

from pathlib import Path

from kinescript.base.diagnostics import Fault
from kinescript.base.files import file_version
from kinescript.base.memo import Memo
from kinescript.media.images.decode import read_bitmap, read_size
from kinescript.scene.resources import Bitmap, ImageFile

FRAME_PIXELS = 250_000_000
"""The images of one frame may have this many pixels, which is a gigabyte when decoded."""

_recent: Memo[Bitmap] = Memo(budget=256 << 20)
"""This cache outlives scripts, so that a live edit does not decode every photograph again."""


def open_image(path: Path) -> ImageFile:
    return ImageFile(path, file_version(path), *read_size(path))


class ImageCache:
    def __init__(self, frame_pixels: int = FRAME_PIXELS) -> None:
        self._frame_pixels = self._room = frame_pixels
        self._run = -1
        self._shown: dict[ImageFile, Bitmap] = {}
        self._shown_before: dict[ImageFile, Bitmap] = {}
        self._decoded: set[ImageFile] = set()
        self._recurring: Memo[Bitmap] = Memo(budget=4 * frame_pixels)
        """The images that were needed again after `_recent` evicted them. A slideshow never fills this."""

    def show(self, file: ImageFile, run: int) -> Bitmap:
        """Return an image's pixels, and count them towards the limit of the run with the number `run`."""
        if run != self._run:
            self._run, self._room = run, self._frame_pixels
            self._shown_before, self._shown = self._shown, {}
        bitmap = self._shown.get(file)
        if bitmap is None:
            if file.width * file.height > self._room:
                message = f'with "{file.path.name}", the images of one frame exceed {self._frame_pixels:,} pixels'
                raise Fault(message, "scale them down to their size on screen")
            bitmap = self._shown_before.get(file) or self._recurring.get(file) or _recent.get(file)
            bitmap = self._shown[file] = bitmap or self._decode(file)
            self._room -= file.width * file.height
        return bitmap

    def _decode(self, file: ImageFile) -> Bitmap:
        try:
            bitmap = read_bitmap(file.path, file.is_data)
        except OSError as error:
            raise Fault(f'cannot read "{file.path.name}": {error.strerror or error}') from error
        cache = self._recurring if file in self._decoded else _recent
        self._decoded.add(file)
        return cache.put(file, bitmap, bitmap.pixels.nbytes)
