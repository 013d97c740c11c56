"""What a thread paints on.

A band is 16 rows tall and stored by columns, so one vector holds one channel of one `Column`.
"""

from ctypes import Structure, sizeof
from typing import Annotated

from kinescript.raster.layout import TILE, Pass, Scope
from kinescript.raster.structs import (
    CACHE_LINE,
    F32,
    I32,
    LANES,
    U8,
    Bytes,
    Floats,
    Inline,
    Pointer,
    Ref,
    c_type,
    struct,
)


@struct
class Column(Structure):
    """Premultiplied pixels."""

    red: Floats
    green: Floats
    blue: Floats
    alpha: Floats


@struct
class Wash(Structure):
    """For 16 tiles, one in each lane: a tile's pixels are `keep` times what its columns hold, plus this colour.

    So a flat colour over a whole tile touches no pixel, and while `keep` is 0 the columns hold nothing at all.
    Where `keep` is 1 the colour is nothing, and the tile is *settled*.
    Where `keep` is negative the tile is *striped*: its rows are all alike, and its first `Column` holds one of them,
    which counts for minus `keep`. So the upright sides of a shape cost one vector, where they would cost sixteen.
    Where `keep` is `TINTED` the tile is this colour with one other over it, as its level's `inks` and `tints` say.
    That is a third as much to write and read as its columns, and most tiles that hold text or an edge need no more.
    Where it is `LAYERED` all the tile's columns are as its first, as along a level edge, and the colour is nothing.
    """

    color: Column
    keep: Floats


TINTED, LAYERED = 2.0, 3.0


@struct
class Ink(Structure):
    """A premultiplied colour."""

    red: F32
    green: F32
    blue: F32
    alpha: F32


@struct
class Level(Structure):
    """A band's pixels: the pass's own, a group's, or those that a clip has set aside."""

    washes: Pointer[Wash]
    columns: Pointer[Column]
    scope: Ref[Scope]
    target: int
    """The level that is painted on while this one is innermost."""
    left: int
    right: int
    """The columns that have been painted on."""
    opaque: int
    """If so, its columns' alphas mean nothing."""
    inks: Pointer[Ink]
    tints: Pointer[Floats]
    """By tile, and by column how much of the ink there is; or null, if its tiles may be neither tinted nor layered."""


@struct
class Run(Structure):
    """Columns that a shape covers: each as `Band.even` says if `even`, else as `Band.coverage` does."""

    left: I32
    right: I32
    even: I32


@struct
class Cell(Structure):
    """What a fill's edges add up to within each pixel of a column."""

    change: Floats
    """In the mean winding number, from the pixel before."""
    rise: Floats
    run: Floats


@struct
class Band(Structure):
    """One thread's part of painting."""

    job: Ref[Pass]
    upward: int
    """1 if it takes bands from the bottom. A thread then meets much the same ones each frame, still in its cache."""
    index: int
    top: int
    reserved: int
    """How many bands after this one it has taken."""
    untaken: int
    """How many were left in the queue after that."""
    levels: Pointer[Level]
    level_memory: Pointer[U8]
    inks: Pointer[Ink]
    tints: Pointer[Floats]
    depth: int
    scope: int
    target: Ref[Level]
    lids: Pointer[I32]
    """As a share's, for this band; a later share's lid comes after every item."""
    has_lids: int
    unchanged: Pointer[I32]
    """In a tracked pass, as `lids`, for the tiles that the output holds already."""
    steps: Pointer[int]
    """From one tile's fingerprint to the next."""
    listed: int
    painted: int
    """How many items the bands of a tracked pass have had, and how many of them were not spared."""
    order: int
    """The current item's place in the arena, in cache lines."""
    coverage: Pointer[Floats]
    even: Floats
    """All ones, unless the shape has a level edge in this band."""
    striped: int
    """Whether the shape covers all rows of a column alike."""
    runs: Pointer[Run]
    run_count: int
    cells: Pointer[Cell]
    marks: Pointer[U8]
    windings: Pointer[Bytes]
    """These three are all zeros between shapes."""
    left: int
    right: int
    source: Pointer[Column]
    """A shader writes columns `left` to `right`, which lie in one tile, to their places in this tile."""
    with_alpha: int
    """Whether it must write their alphas."""
    tile: Pointer[Column]
    scratch: Pointer[Floats]
    workspace: Pointer[Floats]
    """For stages: `workspace_size` vectors."""
    padding: Annotated[Pointer[U8], Inline(64)]


def washes_size(tiles: int) -> int:
    return -(-tiles // LANES) * sizeof(Wash)


def workspace_size(tiles: int) -> int:
    return 6 * (tiles + 8) * TILE


def band_size(tiles: int) -> int:
    """The bytes in one level of a band: its washes, its columns, and at the very end a kept canvas's fingerprints.

    All zeros are a transparent band.
    """
    fingerprints = -(-(tiles + 1) * sizeof(c_type(int)) // CACHE_LINE) * CACHE_LINE
    return washes_size(tiles) + tiles * TILE * sizeof(Column) + fingerprints
