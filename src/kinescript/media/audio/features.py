"""Extracts features from a whole signal. A pass keeps a few numbers per hop or per bin, and never the spectra."""

import math
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from kinescript.media.audio import BINS
from kinescript.media.audio.signal import Floats, Signal
from kinescript.media.audio.spectra import BIN_HZ, HANN, HOPS_PER_SECOND, batches, spectra, windows

ATTACK = 0.025
RELEASE = 0.150

FLUX_PAST = 4
"""A spectrum is compared with the maximum of those from this many hops back to two hops back.

The maximum suppresses noise. The previous hop is left out, because its window overlaps too much to differ clearly.
"""

FLUX_FLOOR = 3e-3
"""Amplitudes below this fraction of the track's peak hardly count towards an onset."""

QUIETEST_PEAK = 3e-3
"""A track is not amplified beyond this, or its rounding noise would count as sound."""

# Bands of about a sixth of an octave from 23 Hz to 16 kHz, and of one bin where that is wider.
FLUX_EDGES = np.unique(np.geomspace(1, 16_000 / BIN_HZ, 58).round().astype(np.intp))


class SpectralFeatures(NamedTuple):
    loudest: Floats
    """The greatest amplitude of each bin."""
    novelty: Floats
    """For each hop, the rise in log amplitude, averaged over the bands: large at any onset, loud or soft."""
    accent: Floats
    """For each hop, the rise in the amplitude's square root: large at the loud onsets that carry the beat."""


def spectral_features(signal: Signal) -> SpectralFeatures:
    """Compute spectral flux after Böck and Widmer: a band must also exceed its neighbours, so vibrato is no onset."""
    loudest = np.zeros(BINS, np.float32)
    novelty, accent = [], []
    gain = np.float32(1 / (FLUX_FLOOR * max(signal.peak, QUIETEST_PEAK)))
    earlier = np.zeros((FLUX_PAST, len(FLUX_EDGES) - 1), np.float32)
    for first, count in batches(signal):
        amplitudes = spectra(signal, first, count)
        np.maximum(loudest, amplitudes.max(axis=0), out=loudest)
        bands = np.sqrt(np.add.reduceat(np.square(amplitudes), FLUX_EDGES, axis=1)[:, :-1]) * gain
        history = np.concatenate([earlier, bands])
        earlier = history[-FLUX_PAST:]
        past = np.maximum.reduce([history[age : age + count] for age in range(FLUX_PAST - 1)])
        padded = np.pad(past, ((0, 0), (1, 1)))
        before = np.maximum(np.maximum(padded[:, :-2], padded[:, 2:]), padded[:, 1:-1])
        risen = np.maximum(bands, before)
        novelty.append(np.log((1 + risen) / (1 + before)).mean(axis=1))
        accent.append((np.sqrt(1 + risen) - np.sqrt(1 + before)).mean(axis=1))
    return SpectralFeatures(loudest, np.concatenate(novelty), np.concatenate(accent))


def levels(signal: Signal) -> Floats:
    """Return the RMS at each hop, through an attack and release envelope follower, until the release has died away."""
    weights = HANN / HANN.sum()
    powers = [np.einsum("hs,hs,s->h", *[windows(signal, *batch)] * 2, weights) for batch in batches(signal)]
    silence = np.zeros(round(16 * RELEASE * HOPS_PER_SECOND), np.float32)
    targets = np.sqrt(np.concatenate([*powers, silence]))
    up, down = (1 - math.exp(-1 / (seconds * HOPS_PER_SECOND)) for seconds in (ATTACK, RELEASE))

    def follow(level: float, target: float) -> float:
        return level + (target - level) * (up if target > level else down)

    return np.fromiter(accumulate(targets.data, follow, initial=0.0), np.float32)[1:]
