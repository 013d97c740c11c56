"""Reads the frame of a video that the shell has just had the browser decode; see `export.page.videos`."""

import numpy as np
from numpy.typing import NDArray

from kinescript.browser.piece import video_frame_path
from kinescript.browser.stand_ins.pixels import read_pixels
from kinescript.media.video.footage import Footage


def read_frame(footage: Footage, index: int, size: tuple[int, int]) -> NDArray[np.uint8]:
    return read_pixels(video_frame_path(str(footage.files[0]), index), False, *size)
