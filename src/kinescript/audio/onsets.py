"""Finds where notes and hits begin: peaks of the spectral flux, then placed to the millisecond in the samples."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kinescript.audio.signal import Floats, Signal
from kinescript.audio.spectra import HOP

# The constants of peak picking were chosen on synthetic drums, notes and noise.
APART = 4
"""Hops. A peak must be the highest within this, so onsets are some 50 ms apart at least."""
SURROUNDINGS = 12
"""Hops on each side, whose median is the usual flux."""
TIMES_USUAL = 3.0
LEAST_RISE = 0.04

CELL = 32
"""Samples. An onset is placed at the start of a cell."""
COMPARED = 12
"""Cells of energy that are compared on each side of a possible start."""
EARLIEST, LATEST = -16, 40
"""Cells from the flux's peak. That comes early, because a window sees a sound before its centre reaches it."""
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
    """Where the energy rises most steeply, or None if a sound only ends here."""
    first = position + (EARLIEST - COMPARED) * CELL
    samples = signal.read(first - 1, (LATEST - EARLIEST + 4 * COMPARED) * CELL + 1)
    # The samples show a drum among quiet sounds, and their differences a cymbal over a loud bass.
    both = np.stack([samples[1:], np.diff(samples)])
    cells = np.square(both, dtype=np.float64).reshape(2, -1, CELL).sum(axis=2)
    energy = sliding_window_view(cells, COMPARED, axis=1).sum(axis=2)
    before, after = energy[:, :COMPARED].mean(axis=1), energy[:, -COMPARED:].mean(axis=1)
    if np.all(after < ENDING * before) and energy[0].max() < SWELL * energy[0, 0]:
        return None
    energy += PRE_ECHO * energy.max(axis=1, keepdims=True) + 1e-20
    starts = LATEST - EARLIEST
    rise = np.prod(energy[:, COMPARED : COMPARED + starts] / energy[:, :starts], axis=0)
    # After silence, a short click rises equally for every window that holds it; the last of those starts with it.
    cell = int(np.flatnonzero(rise >= 0.9 * rise.max())[-1])
    return max(0, position + (EARLIEST + cell) * CELL)
