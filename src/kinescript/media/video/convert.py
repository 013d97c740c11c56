"""Turns decoded frames into upright, premultiplied sRGB of a given size, with a graph of FFmpeg's filters.

The result lies in memory by columns, as the rasteriser reads it. Transposing a frame is cheapest before its conversion,
when it has less than half as many bytes.
"""

import struct
from fractions import Fraction
from functools import cache
from typing import NamedTuple, cast

import av
import numpy as np
from av.filter.context import FilterContext
from numpy.typing import NDArray

UNSPECIFIED = 2
HIGH_DEFINITION = 720
"""As in browsers, a frame that names no matrix is BT.709 from this height on, and BT.601 below it."""
WIDE_PRIMARIES, HDR_TRANSFERS, SRGB_TRANSFER, BT2020 = (9, 11, 12), (16, 18), 13, 9
"""These are code points of ITU-T H.273. Other video is taken as sRGB, as browsers take it."""
TABLE_LEVEL = 8
"""The table for a colour space has the square of this many samples along each axis."""
_FLAGS = "bilinear+full_chroma_int"
"""Without `full_chroma_int`, FFmpeg tints greys by two levels."""
_COMMON_FORMATS = ("yuv420p", "yuvj420p")


class Orientation(NamedTuple):
    """How to turn a stored frame upright: first flip it, and then swap its axes if it is on its side."""

    flips_x: bool
    flips_y: bool
    is_on_its_side: bool


def orientation(frame: av.VideoFrame) -> Orientation:
    matrix = frame.side_data.get("DISPLAYMATRIX")
    a, b, c, d = struct.unpack_from("2i4x2i", bytes(matrix)) if matrix else (1, 0, 0, 1)
    return Orientation(b < 0, c < 0, True) if abs(b) > abs(a) else Orientation(a < 0, d < 0, False)


def has_alpha(frame: av.VideoFrame) -> bool:
    return frame.format.has_palette or any(component.is_alpha for component in frame.format.components)


def format_of(frame: av.VideoFrame) -> tuple[object, ...]:
    """Return all that a `Converter` assumes of its frames. A recording may change any of it midway."""
    colors = frame.colorspace, frame.color_range, frame.color_primaries, frame.color_trc
    return frame.width, frame.height, frame.format.name, *colors


class Converter:
    """Converts frames that are like one example, to one size."""

    def __init__(self, frame: av.VideoFrame, upright: Orientation, size: tuple[int, int], premultiply: bool) -> None:
        self._graph = graph = av.filter.Graph()
        graph.threads = 1
        self._count = 0
        matrix = frame.colorspace
        if matrix == UNSPECIFIED and not frame.format.is_rgb:
            matrix = 1 if frame.height >= HIGH_DEFINITION else 6
        self._source = self._last = self._buffer(frame, f":colorspace={frame.colorspace}:range={frame.color_range}")
        self._add("setparams", f"colorspace={matrix}")
        if upright.flips_x:
            self._add("hflip")
        if upright.flips_y:
            self._add("vflip")
        if not upright.is_on_its_side:
            self._add("transpose", "cclock_flip")
        if premultiply and has_alpha(frame):  # This comes before scaling, or hidden colours would bleed.
            self._add("scale", f"flags={_FLAGS}")
            self._add("format", "gbrap")
            self._add("premultiply", "inplace=1")
        self._add("scale", f"{size[1]}:{size[0]}:flags={_FLAGS}")
        if frame.color_trc in HDR_TRANSFERS or frame.color_primaries in WIDE_PRIMARIES:
            self._to_srgb(frame)
        else:
            if frame.format.name in _COMMON_FORMATS:  # Scaling and converting apart takes less than half the time.
                self._add("format", frame.format.name)
                self._add("scale", f"flags={_FLAGS}")
            self._add("format", "rgba")
            self._finish()

    def _buffer(self, frame: av.VideoFrame, more: str = "") -> FilterContext:
        shape = f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}"
        return self._graph.add("buffer", f"{shape}:time_base=1/1:pixel_aspect=1/1{more}")

    def _add(self, name: str, arguments: str | None = None) -> FilterContext:
        following = self._graph.add(name, arguments)
        self._last.link_to(following)
        self._last = following
        return following

    def _finish(self) -> None:
        self._add("buffersink")
        self._graph.configure()

    def _to_srgb(self, frame: av.VideoFrame) -> None:
        """Finish the graph with a lookup table, which is applied at 16 bits so that HDR shows no bands."""
        table = av.VideoFrame.from_ndarray(_table(frame.color_trc, frame.color_primaries), "rgb48le")
        table.pts, table.time_base = 0, Fraction(1)
        self._add("format", "rgba64le")  # With planar formats, `haldclut` mixes up the channels.
        source = self._buffer(table)
        source.link_to(self._add("haldclut", "clut=first"), 0, 1)
        self._add("scale", "sws_dither=none")
        self._add("format", "rgba")
        self._finish()
        source.push(table)
        source.push(None)

    def convert(self, frame: av.VideoFrame) -> NDArray[np.uint8]:
        """Return pixels with the shape (height, width, 4)."""
        self._count += 1
        frame.pts, frame.time_base = self._count, Fraction(1)
        self._source.push(frame)
        columns = cast(av.VideoFrame, self._graph.pull()).to_ndarray()
        return cast(NDArray[np.uint8], columns.transpose(1, 0, 2))


@cache
def _table(transfer: int, primaries: int) -> NDArray[np.uint16]:
    """Return a Hald lookup table from a colour space to sRGB, with the tone mapping that pictures get."""
    from kinescript.media.images.color_spaces import PRIMARIES, TRANSFERS, ColorSpace

    curve = TRANSFERS[transfer if transfer in HDR_TRANSFERS else SRGB_TRANSFER]
    space = ColorSpace(curve, PRIMARIES.get(primaries, PRIMARIES[BT2020]))
    levels = np.linspace(0, 1, TABLE_LEVEL**2, dtype=np.float32)
    blue, green, red = np.meshgrid(levels, levels, levels, indexing="ij")
    signal = space.signal_to_srgb(np.stack([red, green, blue], axis=-1).reshape(-1, 3))
    table: NDArray[np.uint16] = np.rint(signal * 65535).astype(np.uint16).reshape(TABLE_LEVEL**3, TABLE_LEVEL**3, 3)
    return table
