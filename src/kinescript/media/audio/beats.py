"""Tracks the beat over a whole file.

The tempo is estimated every two seconds from the autocorrelation and the spectrum of the onset envelope together (after
Peeters): the first cannot tell a tempo from its half, nor the second from its double. The likeliest steady path through
those estimates guides Ellis's dynamic programming, which places beats on accents about one period apart.
"""

import math
from bisect import bisect_right

import numpy as np
from numpy.typing import NDArray

from kinescript.media.audio import RATE
from kinescript.media.audio.signal import Doubles, Floats
from kinescript.media.audio.spectra import HOP, HOPS_PER_SECOND

Positions = NDArray[np.int64]

TEMPOS = np.geomspace(45, 230, 236)
PERIODS = 60 * HOPS_PER_SECOND / TEMPOS
PREFERENCE = np.exp(-0.5 * np.square(np.log2(TEMPOS / 120) / 0.9))
"""This prior favours 120 beats per minute, near which listeners tap when the music allows several tempos."""

SPAN = 1024
"""A tempo is estimated over this many hops, which is about 11 s."""
STRIDE = 192

# These were chosen on synthetic tracks.
DRIFT_COST = 20.0
"""The cost of changing the tempo by a factor of e between two estimates."""
CHANGE_COST = 3.0
"""The most that any change of tempo costs, such as one between the songs of a mix."""
TIGHTNESS = 100.0
"""The weight of the penalty on a beat interval that differs from the period."""
MIN_ONSETS = 3
MIN_MET = 0.2
"""If a smaller fraction of the beats coincide with onsets, the track has no beat."""
SNAP = round(0.035 * RATE)
"""A beat this near an onset takes the onset's exact position."""

TEMPO_BEATS = 8
"""The tempo at a time is taken over this many beats on each side."""


class Beats:
    def __init__(self, accent: Floats, onsets: list[int]) -> None:
        self.positions: list[int] = []
        if len(onsets) >= MIN_ONSETS:
            pulse = np.convolve(accent.astype(np.float64), np.hanning(7))[3:-3]
            pulse /= pulse.std()
            self.positions = _snap_to_onsets(_track_beats(pulse, _periods(pulse)) * HOP, np.array(onsets))

    def tempo(self, position: int) -> float:
        """Return the beats per minute around a position, or 0 if the track has no beat."""
        beats = self.positions
        first = max(0, min(bisect_right(beats, position) - TEMPO_BEATS, len(beats) - 2 * TEMPO_BEATS - 1))
        near = beats[first : first + 2 * TEMPO_BEATS + 1]
        return 60 * RATE * (len(near) - 1) / (near[-1] - near[0]) if near else 0.0

    def phase(self, position: int) -> float:
        """Return the fraction of the way from the last beat to the next, or 0 before and after all the beats."""
        beats = self.positions
        following = bisect_right(beats, position)
        if following == 0:
            return 0.0
        index = min(following, len(beats) - 1)
        phase = (position - beats[following - 1]) / (beats[index] - beats[index - 1])
        return phase if phase < 1 else 0.0


def _periods(pulse: Doubles) -> Doubles:
    """Return the beat period in hops for each STRIDE of the pulse, by the Viterbi algorithm."""
    steps = np.log(TEMPOS)
    costs = np.minimum(DRIFT_COST * np.abs(steps[:, None] - steps), CHANGE_COST)
    totals = np.zeros(len(TEMPOS))
    origins = []
    for start in range(0, len(pulse), STRIDE):
        first = max(0, min(start + (STRIDE - SPAN) // 2, len(pulse) - SPAN))
        reachable = totals - costs
        origins.append(reachable.argmax(axis=1).astype(np.int16))
        totals = reachable.max(axis=1) + _salience(pulse[first : first + SPAN])
    path = [int(totals.argmax())]
    for origin in origins[:0:-1]:
        path.append(int(origin[path[-1]]))
    return PERIODS[path[::-1]]


def _salience(pulse: Doubles) -> Doubles:
    """Score how well each tempo fits a window of the pulse, from 0 up to about 1. Silence scores 0 for all."""
    size = 8 * SPAN
    power = np.square(np.abs(np.fft.rfft(pulse - pulse.mean(), size)))
    correlation = np.fft.irfft(power)[:SPAN]
    if correlation[0] < 1e-3:
        return np.zeros(len(TEMPOS))
    repeats = np.interp(PERIODS, np.arange(SPAN), np.maximum(correlation / correlation[0], 0))
    swings = np.sqrt(np.interp(size / PERIODS, np.arange(len(power)), power))
    salience: Doubles = repeats * np.sqrt(swings / swings.max()) * PREFERENCE
    return salience


def _track_beats(pulse: Doubles, periods: Doubles) -> Positions:
    """Return the hops of the beat sequence that maximises the pulse at the beats, less penalties for uneven steps."""
    margin = 2 * math.ceil(PERIODS.max())
    scores = np.concatenate([np.zeros(margin), pulse])
    previous = np.zeros(len(scores), np.int32)
    for stride, period in enumerate(periods):
        gaps = np.arange(round(period / 2), round(period * 2))
        costs = TIGHTNESS * np.square(np.log(gaps / period))
        start = margin + stride * STRIDE
        end = min(start + STRIDE, len(scores))
        # Hops that are closer together than the shortest gap cannot depend on each other.
        for first in range(start, end, gaps[0]):
            hops = np.arange(first, min(first + gaps[0], end))
            options = scores[hops[:, None] - gaps] - costs
            scores[hops] += options.max(axis=1)
            previous[hops] = hops - gaps[options.argmax(axis=1)]
    last_period = max(margin, len(scores) - math.ceil(periods[-1]))
    beats = [last_period + int(scores[last_period:].argmax())]
    while previous[beats[-1]] >= margin:
        beats.append(int(previous[beats[-1]]))
    return np.array([beat - margin for beat in reversed(beats)], np.int64)


def _snap_to_onsets(beats: Positions, onsets: Positions) -> list[int]:
    """Snap beats to nearby onsets, and drop those outside the first and last match. Beats carry on through rests."""
    nearest = onsets[np.searchsorted((onsets[:-1] + onsets[1:]) // 2, beats)]
    met = np.flatnonzero(np.abs(nearest - beats) <= SNAP)
    if len(met) < MIN_ONSETS or len(met) < MIN_MET * (met[-1] - met[0]):
        return []
    corrections = np.interp(np.arange(len(beats)), met, (nearest - beats)[met])
    placed: list[int] = (beats + corrections.round().astype(np.int64))[met[0] : met[-1] + 1].tolist()
    return placed
