"""What the stages of effects are told, and what they leave for one another. Positions are in the pass's pixels."""

from ctypes import Structure
from typing import Annotated

from kinescript.raster.layout import TILE, Bounds
from kinescript.raster.structs import F32, I32, U8, Floats, Inline, Ints, Pointer, struct

RGB, RGBA, ALPHA_CHANNEL = 3, 4, 3
MIXED = -1.0
"""In place of a tile's alpha: it is not all one colour."""
TILE_WORDS = 2 * TILE
STRIDE = 4
"""Vectors that a filter works on at once. The rows that it reads are a multiple of this long."""
TEXEL_RIM = 8
"""Texels to the left and to the right of each row."""


@struct
class Trail(Structure):
    store: Pointer[U8]
    fade: float
    """What the stored pixels are multiplied by first."""


@struct
class Tint(Structure):
    """One premultiplied colour."""

    channels: Annotated[Pointer[F32], Inline(RGBA)]


@struct
class Sheet(Structure):
    """The finished tiles of a window, band by band. A flat tile is just its tint, and its words are never touched."""

    window: Bounds
    tiles: int
    """In a band."""
    tints: Pointer[Tint]
    words: Pointer[Ints]
    """For each tile, `TILE_WORDS` vectors of two 16-bit channels: red and green, and then blue and alpha."""


@struct
class Taps(Structure):
    """A filter: sample `j` becomes the weighted sum of `count` samples from `j + first` on."""

    first: int
    count: int
    weights: Pointer[F32]


@struct
class Softening(Structure):
    """A narrow blur."""

    picture: Sheet
    """Blurred across, and transposed."""
    first_channel: int
    channels: int
    outside: Tint
    across: Taps
    down: Taps


@struct
class Haze(Structure):
    """A blurred window, held as *cells* of `1 << shift` pixels a side, with a rim of one cell all round."""

    window: Bounds
    shift: int
    first_channel: int
    channels: int
    base: Tint
    """What lies outside the window. The cells hold their difference from it."""
    spline: Annotated[Pointer[F32], Inline(3 * TILE + 3)]
    """For each place in a cell, its weights in the cell before, its own and the next; then the sums of those three."""
    across: Taps
    down: Taps
    width: int
    height: int
    """In cells, with the rim."""
    pitch: int
    """Floats from one row of cells to the next."""
    cells: Pointer[F32]
    """By channel and row, blurred across."""
    spills: Pointer[F32]
    """By channel and band: what the band adds to the row of cells above it, and to the one below."""
    narrow: Pointer[Floats]
    """By band and channel: a column of 16 pixels for each cell, blurred both ways. If null, only one band is held."""
    color: Tint
    """What it is shown in, if it has only alpha."""


@struct
class Glow(Structure):
    picture: Sheet
    opaque: int
    gain: F32


@struct
class Frame(Structure):
    """An effect's own coordinates, counted from its centre."""

    from_pixels: Annotated[Pointer[F32], Inline(4)]
    """The a, b, c and d of a matrix."""
    x: F32
    y: F32
    """The column and row of the centre."""


@struct
class Vignette(Structure):
    frame: Frame
    inner: F32
    slope: F32
    amount: F32


@struct
class Stripes(Structure):
    across: F32
    down: F32
    phase: F32
    """These three are in turns."""
    mean: F32
    depth: F32


@struct
class Warp(Structure):
    picture: Sheet
    """Only its tints."""
    texels: Pointer[I32]
    """The window's first pixel, in rows of 16-bit RGBA that have a transparent rim."""
    pitch: int
    """In texels."""
    frame: Frame
    to_pixels: Annotated[Pointer[F32], Inline(4)]
    numbers: Annotated[Pointer[F32], Inline(7)]
    """The particular warp's own."""
    map: Pointer[I32]
    """For a displacement: rows of premultiplied RGBA bytes."""


@struct
class Cells(Structure):
    """A lattice of shapes. Its lengths are in the coordinates of its warp, whose centre is that of the bounds."""

    warp: Warp
    half_width: F32
    half_height: F32
    last_u: F32
    last_v: F32
    """How far the centres of the outermost pixels within the bounds are from their middle."""
    cos: F32
    sin: F32
    pitch_u: F32
    pitch_v: F32
    """The lattice's periods."""
    points: F32
    tip: F32
    """How many tips the shape has, and how far they are from its centre."""
    edge_along: F32
    edge_sideways: F32
    """From a tip to the next corner, or to the middle of a polygon's side."""
    scale: F32
    """Pixels to a unit."""
    has_gaps: int
    gap: Tint


@struct
class Scrambling(Structure):
    """Its pictures hold RGBA bytes, in the order of a canvas's bands and their columns."""

    history: Pointer[Ints]
    straight: Pointer[Ints]
    """The frame over the history, not premultiplied. One more pixel, of zeros, follows it."""
    result: Pointer[Ints]
    sources: Pointer[Ints]
    """For each pixel, the byte of `straight` that it reads: in a plane for each channel, or in one for all four."""
    planes: int
    plane_size: int
    """In vectors."""
    refreshes: int
    refresh: Tint
    """In levels from 0 to 255."""


@struct
class Fringes(Structure):
    picture: Sheet
    outside: Tint
    opaque: int
    x: float
    y: float
    """How far red moves."""


@struct
class Division(Structure):
    """One axis of a window, cut into cells."""

    count: int
    starts: Pointer[I32]
    """The first pixel of each cell, and the end of the last."""
    cell_of: Pointer[I32]
    solid: Pointer[F32]
    """How much of each pixel is no gap. These two go on to the end of the last tile."""
    centres: Pointer[F32]
    """Null if cells are averaged. Otherwise the place at which each is sampled."""


@struct
class Mosaic(Structure):
    across: Division
    down: Division
    channels: int
    means: Pointer[F32]
    """By channel and row of pixels: the mean along each cell, or its sample."""
    pitch: int
    grout: Tint
    frame: Frame
    half_width: F32
    half_height: F32
    """Of the bounds, in which the gaps have grout."""
    is_outlined: int
    """If so, the divisions' `solid` holds each pixel's signed distance from the edge of its cell instead."""
