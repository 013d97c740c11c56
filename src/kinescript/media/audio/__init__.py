"""Decodes sound files, and analyses them for scripts.

`decode` streams a file's samples into a `Signal`. A `Track` holds the analyses of the whole signal, each computed on
first use: spectral `features`, then `onsets`, then `beats`. An `Analyser` answers one frame's questions from those. A
*position* is a sample's index at `RATE`, and a *hop* is the step from one spectrum to the next.

Importing this package is cheap; only its modules import PyAV and NumPy.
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
    """Return a file's length in seconds, by decoding it, since headers are often wrong. A bad file is a `Fault`."""
    from kinescript.media.audio.track import open_track

    return open_track(path).signal.length / RATE


def peaks(path: str | PathLike[str], count: int) -> "NDArray[np.float32]":
    """Return the lowest and highest sample in each of `count` equal intervals, as (count, 2), to draw a waveform."""
    from kinescript.media.audio.track import open_track

    return open_track(path).signal.peaks(count)
