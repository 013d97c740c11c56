"""Closes the seams between opaque axis-aligned rectangles that share an edge, as in a grid or a histogram.

Blending treats coverage as opacity, so two shapes that each cover half of a pixel let a quarter of the background
through. The cure is to strengthen the earlier one: if it covers `own` of a pixel and later neighbours cover `later`,
it is drawn with `own / (1 - later)`. The pixel then holds each colour in its true share.

Neighbours are found from the order of drawing, at a constant cost each. A *series* is a sequence of rectangles each of
which abuts the one before, such as a row of a grid. A rectangle's neighbours are the next in its series, and the one in
the same position in the next series.
"""

from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.items import NO_COMMAND, BlendMode
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.kernels.core.bins import among, new_rect, submit
from kinescript.raster.kernels.core.fingerprints import hash_mix
from kinescript.raster.kernels.core.matrix import map_rect
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import bits_of, floor, maximum, minimum
from kinescript.scene import commands
from kinescript.scene.fields import Rect

TOUCHING = 1e-4
"""Edges this close are shared, whether in a shape's own units or in pixels."""
FARTHEST_NEIGHBOUR = 4
"""A neighbour may be this many commands away, since other shapes, such as a label, may be drawn in between."""
MOST_IN_A_PIXEL = 64
RIGHT, BELOW, LEFT, ABOVE, APART = range(5)

Sides = tuple[float, float, float, float]
"""A rectangle's left, top, right and bottom, in pixels."""


@inlined
def is_opaque_box(command: DrawCommand) -> bool:
    values = command.values
    is_square = values[Rect.CORNER_RADIUS] <= 0.0 and values[Rect.ROTATION] == 0.0
    is_plain = is_square and not command.flags & (commands.STROKED | commands.HAS_GRADIENT)
    return is_plain and values[commands.ALPHA] >= 1.0 and values[commands.OPACITY] >= 1.0


@inlined
def nearest_rect(state: BinState, index: int, step: int) -> int:
    """Return the index of the next or the previous RECT, if only a few shapes lie between; or `NO_COMMAND`."""
    rpass = state.rpass
    for _ in range(FARTHEST_NEIGHBOUR):
        index += step
        if not rpass.first_command <= index < rpass.end_command or not among(
            rpass.commands[index].kind, commands.SHAPES
        ):
            break
        if rpass.commands[index].kind == commands.RECT:
            return index
    return NO_COMMAND


@inlined
def edges_align(state: BinState, earlier: int, later: int) -> bool:
    """Return whether two RECTs pass a quick test for abutting. Either index may be `NO_COMMAND`."""
    if earlier == NO_COMMAND or later == NO_COMMAND:
        return False
    one, other = state.rpass.commands[earlier].values, state.rpass.commands[later].values
    dx, dy = other[Rect.X] - one[Rect.X], other[Rect.Y] - one[Rect.Y]
    gap_x = minimum(abs(dx - one[Rect.WIDTH]), abs(dx + other[Rect.WIDTH]))
    gap: float = minimum(gap_x, minimum(abs(dy - one[Rect.HEIGHT]), abs(dy + other[Rect.HEIGHT])))
    return gap < TOUCHING


@inlined
def may_be_in_series(state: BinState) -> bool:
    """Return whether the current command, an axis-aligned RECT, may have a neighbour."""
    index = state.index
    aligns = edges_align(state, index, nearest_rect(state, index, 1))
    aligns = aligns or edges_align(state, nearest_rect(state, index, -1), index)
    return aligns and state.blend == BlendMode.NORMAL and is_opaque_box(state.command)


@inlined
def box_of(state: BinState, index: int) -> Sides:
    values = state.rpass.commands[index].values
    x, y = values[Rect.X], values[Rect.Y]
    return map_rect(state.ctm, x, y, x + values[Rect.WIDTH], y + values[Rect.HEIGHT])


@inlined
def facing(box: Sides, side: int) -> Sides:
    """Turn a box so that one of its sides faces right. A side of `-side & 3` turns it back."""
    left, top, right, bottom = box
    if side & 1:
        left, top, right, bottom = top, -right, bottom, -left
    return (-right, -bottom, -left, -top) if side & 2 else (left, top, right, bottom)


