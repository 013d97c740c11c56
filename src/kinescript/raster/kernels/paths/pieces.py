"""Sorts the *pieces* of a path, a fill's edges or a stroke's segments, by the bands that they cross."""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import TILE, TILE_SHIFT
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.structs import I32, U8, Pointer, Struct
from kinescript.raster.kernels.core.bins import allocate, charge, has_room, submit
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import clamp
from kinescript.raster.kernels.dsl.pointers import after, as_i32, view

PIECE_COST = 2 * TILE
"""A piece counts as this many pixels in each band against the coverage limit, besides its width."""


class BandRange(Struct):
    """The first field of every piece: the bands that it touches, relative to its item's first. `end` is exclusive."""

    first: I32
    end: I32


class PieceList(Struct):
    """The record of a fill or a stroke: an array of pieces, and an index of them by band."""

    memory: Pointer[U8]
    starts: Pointer[I32]
    order: Pointer[I32]
    """The indices of the pieces in the item's band k are `order[starts[k] : starts[k + 1]]`."""
    even_odd: U8
    is_simple: U8
    is_cut: U8
    """A fill `is_simple` if no part of it overlaps another, and `is_cut` if its edges were clipped."""
    details: Pointer[U8]
    half: float
    """A stroke has its `StrokeSegment`s in `details`, and half its width in pixels in `half`."""


@inlined
def set_band_range(reach: BandRange, item: DrawItem, top: float, bottom: float) -> None:
    first, end = item.bounds.top >> TILE_SHIFT, (item.bounds.bottom + TILE - 1) >> TILE_SHIFT
    reach.first = int(clamp(top * (1 / TILE), first, end)) - first
    reach.end = int(clamp(bottom * (1 / TILE) + 1, first, end)) - first


@inlined
def submit_pieces(state: BinState, item: DrawItem, count: int, size: int, width: float) -> None:
    if index_pieces(state, item, count, size, width):
        submit(state, item)


@native
def index_pieces(state: BinState, item: DrawItem, count: int, size: int, width: float) -> bool:
    """Index an item's pieces by band, with a counting sort, if it can be drawn. `width` is their total width."""
    pieces = after(PieceList, item)
    memory = pieces.memory
    bands = ((item.bounds.bottom + TILE - 1) >> TILE_SHIFT) - (item.bounds.top >> TILE_SHIFT)
    if not count or not has_room(state, (bands + 2) * 4):
        return False
    starts = pieces.starts = as_i32(allocate(state, (bands + 2) * 4))
    for band in range(bands + 2):
        starts[band] = 0
    listed = 0
    for index in range(count):
        reach = view(BandRange, memory + index * size)
        starts[reach.first + 1] += 1
        starts[reach.end + 1] -= 1
        listed += reach.end - reach.first
    charge(state, width + listed * PIECE_COST)
    if not has_room(state, listed * 4):
        return False

    # `starts[k + 1]` goes from the change in count at band k, to where its list starts, to where it ends.
    order = pieces.order = as_i32(allocate(state, listed * 4))
    active = position = 0
    for band in range(1, bands + 1):
        active += starts[band]
        starts[band] = position
        position += active
    for index in range(count):
        reach = view(BandRange, memory + index * size)
        for band in range(reach.first + 1, reach.end + 1):
            order[starts[band]] = index
            starts[band] += 1
    return True


@inlined
def listed_in(band: Band, item: DrawItem) -> tuple[int, int]:
    """Return the range of `PieceList.order` that lists this band's pieces."""
    starts = after(PieceList, item).starts + (band.index - (item.bounds.top >> TILE_SHIFT))
    return starts[0], starts[1]
