"""Closes the seams between opaque upright rectangles that share an edge, as in a grid or a histogram.

Blending treats coverage as opacity, so two shapes that each cover half of a pixel let a quarter of the background
through. The cure is to strengthen the earlier one: if it covers `own` of a pixel and later neighbours cover `later`,
it is drawn with `own / (1 - later)`. The pixel then holds each colour in its true share.

Neighbours are found from the order of drawing, at a constant cost each. A *series* is a sequence of rectangles each of
which abuts the one before, such as a row of a grid. A rectangle's neighbours are the next in its series, and the one in
the same position in the next series.
"""

from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.fingerprints import mixed
from kinescript.raster.kernels.lanes import bits_of, floor, greater, lesser
from kinescript.raster.kernels.planning import new_upright, project_box, submit
from kinescript.raster.layout import NO_ROW, NORMAL, Row, Share
from kinescript.scene import rows

TOUCHING = 1e-4
"""Edges this close are shared, whether in a shape's own units or in pixels."""
FARTHEST_NEIGHBOUR = 4
"""In rows. Other shapes, such as a cell's label, may be drawn between two rectangles of a series."""
MOST_IN_A_PIXEL = 64
RIGHT, BELOW, LEFT, ABOVE, APART = range(5)

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels."""


@inlined
def is_opaque_box(row: Row) -> bool:
    values = row.values
    is_plain = not row.flags & (rows.STROKED | rows.HAS_GRADIENT) and values[4] <= 0.0 and values[5] == 0.0
    return is_plain and values[rows.ALPHA] >= 1.0 and values[rows.OPACITY] >= 1.0


@inlined
def nearest_rect(share: Share, index: int, step: int) -> int:
    """The next or the previous RECT row, if only a few other shapes lie between; or `NO_ROW`."""
    job = share.job
    for _ in range(FARTHEST_NEIGHBOUR):
        index += step
        if not job.first_row <= index < job.end_row or job.rows[index].kind >= rows.CLEAR:
            break
        if job.rows[index].kind == rows.RECT:
            return index
    return NO_ROW


@inlined
def edges_align(share: Share, earlier: int, later: int) -> bool:
    """A quick test that two RECT rows must pass to abut. Either may be `NO_ROW`."""
    if earlier == NO_ROW or later == NO_ROW:
        return False
    one, other = share.job.rows[earlier].values, share.job.rows[later].values
    dx, dy = other[0] - one[0], other[1] - one[1]
    gap: float = lesser(lesser(abs(dx - one[2]), abs(dx + other[2])), lesser(abs(dy - one[3]), abs(dy + other[3])))
    return gap < TOUCHING


@inlined
def may_be_in_series(share: Share) -> bool:
    """Of the current row, which is an upright RECT."""
    index = share.index
    aligns = edges_align(share, index, nearest_rect(share, index, 1))
    aligns = aligns or edges_align(share, nearest_rect(share, index, -1), index)
    return aligns and share.blend == NORMAL and is_opaque_box(share.row)


@inlined
def box_of(share: Share, index: int) -> Box:
    values = share.job.rows[index].values
    return project_box(share.frame, values[0], values[1], values[0] + values[2], values[1] + values[3])


@inlined
def facing(box: Box, side: int) -> Box:
    """Turn a box so that one of its sides faces right. A side of `-side & 3` turns it back."""
    left, top, right, bottom = box
    if side & 1:
        left, top, right, bottom = top, -right, bottom, -left
    return (-right, -bottom, -left, -top) if side & 2 else (left, top, right, bottom)


@native
def side_of(share: Share, earlier: int, later: int) -> int:
    """On which side of one RECT row another abuts it, or `APART`."""
    if not edges_align(share, earlier, later):
        return APART
    if not (is_opaque_box(share.job.rows[earlier]) and is_opaque_box(share.job.rows[later])):
        return APART
    one, other = box_of(share, earlier), box_of(share, later)
    if lesser(one[3], other[3]) - greater(one[1], other[1]) > TOUCHING:
        return RIGHT if abs(other[0] - one[2]) < TOUCHING else LEFT if abs(other[2] - one[0]) < TOUCHING else APART
    if lesser(one[2], other[2]) - greater(one[0], other[0]) > TOUCHING:
        return BELOW if abs(other[1] - one[3]) < TOUCHING else ABOVE if abs(other[3] - one[1]) < TOUCHING else APART
    return APART


@inlined
def next_in_series(share: Share, index: int) -> int:
    following = NO_ROW if index == NO_ROW else nearest_rect(share, index, 1)
    return NO_ROW if side_of(share, index, following) == APART else following


@native
def find_counterpart(share: Share) -> int:
    """The row that has the current one's position in the next series, or `NO_ROW`."""
    position, index = 0, share.index
    while side_of(share, nearest_rect(share, index, -1), index) != APART:
        position, index = position + 1, nearest_rect(share, index, -1)
    last = following = share.index
    while following != NO_ROW:
        last, following = following, next_in_series(share, following)
    index = nearest_rect(share, last, 1)
    for _ in range(position):
        index = next_in_series(share, index)
    return index


