"""The state of one thread of the fine pass, and the pixels that it paints on.

A band is 16 pixels tall and is stored by columns, so that one SIMD vector holds one channel of one column. Sixteen
columns make a tile. Most of the time goes on moving columns through the cache, so a tile is kept in a compact form for
as long as possible: see `TileForm`.
"""

from ctypes import sizeof
from enum import IntEnum
from typing import Annotated

from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.items import GroupScope
from kinescript.raster.abi.passes import RenderPass
from kinescript.raster.abi.structs import (
    CACHE_LINE,
    F32,
    I32,
    LANES,
    U8,
    Bytes,
    Floats,
    Inline,
    Ints,
    Pointer,
    Ref,
    Struct,
    c_type,
)


class Column(Struct):
    """A column of 16 premultiplied pixels."""

    red: Floats
    green: Floats
    blue: Floats
    alpha: Floats


class TileForm(IntEnum):
    """How a tile's pixels are held. Its `TileFill` has the form, a colour and a factor, `keep`."""

    FLAT = 0
    """The tile is all the fill's colour. Its columns hold nothing, and `keep` is 0."""
    CONSTANT_Y = 1
    """All rows are alike, as beside a vertical edge. The first `Column` holds one row, with the fill still to apply."""
    MATERIALISED = 2
    """The columns hold the pixels. The fill changes nothing: its colour is zero, and `keep` is 1."""
    DEFERRED = 3
    """The columns hold pixels, with the fill still to apply."""
    CONSTANT_X = 4
    """All columns are alike, as along a horizontal edge. Only the first is stored, and the fill changes nothing."""
    MASK = 5
    """A second colour lies over the fill's, through one plane of coverage: see `Level.masks`. Most text is held so."""


class TileFill(Struct):
    """A tile's deferred fill: "multiply the pixels by `keep`, then add this colour".

    Painting a flat colour over a whole tile only updates this, and touches no pixel.
    """

    is_lane = True

    red: F32
    green: F32
    blue: F32
    alpha: F32
    keep: F32
    form: I32


class DeferredFills(Struct):
    """The `TileFill`s of 16 tiles, one in each lane."""

    color: Column
    keep: Floats
    form: Ints


class MaskColor(Struct):
    """The premultiplied colour that a mask tile shows through its mask."""

    red: F32
    green: F32
    blue: F32
    alpha: F32


class Level(Struct):
    """One entry in a band's stack of pixel buffers: the pass's own, a group's, or what a clip has saved."""

    fills: Pointer[DeferredFills]
    columns: Pointer[Column]
    scope: Ref[GroupScope]
    target_index: int
    """The level that shapes are painted on while this one is innermost: itself or, for a clip, one beneath."""
    left: int
    right: int
    """The columns from `left` to `right` have been painted on. For a clip, they are those wholly inside it."""
    opaque: int
    """Whether every pixel is opaque, in which case alpha is not stored."""
    mask_colors: Pointer[MaskColor]
    """For each mask tile, its colour."""
    masks: Pointer[Floats]
    """For each column of a mask tile, its coverage. If this is null, no tile may be a mask or constant along x."""


class CoverageSpan(Struct):
    """Columns that a shape covers. If `uniform`, each has the coverage `Band.uniform`; otherwise `Band.coverage[x]`."""

    left: I32
    right: I32
    uniform: I32


class AreaCell(Struct):
    """What a fill's edges add up to within each pixel of a column."""

    change: Floats
    """How much the mean winding number differs from that of the pixel to the left."""
    rise: Floats
    run: Floats
    """`rise` and `run` are the edges' signed height and width. More than 1 of either means that edges overlap."""


class Band(Struct):
    """One thread's state in the fine pass: the band that it is painting, and its working memory."""

    rpass: Ref[RenderPass]
    upward: int
    """Whether it takes bands from the bottom. A thread then gets much the same ones each frame, still in its cache."""
    index: int
    top: int
    reserved: int
    """How many more bands the thread has claimed after this one."""
    untaken: int
    """How many bands were left in the queue after that claim."""
    levels: Pointer[Level]
    level_memory: Pointer[U8]
    mask_colors: Pointer[MaskColor]
    masks: Pointer[Floats]
    depth: int
    scope: int
    target: Ref[Level]
    """`depth` levels are open above the bottom one, for the groups of `scope`. Shapes are painted on `target`."""
    occluders: Pointer[I32]
    """For each tile, the order of the last item that hides everything before it."""
    has_occluders: int
    unchanged: Pointer[I32]
    """For each tile, `AFTER_ALL` if the frame buffer already holds it, and otherwise 0."""
    steps: Pointer[int]
    """For each tile, the difference between its fingerprint and that of the tile to its left."""
    listed: int
    painted: int
    """`listed` counts the items in a tracked pass's bins, and `painted` those that were not skipped."""
    order: int
    """The current item's position in drawing order: see `order_of`."""
    coverage: Pointer[Floats]
    """For each column of a span that is not uniform, how much of each pixel the current shape covers."""
    uniform: Floats
    """The coverage of every column in a uniform span: all ones, unless a horizontal edge crosses the band."""
    constant_y: int
    """Whether the current shape's coverage is constant along y."""
    spans: Pointer[CoverageSpan]
    span_count: int
    cells: Pointer[AreaCell]
    marks: Pointer[U8]
    windings: Pointer[Bytes]
    """`cells`, `marks` and `windings` are scratch for fills and strokes, which must leave them all zeros."""
    left: int
    right: int
    source: Pointer[Column]
    """The tile to which a shader writes the columns from `left` to `right`."""
    with_alpha: int
    """Whether the shader must write alpha too."""
    tile: Pointer[Column]
    """One tile of scratch."""
    scratch: Pointer[Floats]
    workspace: Pointer[Floats]
    """`workspace_size` vectors of scratch for filter stages."""
    padding: Annotated[Pointer[U8], Inline(64)]


def fills_size(tiles: int) -> int:
    return -(-tiles // LANES) * sizeof(DeferredFills)


def workspace_size(tiles: int) -> int:
    return 6 * (tiles + 8) * TILE


def band_size(tiles: int) -> int:
    """Return the bytes in one level of a band: its deferred fills, its columns, then a kept canvas's fingerprints.

    Memory that is all zeros is a transparent band.
    """
    fingerprints = -(-(tiles + 1) * sizeof(c_type(int)) // CACHE_LINE) * CACHE_LINE
    return fills_size(tiles) + tiles * TILE * sizeof(Column) + fingerprints
