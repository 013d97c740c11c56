"""Reads a sound file's length and waveform. A bad file raises a `Fault`."""

from os import PathLike
from pathlib import Path

from kinescript.media.audio.clips import duration_of, whole_file
from kinescript.media.audio.signal import Floats
from kinescript.media.audio.track import open_track


def duration(path: str | PathLike[str]) -> float:
    """Return a file's length in seconds, which is exact even if its header is wrong."""
    return duration_of(Path(path))


def peaks(path: str | PathLike[str], count: int) -> Floats:
    """Return the lowest and highest sample in each of `count` equal intervals, with shape (count, 2)."""
    return open_track(whole_file(Path(path))).signal.peaks(count)
