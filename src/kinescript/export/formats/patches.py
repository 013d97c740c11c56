"""The base of GIF and WebP, which store for each frame only the box in which it differs from the one before."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinescript.export.pipeline import map_on_threads
from kinescript.export.writer import Writer
from kinescript.playback.frame import Frame
from kinescript.playback.painter import Pixels


class Patch(NamedTuple):
    """The changed box of a frame. Its corner is at even coordinates, as WebP needs, and it is never empty."""

    left: int
    top: int
    pixels: Pixels
    changed: NDArray[np.bool_]


def patch_between(before: Pixels | None, after: Pixels) -> Patch:
    if before is None:
        return Patch(0, 0, after, np.ones(after.shape[:2], np.bool_))
    changed = (before.view(np.uint32) != after.view(np.uint32))[..., 0]
    top, bottom = _extent(changed.any(axis=1))
    left, right = _extent(changed[top:bottom].any(axis=0))
    return Patch(left, top, after[top:bottom, left:right], changed[top:bottom, left:right])


def _extent(marks: NDArray[np.bool_] | np.bool_) -> tuple[int, int]:
    found = np.flatnonzero(marks)
    return (int(found[0]) & ~1, int(found[-1]) + 1) if found.size else (0, 1)


class PatchWriter(Writer[tuple[Pixels | None, Pixels]]):
    """A patch depends on two frames and nothing else, so threads and workers tick change the result."""

    needs_previous_frame = True
    _last: Pixels | None = None

    @abstractmethod
    def encode_patch(self, patch: Patch) -> bytes: ...

    def capture(self, frame: Frame) -> tuple[Pixels | None, Pixels]:
        before, self._last = self._last, self.pixels_of(frame)
        return before, self._last

    def encode(self, pictures: Iterable[tuple[Pixels | None, Pixels]]) -> Iterator[bytes]:
        return map_on_threads(lambda pair: self.encode_patch(patch_between(*pair)), pictures, self.spec.threads)
