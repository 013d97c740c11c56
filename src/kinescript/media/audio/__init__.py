"""Decodes sound files, mixes them, and analyses the mix for scripts.

`decode` streams a file's samples, and `sources` keeps them. A `Mix` is a list of `clips`, from which the `mixer` makes
any stretch of samples. A `Track` holds the analyses of a whole mix, each computed on first use: spectral `features`,
then `onsets`, then `beats`. An `Analyser` answers one frame's questions from those. A *position* is a sample's index at
`RATE`, and a *hop* is the step from one spectrum to the next.

Importing this package or `clips` is cheap; only the other modules import PyAV and NumPy.
"""

RATE = 48_000
"""Every file is resampled to this many samples a second, so that no result depends on the file's own rate."""

BINS = 1024
"""The length of a spectrum, and of a frame's waveform."""
