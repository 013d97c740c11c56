"""Copies a picture that the browser has decoded into NumPy. The stand-ins for images and video share this."""

import numpy as np
import shell
from numpy.typing import NDArray


def read_pixels(path: str, is_data: bool, width: int, height: int) -> NDArray[np.uint8]:
    """Return a picture at some size, as premultiplied RGBA."""
    pixels = np.empty((height, width, 4), np.uint8)
    shell.readImage(path, is_data, width, height, pixels.ctypes.data)
    if pixels[..., 3].min() < 255:
        pixels[..., :3] = (pixels[..., :3] * pixels[..., 3:].astype(np.uint16) + 127) // 255
    return pixels
