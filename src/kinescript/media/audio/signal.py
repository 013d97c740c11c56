"""Stores a file's decoded samples for random access."""

import tempfile
import threading
import weakref
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from kinescript.base.diagnostics import Fault

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

FULL_SCALE = 32_768
IN_MEMORY = 32_000_000
"""Past this many bytes, about five minutes, samples spill to an unnamed file that ends with the process."""

ENVELOPE_STEP = 256
CHUNK = 1024 * ENVELOPE_STEP


class Signal:
    """Mono samples, stored at 16 bits. Reading before or after them gives silence."""

    def __init__(self, blocks: Iterable[Floats]) -> None:
        self.length = 0
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        try:
            for block in blocks:
                self._file.write(np.minimum(np.rint(block * FULL_SCALE), FULL_SCALE - 1).astype(np.int16).tobytes())
                self.length += block.size
            self._file.flush()
        except OSError as error:
            hint = f"an hour of sound needs 350 MB in {tempfile.gettempdir()}"
            raise Fault(f"cannot keep the decoded audio: {error.strerror or error}", hint) from error
        steps = (self.read(start, CHUNK).reshape(-1, ENVELOPE_STEP) for start in range(0, self.length + 1, CHUNK))
        envelope = np.concatenate([np.stack([step.min(axis=1), step.max(axis=1)], axis=1) for step in steps])
        self._envelope = envelope[: self.length // ENVELOPE_STEP + 1]
        self.peak = float(np.abs(self._envelope).max())
        """The largest magnitude of any sample."""

    def read(self, start: int, count: int) -> Floats:
        samples = np.zeros(count, np.float32)
        first, end = max(start, 0), min(start + count, self.length)
        if first < end:
            with self._lock:
                self._file.seek(2 * first)
                stored = self._file.read(2 * (end - first))
            np.multiply(
                np.frombuffer(stored, np.int16), np.float32(1 / FULL_SCALE), out=samples[first - start : end - start]
            )
        return samples

    def peaks(self, count: int) -> Floats:
        if count < 1:
            raise ValueError(f"the number of peaks must be at least 1, not {count}")
        starts = np.arange(count) * len(self._envelope) // count
        lows, highs = self._envelope.T
        return np.stack([np.minimum.reduceat(lows, starts), np.maximum.reduceat(highs, starts)], axis=1)
