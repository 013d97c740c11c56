"""Shrinks pixels in NumPy, in the steps that Pillow takes, so that a page's mips match the desktop's."""

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]


def shrink(pixels: Pixels, width: int, height: int, reducing_gap: float) -> Pixels:
    tall, wide, _ = pixels.shape
    box_x, box_y = int(wide / width / reducing_gap) or 1, int(tall / height / reducing_gap) or 1
    pixels = _box_filtered(pixels, box_x, box_y)
    across = _hamming_filtered(pixels.swapaxes(0, 1), wide / box_x, width).swapaxes(0, 1)
    return np.ascontiguousarray(_hamming_filtered(across, tall / box_y, height))


def _box_filtered(pixels: Pixels, box_x: int, box_y: int) -> Pixels:
    if box_x == box_y == 1:
        return pixels
    height, width, _ = pixels.shape
    rows, columns = np.arange(0, height, box_y), np.arange(0, width, box_x)
    sums = np.add.reduceat(np.stack([pixels[y : y + box_y].sum(0, np.uint32) for y in rows]), columns, 1)
    areas = np.outer(np.diff(rows, append=height), np.diff(columns, append=width))[..., None]
    return np.asarray((sums + areas // 2) // areas, np.uint8)


def _hamming_filtered(pixels: Pixels, length: float, count: int) -> Pixels:
    """Resample the first `length` rows, which need not be a whole number, to `count` rows."""
    step = length / count
    centers = (np.arange(count) + 0.5) * step
    taps = np.maximum(centers - step + 0.5, 0).astype(int)[:, None] + np.arange(int(2 * step) + 2)
    distances = np.abs(taps + 0.5 - centers[:, None]) / step
    weights = np.sinc(distances) * (0.54 + 0.46 * np.cos(np.pi * distances)) * (distances < 1) * (taps < len(pixels))
    weights = (weights / weights.sum(1, keepdims=True)).astype(np.float32)
    total = np.full((count, *pixels.shape[1:]), 0.5, np.float32)
    for rows, weight in zip(np.minimum(taps, len(pixels) - 1).T, weights.T, strict=True):
        total += pixels[rows] * weight[:, None, None]
    return total.astype(np.uint8)
