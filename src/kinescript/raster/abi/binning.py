"""The state of one thread of the coarse pass, and what it reports back to Python."""

from enum import IntEnum
from typing import Annotated

from kinescript.raster.abi.geometry import Matrix, PathPoint, PixelBounds
from kinescript.raster.abi.items import Bin, Placeholder
from kinescript.raster.abi.passes import DrawCommand, RectSeries, RenderPass
from kinescript.raster.abi.resources import Texture
from kinescript.raster.abi.structs import I32, U8, Inline, Pointer, Ref, Struct

# Why a thread stopped binning. Python removes the cause and runs the pass again.
ARENA_FULL, POINTS_FULL, OVER_LIMIT = 1, 2, 4


class RequestKind(IntEnum):
    """What a `HostRequest` asks for."""

    OFFSCREEN = 0
    EFFECT = 1
    GLYPH = 2
    GLYPH_MASK = 3
    MIP = 4


class HostRequest(Struct):
    """A request from the coarse pass for something that only Python can provide."""

    previous: Pointer[U8]
    kind: int
    command: int
    key: int
    """The key of a glyph, a glyph mask or a mip; or for an offscreen pass, the index of its END."""


class OffscreenRequest(Struct):
    """A request to draw a LAYER or a SHADOW in a pass of its own, with the state that it starts in."""

    request: HostRequest
    matrix: Matrix
    base: Matrix
    blend: int
    clip: PixelBounds
    shadow: Ref[Placeholder]
    content: Ref[Placeholder]


class SavedTransform(Struct):
    """An entry in the stack of transforms."""

    matrix: Matrix
    blend: int
    base: int


class SavedGroup(Struct):
    """An entry in the stack of open groups: the state that the group's END restores."""

    scope: int
    clip: PixelBounds
    in_offscreen: int
    levels: int
    group_fingerprint: int
    offscreen: Ref[OffscreenRequest]


class PendingBoxShadow(Struct):
    """A SHADOW that is being drawn as the box shadow of its first shape. Its END checks that the rest lies within."""

    depth: int
    """The height of the stack of groups inside the shadow, or 0 if no box shadow is pending."""
    command: int
    bounds: PixelBounds
    extent: PixelBounds
    """`BinState.extent` from before the shadow."""


class BinState(Struct):
    """One thread's state in the coarse pass. It has four parts: its memory, the walk, the current shape, results."""

    rpass: Ref[RenderPass]
    first_command: int
    end_command: int
    inherited: Pointer[I32]
    inherited_count: int
    """`inherited` lists the earlier commands whose transforms and groups are still in force at its first."""
    bins: Pointer[Bin]
    occluders: Pointer[I32]
    """For each tile, the `order_of` the last item that hides everything before it; or 0."""
    has_occluders: int
    arena: Pointer[U8]
    arena_size: int
    used: int
    points: Pointer[PathPoint]
    point_capacity: int
    point_count: int
    saved: Pointer[SavedTransform]
    opened: Pointer[SavedGroup]
    scratch: Annotated[Pointer[U8], Inline(2048)]

    index: int
    """The index of the current command."""
    matrix: Matrix
    """The transform that the commands so far have set."""
    base: int
    """The entry of `saved` that RESET returns to."""
    blend: int
    scope: int
    depth: int
    """The height of the stack `opened`."""
    levels: int
    """The depth of `scope`."""
    clip: PixelBounds
    in_offscreen: int
    """Whether the current commands belong to an offscreen pass, and so are only followed, not drawn."""
    box_shadow: PendingBoxShadow
    series: RectSeries
    group_fingerprint: int
    """The fingerprint of the open groups."""

    command: Ref[DrawCommand]
    fingerprint: int
    ctm: Matrix
    """The current transformation matrix: `matrix`, with the shape's own position and rotation applied as needed."""
    zoom: float
    """The most that `ctm` stretches a length by."""
    half_stroke: float
    """Half the width of the current stroke, in pixels."""
    shader: int
    paint: Pointer[U8]
    opaque: int
    texture: Ref[Texture]
    opacity_scale: float
    """A factor on the current shape's opacity."""

    failure: int
    needs: int
    """The routines that its items use, as a set of bits."""
    must_retry: int
    """Whether the pass must run again, because a routine was not loaded or a box shadow was refused."""
    requests: Ref[HostRequest]
    deepest: int
    """The greatest depth of any scope."""
    has_blending: int
    """Whether any command erases, or blends in a mode other than the normal one."""
    covered: float
    """The total area of its items' bounds, in pixels."""
    extent: PixelBounds
    """The union of its items' bounds."""
    padding: Annotated[Pointer[U8], Inline(64)]
    """Padding keeps two threads' states off one cache line."""
