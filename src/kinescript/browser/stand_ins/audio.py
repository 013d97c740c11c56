"""Reads the samples that the exporter decoded; see `export.page.sound.for_analysis`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from kinescript.base.diagnostics import Fault
from kinescript.media.audio.signal import CHUNK, FULL_SCALE, Floats


def decode(path: Path, layout: str) -> Iterator[Floats]:
    differences = np.frombuffer(path.read_bytes(), np.uint8).reshape(2, -1).T.copy().view("<i2")
    samples = np.cumsum(differences, dtype=np.int16)
    for start in range(0, len(samples), CHUNK):
        yield samples[start : start + CHUNK] * np.float32(1 / FULL_SCALE)


def unreadable(path: Path, reason: object) -> Fault:
    return Fault(f'this page does not hold the sound "{path.name}"')