@native
def close_seams(share: Share) -> None:
    """Find the current row's box, grown under its later neighbours, and leave it in `share.series`."""
    index, series = share.index, share.series
    following = nearest_rect(share, index, 1)
    along = side_of(share, index, following)
    counterpart = next_in_series(share, series.counterpart) if series.next == index else find_counterpart(share)
    series.next, series.counterpart = NO_ROW if along == APART else following, counterpart
    across = side_of(share, index, counterpart)

    box = box_of(share, index)
    if along != APART:
        box = close_seam(share, box, following, along)
    if across != APART and across != along:
        box = close_seam(share, box, counterpart, across)
    series.left, series.top, series.right, series.bottom = box
    share.fingerprint = with_box(share.fingerprint, box)


@native
def close_seam(share: Share, box: Box, neighbour: int, side: int) -> Box:
    """Give the box, grown on one side. If neighbours lie along only part of that side, plan a patch there instead."""
    left, top, right, bottom = facing(box, side)
    _, shared_top, _, shared_bottom = _, own_top, _, own_bottom = facing(box_of(share, share.index), side)
    pixel, reach = floor(right + TOUCHING), right
    if right - pixel < TOUCHING:
        return box
    for _ in range(MOST_IN_A_PIXEL):
        _, other_top, reach, other_bottom = facing(box_of(share, neighbour), side)
        shared_top, shared_bottom = greater(shared_top, other_top), lesser(shared_bottom, other_bottom)
        following = nearest_rect(share, neighbour, 1)
        if reach > pixel + 1.0 - TOUCHING or side_of(share, neighbour, following) != side:
            break
        neighbour = following
    own = right - greater(left, pixel)
    wanted = own / (1.0 - (lesser(reach, pixel + 1.0) - right))
    if shared_top < own_top + TOUCHING and shared_bottom > own_bottom - TOUCHING:
        return facing((lesser(left, pixel), top, pixel + wanted, bottom), -side & 3)
    # A patch keeps to whole pixels, since it would darken a soft edge at either end.
    shared_top, shared_bottom = -floor(TOUCHING - shared_top), floor(shared_bottom + TOUCHING)
    if shared_top < shared_bottom:
        add_patch(share, facing((pixel, shared_top, pixel + (wanted - own) / (1.0 - own), shared_bottom), -side & 3))
    return box


@inlined
def add_patch(share: Share, box: Box) -> None:
    item, fingerprint = new_upright(share, box[0], box[1], box[2], box[3]), share.fingerprint
    if item:
        share.fingerprint = with_box(fingerprint, box)
        submit(share, item)
        share.fingerprint = fingerprint


@inlined
def with_box(fingerprint: int, box: Box) -> int:
    """A grown box depends on other rows than its own, so its fingerprint must say where it lies."""
    return mixed(mixed(fingerprint, bits_of(box[0]), bits_of(box[1])), bits_of(box[2]), bits_of(box[3]))
