"""The main loop of the coarse pass: follows the transform, and hands each shape to the routine that bins it."""

from math import cos, sin

from kinescript.raster.abi.binning import BinState, HostRequest, RequestKind
from kinescript.raster.abi.geometry import TILE, Matrix
from kinescript.raster.abi.items import NO_COMMAND, NO_SCOPE, BinPage, BlendMode
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import CACHE_LINE
from kinescript.raster.kernels.core.bins import add_to_bins, among, call_routine, charge, new_rect, request, submit
from kinescript.raster.kernels.core.fingerprints import fingerprint_sides, hash_mix, take_fingerprint
from kinescript.raster.kernels.core.matrix import LARGEST, concatenate, determinant, rotate, translate
from kinescript.raster.kernels.core.occlusion import record_occluder
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import bits_of, clamp
from kinescript.raster.kernels.dsl.pointers import as_u8, null, prefetch, size_of, view
from kinescript.raster.kernels.shapes.discs import bin_disc
from kinescript.raster.kernels.shapes.seams import box_of, may_be_in_series
from kinescript.scene import commands
from kinescript.scene.fields import Rect, Rotation, Vector

LOOK_AHEAD = 24
"""The walk prefetches this many commands ahead."""
FINGERPRINTED = commands.DRAWING | commands.GROUPS | commands.kind_set(commands.MATTE)


@native
def bin_commands(state: BinState) -> None:
    """Replay one thread's inherited commands, then bin its own."""
    rpass = state.rpass
    begin(state)
    top = 1  # This is the height of the stack of transforms.
    for step in range(-state.inherited_count, rpass.end_command - state.first_command):
        index = state.index = state.first_command + step if step >= 0 else state.inherited[state.inherited_count + step]
        # An offscreen pass or a box shadow is followed to its END, even past this thread's own commands.
        if index >= state.end_command and not (state.in_offscreen or state.box_shadow.depth):
            break
        command = rpass.commands[index]
        for line in range(0, size_of(DrawCommand), CACHE_LINE):  # Another core wrote them.
            prefetch(as_u8(rpass.commands + (index + LOOK_AHEAD)) + line)
        kind = command.kind
        if rpass.tracked and not state.in_offscreen and among(kind, FINGERPRINTED):
            take_fingerprint(state, command)
        if among(kind, commands.DRAWING):
            if not state.in_offscreen:
                bin_shape(state, command)
        elif among(kind, commands.DRAWING_STATE):
            top = follow_transform(state, command, top)
        elif among(kind, commands.GROUPING):
            call_routine(state, RoutineId.BIN_SCOPE, as_u8(command))
        elif kind == commands.EFFECT and not state.in_offscreen:
            request(state, RequestKind.EFFECT, 0, size_of(HostRequest))
        if state.failure:
            break


@native
def begin(state: BinState) -> None:
    rpass = state.rpass
    for band in range(rpass.bands):
        state.bins[band].first = state.bins[band].last = null(BinPage)
    state.used = state.failure = state.needs = state.must_retry = state.deepest = 0
    state.depth = state.levels = state.in_offscreen = state.base = state.box_shadow.depth = state.group_fingerprint = 0
    state.covered, state.has_occluders, state.has_blending = 0.0, 0, rpass.blend
    state.requests, state.series.next = null(HostRequest), NO_COMMAND
    state.matrix, state.blend, state.scope = rpass.matrix, rpass.blend, NO_SCOPE
    state.saved[0].matrix = rpass.base
    clip, extent = state.clip, state.extent
    clip.left = clip.top = extent.right = extent.bottom = 0
    clip.right = extent.left = rpass.tiles * TILE
    clip.bottom = extent.top = rpass.bands * TILE


