"""The shadow of a *card*: an opaque rounded rectangle with everything else on top of it.

Most shadows are such, and need no pass of their own. A blurred rectangle is the product of a profile along x and one
along y, and a rounded one is the sum of a few rectangles.
"""

from ctypes import Structure
from math import pi, sin

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.fingerprints import absorb
from kinescript.raster.kernels.lanes import clamp, greater, lesser, ramp, spread, sqrt, where
from kinescript.raster.kernels.memory import after, as_f32, as_u8, size_of
from kinescript.raster.kernels.pixels import add_run
from kinescript.raster.kernels.planning import new_item, project_box, submit, whole_span
from kinescript.raster.layout import COVER_CARD, NORMAL, TILE, Item, Row, Share
from kinescript.raster.structs import Floats, struct
from kinescript.scene import rows

SIGMAS = 3.0
SHARPEST = 0.7
"""The least σ, in pixels."""
LARGEST = 1e5
MOST_SLABS = 12
SLABS_PER_SIGMA = 2.0
ISOLATING = sum(1 << kind for kind in (rows.CLEAR, rows.BLEND, rows.SHADOW, rows.LAYER, rows.EFFECT))
OPENING = sum(1 << kind for kind in (rows.GROUP, rows.CLIP, rows.MASK))
LONGEST = 256
"""In rows. A long drawable is unlikely to be a card, and finding that out would cost a second plan."""


@struct
class Silhouette(Structure):
    left: float
    top: float
    right: float
    bottom: float
    radius: float
    sigma: float


@native
def plan_card(share: Share, row: Row) -> int:
    """Plan a SHADOW as a card's, if it looks like one. Its END checks that the rest has stayed on the card."""
    matrix, job, card = share.matrix, share.job, share.card
    sigma = row.values[2] / 2 * abs(matrix.a)
    upright = abs(matrix.a) == abs(matrix.d) and not (matrix.b or matrix.c)
    if job.refused[share.index] == job.serial or not (upright and SHARPEST <= sigma < LARGEST) or share.blend != NORMAL:
        return 0
    shapes = count_shapes(share)
    left, top, right, bottom, radius = first_shape(share) if shapes else (0.0, 0.0, 0.0, 0.0, -1.0)
    radius = lesser(radius, lesser(right - left, bottom - top) / 2) * abs(matrix.a)
    left, top, right, bottom = project_box(matrix, left, top, right, bottom)
    # With larger corners, the slabs would show, and so would the missing shadow of whatever overhangs them.
    if not 0.0 <= radius <= sigma * (MOST_SLABS / SLABS_PER_SIGMA if shapes == 1 else SIGMAS):
        return 0
    if not greater(right - left, bottom - top) < LARGEST:
        return 0

    dx, dy, margin = matrix.a * row.values[0], matrix.d * row.values[1], SIGMAS * sigma
    x0, y0, x1, y1 = left + dx, top + dy, right + dx, bottom + dy
    item = new_item(share, COVER_CARD, size_of(Silhouette), x0 - margin, y0 - margin, x1 + margin, y1 + margin)
    if item:
        shape = after(Silhouette, item)
        shape.left, shape.top, shape.right, shape.bottom, shape.radius, shape.sigma = x0, y0, x1, y1, radius, sigma
        share.row, share.shader, share.strength = row, 0, 1.0
        share.fingerprint = absorb(share.fingerprint, as_u8(shape), size_of(Silhouette))
        submit(share, item)

    bounds, extent, width, height = card.bounds, share.extent, job.tiles * TILE, job.bands * TILE
    card.depth, card.row, card.extent = share.depth, share.index, extent
    bounds.left, bounds.right = whole_span(left, right, 0, width)
    bounds.top, bounds.bottom = whole_span(top, bottom, 0, height)
    extent.left, extent.top, extent.right, extent.bottom = width, height, 0, 0
    return 1


