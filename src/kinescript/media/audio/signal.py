"""Stores decoded samples for random access."""

import tempfile
import threading
import weakref
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kinescript.base.diagnostics import Fault

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

FULL_SCALE = 32_768
IN_MEMORY = 32_000_000
"""Past this many bytes, about five minutes of one channel, samples spill to a file that ends with the process."""

ENVELOPE_STEP = 256
CHUNK = 1024 * ENVELOPE_STEP


def to_pcm(block: Floats) -> bytes:
    """Return a block of (channels, samples) in -1..1 as interleaved 16-bit integers."""
    scaled = np.atleast_2d(block) * np.float32(FULL_SCALE)
    np.minimum(np.rint(scaled, out=scaled), FULL_SCALE - 1, out=scaled)
    pcm = np.empty(scaled.shape[::-1], np.int16)
    for channel, samples in enumerate(scaled):  # This is several times quicker than a transposed copy.
        pcm[:, channel] = samples
    return pcm.tobytes()


class SampleStore:
    """Samples, stored at 16 bits. Reading before or after them gives silence."""

    def __init__(self, blocks: Iterable[Floats], channels: int) -> None:
        self._channels = channels
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        try:
            self.nbytes = sum(self._file.write(to_pcm(block)) for block in blocks)
            self._file.flush()
        except OSError as error:
            hint = f"an hour of sound needs 700 MB in {tempfile.gettempdir()}"
            raise Fault(f"cannot keep the decoded audio: {error.strerror or error}", hint) from error
        self.length = self.nbytes // (2 * channels)

    def read_channels(self, start: int, count: int) -> Floats:
        """Return `count` samples from a position, with shape (channels, count)."""
        samples = np.zeros((self._channels, count), np.float32)
        place, pcm = self._stored(start, count)
        np.multiply(pcm, np.float32(1 / FULL_SCALE), out=samples[:, place])
        return samples

    def read_mono(self, start: int, count: int) -> Floats:
        samples = np.zeros(count, np.float32)
        place, pcm = self._stored(start, count)
        for channel in pcm:
            samples[place] += channel
        samples *= np.float32(1 / (FULL_SCALE * self._channels))
        return samples

    def _stored(self, start: int, count: int) -> tuple[slice, NDArray[np.int16]]:
        """Return the part of a stretch that has samples, and those samples with shape (channels, n)."""
        first = max(start, 0)
        stored, size = b"", min(start + count, self.length) - first
        if size > 0:
            with self._lock:
                self._file.seek(2 * self._channels * first)
                stored = self._file.read(2 * self._channels * size)
        pcm = np.frombuffer(stored, np.int16).reshape(-1, self._channels).T
        return slice(first - start, first - start + pcm.shape[1]), pcm


class Signal:
    """The mean of a store's channels, which is what the analysis hears."""

    def __init__(self, store: SampleStore) -> None:
        self.length, self.read = store.length, store.read_mono

    @cached_property
    def _envelope(self) -> Floats:
        steps = (self.read(start, CHUNK).reshape(-1, ENVELOPE_STEP) for start in range(0, self.length + 1, CHUNK))
        envelope = np.concatenate([np.stack([step.min(axis=1), step.max(axis=1)], axis=1) for step in steps])
        return envelope[: self.length // ENVELOPE_STEP + 1]

    @property
    def peak(self) -> float:
        """The largest magnitude of any sample."""
        return float(np.abs(self._envelope).max())

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the differences of the samples, with the low bytes apart from the high, since that compresses best."""
        differences = np.diff(np.frombuffer(to_pcm(self.read(0, self.length)), np.int16), prepend=np.int16(0))
        return _from_differences, (differences.view(np.uint8).reshape(-1, 2).T.tobytes(),)

    def peaks(self, count: int) -> Floats:
        if count < 1:
            raise ValueError(f"the number of peaks must be at least 1, not {count}")
        starts = np.arange(count) * len(self._envelope) // count
        lows, highs = self._envelope.T
        return np.stack([np.minimum.reduceat(lows, starts), np.maximum.reduceat(highs, starts)], axis=1)


def _from_differences(planes: bytes) -> Signal:
    samples = np.cumsum(np.frombuffer(planes, np.uint8).reshape(2, -1).T.copy().view(np.int16), dtype=np.int16)
    blocks = (
        np.divide(samples[start : start + CHUNK], FULL_SCALE, dtype=np.float32)
        for start in range(0, len(samples), CHUNK)
    )
    return Signal(SampleStore(blocks, channels=1))
