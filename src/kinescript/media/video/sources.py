"""Videos as scripts hold them. This module imports no decoder until one is needed, so a web page can load it."""

from bisect import bisect_right
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kinescript.base import replay
from kinescript.base.diagnostics import Fault, ScriptError, Span
from kinescript.base.files import file_version
from kinescript.base.memo import Memo
from kinescript.media.video.footage import Footage
from kinescript.scene.resources import VideoFrame

_probed: Memo[Footage] = Memo(budget=2_000_000)
"""This cache outlives scripts, so that a live edit does not read every video through again. It counts frames."""


class VideoSource:
    """Footage as a `FrameSource`. `span` is where the script opened it, for damage that only painting finds."""

    def __init__(self, footage: Footage, span: Span | None) -> None:
        self.footage, self.span = footage, span
        self.width, self.height, self.opaque = footage.width, footage.height, footage.opaque

    def frame_at(self, seconds: float) -> VideoFrame:
        """Return the frame whose timestamps cover a time, or else the first or the last."""
        footage = self.footage
        index = max(bisect_right(footage.starts, seconds + footage.tolerance) - 1, 0)
        return VideoFrame(footage.files[index if footage.kind == "sequence" else 0], footage.version, index, self)

    def pixels(self, index: int, width: int, height: int) -> NDArray[np.uint8]:
        from kinescript.media.video.reader import read_frame

        try:
            return read_frame(self.footage, index, (width, height))
        except Fault as fault:
            if self.span is None:
                raise
            raise ScriptError(self.span, fault.message, fault.hint) from None


def open_footage(path: Path) -> Footage:
    """Return the footage of a video file or an animated picture."""

    def probe() -> Footage:
        from kinescript.media.video.probe import probe_file

        return probe_file(path)

    version = path, file_version(path)
    footage = replay.replayed("a video", path, lambda: _probed.get(version) or probe())
    return _probed.put(version, replace(footage, files=(path,), version=version), len(footage.starts) + 1000)


def open_sequence(files: dict[int, Path], fps: float, size: tuple[int, int]) -> Footage:
    """Return the footage of pictures by their numbers. Where a number is missing, the picture before it stays."""
    numbers = sorted(files)
    paths = tuple(files[number] for number in numbers)
    starts = [(number - numbers[0]) / fps for number in numbers]
    opaque = paths[0].suffix.lower() in (".jpg", ".jpeg")
    version = hash((paths, *map(file_version, paths)))
    return Footage("sequence", paths, version, *size, opaque, starts, starts[-1] + 1 / fps, keyframes=range(len(paths)))
