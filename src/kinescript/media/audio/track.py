"""One sound file's analysis. Each part is worked out when it is first asked for, and once in a process."""

import os
from functools import cached_property
from pathlib import Path

from kinescript.base.memo import Memo
from kinescript.media.audio.beats import Beats
from kinescript.media.audio.decode import decode, unreadable
from kinescript.media.audio.onsets import Onsets, find_onsets
from kinescript.media.audio.signal import Floats, Signal
from kinescript.media.audio.survey import Survey, levels, survey


class Track:
    def __init__(self, signal: Signal) -> None:
        self.signal = signal

    @cached_property
    def levels(self) -> Floats:
        return levels(self.signal)

    @cached_property
    def survey(self) -> Survey:
        return survey(self.signal)

    @cached_property
    def onsets(self) -> Onsets:
        return find_onsets(self.signal, self.survey.novelty, self.survey.accent)

    @cached_property
    def beats(self) -> Beats:
        return Beats(self.survey.accent, self.onsets.positions)


_tracks: Memo[Track] = Memo(3)


def open_track(path: str | os.PathLike[str]) -> Track:
    """The file's track, decoded again only if the file has changed. A bad file is a `Fault`."""
    file = Path(path).absolute()
    try:
        status = file.stat()
    except OSError as error:
        raise unreadable(file, error.strerror) from error
    # A forked child would share its parent's position in the temporary file, so the process is part of the key.
    key = (file, status.st_mtime_ns, status.st_size, os.getpid())
    return _tracks.get(key) or _tracks.put(key, Track(Signal(decode(file, "mono"))), 1)
