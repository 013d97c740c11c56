"""The settings of filter stages, and the buffers that they pass from sweep to sweep. Positions are in pixels."""

from typing import Annotated

from kinescript.raster.abi.geometry import TILE, PixelBounds
from kinescript.raster.abi.structs import F32, I32, U8, Floats, Inline, Ints, Pointer, Struct

RGB, RGBA, ALPHA_CHANNEL = 3, 4, 3
MIXED = -1.0
"""As the alpha of a tile's colour, this means that the tile is not flat."""
TILE_WORDS = 2 * TILE
STRIDE = 4
"""A convolution works on this many vectors at once, so the rows that it reads are padded to a multiple of it."""
TEXEL_RIM = 8
"""The number of transparent texels to the left and to the right of each row."""


class Trail(Struct):
    """A layer's trail, as retained bands."""

    retained: Pointer[U8]
    fade: float
    """The factor by which the retained pixels are multiplied first."""


class Rgba(Struct):
    """One premultiplied colour."""

    channels: Annotated[Pointer[F32], Inline(RGBA)]


class OffscreenSurface(Struct):
    """A window's finished tiles, at 16 bits a channel. A flat tile is only its colour, and its words are untouched."""

    window: PixelBounds
    tiles: int
    """The number of tiles in a band."""
    colors: Pointer[Rgba]
    words: Pointer[Ints]
    """For each tile, `TILE_WORDS` vectors of two 16-bit channels: red and green, and then blue and alpha."""


class Taps(Struct):
    """A convolution kernel: sample `j` becomes the weighted sum of `count` samples from `j + first` on."""

    first: int
    count: int
    weights: Pointer[F32]


class DirectBlur(Struct):
    """A Gaussian blur that is narrow enough to convolve at full resolution."""

    picture: OffscreenSurface
    """The result of the horizontal pass, with each tile transposed."""
    first_channel: int
    channels: int
    outside: Rgba
    across: Taps
    down: Taps


class DownsampledBlur(Struct):
    """A wide Gaussian blur, computed on *cells* of `1 << shift` pixels a side, with a border of one cell."""

    window: PixelBounds
    shift: int
    first_channel: int
    channels: int
    base: Rgba
    """The colour outside the window. The cells hold their difference from it."""
    spline: Annotated[Pointer[F32], Inline(3 * TILE + 3)]
    """For each pixel of a cell, its weights in the previous cell, its own and the next; then the three totals."""
    across: Taps
    down: Taps
    width: int
    height: int
    """`width` and `height` are in cells, and include the border."""
    pitch: int
    """The number of floats from one row of cells to the next."""
    cells: Pointer[F32]
    """The cells after the horizontal pass, by channel and row."""
    spills: Pointer[F32]
    """What each band adds to the row of cells above it and to the one below, by channel and band."""
    cell_columns: Pointer[Floats]
    """The blurred cells, upsampled along y only, by band and channel. If null, each thread holds its own band's."""
    color: Rgba
    """The colour of a shadow, whose blur has only an alpha channel."""


class BloomSettings(Struct):
    picture: OffscreenSurface
    opaque: int
    gain: F32


class EffectSpace(Struct):
    """An effect's own coordinates, with their origin at its centre."""

    from_pixels: Annotated[Pointer[F32], Inline(4)]
    """The a, b, c and d of the matrix from pixels to these coordinates."""
    x: F32
    y: F32
    """(x, y) is the centre, in pixels."""


class Vignette(Struct):
    space: EffectSpace
    inner: F32
    slope: F32
    amount: F32


class Scanlines(Struct):
    across: F32
    down: F32
    phase: F32
    """The stripes' phase at a pixel, in turns, is `across * x + down * y + phase`."""
    mean: F32
    depth: F32


class Warp(Struct):
    """An effect that resamples the picture at displaced positions."""

    picture: OffscreenSurface
    """Only this surface's flat colours are stored. The pixels are in `texels`."""
    texels: Pointer[I32]
    """The window's first pixel, in rows of 16-bit RGBA that have a transparent rim."""
    pitch: int
    """The number of texels from one row to the next."""
    space: EffectSpace
    to_pixels: Annotated[Pointer[F32], Inline(4)]
    numbers: Annotated[Pointer[F32], Inline(7)]
    """The parameters of the particular warp."""
    map: Pointer[I32]
    """The displacement map, if the warp has one, as rows of premultiplied RGBA bytes."""


class CellLattice(Struct):
    """A lattice of shapes, for shaped pixelation. Lengths are in the warp's coordinates, centred on the bounds."""

    warp: Warp
    half_width: F32
    half_height: F32
    last_u: F32
    last_v: F32
    """How far the centres of the outermost pixels within the bounds are from the origin."""
    cos: F32
    sin: F32
    pitch_u: F32
    pitch_v: F32
    """The lattice's periods."""
    points: F32
    tip: F32
    """The shape has `points` tips, which are `tip` from its centre."""
    edge_along: F32
    edge_sideways: F32
    """The edge is the vector from a tip to the next corner, or to the middle of a polygon's side."""
    scale: F32
    """The number of pixels to a unit of length."""
    has_gaps: int
    gap: Rgba


class Scrambling(Struct):
    """The settings of scramble. Its pictures hold RGBA bytes, in the order of a canvas's bands and their columns."""

    history: Pointer[Ints]
    straight: Pointer[Ints]
    """The frame over the history, not premultiplied. One more pixel, of zeros, follows it."""
    result: Pointer[Ints]
    sources: Pointer[Ints]
    """For each pixel, the byte of `straight` that it reads: in a plane for each channel, or in one for all four."""
    planes: int
    plane_size: int
    """The number of vectors in a plane of `sources`."""
    refreshes: int
    refresh: Rgba
    """The refresh colour, in levels from 0 to 255."""


class Aberration(Struct):
    picture: OffscreenSurface
    outside: Rgba
    opaque: int
    x: float
    y: float
    """(x, y) is how far red moves. Blue moves the opposite way."""


class GridAxis(Struct):
    """One axis of a window, divided into the cells of a `PixelGrid`."""

    count: int
    starts: Pointer[I32]
    """The first pixel of each cell, and the end of the last."""
    cell_of: Pointer[I32]
    solid: Pointer[F32]
    """How much of each pixel lies outside the gaps. This and `cell_of` run to the end of the last tile."""
    centres: Pointer[F32]
    """The position at which each cell is sampled, or null if cells are averaged."""


class PixelGrid(Struct):
    """The settings of the pixelate effect."""

    across: GridAxis
    down: GridAxis
    channels: int
    means: Pointer[F32]
    """The mean across each cell, or its sample, by channel and row of pixels."""
    pitch: int
    gap_fill: Rgba
    space: EffectSpace
    half_width: F32
    half_height: F32
    """The gaps are filled only within this rectangle around the origin of `space`."""
    is_outlined: int
    """Whether each axis's `solid` instead holds a pixel's signed distance from the edge of its cell."""
