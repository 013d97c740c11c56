"""Reduces a spectrum to bars for a visualiser, normalised to the track so that they need no tuning."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kinescript.media.audio import BINS, RATE
from kinescript.media.audio.signal import Doubles, Floats, Signal
from kinescript.media.audio.spectra import BIN_HZ, HOP, hop_count, spectra

LOWEST_HZ, HIGHEST_HZ = 40.0, 16_000.0

FALL = round(0.4 * RATE)
"""A bar takes this many samples to fall."""

TILT = np.sqrt(np.arange(1, BINS + 1))
"""A tilt of 3 dB per octave makes the spectrum of most music roughly level."""

MIN_CEILING = 0.05
"""A band is scaled to its own peak, but at least to this fraction of the highest, so that empty ones stay low."""


def held_spectrum(signal: Signal, position: int, now: Floats) -> Floats:
    """Return the maximum of the current spectrum and recent ones, faded by age: a peak hold with smooth decay."""
    hops = range(max(0, (position - FALL) // HOP + 1), min(position // HOP + 1, hop_count(signal)))
    if not hops:
        return now
    ages = (position - np.array(hops) * HOP) / FALL
    faded = spectra(signal, hops[0] * HOP, len(hops)) * ((1 - ages[:, None]) ** 4).astype(np.float32)
    held: Floats = np.maximum(now, faded.max(axis=0))
    return held


def bars(spectrum: Floats, loudest: Floats, count: int) -> Doubles:
    """Return log-spaced bands in 0..1. `loudest` is the greatest amplitude of each bin over the whole track."""
    ceilings = _band_peaks(loudest, count)
    ceilings = np.maximum(ceilings, max(MIN_CEILING * ceilings.max(), 1e-3))
    # The square root is close to how loudness is heard, and unlike decibels it needs no floor.
    heights: Doubles = np.sqrt(np.minimum(_band_peaks(spectrum, count) / ceilings, 1.0))
    return heights


def _band_peaks(spectrum: Floats, count: int) -> Doubles:
    """Return each band's peak of the interpolated spectrum, so that bands narrower than a bin still differ."""
    points, starts = _layout(count)
    peaks: Doubles = np.maximum.reduceat(np.interp(points, np.arange(BINS), spectrum * TILT), starts)
    return peaks


@lru_cache(maxsize=32)
def _layout(count: int) -> tuple[Doubles, NDArray[np.intp]]:
    """Return the points to sample (the bins and the bands' centres), and the index of each band's first point."""
    marks = np.geomspace(LOWEST_HZ, HIGHEST_HZ, 2 * count + 1) / BIN_HZ
    points = np.union1d(marks[1::2], np.arange(np.ceil(marks[0]), marks[-1]))
    return points, np.searchsorted(points, marks[:-1:2])
