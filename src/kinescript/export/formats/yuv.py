"""Converts RGBA pixels to the YUV planes of a video frame.

FFmpeg's own conversion takes a good part of the time that x264 needs for a simple frame. Our kernels are several times
as fast, and load as the rasteriser's do, without importing Numba.
"""

from ctypes import addressof

import av
import numpy as np

from kinescript.playback.painter import Pixels
from kinescript.raster import routines
from kinescript.raster.abi.structs import LANES
from kinescript.raster.abi.video import YuvPlanes
from kinescript.raster.memory import address


def to_yuv420(pixels: Pixels, picture: av.VideoFrame) -> None:
    """Fill an 8-bit 4:2:0 picture, and its alpha plane if any. It may be a pixel larger, to make an odd side even."""
    pixels = np.ascontiguousarray(pixels)
    planes = _planes(pixels, picture)
    routines.named("video.yuv8.to_yuv420")(addressof(planes), None)
    for plane in picture.planes[3:]:
        samples(plane)[: planes.height, : planes.width] = pixels[..., 3]


def to_ten_bits(pixels: Pixels, picture: av.VideoFrame) -> None:
    """Fill a 10-bit picture of the same size, which is 4:2:2, or 4:4:4 with or without alpha."""
    pixels = np.ascontiguousarray(pixels)
    planes, (luma, blue, _, *alpha) = _planes(pixels, picture), picture.planes
    assert blue.height == planes.height and all(plane.line_size == luma.line_size for plane in alpha)
    convert = routines.named("video.yuv10.to_yuv444" if blue.width == luma.width else "video.yuv10.to_yuv422")
    convert(addressof(planes), alpha[0].buffer_ptr if alpha else None)


def bleed_colors(pixels: Pixels) -> Pixels:
    """Return a copy in which each fully transparent pixel has the colour of the nearest visible one.

    Left black, those pixels would darken the edge of every shape once an encoder or a player filters them.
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
    """Return a view of a plane as an array, without the padding at the end of its rows."""
    return np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, plane.line_size)[:, : plane.width]
