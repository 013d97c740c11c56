"""What the coarse pass hands to the fine pass: a draw item for each visible shape, listed in a bin for each band."""

from enum import IntEnum
from typing import Annotated

from kinescript.raster.abi.geometry import PixelBounds
from kinescript.raster.abi.structs import F32, I32, U8, Inline, Pointer, Ref, Struct


class BlendMode(IntEnum):
    """The first four are `scene.commands.BLEND_MODES`."""

    NORMAL = 0
    ADDITIVE = 1
    MULTIPLY = 2
    SCREEN = 3
    ERASE = 4
    ONTO_OPAQUE = 5
    """This is NORMAL on an opaque level, where alpha need not be computed."""


NO_SCOPE = NO_COMMAND = -1

PAGE_ITEMS = 60


class DrawItem(Struct):
    """A shape to paint. The record of its geometry follows it in memory."""

    cover: U8
    """The routine that computes its coverage from that record."""
    shader: U8
    """The routine that colours it from `paint`, or 0 if it has a flat colour."""
    blend: U8
    opaque: U8
    """Whether its shader gives only opaque pixels."""
    scope: I32
    """The index of the command that opens the innermost group around it, or `NO_SCOPE`."""
    bounds: PixelBounds
    red: F32
    green: F32
    blue: F32
    alpha: F32
    paint: Pointer[U8]


class AlignedRect(Struct):
    """An axis-aligned rectangle, in pixels."""

    left: F32
    top: F32
    right: F32
    bottom: F32


class Placeholder(Struct):
    """An item that shows an offscreen pass. Python fills it in between the coarse and the fine pass."""

    item: DrawItem
    shape: AlignedRect


class BinPage(Struct):
    """A chunk of a bin's list of items."""

    next: Pointer[U8]
    count: int
    items: Annotated[Pointer[I32], Inline(PAGE_ITEMS)]
    """Each entry is twice an item's `order_of`, plus 1 if its record reaches into a second cache line."""
    fingerprints: Annotated[Pointer[int], Inline(PAGE_ITEMS)]


class Bin(Struct):
    """The items that one thread of the coarse pass has found in one band, as a linked list of pages."""

    first: Ref[BinPage]
    last: Ref[BinPage]


class GroupScope(Struct):
    """A GROUP, clip, MASK or MATTE, as the fine pass needs it. Scopes form a tree, by the indices of their commands."""

    command: int
    kind: int
    parent: int
    depth: int
    """The depth of nesting, which is 1 for an outermost group."""
    blend: int
    opacity: float
    clip: Ref[DrawItem]
