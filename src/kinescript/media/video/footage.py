"""What is known of a video without decoding it. This module imports no decoder, so a script can play without one."""

import zlib
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from kinescript.base import replay
from kinescript.base.diagnostics import Fault, ScriptError, Span
from kinescript.base.memo import Memo
from kinescript.scene.resources import VideoFrame

MAX_PAGE_PIXELS = 60_000_000
"""All the frames of one video in a web page may have this many pixels, such as 15 seconds at 480 by 270."""

_probed: "Memo[Footage]" = Memo(budget=2_000_000)
"""This cache outlives scripts, so that a live edit does not read every video through again. It counts frames."""


@dataclass(frozen=True, eq=False)
class Footage:
    kind: Literal["video", "webp", "sequence"]
    files: tuple[Path, ...]
    """One file, or one for each frame of a sequence."""
    version: object
    """It differs once a file has changed."""
    width: int
    height: int
    """The size as shown: upright, with square pixels."""
    opaque: bool
    starts: Sequence[float]
    """When each frame begins, in seconds from the first."""
    duration: float
    has_sound: bool = False
    stamps: Sequence[int] = ()
    """Each frame's timestamp, in the file's own units."""
    keyframes: Sequence[int] = (0,)
    """The frames at which decoding can start."""
    tolerance: float = 1e-9
    """A frame shows this many seconds early, since its timestamp was rounded. Matroska's are in milliseconds."""
    packed: Sequence[bytes] = ()
    """In a web page, which has no decoder, these are all the frames' pixels, compressed."""
    span: Span | None = field(default=None, repr=False)
    """Where the script opened it, for damage that only painting finds."""

    def frame_at(self, seconds: float) -> VideoFrame:
        """Return the frame whose timestamps cover a time, or else the first or the last."""
        index = max(bisect_right(self.starts, seconds + self.tolerance) - 1, 0)
        return VideoFrame(self.files[index if self.kind == "sequence" else 0], self.version, index, self)

    def pixels(self, index: int, width: int, height: int) -> NDArray[np.uint8]:
        if self.packed:
            from kinescript.media.images.resample import shrink

            whole = np.frombuffer(zlib.decompress(self.packed[index]), np.uint8).reshape(self.height, self.width, 4)
            return whole if (width, height) == (self.width, self.height) else shrink(whole, width, height, 2.0)
        from kinescript.media.video.reader import read_frame

        try:
            return read_frame(self, index, (width, height))
        except Fault as fault:
            if self.span is None:
                raise
            raise ScriptError(self.span, fault.message, fault.hint) from fault


def for_any_host(footage: Footage) -> Footage:
    """Return footage with its frames packed into it, if a web page is being exported or is playing."""

    def pack() -> list[bytes]:
        if len(footage.starts) * footage.width * footage.height > MAX_PAGE_PIXELS:
            message = f"a video of more than {MAX_PAGE_PIXELS:,} pixels in all cannot work in a web page"
            raise Fault(message, "make it shorter or smaller, or export a video instead")
        frames = (footage.pixels(index, footage.width, footage.height) for index in range(len(footage.starts)))
        return [zlib.compress(pixels.tobytes(), 1) for pixels in frames]

    if replay.tape is None:
        return footage
    return replace(footage, packed=replay.replayed("a video's frames", footage.files, pack))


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
