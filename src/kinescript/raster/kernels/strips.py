"""The common kind of segment in a stroke: one whose joins are plain mitres, or too slight to tell from them.

Such strips tile the stroke, each ending where the next begins. They are planned sixteen at a time, one in each lane.
"""

from ctypes import Structure
from typing import Annotated

from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.edges import FARTHEST, FLATTEST_SLANT, FRINGE, Slant
from kinescript.raster.kernels.joints import (
    BLUNTEST,
    SLIGHTEST,
    UNSEEN,
    Course,
    ends_of,
    is_mitred,
    miter_limit,
    role_at,
)
from kinescript.raster.kernels.lanes import (
    clamp,
    greater,
    lanes_of,
    lesser,
    ramp,
    spread,
    sqrt,
    to_floats,
    to_ints,
    total,
    transpose,
    where,
)
from kinescript.raster.kernels.memory import as_floats, as_ints, view
from kinescript.raster.kernels.pieces import Reach
from kinescript.raster.kernels.planning import project
from kinescript.raster.layout import CORNER, START, TILE, TILE_SHIFT, Item, Share
from kinescript.raster.structs import F32, I32, LANES, Floats, Inline, Pointer, struct

NO_DETAIL = -1
NEVER = 2.0
"""No cosine is greater."""
LEGS = LANES + 2
SHORTFALL = 0.5
"""In pixels. It lets a strip lie beside the speck of a segment that squares a curve's end."""


@struct
class Strip(Structure):
    """Sixteen 32-bit numbers. Positions are in pixels, and count from its start at (x, y)."""

    reach: Reach
    detail: I32
    """If it is not `NO_DETAIL`, the number of the `Segment` that this stands for, and the rest means nothing."""
    left: I32
    right: I32
    x: F32
    y: F32
    along_x: F32
    along_y: F32
    length: F32
    start_tilt: F32
    end_tilt: F32
    """How far the mitre at each end moves back along it, for each pixel to its side."""
    slant: Slant
    spare: Annotated[Pointer[I32], Inline(2)]


@struct
class Legs(Structure):
    """Sixteen segments in pixels, with one more before and after; and their strips, not yet transposed."""

    x: Annotated[Pointer[F32], Inline(LEGS)]
    y: Annotated[Pointer[F32], Inline(LEGS)]
    dx: Annotated[Pointer[F32], Inline(LEGS)]
    dy: Annotated[Pointer[F32], Inline(LEGS)]
    least: Annotated[Pointer[F32], Inline(LEGS)]
    """The cosine of the sharpest turn at its start that a strip may have."""
    numbers: Annotated[Pointer[Floats], Inline(LANES)]


@inlined
def gather_legs(share: Share, legs: Legs, course: Course, first: int, half: float) -> None:
    frame, count = share.frame, course.count
    ratio = UNSEEN / (2 * half)
    slight = 2 * greater(sqrt(ratio * ratio + 1) - ratio, SLIGHTEST) ** 2 - 1  # A mitre stands out by under UNSEEN.
    at_corner = slight
    if is_mitred(share.row, CORNER):
        at_corner = lesser(2 * greater(1 / miter_limit(share.row), BLUNTEST) ** 2 - 1, slight)
    for leg in range(lesser(count - first + 2, LEGS)):
        index = first + leg - 1
        role, (start, end) = role_at(course, index), ends_of(course, index)
        legs.x[leg], legs.y[leg] = project(frame, start.x, start.y)
        dx, dy = end.x - start.x, end.y - start.y
        legs.dx[leg], legs.dy[leg] = frame.a * dx + frame.c * dy, frame.b * dx + frame.d * dy
        legs.least[leg] = NEVER if role == START else at_corner if role == CORNER else slight


@inlined
def from_leg(numbers: Pointer[F32], leg: int) -> Floats:
    values: Floats = as_floats(numbers + leg)[0]
    return values


@inlined
def direction_of(legs: Legs, leg: int) -> tuple[Floats, Floats, Floats]:
    dx, dy = from_leg(legs.dx, leg), from_leg(legs.dy, leg)
    size = sqrt(dx * dx + dy * dy)
    return dx / size, dy / size, size


