"""Analytic box shadows: the shadow of an opaque rounded rectangle that has everything else on top of it.

Most shadows are of this kind, and need no offscreen pass. A blurred rectangle is the product of a profile along x and
one along y, and a rounded rectangle is approximated by a stack of a few plain ones, its *slabs*.
"""

from math import pi, sin

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.items import BlendMode, DrawItem
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import Floats, Struct
from kinescript.raster.kernels.core.bins import among, new_item, submit
from kinescript.raster.kernels.core.fingerprints import hash_bytes
from kinescript.raster.kernels.core.matrix import map_rect, round_out
from kinescript.raster.kernels.core.spans import add_span
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import clamp, iota, maximum, minimum, splat, sqrt, where
from kinescript.raster.kernels.dsl.pointers import after, as_f32, as_u8, size_of
from kinescript.scene import commands
from kinescript.scene.fields import Circle, Rect, Shadow

SIGMAS = 3.0
SHARPEST = 0.7
"""The smallest σ that the formula is used for, in pixels."""
LARGEST = 1e5
MOST_SLABS = 12
SLABS_PER_SIGMA = 2.0
ISOLATING = commands.kind_set(commands.CLEAR, commands.BLEND, commands.SHADOW, commands.LAYER, commands.EFFECT)
LONGEST = 256
"""A shadow of more commands than this is unlikely to be a box shadow, and a wrong guess costs a second coarse pass."""


class BoxShadow(Struct):
    """The rounded rectangle that casts a shadow, after the shadow's offset, in pixels."""

    left: float
    top: float
    right: float
    bottom: float
    radius: float
    sigma: float


@native
def bin_box_shadow(state: BinState, command: DrawCommand) -> int:
    """Bin a SHADOW as a box shadow, or return 0 if it is not one. Its END checks that the rest stayed in the box."""
    matrix, rpass, box_shadow = state.matrix, state.rpass, state.box_shadow
    sigma = command.values[Shadow.BLUR] / 2 * abs(matrix.a)
    is_aligned = abs(matrix.a) == abs(matrix.d) and not (matrix.b or matrix.c)
    is_refused = rpass.refused[state.index] == rpass.serial
    if is_refused or not (is_aligned and SHARPEST <= sigma < LARGEST) or state.blend != BlendMode.NORMAL:
        return 0
    shapes = count_shapes(state)
    left, top, right, bottom, radius = first_shape(state) if shapes else (0.0, 0.0, 0.0, 0.0, -1.0)
    radius = minimum(radius, minimum(right - left, bottom - top) / 2) * abs(matrix.a)
    left, top, right, bottom = map_rect(matrix, left, top, right, bottom)
    # With larger corners, the slabs would show, and so would the missing shadow of whatever overhangs them.
    if not 0.0 <= radius <= sigma * (MOST_SLABS / SLABS_PER_SIGMA if shapes == 1 else SIGMAS):
        return 0
    if not maximum(right - left, bottom - top) < LARGEST:
        return 0

    dx, dy, margin = matrix.a * command.values[Shadow.X], matrix.d * command.values[Shadow.Y], SIGMAS * sigma
    x0, y0, x1, y1 = left + dx, top + dy, right + dx, bottom + dy
    item = new_item(
        state, RoutineId.COVER_BOX_SHADOW, size_of(BoxShadow), x0 - margin, y0 - margin, x1 + margin, y1 + margin
    )
    if item:
        shape = after(BoxShadow, item)
        shape.left, shape.top, shape.right, shape.bottom, shape.radius, shape.sigma = x0, y0, x1, y1, radius, sigma
        state.command, state.shader, state.opacity_scale = command, 0, 1.0
        state.fingerprint = hash_bytes(state.fingerprint, as_u8(shape), size_of(BoxShadow))
        submit(state, item)

    bounds, extent, width, height = box_shadow.bounds, state.extent, rpass.tiles * TILE, rpass.bands * TILE
    box_shadow.depth, box_shadow.command, box_shadow.extent = state.depth, state.index, extent
    bounds.left, bounds.right = round_out(left, right, 0, width)
    bounds.top, bounds.bottom = round_out(top, bottom, 0, height)
    extent.left, extent.top, extent.right, extent.bottom = width, height, 0, 0
    return 1


