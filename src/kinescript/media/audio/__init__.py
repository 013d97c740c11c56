"""Decodes sound files, and analyses them for scripts.

`decode` streams a file's samples into a `Signal`. A `Track` holds the analyses of the whole signal, each computed on
first use: spectral `features`, then `onsets`, then `beats`. An `Analyser` answers one frame's questions from those. A
*position* is a sample's index at `RATE`, and a *hop* is the step from one spectrum to the next.

Importing this package is cheap; only its modules import PyAV and NumPy.
"""

RATE = 48_000
"""Every file is resampled to this many samples a second, so that no result depends on the file's own rate."""

BINS = 1024
"""The length of a spectrum, and of a frame's waveform."""
