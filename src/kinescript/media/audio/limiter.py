"""A look-ahead peak limiter with a finite memory, so that any stretch can be limited alone.

Each cell of samples needs a gain that brings its peak under the ceiling. The gain that is applied is the highest that
meets every need while it falls and rises no faster than the attack and release allow. It is computed in integers, so it
does not depend on where the stretch begins. Sound that is within full scale passes unchanged.
"""

import numpy as np

from kinescript.media.audio.signal import Floats

CELL = 64
"""A stretch must start and end on a multiple of this many samples."""
ATTACK_CELLS, RELEASE_CELLS = 8, 256
"""The gain could fall from 1 to 0 in 11 ms, and rise again in 340 ms."""
BEFORE, AFTER = (RELEASE_CELLS + 1) * CELL, (ATTACK_CELLS + 1) * CELL
"""A sample's gain depends on no more than this many samples on either side."""

CEILING = 0.95
"""A peak past full scale is brought down to this, which leaves a lossy codec a little room to overshoot."""
UNITY = 1 << 24

_RAMP = np.arange(CELL, dtype=np.float32) / CELL


def limit(samples: Floats) -> None:
    """Limit a stretch of (channels, samples) in place. Its first `BEFORE` and last `AFTER` samples are only context."""
    if samples.max() <= 1 and samples.min() >= -1:
        return
    peaks = np.abs(samples).max(axis=0).reshape(-1, CELL).max(axis=1).astype(np.float64)
    needs = np.where(peaks > 1, UNITY * CEILING / np.maximum(peaks, 1), UNITY).astype(np.int64)
    # The gain is interpolated between the cells' edges, so an edge must suit the cells on both its sides.
    edges = np.minimum(np.append(UNITY, needs), np.append(needs, UNITY))
    steps = np.arange(len(edges))
    rise, fall = steps * (UNITY // RELEASE_CELLS), steps * (UNITY // ATTACK_CELLS)
    released = np.minimum.accumulate(edges - rise) + rise
    attacked = np.minimum.accumulate((edges + fall)[::-1])[::-1] - fall
    gains = (np.minimum(released, attacked) / UNITY).astype(np.float32)
    samples *= (gains[:-1, None] + np.diff(gains)[:, None] * _RAMP).ravel()