@inlined
def count_shapes(state: BinState) -> int:
    """Count the shapes in the current SHADOW. Returns 0 if anything in it needs an offscreen pass."""
    shapes = depth = 0
    for index in range(state.index + 1, minimum(state.index + LONGEST, state.rpass.end_command)):
        kind = state.rpass.commands[index].kind
        if among(kind, ISOLATING):
            break
        if kind == commands.END and not depth:
            return shapes
        shapes += among(kind, commands.SHAPES)
        depth += int(among(kind, commands.GROUPS)) - int(kind == commands.END)
    return 0


@inlined
def first_shape(state: BinState) -> tuple[float, float, float, float, float]:
    """Return the sides and corner radius of the SHADOW's first shape. The radius is -1 unless it is an opaque box."""
    x = y = clip_left = clip_top = clip_right = clip_bottom = 0.0
    clip_radius = -1.0
    for index in range(state.index + 1, state.rpass.end_command):
        command = state.rpass.commands[index]
        kind, values = command.kind, command.values
        left, top = x + values[Rect.X], y + values[Rect.Y]  # Every kind below starts with x and y.
        right, bottom, radius = (
            left + values[Rect.WIDTH],
            top + values[Rect.HEIGHT],
            maximum(values[Rect.CORNER_RADIUS], 0.0),
        )
        if kind == commands.CIRCLE:
            radius = values[Circle.RADIUS]
            left, top, right, bottom = left - radius, top - radius, left + radius, top + radius
        if kind == commands.ENTER or kind == commands.TRANSLATE:
            x, y = left, top
        elif kind == commands.CLIP and clip_radius < 0.0:
            clip_left, clip_top, clip_right, clip_bottom, clip_radius = left, top, right, bottom, radius
        elif kind == commands.RECT or kind == commands.CIRCLE:
            if (
                command.flags & commands.STROKED
                or values[Rect.ROTATION]
                or minimum(values[commands.ALPHA], values[commands.OPACITY]) < 1.0
            ):
                break
            if clip_radius < 0.0:
                return left, top, right, bottom, radius
            if not radius and left <= clip_left and top <= clip_top and right >= clip_right and bottom >= clip_bottom:
                return clip_left, clip_top, clip_right, clip_bottom, clip_radius
            break
        elif kind != commands.PUSH and kind != commands.HIT:
            break
    return 0.0, 0.0, 0.0, 0.0, -1.0


@inlined
def gaussian_below(z: Floats) -> Floats:
    """Return the standard normal distribution's integral, within 0.0003 (Abramowitz and Stegun, 26.2.18)."""
    x = minimum(abs(z), 8.0)
    base = 1.0 + x * (0.196854 + x * (0.115194 + x * (0.000344 + x * 0.019527)))
    base *= base
    tail = 0.5 / (base * base)
    return where(z > 0.0, 1.0 - tail, tail)


@native
def blurred_span(centres: Floats, low: float, high: float, sigma: float) -> Floats:
    return gaussian_below((centres - low) * (1 / sigma)) - gaussian_below((centres - high) * (1 / sigma))


@native
def cover_box_shadow(band: Band, item: DrawItem) -> None:
    """Write the shadow's density as coverage, so that it is painted like any shape of flat colour."""
    shape, left, right, coverage = after(BoxShadow, item), item.bounds.left, item.bounds.right, band.coverage
    radius, sigma, down = shape.radius, shape.sigma, iota() + (band.top + 0.5)
    slabs = int(clamp(radius / sigma * SLABS_PER_SIGMA + 1, 1, MOST_SLABS))
    for x in range(left, right + TILE):
        coverage[x] = splat(0.0)
    # From the widest slab to the tallest: each adds what it has above and below the one before.
    covered, across = splat(0.0), as_f32(band.scratch)
    for slab in range(slabs + 1 if radius else 1):
        rise, middle = sin(pi / 2 * slab / slabs), sin(pi / 2 * maximum(slab - 0.5, 0.0) / slabs)
        inset_y, inset_x = radius * (1 - rise), radius * (1 - sqrt(1 - middle * middle))
        rows_covered = blurred_span(down, shape.top + inset_y, shape.bottom - inset_y, sigma)
        added, covered = maximum(rows_covered - covered, 0.0), rows_covered
        for start in range(left, right, TILE):
            band.scratch[0] = blurred_span(iota() + (start + 0.5), shape.left + inset_x, shape.right - inset_x, sigma)
            for x in range(TILE):
                coverage[start + x] += added * across[x]
    add_span(band, left, right, False)
