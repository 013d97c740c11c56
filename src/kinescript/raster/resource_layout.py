"""Paths, bitmaps and glyphs as kernels read them."""

from ctypes import Structure
from typing import Annotated

from kinescript.raster.structs import F32, I32, LANES, U8, Inline, Pointer, Ref, struct

MIP_STEPS = 2
"""Shrunk copies of a bitmap, for each halving of a side."""
MIP_LEVELS = 32
MIP_PADDING = 3 * LANES
"""How far past the end of a mip's column a shader may read."""
STAMP_PHASES = 4
"""Positions within a pixel, along each axis, at which a stamp holds its glyph's coverage."""
STAMP_SIZE_STEPS = 8
"""Stamps exist for sizes that are whole multiples of one over this many pixels."""
STAMP_SIZE_BITS = 16
"""A stamp's key is its glyph's number, followed by this many bits for its size in steps."""
HASH_FACTOR = 0x9E3779B1


@struct
class Outline(Structure):
    """The head of a packed `Path`. Its points follow, then its verbs."""

    points: int
    verbs: int


@struct
class Mip(Structure):
    """A bitmap at one size, stored by columns, with its last row and its last column repeated once."""

    pixels: Pointer[I32]
    width: int
    height: int
    stride: int


@struct
class Picture(Structure):
    """A `Bitmap` and the shrunk copies made of it so far."""

    key: int
    """Plus an index into `mips`, it is that mip's key."""
    width: int
    height: int
    opaque: int
    mips: Annotated[Pointer[Ref[Mip]], Inline(MIP_LEVELS * MIP_LEVELS)]
    """By the level along x, then along y."""


@struct
class Glyph(Structure):
    """A glyph's outline or its picture, and the box that holds it, in ems."""

    outline: Ref[Outline]
    picture: Ref[Picture]
    left: float
    top: float
    right: float
    bottom: float
    steady: int
    """As `GlyphSource.is_steady`."""


@struct
class Stamp(Structure):
    """A glyph's coverage at one size: how much of a pixel is covered, for each of its positions on a finer grid.

    It is stored by fine column, then by phase along y, then by whole row, with a blank column and row on every side.
    """

    coverage: Pointer[U8]
    left: int
    top: int
    """Where the first sample's pixel lies, in whole pixels from the glyph's origin."""
    width: int
    height: int


@struct
class Letter(Structure):
    """`scene.resources.GLYPH`."""

    glyph: I32
    x: F32
    y: F32


@struct
class Slot(Structure):
    """An entry in a hash table with linear probing."""

    key: int
    value: Pointer[U8]


@struct
class Table(Structure):
    slots: Pointer[Slot]
    mask: int


RESOLUTION_SHIFT = 32
"""A glyph's key is its number and, above this bit, any resolution for its picture other than the least."""


def hash_slot(key: int, mask: int) -> int:
    """Where a table starts to look for a key."""
    return ((key ^ key >> STAMP_SIZE_BITS) & 0x7FFFFFFF) * HASH_FACTOR >> 24 & mask
