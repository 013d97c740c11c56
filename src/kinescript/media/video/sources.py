"""Videos as scripts hold them. This module imports no decoder until one is needed, so a web page can load it."""

import zlib
from bisect import bisect_right
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kinescript.base import replay
from kinescript.base.diagnostics import Fault, ScriptError, Span
from kinescript.base.memo import Memo
from kinescript.media.video.footage import Footage
from kinescript.scene.resources import VideoFrame

MAX_PAGE_PIXELS = 60_000_000
"""All the frames of one video in a web page may have this many pixels, such as 15 seconds at 480 by 270."""
REDUCING_GAP = 2.0

_probed: Memo[Footage] = Memo(budget=2_000_000)
"""This cache outlives scripts, so that a live edit does not read every video through again. It counts frames."""


class VideoSource:
    """Footage as a `FrameSource`. `span` is where the script opened it, for damage that only painting finds."""

    def __init__(self, footage: Footage, span: Span | None) -> None:
        self.footage, self._span = footage, span
        self.width, self.height, self.opaque = footage.width, footage.height, footage.opaque
        self._packed: list[bytes] = []
        """A web page has no decoder, so it carries every frame's pixels, compressed."""
        if replay.tape:
            self._packed = replay.replayed("a video's frames", footage.files, self._pack)

    def frame_at(self, seconds: float) -> VideoFrame:
        """Return the frame whose timestamps cover a time, or else the first or the last."""
        footage = self.footage
        index = max(bisect_right(footage.starts, seconds + footage.tolerance) - 1, 0)
        return VideoFrame(footage.files[index if footage.kind == "sequence" else 0], footage.version, index, self)

    def pixels(self, index: int, width: int, height: int) -> NDArray[np.uint8]:
        if self._packed:
            from kinescript.media.images.resample import shrink

            whole = np.frombuffer(zlib.decompress(self._packed[index]), np.uint8).reshape(self.height, self.width, 4)
            is_whole = (width, height) == (self.width, self.height)
            return whole if is_whole else shrink(whole, width, height, REDUCING_GAP)
        from kinescript.media.video.reader import read_frame

        try:
            return read_frame(self.footage, index, (width, height))
        except Fault as fault:
            if self._span is None:
                raise
            raise ScriptError(self._span, fault.message, fault.hint) from fault

    def _pack(self) -> list[bytes]:
        count = len(self.footage.starts)
        if count * self.width * self.height > MAX_PAGE_PIXELS:
            message = f"a video of more than {MAX_PAGE_PIXELS:,} pixels in all cannot work in a web page"
            raise Fault(message, "make it shorter or smaller, or export a video instead")
        return [zlib.compress(self.pixels(index, self.width, self.height).tobytes(), 1) for index in range(count)]


def version_of(path: Path) -> tuple[Path, int, int, int]:
    status = path.stat()
    return path, status.st_mtime_ns, status.st_ctime_ns, status.st_size


def open_footage(path: Path) -> Footage:
    """Return the footage of a video file or an animated picture."""

    def probe() -> Footage:
        from kinescript.media.video.probe import probe_file

        return probe_file(path)

    version = version_of(path)
    footage = replay.replayed("a video", path, lambda: _probed.get(version) or probe())
    return _probed.put(version, replace(footage, files=(path,), version=version), len(footage.starts) + 1000)


def open_sequence(files: dict[int, Path], fps: float, size: tuple[int, int]) -> Footage:
    """Return the footage of pictures by their numbers. Where a number is missing, the picture before it stays."""
    numbers = sorted(files)
    paths = tuple(files[number] for number in numbers)
    starts = [(number - numbers[0]) / fps for number in numbers]
    opaque = paths[0].suffix.lower() in (".jpg", ".jpeg")
    version = hash(tuple(map(version_of, paths)))
    return Footage("sequence", paths, version, *size, opaque, starts, starts[-1] + 1 / fps, keyframes=range(len(paths)))
