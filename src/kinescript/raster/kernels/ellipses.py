"""Filled ellipses, which include circles under an uneven transform."""

from ctypes import Structure

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.lanes import clamp, every, greater, lesser, saturate, spread, sqrt
from kinescript.raster.kernels.memory import after, as_u8, size_of
from kinescript.raster.kernels.pixels import add_run, row_centres
from kinescript.raster.kernels.planning import (
    delegate,
    determinant,
    length,
    magnification,
    new_item,
    project,
    rotate_about,
    submit,
    whole_span,
)
from kinescript.raster.layout import COVER_ELLIPSE, PLAN_OUTLINE, TILE, Item, Row, Share
from kinescript.raster.structs import struct
from kinescript.scene import rows

# The distance formula fails where the outline turns within a pixel, and float32 fails on huge ellipses.
SMALLEST_RADIUS, SHARPEST_TIP, LARGEST_RADIUS = 3.0, 0.5, 8000.0


@struct
class Ellipse(Structure):
    """The row at dy from the centre is centred on `x + lean * dy`, and reaches `width * sqrt(1 - (dy / height)²)`."""

    x: float
    y: float
    width: float
    height: float
    lean: float


@native
def plan_ellipse(share: Share, row: Row) -> None:
    values, frame = row.values, share.frame
    radius_x = values[2]
    radius_y, angle = (values[3], values[4]) if row.kind == rows.ELLIPSE else (radius_x, 0.0)
    if not lesser(radius_x, radius_y) > 0.0:
        return
    x, y = project(frame, values[0], values[1])
    rotate_about(frame, angle, 0.0, 0.0)
    a, b, c, d = frame.a * radius_x, frame.b * radius_x, frame.c * radius_y, frame.d * radius_y
    frame.a, frame.b, frame.c, frame.d = a, b, c, d
    major, area = magnification(frame), abs(determinant(frame))
    minor = area / major
    smooth = minor >= SMALLEST_RADIUS and minor * minor >= major * SHARPEST_TIP and major < LARGEST_RADIUS
    if row.flags & rows.STROKED or not smooth:
        share.frame = share.matrix
        delegate(share, PLAN_OUTLINE, as_u8(row))
        return
    reach, height = length(a, c), length(b, d)
    item = new_item(share, COVER_ELLIPSE, size_of(Ellipse), x - reach, y - height, x + reach, y + height)
    if item:
        shape = after(Ellipse, item)
        shape.x, shape.y, shape.width, shape.height = x, y, area / height, height
        shape.lean = (a * b + c * d) / (height * height)
        submit(share, item)


@inlined
def farthest(shape: Ellipse, top: float, bottom: float) -> float:
    """How far right of its centre the ellipse reaches between two heights, which count from its centre too."""
    slant = shape.lean * shape.height
    level = clamp(clamp(slant / length(slant, shape.width), top / shape.height, bottom / shape.height), -1.0, 1.0)
    return slant * level + shape.width * sqrt(1 - level * level)


@native
def cover_ellipse(band: Band, item: Item) -> None:
    shape, coverage = after(Ellipse, item), band.coverage
    top, bottom = band.top - shape.y, band.top + TILE - shape.y
    low, high = shape.x - farthest(shape, -bottom, -top), shape.x + farthest(shape, top, bottom)
    left, right = whole_span(low, high, item.bounds.left, item.bounds.right)

    down = row_centres(band, shape.y)
    step, lean = 1 / shape.width, shape.lean
    v = down * (1 / shape.height)
    first, room, slope_v = (spread(left + 0.5 - shape.x) - down * lean) * step, 1.0 - v * v, v * (1 / shape.height)
    middle = middle_end = right
    x, direction = left, 1
    while left <= x < right:  # Inwards from each side, until a column is solid.
        u = first + (x - left) * step
        slope_x = u * step
        slope_y = slope_v - slope_x * lean
        gradient = sqrt(greater(slope_x * slope_x + slope_y * slope_y, 1e-20))
        covered = coverage[x] = saturate((room - u * u) / gradient * 0.5 + 0.5)
        if every(covered >= 1.0):
            if direction < 0:
                middle_end = x + 1
                break
            middle, middle_end, x, direction = x, x + 1, right, -1
        x += direction
    add_run(band, left, middle, False)
    add_run(band, middle, middle_end, True)
    add_run(band, middle_end, right, False)