@inlined
def follow_transform(state: BinState, command: DrawCommand, top: int) -> int:
    """Apply a command that changes the transform or the blend mode, and return the stack's new height.

    ENTER pushes two entries: what LEAVE restores, and then what RESET does.
    """
    matrix, stack, kind, values = state.matrix, state.saved, command.kind, command.values
    x, y = values[Vector.X], values[Vector.Y]
    if kind == commands.TRANSLATE:
        translate(matrix, x, y)
    elif kind == commands.PUSH:
        stack[top].matrix = matrix
        top += 1
    elif kind == commands.POP:
        if top > state.base + 1:
            top -= 1
            state.matrix = stack[top].matrix
    elif kind == commands.ROTATE:
        rotate(matrix, cos(values[Rotation.ANGLE]), sin(values[Rotation.ANGLE]))
    elif kind == commands.SCALE:
        matrix.a, matrix.b, matrix.c, matrix.d = matrix.a * x, matrix.b * x, matrix.c * y, matrix.d * y
    elif kind == commands.ENTER:
        saved = stack[top]
        saved.matrix, saved.blend, saved.base = matrix, state.blend, state.base
        translate(matrix, x, y)
        stack[top + 1].matrix = matrix
        state.base = top + 1
        top += 2
    elif kind == commands.LEAVE:
        if state.base:
            top = state.base - 1
            saved = stack[top]
            state.matrix, state.blend, state.base = saved.matrix, saved.blend, saved.base
    elif kind == commands.MATRIX:
        concatenate(matrix, view(Matrix, values))
    elif kind == commands.RESET:
        state.matrix = stack[state.base].matrix
    else:
        state.blend = clamp(command.option, 0, BlendMode.SCREEN)
        state.has_blending |= state.blend
    return top


@inlined
def bin_shape(state: BinState, command: DrawCommand) -> None:
    """Set up a shape's paint, and choose the routine that bins it."""
    kind, flags, values, ctm = command.kind, command.flags, command.values, state.ctm
    state.command, state.ctm = command, state.matrix
    state.shader, state.opacity_scale = 0, 1.0
    if not 0.0 < abs(determinant(ctm)) < LARGEST and not among(kind, commands.WHOLE_CANVAS):
        return
    if flags & commands.HAS_GRADIENT and not call_routine(state, RoutineId.PREPARE_GRADIENT, as_u8(command)):
        return

    stroked = flags & commands.STROKED
    if stroked and not values[commands.STROKE_WIDTH] > 0.0:
        return
    routine = RoutineId.BIN_OUTLINE
    if stroked and flags & commands.DASHED:
        pass
    elif kind == commands.CIRCLE:
        if bin_disc(state, command):
            return
        routine = RoutineId.BIN_ELLIPSE
    elif kind == commands.ELLIPSE:
        routine = RoutineId.BIN_ELLIPSE
    elif kind == commands.RECT or kind == commands.LINE:
        routine = RoutineId.BIN_BOX
    elif kind == commands.ARC:
        routine = RoutineId.BIN_ARC
    elif kind == commands.POLYGON and flags & commands.FACET and not stroked and command.count == 6:
        routine = RoutineId.BIN_FACET
    if among(kind, commands.WHOLE_CANVAS) or (kind == commands.RECT and is_plain_rect(state, command)):
        bin_rect(state, command)
        return
    if kind == commands.TEXT:
        routine = RoutineId.BIN_TEXT
    elif kind == commands.IMAGE:
        routine = RoutineId.BIN_IMAGE
    call_routine(state, routine, as_u8(command))


@inlined
def is_plain_rect(state: BinState, command: DrawCommand) -> bool:
    values = command.values
    plain = not command.flags & commands.STROKED and values[Rect.CORNER_RADIUS] <= 0.0 and values[Rect.ROTATION] == 0.0
    return plain and state.ctm.b == 0.0 and state.ctm.c == 0.0


@native
def bin_rect(state: BinState, command: DrawCommand) -> None:
    """Bin an axis-aligned RECT, a BACKGROUND or a CLEAR."""
    left, top, right, bottom = -LARGEST, -LARGEST, LARGEST, LARGEST
    if command.kind == commands.RECT:
        left, top, right, bottom = box_of(state, state.index)
        if may_be_in_series(state):
            call_routine(state, RoutineId.CLOSE_SEAMS, as_u8(command))
            left, top, right, bottom = state.series.left, state.series.top, state.series.right, state.series.bottom
    item = new_rect(state, left, top, right, bottom)
    if not item:
        return
    bounds = item.bounds
    if command.kind == commands.CLEAR:
        item.red = item.green = item.blue = item.shader = 0
        item.alpha, item.blend = 1.0, BlendMode.ERASE
        state.has_blending = 1
        charge(state, (bounds.right - bounds.left) * (bounds.bottom - bounds.top))
        add_to_bins(state, item)
    else:
        submit(state, item)
        record_occluder(state, item, left, top, right, bottom)
        if state.rpass.tracked and bounds.bottom - bounds.top > TILE:
            fingerprint_sides(state, item, top, bottom, hash_mix(0, bits_of(left), bits_of(right)))