@native
def side_of(state: BinState, earlier: int, later: int) -> int:
    """Return the side of one RECT on which another abuts it, or `APART`."""
    if not edges_align(state, earlier, later):
        return APART
    if not (is_opaque_box(state.rpass.commands[earlier]) and is_opaque_box(state.rpass.commands[later])):
        return APART
    one, other = box_of(state, earlier), box_of(state, later)
    if minimum(one[3], other[3]) - maximum(one[1], other[1]) > TOUCHING:
        return RIGHT if abs(other[0] - one[2]) < TOUCHING else LEFT if abs(other[2] - one[0]) < TOUCHING else APART
    if minimum(one[2], other[2]) - maximum(one[0], other[0]) > TOUCHING:
        return BELOW if abs(other[1] - one[3]) < TOUCHING else ABOVE if abs(other[3] - one[1]) < TOUCHING else APART
    return APART


@inlined
def next_in_series(state: BinState, index: int) -> int:
    following = NO_COMMAND if index == NO_COMMAND else nearest_rect(state, index, 1)
    return NO_COMMAND if side_of(state, index, following) == APART else following


@native
def find_counterpart(state: BinState) -> int:
    """Return the index of the RECT that has the current one's position in the next series, or `NO_COMMAND`."""
    position, index = 0, state.index
    while side_of(state, nearest_rect(state, index, -1), index) != APART:
        position, index = position + 1, nearest_rect(state, index, -1)
    last = following = state.index
    while following != NO_COMMAND:
        last, following = following, next_in_series(state, following)
    index = nearest_rect(state, last, 1)
    for _ in range(position):
        index = next_in_series(state, index)
    return index


@native
def close_seams(state: BinState) -> None:
    """Grow the current RECT under its later neighbours, and leave the result in `state.series`."""
    index, series = state.index, state.series
    following = nearest_rect(state, index, 1)
    along = side_of(state, index, following)
    counterpart = next_in_series(state, series.counterpart) if series.next == index else find_counterpart(state)
    series.next, series.counterpart = NO_COMMAND if along == APART else following, counterpart
    across = side_of(state, index, counterpart)

    box = box_of(state, index)
    if along != APART:
        box = close_seam(state, box, following, along)
    if across != APART and across != along:
        box = close_seam(state, box, counterpart, across)
    series.left, series.top, series.right, series.bottom = box
    state.fingerprint = with_box(state.fingerprint, box)


@native
def close_seam(state: BinState, box: Sides, neighbour: int, side: int) -> Sides:
    """Return the box, grown on one side. If neighbours lie along only part of that side, bin a patch there instead."""
    left, top, right, bottom = facing(box, side)
    _, shared_top, _, shared_bottom = _, own_top, _, own_bottom = facing(box_of(state, state.index), side)
    pixel, reach = floor(right + TOUCHING), right
    if right - pixel < TOUCHING:
        return box
    for _ in range(MOST_IN_A_PIXEL):
        _, other_top, reach, other_bottom = facing(box_of(state, neighbour), side)
        shared_top, shared_bottom = maximum(shared_top, other_top), minimum(shared_bottom, other_bottom)
        following = nearest_rect(state, neighbour, 1)
        if reach > pixel + 1.0 - TOUCHING or side_of(state, neighbour, following) != side:
            break
        neighbour = following
    own = right - maximum(left, pixel)
    wanted = own / (1.0 - (minimum(reach, pixel + 1.0) - right))
    if shared_top < own_top + TOUCHING and shared_bottom > own_bottom - TOUCHING:
        return facing((minimum(left, pixel), top, pixel + wanted, bottom), -side & 3)
    # A patch keeps to whole pixels, since it would darken a soft edge at either end.
    shared_top, shared_bottom = -floor(TOUCHING - shared_top), floor(shared_bottom + TOUCHING)
    if shared_top < shared_bottom:
        add_patch(state, facing((pixel, shared_top, pixel + (wanted - own) / (1.0 - own), shared_bottom), -side & 3))
    return box


@inlined
def add_patch(state: BinState, box: Sides) -> None:
    item, fingerprint = new_rect(state, box[0], box[1], box[2], box[3]), state.fingerprint
    if item:
        state.fingerprint = with_box(fingerprint, box)
        submit(state, item)
        state.fingerprint = fingerprint


@inlined
def with_box(fingerprint: int, box: Sides) -> int:
    """Add a grown box's position to its fingerprint, since it depends on other commands than its own."""
    return hash_mix(hash_mix(fingerprint, bits_of(box[0]), bits_of(box[1])), bits_of(box[2]), bits_of(box[3]))
