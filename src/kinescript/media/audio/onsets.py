"""Finds where notes and hits begin: peaks of the spectral flux, then placed to the millisecond in the samples."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kinescript.media.audio.signal import Doubles, Floats, Signal
from kinescript.media.audio.spectra import HOP

# An onset is a peak of the flux above TIMES_USUAL × the usual flux + LEAST_RISE. The constants here were chosen on
# synthetic drums, notes and noise.
APART = 4
"""Hops. A peak must be the highest within this, so onsets are some 50 ms apart at least."""
SURROUNDINGS = 12
"""Hops on each side, whose median is the usual flux."""
TIMES_USUAL = 6.0
LEAST_RISE = 0.02

CELL = 32
"""Samples. An onset is placed at the start of a cell."""
COMPARED = 12
"""Cells of energy that are compared on each side of a possible start."""
EARLIEST, LATEST = -16, 40
"""Cells from the flux's peak. That comes early, because a window sees a sound before its centre reaches it."""
ORDER, LEARNT = 16, 512
"""Each sample is predicted from the first number of those before it, by weights fitted to the second number."""
ENDING, SWELL = 0.05, 4.0
"""Cutting a sound off splashes the spectrum too. It is an ending if the energy falls to the first share of what it
was, and never rose to the second."""
PRE_ECHO = 0.05
"""Lossy codecs smear a hit backwards in time. Energy below this share of the hit's is not its start."""


class Onsets(NamedTuple):
    positions: list[int]
    """In rising order."""
    strengths: list[float]
    """Above 0, and 1 for the track's strongest."""


def find_onsets(signal: Signal, novelty: Floats, accent: Floats) -> Onsets:
    highest = sliding_window_view(np.pad(novelty, APART), 2 * APART + 1).argmax(axis=1) == APART
    usual = np.median(sliding_window_view(np.pad(novelty, SURROUNDINGS, "reflect"), 2 * SURROUNDINGS + 1), axis=1)
    positions: list[int] = []
    strengths = []
    for hop in np.flatnonzero(highest & (novelty > TIMES_USUAL * usual + LEAST_RISE)).tolist():
        position = _start_near(signal, hop * HOP)
        if position is not None and (not positions or position > positions[-1] + HOP):
            positions.append(position)
            strengths.append(float(accent[hop : hop + 3].max()))
    strongest = max(strengths, default=1.0)
    return Onsets(positions, [strength / strongest for strength in strengths])


def _start_near(signal: Signal, position: int) -> int | None:
    """Where the sound most suddenly stops being predictable, or None if it only ends here."""
    first = position + (EARLIEST - COMPARED) * CELL
    starts = LATEST - EARLIEST
    samples = signal.read(first - LEARNT, LEARNT + (starts + 4 * COMPARED) * CELL).astype(np.float64)
    # The samples show a drum among quiet sounds, and their differences a cymbal over a loud bass.
    plain, bright = _energy(samples[LEARNT:]), _energy(np.diff(samples[LEARNT - 1 :]))
    dies = all(energy[-COMPARED:].mean() < ENDING * energy[0] for energy in (plain, bright))
    if dies and plain.max() < SWELL * plain[0]:
        return None
    surprise = _energy(_unpredicted(samples))
    surprise += PRE_ECHO * surprise.max() + 1e-20
    rise = surprise[COMPARED : COMPARED + starts] / surprise[:starts]
    # After silence, a short click rises equally for every window that holds it; the last of those starts with it.
    cell = int(np.flatnonzero(rise >= 0.95 * rise.max())[-1])
    return max(0, position + (EARLIEST + cell) * CELL)


def _unpredicted(samples: Doubles) -> Doubles:
    """What linear prediction, learnt from the first samples, misses of the rest: notes that ring on drop out."""
    runs = np.ascontiguousarray(sliding_window_view(samples[:LEARNT], ORDER + 1))
    products = runs.T @ runs
    damping = np.eye(ORDER) * (1e-9 * products[0, 0] + 1e-9)
    weights = np.linalg.solve(products[:-1, :-1] + damping, products[:-1, -1])
    return np.correlate(samples[LEARNT - ORDER :], np.append(-weights, 1.0))


def _energy(samples: Doubles) -> Doubles:
    """In the COMPARED cells from each cell on."""
    return np.convolve(np.square(samples).reshape(-1, CELL).sum(axis=1), np.ones(COMPARED), "valid")
