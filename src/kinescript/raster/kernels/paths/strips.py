"""The fast path for a stroke's segments: a *strip* is one whose joins are mitres, or too slight to tell from them.

Strips tile the stroke, each ending where the next begins. They are built sixteen at a time, one in each lane.
"""

from typing import Annotated

from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import TILE, TILE_SHIFT, PointRole
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.structs import F32, I32, LANES, Floats, Inline, Pointer, Struct
from kinescript.raster.kernels.core.matrix import map_point
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import (
    clamp,
    iota,
    maximum,
    minimum,
    movemask,
    reduce_add,
    splat,
    sqrt,
    to_floats,
    to_ints,
    transpose,
    where,
)
from kinescript.raster.kernels.dsl.pointers import as_floats, as_ints, view
from kinescript.raster.kernels.paths.joins import (
    BLUNTEST,
    SLIGHTEST,
    UNSEEN,
    StrokeContour,
    ends_of,
    is_mitred,
    miter_limit,
    role_at,
)
from kinescript.raster.kernels.paths.pieces import BandRange
from kinescript.raster.kernels.shapes.edges import FARTHEST, FLATTEST_SLANT, FRINGE, Slant

NO_DETAIL = -1
NEVER = 2.0
"""No cosine is greater than this."""
BATCH_SLOTS = LANES + 2
SHORTFALL = 0.5
"""A neighbour may be this many pixels too short, so that a strip can lie beside the tiny segment from `add_tangent`."""


class Strip(Struct):
    """One strip, starting at (x, y), in pixels. It is sixteen 32-bit fields, so that a transposition writes a batch."""

    reach: BandRange
    detail: I32
    """Unless this is `NO_DETAIL`, the strip only stands for the `StrokeSegment` with this index."""
    left: I32
    right: I32
    x: F32
    y: F32
    along_x: F32
    along_y: F32
    length: F32
    start_tilt: F32
    end_tilt: F32
    """The tilts are how far the mitre at each end moves back along the strip, for each pixel to its side."""
    slant: Slant
    spare: Annotated[Pointer[I32], Inline(2)]


class StripBatch(Struct):
    """Sixteen segments in pixels, with one more before and after; and their strips' fields, not yet transposed."""

    x: Annotated[Pointer[F32], Inline(BATCH_SLOTS)]
    y: Annotated[Pointer[F32], Inline(BATCH_SLOTS)]
    dx: Annotated[Pointer[F32], Inline(BATCH_SLOTS)]
    dy: Annotated[Pointer[F32], Inline(BATCH_SLOTS)]
    least: Annotated[Pointer[F32], Inline(BATCH_SLOTS)]
    """The cosine of the sharpest turn at which a strip may start."""
    numbers: Annotated[Pointer[Floats], Inline(LANES)]


@inlined
def gather_batch(state: BinState, batch: StripBatch, contour: StrokeContour, first: int, half: float) -> None:
    ctm, count = state.ctm, contour.count
    ratio = UNSEEN / (2 * half)
    slight = 2 * maximum(sqrt(ratio * ratio + 1) - ratio, SLIGHTEST) ** 2 - 1  # A mitre stands out by under UNSEEN.
    at_corner = slight
    if is_mitred(state.command, PointRole.CORNER):
        at_corner = minimum(2 * maximum(1 / miter_limit(state.command), BLUNTEST) ** 2 - 1, slight)
    for slot in range(minimum(count - first + 2, BATCH_SLOTS)):
        index = first + slot - 1
        role, (start, end) = role_at(contour, index), ends_of(contour, index)
        batch.x[slot], batch.y[slot] = map_point(ctm, start.x, start.y)
        dx, dy = end.x - start.x, end.y - start.y
        batch.dx[slot], batch.dy[slot] = ctm.a * dx + ctm.c * dy, ctm.b * dx + ctm.d * dy
        batch.least[slot] = NEVER if role == PointRole.START else at_corner if role == PointRole.CORNER else slight


@inlined
def from_slot(numbers: Pointer[F32], slot: int) -> Floats:
    values: Floats = as_floats(numbers + slot)[0]
    return values


@inlined
def direction_of(batch: StripBatch, slot: int) -> tuple[Floats, Floats, Floats]:
    dx, dy = from_slot(batch.dx, slot), from_slot(batch.dy, slot)
    size = sqrt(dx * dx + dy * dy)
    return dx / size, dy / size, size


