"""One sound file's analysis. Each part is computed on first use, and once per process."""

import os
from functools import cached_property
from pathlib import Path

from kinescript.base.memo import Memo
from kinescript.media.audio import RATE
from kinescript.media.audio.beats import Beats
from kinescript.media.audio.decode import decode, unreadable
from kinescript.media.audio.features import SpectralFeatures, levels, spectral_features
from kinescript.media.audio.onsets import Onsets, find_onsets
from kinescript.media.audio.signal import Floats, Signal


class Track:
    def __init__(self, signal: Signal) -> None:
        self.signal = signal
        self.duration = signal.length / RATE

    @cached_property
    def levels(self) -> Floats:
        return levels(self.signal)

    @cached_property
    def features(self) -> SpectralFeatures:
        return spectral_features(self.signal)

    @cached_property
    def onsets(self) -> Onsets:
        return find_onsets(self.signal, self.features.novelty, self.features.accent)

    @cached_property
    def beats(self) -> Beats:
        return Beats(self.features.accent, self.onsets.positions)


_tracks: Memo[Track] = Memo(3)


def open_track(path: str | os.PathLike[str]) -> Track:
    """Return a file's track, which is decoded again only if the file has changed. A bad file is a `Fault`."""
    file = Path(path).absolute()
    try:
        status = file.stat()
    except OSError as error:
        raise unreadable(file, error.strerror) from error
    # A forked child would share its parent's position in the temporary file, so the process is part of the key.
    key = (file, status.st_mtime_ns, status.st_size, os.getpid())
    return _tracks.get(key) or _tracks.put(key, Track(Signal(decode(file, "mono"))), 1)
