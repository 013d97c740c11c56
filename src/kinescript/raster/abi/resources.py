"""The layouts in which kernels read paths, bitmaps and glyphs."""

from typing import Annotated

from kinescript.raster.abi.structs import F32, I32, LANES, U8, Inline, Pointer, Ref, Struct

MIP_STEPS = 2
"""The number of mip levels for each halving of a side."""
MIP_LEVELS = 32
MIP_PADDING = 3 * LANES
"""How far past the end of a mip's column a shader may read."""
MASK_PHASES = 4
"""A glyph mask holds this many subpixel positions along each axis."""
MASK_SIZE_STEPS = 8
"""Glyph masks come in this many sizes to a pixel of font size."""
MASK_SIZE_BITS = 16
"""A glyph mask's key is its glyph's number, followed by this many bits for its size in steps."""
HASH_FACTOR = 0x9E3779B1


class PackedPath(Struct):
    """The header of a packed `Path`, with its counts. The points follow it in memory, and then the verbs."""

    points: int
    verbs: int


class Mip(Struct):
    """A bitmap at one size, stored by columns, with its last row and its last column repeated once."""

    pixels: Pointer[I32]
    width: int
    height: int
    stride: int


class Texture(Struct):
    """A `Bitmap`, and the mips that have been made of it so far."""

    key: int
    """A mip's key is this plus its index in `mips`."""
    width: int
    height: int
    opaque: int
    mips: Annotated[Pointer[Ref[Mip]], Inline(MIP_LEVELS * MIP_LEVELS)]
    """The mips, indexed by the level along x and then by the level along y. One not yet made is null."""


class GlyphArtwork(Struct):
    """A glyph's outline or its colour bitmap, and its bounds in ems."""

    outline: Ref[PackedPath]
    texture: Ref[Texture]
    left: float
    top: float
    right: float
    bottom: float
    steady: int
    """Whether the glyph is likely to be drawn again as it is: see `GlyphSource.is_steady`."""


class GlyphMask(Struct):
    """A glyph's coverage at one size, as bytes, for each subpixel position.

    It is stored by subpixel column, then by phase along y, then by row, with a blank border all round.
    """

    coverage: Pointer[U8]
    left: int
    top: int
    """(left, top) is the first sample's pixel, relative to the glyph's origin."""
    width: int
    height: int


class PositionedGlyph(Struct):
    """One glyph of a run, laid out as `scene.resources.GLYPH`."""

    glyph: I32
    x: F32
    y: F32


class HashSlot(Struct):
    """An entry in a hash table with linear probing."""

    key: int
    value: Pointer[U8]


class HashTable(Struct):
    """A table of glyphs or their masks, which Python fills and kernels read. `mask` is its capacity less one."""

    slots: Pointer[HashSlot]
    mask: int


RESOLUTION_SHIFT = 32
"""A glyph's key is its number and, from this bit up, its bitmap's resolution if that is not the least."""


def hash_slot(key: int, mask: int) -> int:
    """Return the slot at which probing for a key starts."""
    return ((key ^ key >> MASK_SIZE_BITS) & 0x7FFFFFFF) * HASH_FACTOR >> 24 & mask
