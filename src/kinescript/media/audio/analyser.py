"""Measures a track at one frame's time. No result depends on earlier queries, so frames may come in any order."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kinescript.media.audio import BINS, RATE
from kinescript.media.audio.bands import bars, held_spectrum
from kinescript.media.audio.signal import Floats
from kinescript.media.audio.spectra import BIN_HZ, BLACKMAN, HOP, spectra
from kinescript.media.audio.track import Track

# The defaults of Web Audio's AnalyserNode, read 60 times a second.
SMOOTHING = 0.8
LOWEST_DB, HIGHEST_DB = -100.0, -30.0
READ_EVERY = RATE // 60
READINGS = 56
"""Smoothing sums this many readings. Older ones weigh less than LOWEST_DB, even at full scale."""
READING_WEIGHTS = ((1 - SMOOTHING) * SMOOTHING ** np.arange(READINGS)[::-1, None]).astype(np.float32)


class Analyser:
    """Measures a track at `time`, for a frame that comes `delta` seconds after the previous one."""

    def __init__(self, track: Track, time: float, delta: float) -> None:
        self.track = track
        self._position = _position(time)
        # The first frame has none before it, and owns an onset at the very start.
        self._previous = _position(time - delta) if self._position > 0 else -1

    def waveform(self) -> list[float]:
        return _listed(self.track.signal.read(self._position - BINS // 2, BINS))

    def spectrum(self) -> list[float]:
        return _listed(self._spectrum)

    def frequency_bytes(self) -> list[int]:
        first = self._position - (READINGS - 1) * READ_EVERY
        smoothed = (spectra(self.track.signal, first, READINGS, READ_EVERY, BLACKMAN) * READING_WEIGHTS).sum(axis=0)
        decibels = 20 * np.log10(np.maximum(smoothed, 1e-10), dtype=np.float64)
        levels = np.clip(255 * (decibels - LOWEST_DB) / (HIGHEST_DB - LOWEST_DB), 0, 255)
        as_ints: list[int] = levels.astype(np.uint8).tolist()
        return as_ints

    def bands(self, count: int) -> list[float]:
        heights: list[float] = bars(self._held_spectrum, self.track.features.loudest, count).tolist()
        return heights

    def level(self) -> float:
        hop, past = divmod(self._position, HOP)
        if not 0 <= hop < len(self.track.levels) - 1:
            return 0.0
        before, after = _listed(self.track.levels[hop : hop + 2])
        return before + (after - before) * past / HOP

    def band_level(self, low_hz: float, high_hz: float) -> float:
        """Return the RMS of the bins from `low_hz` to `high_hz` (0 <= low <= high), or the nearest bin if none is."""
        first, last = math.ceil(low_hz / BIN_HZ), math.floor(high_hz / BIN_HZ)
        if first > last:
            first = last = round((low_hz / BIN_HZ + high_hz / BIN_HZ) / 2)
        end = min(last + 1, BINS)
        return math.sqrt((self._energy_below[end] - self._energy_below[first]) / (end - first)) if first < end else 0.0

    def onset_strength(self) -> float:
        """Return the strength of the strongest onset since the previous frame, or 0 if there was none."""
        onsets = self.track.onsets
        return max(onsets.strengths[self._since_last_frame(onsets.positions)], default=0.0)

    def beat(self) -> bool:
        beats = self.track.beats.positions
        return bool(beats[self._since_last_frame(beats)])

    def tempo(self) -> float:
        return self.track.beats.tempo(self._position)

    def beat_phase(self) -> float:
        return self.track.beats.phase(self._position)

    def _since_last_frame(self, positions: Sequence[int]) -> slice:
        return slice(bisect_right(positions, self._previous), bisect_right(positions, self._position))

    @cached_property
    def _spectrum(self) -> Floats:
        amplitudes: Floats = np.minimum(spectra(self.track.signal, self._position, 1)[0], 1)
        return amplitudes

    @cached_property
    def _held_spectrum(self) -> Floats:
        return held_spectrum(self.track.signal, self._position, self._spectrum)

    @cached_property
    def _energy_below(self) -> list[float]:
        return [0.0, *np.cumsum(np.square(self._spectrum, dtype=np.float64)).tolist()]


def _position(time: float) -> int:
    """Return the sample at a time. The slack makes `time - delta` give the same sample as the previous frame did."""
    return math.floor(time * RATE + 1e-3)


def _listed(values: Floats) -> list[float]:
    floats: list[float] = values.tolist()
    return floats
