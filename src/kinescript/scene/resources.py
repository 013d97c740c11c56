"""The resources that commands refer to, besides paths: bitmaps and shaped text. All are immutable."""

import pathlib
from collections.abc import Hashable
from dataclasses import dataclass, field
from struct import Struct
from typing import ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from kinescript.paths.path import Path
from kinescript.scene.parts import Part


@dataclass(frozen=True, eq=False)
class Bitmap:
    pixels: NDArray[np.uint8]
    """The pixels are contiguous premultiplied sRGB, with the shape (height, width, 4)."""
    opaque: bool


class FrameSource(Protocol):
    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...

    @property
    def opaque(self) -> bool: ...

    def pixels(self, index: int, width: int, height: int) -> NDArray[np.uint8]:
        """Decode a frame at some size. It is as a `Bitmap`'s pixels, but need not be contiguous."""


@dataclass(frozen=True, slots=True)
class VideoFrame:
    """One frame of a video. It has no pixels: whoever paints it has it decoded, at the size that they need."""

    file: pathlib.Path
    version: object
    """It differs once the file has changed."""
    index: int
    source: FrameSource = field(compare=False)

    def bitmap(self) -> Bitmap:
        source = self.source
        return Bitmap(np.ascontiguousarray(source.pixels(self.index, source.width, source.height)), source.opaque)


@dataclass(frozen=True)
class ImageFile:
    """An image as scripts hold it. It has no pixels, so a script may hold any number, and is decoded when drawn."""

    kind_name: ClassVar[str] = "bitmap"

    path: pathlib.Path
    version: tuple[int, ...]
    """It differs once the file has changed."""
    width: int
    height: int
    is_data: bool = False
    """Whether its channels are numbers and not colours, so that its colour space does not apply."""


@dataclass(frozen=True, eq=False)
class GlyphPicture:
    """A colour glyph, and the box that it is stretched over, in ems from the glyph's origin."""

    bitmap: Bitmap
    x: float
    y: float
    width: float
    height: float


LEAST_RESOLUTION, MOST_RESOLUTION = 256, 2048
"""A colour glyph that is painted from vectors has between these many pixels per em."""


def picture_resolution(size: float) -> int:
    """Return the resolution for text of a size in pixels. It doubles, so growing text is painted only a few times."""
    resolution = LEAST_RESOLUTION
    while resolution < size and resolution < MOST_RESOLUTION:
        resolution *= 2
    return resolution


class GlyphSource(Hashable, Protocol):
    def artwork(self, glyph: int, resolution: int = LEAST_RESOLUTION) -> Path | GlyphPicture:
        """Return a glyph's look, in ems from its origin with y down. An outline is filled by the non-zero rule."""

    def outline(self, glyph: int) -> Path:
        """Return a glyph's outline with no overlaps inside it, for stroking."""

    def is_steady(self, glyph: int) -> bool:
        """Return False if the glyph's weight is one that an animation is likely to be passing through."""


GLYPH = np.dtype([("glyph", "i4"), ("x", "f4"), ("y", "f4")])
pack_glyph = Struct("iff").pack


@dataclass(slots=True, eq=False)
class GlyphRun:
    """Shaped text. A glyph's number stands for one glyph of one face at one weight, throughout the process."""

    glyphs: bytes
    """These are packed GLYPH records, whose x and y are in ems from the text's origin."""
    source: GlyphSource

    def parts(self) -> Part:
        """Return the tree of its pieces. Glyphs whose text is unknown are a letter each."""
        numbers = np.frombuffer(self.glyphs, GLYPH)["glyph"].tolist()
        letters = tuple(Part(f"glyph {number}", (atom,), unit="letter") for atom, number in enumerate(numbers))
        return Part(" ".join(letter.key for letter in letters), range(len(letters)), letters)
