"""Converts pixels for a video encoder.

FFmpeg's own conversion costs a good part of what x264 needs for a simple frame. These are several times
quicker, and as routines of the rasteriser they spare an export the import of Numba.
"""

from ctypes import addressof

import av
import numpy as np

from kinescript.export.writer import Pixels
from kinescript.raster import routines
from kinescript.raster.abi.structs import LANES
from kinescript.raster.abi.video import YuvPlanes
from kinescript.raster.memory import address


def to_yuv420(pixels: Pixels, picture: av.VideoFrame) -> None:
    """Fill a frame, and its alpha plane if it has one. It may be larger by a pixel, to make an odd side even."""
    pixels = np.ascontiguousarray(pixels)
    planes = _planes(pixels, picture)
    routines.named("video.yuv8.to_yuv420")(addressof(planes), None)
    for plane in picture.planes[3:]:
        samples(plane)[: planes.height, : planes.width] = pixels[..., 3]


def to_ten_bits(pixels: Pixels, picture: av.VideoFrame) -> None:
    """Fill a frame of the pixels' size that is 4:2:2, or 4:4:4 with or without alpha."""
    pixels = np.ascontiguousarray(pixels)
    planes, (luma, blue, _, *alpha) = _planes(pixels, picture), picture.planes
    assert blue.height == planes.height and all(plane.line_size == luma.line_size for plane in alpha)
    convert = routines.named("video.yuv10.to_yuv444" if blue.width == luma.width else "video.yuv10.to_yuv422")
    convert(addressof(planes), alpha[0].buffer_ptr if alpha else None)


def bled(pixels: Pixels) -> Pixels:
    """A copy in which each invisible pixel has the colour of the nearest visible one.

    Left black, they would darken the rim of every shape once an encoder or a player mixes neighbours.
    """
    pixels = np.ascontiguousarray(pixels)
    copy, planes = np.empty_like(pixels), YuvPlanes(address(pixels), pixels.shape[1], len(pixels))
    routines.named("video.bleeding.bleed")(addressof(planes), address(copy))
    return copy


def _planes(pixels: Pixels, picture: av.VideoFrame) -> YuvPlanes:
    height, width, _ = pixels.shape
    luma, blue, red, *_ = picture.planes
    # The routines check nothing, and write whole vectors.
    assert width <= luma.width <= width + width % 2 and height <= luma.height <= height + height % 2
    assert luma.line_size % LANES == blue.line_size % LANES == 0 and blue.line_size == red.line_size
    chroma = blue.buffer_ptr, red.buffer_ptr, blue.line_size
    return YuvPlanes(address(pixels), width, height, luma.buffer_ptr, luma.height, luma.line_size, *chroma)


def samples(plane: av.video.plane.VideoPlane) -> Pixels:
    """A plane as an array, without the padding at the end of its rows."""
    return np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, plane.line_size)[:, : plane.width]
