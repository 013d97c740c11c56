"""Converts pixels for a video encoder.

FFmpeg's own conversion costs a good part of what x264 needs for a simple frame. This one is several times
quicker, and as one of the rasteriser's routines it spares an export the import of Numba.
"""

from ctypes import addressof

import av
import numpy as np

from kinescript.export.writer import Pixels
from kinescript.raster import routines
from kinescript.raster.layout import TO_YUV420, Planes
from kinescript.raster.structs import LANES, address


def to_yuv420(pixels: Pixels, picture: av.VideoFrame) -> None:
    """Fill a frame, and its alpha plane if it has one. It may be larger by a pixel, to make an odd side even."""
    pixels = np.ascontiguousarray(pixels)
    height, width, _ = pixels.shape
    luma, blue, red, *alpha = picture.planes
    # The routine checks nothing, and writes whole vectors.
    assert width <= luma.width <= width + width % 2 and height <= luma.height <= height + height % 2
    assert luma.line_size % LANES == blue.line_size % LANES == 0 and blue.line_size == red.line_size
    planes = Planes(pixels=address(pixels), width=width, height=height, luma_rows=luma.height)
    planes.luma, planes.blue, planes.red = (address(samples(plane)) for plane in (luma, blue, red))
    planes.luma_stride, planes.chroma_stride = luma.line_size, blue.line_size
    routines.entry(TO_YUV420)(addressof(planes), None)
    for plane in alpha:
        samples(plane)[:height, :width] = pixels[..., 3]


def samples(plane: av.video.plane.VideoPlane) -> Pixels:
    """A plane as an array, without the padding at the end of its rows."""
    return np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, plane.line_size)[:, : plane.width]
