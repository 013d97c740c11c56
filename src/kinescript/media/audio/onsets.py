"""Detects where notes and hits begin.

Peaks of the spectral flux give each onset to within a few hops. It is then located to about a millisecond in the
samples, as the point where the error of a linear predictor rises most sharply.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kinescript.media.audio.signal import Doubles, Floats, Signal
from kinescript.media.audio.spectra import HOP

# An onset is a peak of the flux above THRESHOLD_FACTOR × the local median + THRESHOLD_OFFSET. The constants were
# chosen on synthetic drums, notes and noise.
PEAK_RADIUS = 4
"""A peak must be the highest within this many hops, so onsets are at least about 50 ms apart."""
MEDIAN_RADIUS = 12
"""The local median is taken over this many hops on each side."""
THRESHOLD_FACTOR = 6.0
THRESHOLD_OFFSET = 0.02

CELL = 32
"""Energy is summed in cells of this many samples, and an onset is placed at the start of a cell."""
COMPARED = 12
"""The energy of this many cells is compared on each side of a candidate."""
EARLIEST, LATEST = -16, 40
"""Candidates lie in this range of cells from the flux's peak, which comes early because windows are centred."""
ORDER, TRAINING = 16, 512
"""The predictor uses ORDER previous samples, with weights that are fitted to TRAINING samples."""
ENDING, SWELL = 0.05, 4.0
"""Cutting a sound off also raises the flux. Such a peak is rejected if the energy falls below ENDING times its first
value, without ever rising to SWELL times that value.
"""
PRE_ECHO = 0.05
"""Lossy codecs smear a hit backwards in time. Energy below this fraction of the hit's is not its start."""


class Onsets(NamedTuple):
    """The onsets' positions in ascending order, and their strengths, which are above 0 and 1 for the strongest."""

    positions: list[int]
    strengths: list[float]


def find_onsets(signal: Signal, novelty: Floats, accent: Floats) -> Onsets:
    highest = sliding_window_view(np.pad(novelty, PEAK_RADIUS), 2 * PEAK_RADIUS + 1).argmax(axis=1) == PEAK_RADIUS
    median = np.median(sliding_window_view(np.pad(novelty, MEDIAN_RADIUS, "reflect"), 2 * MEDIAN_RADIUS + 1), axis=1)
    positions: list[int] = []
    strengths = []
    for hop in np.flatnonzero(highest & (novelty > THRESHOLD_FACTOR * median + THRESHOLD_OFFSET)).tolist():
        position = _start_near(signal, hop * HOP)
        if position is not None and (not positions or position > positions[-1] + HOP):
            positions.append(position)
            strengths.append(float(accent[hop : hop + 3].max()))
    strongest = max(strengths, default=1.0)
    return Onsets(positions, [strength / strongest for strength in strengths])


def _start_near(signal: Signal, position: int) -> int | None:
    """Return the position where the sound most suddenly stops being predictable, or None if it only ends here."""
    first = position + (EARLIEST - COMPARED) * CELL
    starts = LATEST - EARLIEST
    samples = signal.read(first - TRAINING, TRAINING + (starts + 4 * COMPARED) * CELL).astype(np.float64)
    # The samples show a drum among quiet sounds, and their differences a cymbal over a loud bass.
    plain, bright = _energy(samples[TRAINING:]), _energy(np.diff(samples[TRAINING - 1 :]))
    dies = all(energy[-COMPARED:].mean() < ENDING * energy[0] for energy in (plain, bright))
    if dies and plain.max() < SWELL * plain[0]:
        return None
    residual = _energy(_residual(samples))
    residual += PRE_ECHO * residual.max() + 1e-20
    rise = residual[COMPARED : COMPARED + starts] / residual[:starts]
    # After silence, a short click rises equally for every window that holds it; the last of those starts with it.
    cell = int(np.flatnonzero(rise >= 0.95 * rise.max())[-1])
    return max(0, position + (EARLIEST + cell) * CELL)


def _residual(samples: Doubles) -> Doubles:
    """Return the error of a linear predictor that is trained on the first samples. Sustained notes cancel out."""
    runs = np.ascontiguousarray(sliding_window_view(samples[:TRAINING], ORDER + 1))
    products = runs.T @ runs
    damping = np.eye(ORDER) * (1e-9 * products[0, 0] + 1e-9)
    weights = np.linalg.solve(products[:-1, :-1] + damping, products[:-1, -1])
    return np.correlate(samples[TRAINING - ORDER :], np.append(-weights, 1.0))


def _energy(samples: Doubles) -> Doubles:
    """Return the energy of the COMPARED cells that start at each cell."""
    return np.convolve(np.square(samples).reshape(-1, CELL).sum(axis=1), np.ones(COMPARED), "valid")
