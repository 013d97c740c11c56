"""Reads images that the browser has decoded. It does so before the script starts, since it cannot on demand."""

from pathlib import Path

import shell

from kinescript.base.diagnostics import Fault
from kinescript.browser.stand_ins.pixels import read_pixels
from kinescript.scene.resources import Bitmap


def read_size(path: Path) -> tuple[int, int]:
    size = shell.imageSize(str(path))
    if not size:
        raise Fault(f'this browser cannot read the image "{path.name}"')
    return size[0], size[1]


def read_bitmap(path: Path, is_data: bool = False) -> Bitmap:
    pixels = read_pixels(str(path), is_data, *read_size(path))
    return Bitmap(pixels, opaque=bool(pixels[..., 3].min() == 255))