@inlined
def gap_to(share: Share, course: Course, index: int, x: Floats, y: Floats) -> Floats:
    """How far positions are from one of the contour's points, along the axis where that is farther."""
    point_x, point_y = project(share.frame, course.points[index].x, course.points[index].y)
    return greater(abs(x - point_x), abs(y - point_y))


@inlined
def shortest_neighbour(sine: Floats, tilt: Floats, half: float) -> Floats:
    """That covers the corner which their mitre cuts off a strip, on the inside of the turn."""
    return greater(abs(sine), abs(tilt)) * half - SHORTFALL


@native
def plan_strips(share: Share, item: Item, strips: Strip, course: Course, first: int, half: float) -> tuple[int, float]:
    """Write sixteen strips, from the segment `first` on, in a frame that keeps circles.

    Gives, as bits, the segments that they can stand for; and how many columns those take.
    """
    legs, bounds, side = view(Legs, share.scratch), item.bounds, half + FRINGE
    gather_legs(share, legs, course, first, half)
    (before_x, before_y, before_size), (ux, uy, size), (next_x, next_y, next_size) = (
        direction_of(legs, 0),
        direction_of(legs, 1),
        direction_of(legs, 2),
    )
    start_cosine, end_cosine = before_x * ux + before_y * uy, ux * next_x + uy * next_y
    start_sine, end_sine = before_y * ux - before_x * uy, ux * next_y - uy * next_x
    start_tilt, end_tilt = start_sine / (1.0 + start_cosine), end_sine / (1.0 + end_cosine)
    x, y = from_leg(legs.x, 1), from_leg(legs.y, 1)
    far_x, far_y = x + ux * size, y + uy * size

    suits = (
        (start_cosine > from_leg(legs.least, 1))
        & (end_cosine > from_leg(legs.least, 2))
        & (ramp() < course.count - first)
    )
    suits &= abs(x) + abs(y) + size < FARTHEST - side
    suits &= abs(start_tilt - end_tilt) * side < size  # Its mitres do not cross.
    suits &= before_size > shortest_neighbour(start_sine, start_tilt, half)
    suits &= next_size > shortest_neighbour(end_sine, end_tilt, half)
    if not course.closed:  # No cap cuts it.
        suits &= lesser(gap_to(share, course, 0, x, y), gap_to(share, course, course.count, far_x, far_y)) > side + 1

    # It touches the pixels whose centres are within its corners.
    side_reach, extra = (abs(ux) + abs(uy)) * 0.5 + (half + 0.01), greater(abs(start_tilt), abs(end_tilt))
    reach_x, reach_y = (abs(ux) * extra + abs(uy)) * side_reach + 0.01, (abs(uy) * extra + abs(ux)) * side_reach + 0.01
    left = to_ints(clamp(lesser(x, far_x) - reach_x + 0.5, bounds.left, bounds.right))
    right = to_ints(clamp(greater(x, far_x) + reach_x + 0.5, bounds.left, bounds.right))
    top = to_ints(clamp(lesser(y, far_y) - reach_y + 0.5, bounds.top & -TILE, bounds.bottom))
    bottom = to_ints(clamp(greater(y, far_y) + reach_y + 0.5, bounds.top & -TILE, bounds.bottom))
    is_seen, first_band = suits & (left < right) & (top < bottom), bounds.top >> TILE_SHIFT
    step = 1.0 / where(abs(uy) > FLATTEST_SLANT, uy, FLATTEST_SLANT)

    whole, numbers = as_ints(legs.numbers), legs.numbers
    whole[0] = where(is_seen, (top >> TILE_SHIFT) - first_band, 0)
    whole[1] = where(is_seen, ((bottom + (TILE - 1)) >> TILE_SHIFT) - first_band, 0)
    whole[2], whole[3], whole[4] = spread(NO_DETAIL), left, right
    numbers[5], numbers[6], numbers[7], numbers[8], numbers[9] = x, y, ux, uy, size
    numbers[10], numbers[11] = start_tilt, end_tilt
    numbers[12], numbers[13] = ux * step, (abs(ux) * ((TILE - 1) / 2) + side_reach) * abs(step)
    transpose(numbers, strips, LANES)
    return lanes_of(suits), total(to_floats(where(is_seen, right - left, 0))) * (1 + half / TILE)