@inlined
def count_shapes(share: Share) -> int:
    """Of the current SHADOW; or 0, if anything in it needs it to be drawn apart."""
    shapes = depth = 0
    for index in range(share.index + 1, lesser(share.index + LONGEST, share.job.end_row)):
        kind = share.job.rows[index].kind
        if 1 << kind & ISOLATING:
            break
        if kind == rows.END and not depth:
            return shapes
        shapes += kind < rows.CLEAR
        depth += (OPENING >> kind & 1) - int(kind == rows.END)
    return 0


@inlined
def first_shape(share: Share) -> tuple[float, float, float, float, float]:
    """The sides and the corner radius of the current SHADOW's first shape. The radius is negative if it is no card."""
    x = y = clip_left = clip_top = clip_right = clip_bottom = 0.0
    clip_radius = -1.0
    for index in range(share.index + 1, share.job.end_row):
        row = share.job.rows[index]
        kind, values = row.kind, row.values
        left, top = x + values[0], y + values[1]
        right, bottom, radius = left + values[2], top + values[3], greater(values[4], 0.0)
        if kind == rows.CIRCLE:
            radius = values[2]
            left, top, right, bottom = left - radius, top - radius, left + radius, top + radius
        if kind == rows.ENTER or kind == rows.TRANSLATE:
            x, y = left, top
        elif kind == rows.CLIP and clip_radius < 0.0:
            clip_left, clip_top, clip_right, clip_bottom, clip_radius = left, top, right, bottom, radius
        elif kind == rows.RECT or kind == rows.CIRCLE:
            if row.flags & rows.STROKED or values[5] or lesser(values[rows.ALPHA], values[rows.OPACITY]) < 1.0:
                break
            if clip_radius < 0.0:
                return left, top, right, bottom, radius
            if not radius and left <= clip_left and top <= clip_top and right >= clip_right and bottom >= clip_bottom:
                return clip_left, clip_top, clip_right, clip_bottom, clip_radius
            break
        elif kind != rows.PUSH and kind != rows.HIT:
            break
    return 0.0, 0.0, 0.0, 0.0, -1.0


@inlined
def gaussian_below(z: Floats) -> Floats:
    """The normal distribution's integral, within 0.0003 (Abramowitz and Stegun, 26.2.18)."""
    x = lesser(abs(z), 8.0)
    base = 1.0 + x * (0.196854 + x * (0.115194 + x * (0.000344 + x * 0.019527)))
    base *= base
    tail = 0.5 / (base * base)
    return where(z > 0.0, 1.0 - tail, tail)


@native
def blurred_span(centres: Floats, low: float, high: float, sigma: float) -> Floats:
    return gaussian_below((centres - low) * (1 / sigma)) - gaussian_below((centres - high) * (1 / sigma))


@native
def cover_card(band: Band, item: Item) -> None:
    shape, left, right, coverage = after(Silhouette, item), item.bounds.left, item.bounds.right, band.coverage
    radius, sigma, down = shape.radius, shape.sigma, ramp() + (band.top + 0.5)
    slabs = int(clamp(radius / sigma * SLABS_PER_SIGMA + 1, 1, MOST_SLABS))
    for x in range(left, right + TILE):
        coverage[x] = spread(0.0)
    # From the widest slab to the tallest: each adds what it has above and below the one before.
    covered, across = spread(0.0), as_f32(band.scratch)
    for slab in range(slabs + 1 if radius else 1):
        rise, middle = sin(pi / 2 * slab / slabs), sin(pi / 2 * greater(slab - 0.5, 0.0) / slabs)
        inset_y, inset_x = radius * (1 - rise), radius * (1 - sqrt(1 - middle * middle))
        rows_covered = blurred_span(down, shape.top + inset_y, shape.bottom - inset_y, sigma)
        added, covered = greater(rows_covered - covered, 0.0), rows_covered
        for start in range(left, right, TILE):
            band.scratch[0] = blurred_span(ramp() + (start + 0.5), shape.left + inset_x, shape.right - inset_x, sigma)
            for x in range(TILE):
                coverage[start + x] += added * across[x]
    add_run(band, left, right, False)
