"""Filled ellipses, which include circles under a non-uniform transform."""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import Struct
from kinescript.raster.kernels.core.bins import call_routine, new_item, submit
from kinescript.raster.kernels.core.matrix import determinant, length, map_point, max_scale, rotate_about, round_out
from kinescript.raster.kernels.core.spans import add_span, row_centres
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import all_lanes, clamp, maximum, minimum, saturate, splat, sqrt
from kinescript.raster.kernels.dsl.pointers import after, as_u8, size_of
from kinescript.scene import commands
from kinescript.scene.fields import Ellipse

# The distance formula fails where the outline turns within a pixel, and float32 fails on huge ellipses.
SMALLEST_RADIUS, SHARPEST_TIP, LARGEST_RADIUS = 3.0, 0.5, 8000.0


class EllipseRecord(Struct):
    """An ellipse as a sheared one with its centre at (x, y), in pixels.

    The row at dy from the centre is centred on `x + lean * dy`, and reaches `width * sqrt(1 - (dy / height)²)`.
    """

    x: float
    y: float
    width: float
    height: float
    lean: float


@native
def bin_ellipse(state: BinState, command: DrawCommand) -> None:
    """Bin an ELLIPSE or a distorted CIRCLE, or pass it on as a path if it is stroked or too sharp."""
    values, ctm = command.values, state.ctm
    radius_x, radius_y, angle = values[Ellipse.RADIUS_X], values[Ellipse.RADIUS_Y], values[Ellipse.ROTATION]
    if command.kind == commands.CIRCLE:
        radius_y, angle = radius_x, 0.0
    if not minimum(radius_x, radius_y) > 0.0:
        return
    x, y = map_point(ctm, values[Ellipse.X], values[Ellipse.Y])
    rotate_about(ctm, angle, 0.0, 0.0)
    a, b, c, d = ctm.a * radius_x, ctm.b * radius_x, ctm.c * radius_y, ctm.d * radius_y
    ctm.a, ctm.b, ctm.c, ctm.d = a, b, c, d
    major, area = max_scale(ctm), abs(determinant(ctm))
    minor = area / major
    smooth = minor >= SMALLEST_RADIUS and minor * minor >= major * SHARPEST_TIP and major < LARGEST_RADIUS
    if command.flags & commands.STROKED or not smooth:
        state.ctm = state.matrix
        call_routine(state, RoutineId.BIN_OUTLINE, as_u8(command))
        return
    reach, height = length(a, c), length(b, d)
    item = new_item(
        state, RoutineId.COVER_ELLIPSE, size_of(EllipseRecord), x - reach, y - height, x + reach, y + height
    )
    if item:
        shape = after(EllipseRecord, item)
        shape.x, shape.y, shape.width, shape.height = x, y, area / height, height
        shape.lean = (a * b + c * d) / (height * height)
        submit(state, item)


@inlined
def farthest(shape: EllipseRecord, top: float, bottom: float) -> float:
    """Return how far right of its centre the ellipse reaches between two heights, relative to that centre."""
    slant = shape.lean * shape.height
    level = clamp(clamp(slant / length(slant, shape.width), top / shape.height, bottom / shape.height), -1.0, 1.0)
    return slant * level + shape.width * sqrt(1 - level * level)


@native
def cover_ellipse(band: Band, item: DrawItem) -> None:
    """Cover an ellipse. The distance to its edge is taken as its implicit function over that function's gradient."""
    shape, coverage = after(EllipseRecord, item), band.coverage
    top, bottom = band.top - shape.y, band.top + TILE - shape.y
    low, high = shape.x - farthest(shape, -bottom, -top), shape.x + farthest(shape, top, bottom)
    left, right = round_out(low, high, item.bounds.left, item.bounds.right)

    down = row_centres(band, shape.y)
    step, lean = 1 / shape.width, shape.lean
    v = down * (1 / shape.height)
    first, room, slope_v = (splat(left + 0.5 - shape.x) - down * lean) * step, 1.0 - v * v, v * (1 / shape.height)
    middle = middle_end = right
    x, direction = left, 1
    while left <= x < right:  # Work inwards from each side, until a column is solid.
        u = first + (x - left) * step
        slope_x = u * step
        slope_y = slope_v - slope_x * lean
        gradient = sqrt(maximum(slope_x * slope_x + slope_y * slope_y, 1e-20))
        covered = coverage[x] = saturate((room - u * u) / gradient * 0.5 + 0.5)
        if all_lanes(covered >= 1.0):
            if direction < 0:
                middle_end = x + 1
                break
            middle, middle_end, x, direction = x, x + 1, right, -1
        x += direction
    add_span(band, left, middle, False)
    add_span(band, middle, middle_end, True)
    add_span(band, middle_end, right, False)
