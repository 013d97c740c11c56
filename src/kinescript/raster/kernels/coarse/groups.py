"""Follows groups, clips and masks in the coarse pass, and requests offscreen passes for layers and shadows.

No bin lists a group. Each item names the innermost scope around it, and `fine.groups` opens and closes scopes as a
band's items come, so a group costs nothing in bands where it draws nothing.
"""

from kinescript.raster.abi.binning import BinState, OffscreenRequest, RequestKind, SavedGroup
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.items import GroupScope, Placeholder
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.kernels.core.bins import (
    INVISIBLE,
    add_to_bins,
    allocate,
    call_routine,
    charge,
    grow_bounds,
    has_room,
    new_item,
    request,
)
from kinescript.raster.kernels.core.fingerprints import hash_mix
from kinescript.raster.kernels.core.matrix import LARGEST, determinant, map_rect, round_out
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import clamp, maximum, minimum, saturate
from kinescript.raster.kernels.dsl.pointers import as_u8, null, size_of, view
from kinescript.raster.kernels.shapes.boxes import new_box
from kinescript.scene import commands
from kinescript.scene.fields import Rect


@native
def bin_scope(state: BinState, command: DrawCommand) -> None:
    """Open or close a group. For an inherited command, only the state changes: another thread makes its scope."""
    if command.kind == commands.END:
        close_group(state)
        return
    if command.kind != commands.MATTE:  # A MATTE shares its MASK's END.
        opened = state.opened[state.depth]
        opened.scope, opened.clip, opened.in_offscreen = state.scope, state.clip, state.in_offscreen
        opened.offscreen, opened.levels = null(OffscreenRequest), state.levels
        opened.group_fingerprint = state.group_fingerprint
        state.depth += 1
    if state.in_offscreen:
        return
    mine = state.index >= state.first_command
    if mine and command.kind == commands.SHADOW and call_routine(state, RoutineId.BIN_BOX_SHADOW, as_u8(command)):
        return
    if command.kind == commands.LAYER or command.kind == commands.SHADOW:
        if mine:
            request_offscreen(state, command, state.opened[state.depth - 1])
        state.in_offscreen = 1
        return
    opacity = saturate(command.values[commands.OPACITY]) if command.kind == commands.GROUP else 1.0
    if command.kind == commands.CLIP:
        narrow_clip(state, command)
    state.levels += 1
    state.deepest = maximum(state.deepest, state.levels)
    state.needs |= 1 << RoutineId.SWITCH_SCOPE
    if mine and has_room(state, size_of(GroupScope)):
        scope = state.rpass.scopes[state.index] = view(GroupScope, allocate(state, size_of(GroupScope)))
        scope.command, scope.kind, scope.parent, scope.depth = state.index, command.kind, state.scope, state.levels
        scope.blend, scope.opacity = state.blend, opacity
        if command.kind == commands.CLIP:
            state.ctm, width, height = state.matrix, command.values[Rect.WIDTH], command.values[Rect.HEIGHT]
            radius = clamp(command.values[Rect.CORNER_RADIUS], 0.0, minimum(abs(width), abs(height)) / 2)
            left, top = minimum(width, 0.0), minimum(height, 0.0)
            scope.clip = new_box(state, left, top, left + abs(width), top + abs(height), radius, 0.0)
    if command.kind == commands.CLIP_PATH and not state.failure:
        call_routine(state, RoutineId.BIN_CLIP_PATH, as_u8(command))
    state.scope, state.group_fingerprint = state.index, state.fingerprint
    if opacity < INVISIBLE:
        state.clip.right = state.clip.left


@native
def close_group(state: BinState) -> None:
    if state.depth:
        if state.depth == state.box_shadow.depth:
            check_box_shadow(state)
        state.depth -= 1
        opened = state.opened[state.depth]
        state.scope, state.clip = opened.scope, opened.clip
        state.in_offscreen, state.levels = opened.in_offscreen, opened.levels
        state.group_fingerprint = opened.group_fingerprint
        if opened.offscreen:
            opened.offscreen.request.key = state.index


@inlined
def check_box_shadow(state: BinState) -> None:
    """Refuse the pending box shadow, and have the pass run again, if anything was drawn outside its box."""
    box_shadow, extent = state.box_shadow, state.extent
    inner, outer = box_shadow.bounds, box_shadow.extent
    if extent.left < inner.left or extent.top < inner.top or extent.right > inner.right or extent.bottom > inner.bottom:
        state.rpass.refused[box_shadow.command], state.must_retry = state.rpass.serial, 1
    grow_bounds(extent, outer)
    box_shadow.depth = 0


@native
def narrow_clip(state: BinState, command: DrawCommand) -> None:
    """Intersect the clip's bounds with those of a CLIP command."""
    clip, width, height = state.clip, command.values[Rect.WIDTH], command.values[Rect.HEIGHT]
    left, top, right, bottom = map_rect(state.matrix, 0.0, 0.0, width, height)
    clip.left, clip.right = round_out(left, right, clip.left, clip.right)
    clip.top, clip.bottom = round_out(top, bottom, clip.top, clip.bottom)
    if not (width and height and 0.0 < abs(determinant(state.matrix)) < LARGEST):
        clip.right = clip.left
    clip.right, clip.bottom = maximum(clip.right, clip.left), maximum(clip.bottom, clip.top)


@native
def request_offscreen(state: BinState, command: DrawCommand, opened: SavedGroup) -> None:
    size = size_of(OffscreenRequest)
    made = view(OffscreenRequest, request(state, RequestKind.OFFSCREEN, state.rpass.end_command, size))
    if made:
        opened.offscreen = made
        made.matrix, made.base = state.matrix, state.saved[state.base].matrix
        made.blend, made.clip = state.blend, state.clip
        made.shadow = new_placeholder(state) if command.kind == commands.SHADOW else null(Placeholder)
        made.content = new_placeholder(state)


@native
def new_placeholder(state: BinState) -> Placeholder:
    """Bin an item for Python to fill in. Its bounds are not known yet, so it goes in every band of the clip."""
    item = new_item(state, RoutineId.COVER_RECT, size_of(Placeholder), -LARGEST, -LARGEST, LARGEST, LARGEST)
    if item:
        item.shader, item.opaque = RoutineId.SHADE_SURFACE, 0
        state.fingerprint = hash_mix(state.fingerprint, state.rpass.serial, 0)  # Its content may differ in any frame.
        charge(state, (item.bounds.bottom - item.bounds.top) * TILE)
        add_to_bins(state, item)
        item.bounds.right = item.bounds.left
    return view(Placeholder, item)
