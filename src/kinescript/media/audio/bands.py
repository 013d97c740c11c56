"""Spectrum bars that look right with no tuning."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kinescript.media.audio import BINS, RATE
from kinescript.media.audio.signal import Doubles, Floats, Signal
from kinescript.media.audio.spectra import BIN_HZ, HOP, hop_count, spectra

LOWEST_HZ, HIGHEST_HZ = 40.0, 16_000.0

FALL = round(0.4 * RATE)
"""Samples that a bar takes to come down."""

TILT = np.sqrt(np.arange(1, BINS + 1))
"""3 dB an octave, which makes the spectrum of most music roughly level."""

FAINTEST = 0.05
"""A band is scaled to its own loudest moment, or to this share of the loudest band's, so that empty ones stay low."""


def held_spectrum(signal: Signal, position: int, now: Floats) -> Floats:
    """The greater of the spectrum now and each recent one, faded by its age: it rises at once and falls smoothly."""
    hops = range(max(0, (position - FALL) // HOP + 1), min(position // HOP + 1, hop_count(signal)))
    if not hops:
        return now
    ages = (position - np.array(hops) * HOP) / FALL
    faded = spectra(signal, hops[0] * HOP, len(hops)) * ((1 - ages[:, None]) ** 4).astype(np.float32)
    held: Floats = np.maximum(now, faded.max(axis=0))
    return held


def bars(spectrum: Floats, loudest: Floats, count: int) -> Doubles:
    """Log-spaced bands in 0..1. `loudest` is the greatest amplitude of each bin over the whole track."""
    ceilings = _band_peaks(loudest, count)
    ceilings = np.maximum(ceilings, max(FAINTEST * ceilings.max(), 1e-3))
    # The square root is close to how loudness is heard, and unlike decibels it needs no floor.
    heights: Doubles = np.sqrt(np.minimum(_band_peaks(spectrum, count) / ceilings, 1.0))
    return heights


def _band_peaks(spectrum: Floats, count: int) -> Doubles:
    """The highest point in each band of the line through the bins, so bands narrower than a bin still differ."""
    points, starts = _layout(count)
    peaks: Doubles = np.maximum.reduceat(np.interp(points, np.arange(BINS), spectrum * TILT), starts)
    return peaks


@lru_cache(maxsize=32)
def _layout(count: int) -> tuple[Doubles, NDArray[np.intp]]:
    """The bins, and the middle of each band, in order; and the first of those points in each band."""
    marks = np.geomspace(LOWEST_HZ, HIGHEST_HZ, 2 * count + 1) / BIN_HZ
    points = np.union1d(marks[1::2], np.arange(np.ceil(marks[0]), marks[-1]))
    return points, np.searchsorted(points, marks[:-1:2])
