"""The short-time Fourier transform of a signal. Every window is centred on its position, which is a sample index."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kinescript.media.audio import BINS, RATE
from kinescript.media.audio.signal import Floats, Signal

WINDOW = 2 * BINS
HOP = 512
BIN_HZ = RATE / WINDOW
HOPS_PER_SECOND = RATE / HOP

HOPS_PER_BATCH = 128
"""A pass over the whole file holds only this many spectra at a time."""

# Periodic windows, scaled so that a sine of amplitude 1 reads 1 under Hann, and as Web Audio has it under Blackman.
HANN = (np.hanning(WINDOW + 1)[:-1] * 4 / WINDOW).astype(np.float32)
BLACKMAN = (np.blackman(WINDOW + 1)[:-1] / WINDOW).astype(np.float32)


def hop_count(signal: Signal) -> int:
    """Count the hops, from position 0, whose windows overlap the signal."""
    return (signal.length + WINDOW // 2) // HOP + 1


def windows(signal: Signal, first: int, count: int, step: int = HOP) -> Floats:
    """Return the samples around `count` positions, as a view of shape (count, WINDOW)."""
    samples = signal.read(first - WINDOW // 2, (count - 1) * step + WINDOW)
    return sliding_window_view(samples, WINDOW)[::step]


def spectra(signal: Signal, first: int, count: int, step: int = HOP, taper: Floats = HANN) -> Floats:
    """Return the amplitude spectra at `count` positions, with shape (count, BINS)."""
    amplitudes: Floats = np.abs(np.fft.rfft(windows(signal, first, count, step) * taper))[:, :BINS]
    return amplitudes


def batches(signal: Signal) -> Iterator[tuple[int, int]]:
    """Yield the first position and the hop count of each batch, over the whole signal."""
    total = hop_count(signal)
    for hop in range(0, total, HOPS_PER_BATCH):
        yield hop * HOP, min(HOPS_PER_BATCH, total - hop)
