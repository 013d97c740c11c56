"""Sound: decoding a file, and what scripts can know about it at any time.

Importing this package is cheap; its modules bring in PyAV and NumPy.
"""

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

RATE = 48_000
"""Every file is resampled to this many samples a second, so that no result depends on the file's own rate."""

BINS = 1024
"""The length of a spectrum, and of a frame's waveform."""


def duration(path: str | PathLike[str]) -> float:
    """The seconds of sound in a file, by decoding it: headers are often wrong. A bad file is a `Fault`."""
    from kinescript.media.audio.track import open_track

    return open_track(path).signal.length / RATE


def peaks(path: str | PathLike[str], count: int) -> "NDArray[np.float32]":
    """For drawing a waveform: the lowest and highest sample in each of `count` equal stretches, as (count, 2)."""
    from kinescript.media.audio.track import open_track

    return open_track(path).signal.peaks(count)
