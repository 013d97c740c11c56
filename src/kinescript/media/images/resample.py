"""Shrinks premultiplied pixels."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image


def shrink(pixels: NDArray[np.uint8], width: int, height: int, reducing_gap: float) -> NDArray[np.uint8]:
    """Box-filter down to `reducing_gap` times the size, and go the rest of the way with a Hamming filter."""
    tall, wide, _ = pixels.shape
    whole = Image.frombuffer("RGBX", (wide, tall), pixels, "raw", "RGBX", 0, 1)
    shrunk = whole.resize((width, height), Image.Resampling.HAMMING, reducing_gap=reducing_gap)
    return np.frombuffer(shrunk.tobytes(), np.uint8).reshape(height, width, 4)
