"""Short-time spectra of a signal. A position is a sample's number, and every window is centred on its position."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kinescript.media.audio import BINS, RATE
from kinescript.media.audio.signal import Floats, Signal

WINDOW = 2 * BINS
HOP = 512
BIN_HZ = RATE / WINDOW
HOPS_A_SECOND = RATE / HOP

HOPS_AT_ONCE = 128
"""A pass over the whole file holds only this many spectra."""

# Periodic windows, scaled so that a sine of amplitude 1 reads 1 under Hann, and as Web Audio has it under Blackman.
HANN = (np.hanning(WINDOW + 1)[:-1] * 4 / WINDOW).astype(np.float32)
BLACKMAN = (np.blackman(WINDOW + 1)[:-1] / WINDOW).astype(np.float32)


def hop_count(signal: Signal) -> int:
    """The hops from position 0 whose windows hold any of the signal."""
    return (signal.length + WINDOW // 2) // HOP + 1


def windows(signal: Signal, first: int, count: int, step: int = HOP) -> Floats:
    """The samples around `count` positions, as a view of (count, WINDOW)."""
    samples = signal.read(first - WINDOW // 2, (count - 1) * step + WINDOW)
    return sliding_window_view(samples, WINDOW)[::step]


def spectra(signal: Signal, first: int, count: int, step: int = HOP, taper: Floats = HANN) -> Floats:
    """The amplitudes at `count` positions, as (count, BINS)."""
    amplitudes: Floats = np.abs(np.fft.rfft(windows(signal, first, count, step) * taper))[:, :BINS]
    return amplitudes


def batches(signal: Signal) -> Iterator[tuple[int, int]]:
    """The first position and the count of each batch of hops, over the whole signal."""
    total = hop_count(signal)
    for hop in range(0, total, HOPS_AT_ONCE):
        yield hop * HOP, min(HOPS_AT_ONCE, total - hop)
