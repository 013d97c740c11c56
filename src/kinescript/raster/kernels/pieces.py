"""Sorts the edges of a fill, or the segments of a stroke, by the bands that they pass through."""

from ctypes import Structure

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.lanes import clamp
from kinescript.raster.kernels.memory import after, as_i32, view
from kinescript.raster.kernels.planning import allocate, charge, has_room, submit
from kinescript.raster.layout import TILE, TILE_SHIFT, Item, Share
from kinescript.raster.structs import I32, U8, Pointer, struct

PIECE_COST = 2 * TILE
"""What a piece in a band counts for against the limit on coverage, beside its width."""


@struct
class Reach(Structure):
    """How every piece begins: the bands that it touches, without `end`, counted from its item's first."""

    first: I32
    end: I32


@struct
class Pieces(Structure):
    memory: Pointer[U8]
    starts: Pointer[I32]
    order: Pointer[I32]
    """The pieces of the item's band k are numbered in `order[starts[k] : starts[k + 1]]`."""
    even_odd: U8
    is_simple: U8
    is_cut: U8
    """Of a fill: its rule, whether no part of it overlaps another, and whether edges beyond its bounds are left out."""
    details: Pointer[U8]
    half: float
    """Of a stroke: its `Segment`s, and half the width of its strips."""


@inlined
def set_reach(reach: Reach, item: Item, top: float, bottom: float) -> None:
    first, end = item.bounds.top >> TILE_SHIFT, (item.bounds.bottom + TILE - 1) >> TILE_SHIFT
    reach.first = int(clamp(top * (1 / TILE), first, end)) - first
    reach.end = int(clamp(bottom * (1 / TILE) + 1, first, end)) - first


@native
def submit_pieces(share: Share, item: Item, count: int, size: int, width: float) -> None:
    """Sort an item's pieces, which add up to this width, and submit it."""
    pieces = after(Pieces, item)
    memory = pieces.memory
    bands = ((item.bounds.bottom + TILE - 1) >> TILE_SHIFT) - (item.bounds.top >> TILE_SHIFT)
    if not count or not has_room(share, (bands + 2) * 4):
        return
    starts = pieces.starts = as_i32(allocate(share, (bands + 2) * 4))
    for band in range(bands + 2):
        starts[band] = 0
    listed = 0
    for index in range(count):
        reach = view(Reach, memory + index * size)
        starts[reach.first + 1] += 1
        starts[reach.end + 1] -= 1
        listed += reach.end - reach.first
    charge(share, width + listed * PIECE_COST)
    if not has_room(share, listed * 4):
        return

    # `starts[k + 1]` goes from the change in count at band k, to where its list starts, to where it ends.
    order = pieces.order = as_i32(allocate(share, listed * 4))
    active = position = 0
    for band in range(1, bands + 1):
        active += starts[band]
        starts[band] = position
        position += active
    for index in range(count):
        reach = view(Reach, memory + index * size)
        for band in range(reach.first + 1, reach.end + 1):
            order[starts[band]] = index
            starts[band] += 1
    submit(share, item)


@inlined
def listed_in(band: Band, item: Item) -> tuple[int, int]:
    """The stretch of `Pieces.order` for this band."""
    starts = after(Pieces, item).starts + (band.index - (item.bounds.top >> TILE_SHIFT))
    return starts[0], starts[1]
