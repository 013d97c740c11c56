"""Reads images that the browser has decoded. It does so before the script starts, since it cannot on demand."""

from pathlib import Path

import numpy as np
import shell

from kinescript.base.diagnostics import Fault
from kinescript.scene.resources import Bitmap


def read_size(path: Path) -> tuple[int, int]:
    size = shell.imageSize(str(path))
    if not size:
        raise Fault(f'this browser cannot read the image "{path.name}"')
    return size[0], size[1]


def read_bitmap(path: Path, is_data: bool = False) -> Bitmap:
    width, height = read_size(path)
    pixels = np.empty((height, width, 4), np.uint8)
    shell.readImage(str(path), is_data, pixels.ctypes.data)
    opaque = bool(pixels[..., 3].min() == 255)
    if not opaque:
        pixels[..., :3] = (pixels[..., :3] * pixels[..., 3:].astype(np.uint16) + 127) // 255
    return Bitmap(pixels, opaque)