@inlined
def gap_to(state: BinState, contour: StrokeContour, index: int, x: Floats, y: Floats) -> Floats:
    """Return how far positions are from one of the contour's points, along whichever axis is farther."""
    point_x, point_y = map_point(state.ctm, contour.points[index].x, contour.points[index].y)
    return maximum(abs(x - point_x), abs(y - point_y))


@inlined
def shortest_neighbour(sine: Floats, tilt: Floats, half: float) -> Floats:
    """Return the length that a neighbour needs to cover the inner corner which their mitre cuts off a strip."""
    return maximum(abs(sine), abs(tilt)) * half - SHORTFALL


@native
def build_strips(
    state: BinState, item: DrawItem, strips: Strip, contour: StrokeContour, first: int, half: float
) -> tuple[int, float]:
    """Write sixteen strips, from the segment `first` on. `ctm` must be a similarity.

    Returns a bit for each segment that its strip can stand for, and the number of columns that those cover.
    """
    batch, bounds, side = view(StripBatch, state.scratch), item.bounds, half + FRINGE
    gather_batch(state, batch, contour, first, half)
    (before_x, before_y, before_size), (ux, uy, size) = direction_of(batch, 0), direction_of(batch, 1)
    next_x, next_y, next_size = direction_of(batch, 2)
    start_cosine, end_cosine = before_x * ux + before_y * uy, ux * next_x + uy * next_y
    start_sine, end_sine = before_y * ux - before_x * uy, ux * next_y - uy * next_x
    start_tilt, end_tilt = start_sine / (1.0 + start_cosine), end_sine / (1.0 + end_cosine)
    x, y = from_slot(batch.x, 1), from_slot(batch.y, 1)
    far_x, far_y = x + ux * size, y + uy * size

    suits = (start_cosine > from_slot(batch.least, 1)) & (end_cosine > from_slot(batch.least, 2))
    suits &= iota() < contour.count - first
    suits &= abs(x) + abs(y) + size < FARTHEST - side
    suits &= abs(start_tilt - end_tilt) * side < size  # Its mitres do not cross.
    suits &= before_size > shortest_neighbour(start_sine, start_tilt, half)
    suits &= next_size > shortest_neighbour(end_sine, end_tilt, half)
    if not contour.closed:  # No cap cuts it.
        to_cap = minimum(gap_to(state, contour, 0, x, y), gap_to(state, contour, contour.count, far_x, far_y))
        suits &= to_cap > side + 1

    # It touches the pixels whose centres are within its corners.
    side_reach, extra = (abs(ux) + abs(uy)) * 0.5 + (half + 0.01), maximum(abs(start_tilt), abs(end_tilt))
    reach_x, reach_y = (abs(ux) * extra + abs(uy)) * side_reach + 0.01, (abs(uy) * extra + abs(ux)) * side_reach + 0.01
    left = to_ints(clamp(minimum(x, far_x) - reach_x + 0.5, bounds.left, bounds.right))
    right = to_ints(clamp(maximum(x, far_x) + reach_x + 0.5, bounds.left, bounds.right))
    top = to_ints(clamp(minimum(y, far_y) - reach_y + 0.5, bounds.top & -TILE, bounds.bottom))
    bottom = to_ints(clamp(maximum(y, far_y) + reach_y + 0.5, bounds.top & -TILE, bounds.bottom))
    is_seen, first_band = suits & (left < right) & (top < bottom), bounds.top >> TILE_SHIFT
    step = 1.0 / where(abs(uy) > FLATTEST_SLANT, uy, FLATTEST_SLANT)

    whole, numbers = as_ints(batch.numbers), batch.numbers
    whole[0] = where(is_seen, (top >> TILE_SHIFT) - first_band, 0)
    whole[1] = where(is_seen, ((bottom + (TILE - 1)) >> TILE_SHIFT) - first_band, 0)
    whole[2], whole[3], whole[4] = splat(NO_DETAIL), left, right
    numbers[5], numbers[6], numbers[7], numbers[8], numbers[9] = x, y, ux, uy, size
    numbers[10], numbers[11] = start_tilt, end_tilt
    numbers[12], numbers[13] = ux * step, (abs(ux) * ((TILE - 1) / 2) + side_reach) * abs(step)
    transpose(numbers, strips, LANES)
    return movemask(suits), reduce_add(to_floats(where(is_seen, right - left, 0))) * (1 + half / TILE)
