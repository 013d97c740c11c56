"""Gives any frame of any footage, and meanwhile prepares on other threads the frames that are likely to come next."""

import atexit
import os
from bisect import bisect_right
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Lock
from typing import TypeAlias

import av
import numpy as np
from numpy.typing import NDArray

from kinescript.media.video.convert import Converter, format_of, orientation
from kinescript.media.video.decoders import Frames, frames_from, unreadable
from kinescript.media.video.footage import Footage

Size: TypeAlias = tuple[int, int]
Pixels: TypeAlias = NDArray[np.uint8]

AHEAD = 3
LONGEST_STEP = 16
"""A request within this many frames of a reader's last one continues its playback. Any other is a seek."""
RECENT_PIXELS = 32_000_000
"""A reader keeps its latest decoded frames up to this many pixels, which serves short steps backwards."""
MOST_READERS, MOST_PER_FILE, MOST_CONVERTERS = 32, 4, 4


class Reader:
    """One position in some footage. Only its own thread touches the decoder."""

    def __init__(self, footage: Footage) -> None:
        self.footage = footage
        self.last: int | None = None
        """The frame that was last asked for."""
        self._thread = ThreadPoolExecutor(1, "video")
        self._ahead: dict[tuple[int, Size], Future[Pixels]] = {}
        self._frames: Frames | None = None
        self._recent: dict[int, av.VideoFrame] = {}
        """The latest frames that the decoder gave, in order."""
        self._room = max(RECENT_PIXELS // (footage.width * footage.height), 2)
        self._converters: dict[object, Converter] = {}

    def request(self, index: int, size: Size) -> Future[Pixels]:
        """Ask for a frame and, if this looks like playback, for those that would follow at the same pace."""
        step = 0 if self.last is None else index - self.last
        wanted = [(index, size)]
        if 0 < step <= LONGEST_STEP:
            wanted += [(later, size) for later in range(index + step, len(self.footage.starts), step)[:AHEAD]]
        elif step == 0:  # The frame is being drawn at a second size, or again.
            wanted += list(self._ahead)[-AHEAD - 1 :]
        for key in self._ahead.keys() - wanted:
            self._ahead.pop(key).cancel()
        for key in wanted:
            if key not in self._ahead:
                self._ahead[key] = self._thread.submit(self._pixels, *key)
        self.last = index
        return self._ahead.pop((index, size))

    def _pixels(self, index: int, size: Size) -> Pixels:
        frame = self._frame(index)
        key = size, format_of(frame)
        try:
            if key not in self._converters:
                if len(self._converters) >= MOST_CONVERTERS:
                    self._converters.clear()
                self._converters[key] = Converter(frame, orientation(frame), size, self.footage.kind == "video")
            return self._converters[key].convert(frame)
        except av.FFmpegError as error:
            raise unreadable(self.footage.files[0], "its pixels cannot be converted", "convert it to H.264") from error

    def _frame(self, index: int) -> av.VideoFrame:
        """Return the last frame at or before an index. A packet may give none, and then the one before it stays."""
        recent, keyframes = self._recent, self.footage.keyframes
        keyframe = keyframes[bisect_right(keyframes, index) - 1]
        if self._frames is None or not recent or index < min(recent) or keyframe > max(recent) + 1:
            recent.clear()
            self._frames = frames_from(self.footage, index)
        frames, self._frames = self._frames, None  # After an error, the next request starts afresh.
        while (not recent or max(recent) < index) and (following := next(frames, None)):
            recent[following[0]] = following[1]
            if len(recent) > min(self._room, 4 * LONGEST_STEP):
                del recent[min(recent)]
        self._frames = frames
        if not recent:
            raise unreadable(self.footage.files[0], "it has changed, or is damaged")
        return recent[max((found for found in recent if found <= index), default=min(recent))]


_readers: dict[int, list[Reader]] = defaultdict(list)
"""The readers of each process, the latest used last. A forked child must not touch its parent's, which lack threads."""
_lock = Lock()


@atexit.register
def _close_readers() -> None:
    """Close the decoders while the modules that they use still exist."""
    _readers.pop(os.getpid(), None)


def read_frame(footage: Footage, index: int, size: Size) -> Pixels:
    with _lock:
        pixels = _reader_for(footage, index).request(index, size)
    return pixels.result()


def _reader_for(footage: Footage, index: int) -> Reader:
    """Choose the nearest reader. A file may have several, so that it can be shown at several times at once."""

    def distance(reader: Reader) -> int:
        step = index - (reader.last or 0)
        return step if step >= 0 else -2 * step

    readers = _readers[os.getpid()]
    own = [reader for reader in readers if reader.footage.version == footage.version]
    reader = min(own, key=distance, default=None)
    if reader is None or distance(reader) > LONGEST_STEP:
        reader = own[0] if len(own) >= MOST_PER_FILE else Reader(footage)
    readers[:] = [*(other for other in readers if other is not reader), reader][-MOST_READERS:]
    return reader
