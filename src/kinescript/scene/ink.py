"""Where shapes leave ink: their bounds, and which of them lie under a point.

Ink is what fills and strokes cover, within their clips. A dashed stroke counts as solid and a transparent shape as
opaque, so that bounds hold still while something fades in. Shadows, effects and a BACKGROUND do not count.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np
from fontTools.misc.transform import Identity, Transform

from kinescript.base.memo import Memo
from kinescript.paths import measure, regions
from kinescript.paths.path import Path
from kinescript.scene import commands, outlines
from kinescript.scene.atoms import glyph_boxes
from kinescript.scene.display_list import DisplayList
from kinescript.scene.fields import Circle, Rect, Text
from kinescript.scene.resources import GlyphPicture
from kinescript.scene.visit import End, Group, Node, Shape, walk

_HAS_GEOMETRY = commands.kind_set(commands.PATH, commands.TEXT, commands.CLIP_PATH)


class Bounds(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


def union(one: Bounds | None, other: Bounds | None) -> Bounds | None:
    if not (one and other):
        return one or other
    return Bounds(*map(min, one[:2], other[:2]), *map(max, one[2:], other[2:]))


def intersection(one: Bounds | None, other: Bounds | None) -> Bounds | None:
    if not (one and other):
        return None
    both = Bounds(*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))
    return both if both.left <= both.right and both.top <= both.bottom else None


def ink_bounds(nodes: Iterable[Node], space: Transform = Identity) -> Bounds | None:
    """Return the bounds of a walk's ink, or None if it has none. `space` maps the canvas to the result's coordinates.

    The clips and masks among the nodes narrow it to their own bounds. Pass shapes alone to leave those out.
    """
    stack: list[Bounds | None] = [None]
    for node in nodes:
        if isinstance(node, Shape):
            stack[-1] = union(stack[-1], shape_bounds(node, space))
        elif isinstance(node, Group):
            stack.append(None)
        elif isinstance(node, End) and len(stack) > 1:
            inner, group = stack.pop(), node.group
            if inner and group.is_clip:
                inner = intersection(inner, _fill_bounds(group.path, space.transform(group.matrix)))
            stack[-1] = (intersection if group.command.kind == commands.MATTE else union)(stack[-1], inner)
    return reduce(union, stack)


_measured: Memo[tuple[Bounds | None]] = Memo(budget=8 << 20)


def bounds_of(scene: DisplayList, space: Transform = Identity) -> Bounds | None:
    """Return the `ink_bounds` of a whole list. They are cached, since most things only move as a whole."""
    listed, (*linear, x, y) = scene.commands, space
    owners = listed[listed["count"] > 0]
    numbers = scene.numbers[owners["start"].min() : (owners["start"] + owners["count"]).max()] if len(owners) else None
    resources = map(scene.resource_at, np.flatnonzero(commands.each_among(listed["kind"], _HAS_GEOMETRY)))
    key = listed.tobytes(), numbers is not None and numbers.tobytes(), *linear, *resources
    weight = 500 + listed.nbytes + (0 if numbers is None else numbers.nbytes)
    (box,) = _measured.get(key) or _measured.put(key, (ink_bounds(walk(scene), Transform(*linear)),), weight)
    return box and Bounds(box.left + x, box.top + y, box.right + x, box.bottom + y)


def shape_bounds(shape: Shape, space: Transform = Identity) -> Bounds | None:
    """Return the tightest bounds of one shape with its stroke's caps and joins, whatever clips it."""
    matrix, stroke = space.transform(shape.matrix), shape.stroke
    if not is_invertible(matrix) or (stroke and not stroke.width):
        return None
    if not stroke and not (matrix.xy or matrix.yx) and (corners := _upright_corners(shape)):
        (x0, y0), (x1, y1) = matrix.transformPoints(corners)
        return Bounds(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
    if not stroke:
        return _fill_bounds(_silhouette(shape), matrix)
    a, b, c, d, e, f = matrix
    axes = np.array([complex(a, c), complex(b, d)])
    directions = np.concatenate([axes, -axes]) / np.tile(abs(axes), 2)
    points = regions.stroke_extremes(shape.path, directions, stroke.width, stroke.cap, stroke.join, stroke.miter_limit)
    if not len(points):
        return None
    xs, ys = a * points.real + c * points.imag + e, b * points.real + d * points.imag + f
    return Bounds(float(xs.min()), float(ys.min()), float(xs.max()), float(ys.max()))


def _upright_corners(shape: Shape) -> list[tuple[float, float]] | None:
    """Return opposite corners of a fill's box, for the common kinds whose box is known without their outline."""
    kind, values = shape.command.kind, shape.command.values
    if kind == commands.RECT and not values[Rect.ROTATION]:
        x, y, width, height = values[: Rect.CORNER_RADIUS]
        return [(x, y), (x + width, y + height)]
    if kind == commands.CIRCLE and values[Circle.RADIUS] > 0:
        x, y, radius = values[: len(Circle)]
        return [(x - radius, y - radius), (x + radius, y + radius)]
    if kind == commands.TEXT and values[Text.SIZE] > 0:
        x, y, size, squeeze = values[: len(Text)]
        boxes = glyph_boxes(shape.command.resource)
        if len(boxes := boxes[~np.isnan(boxes[:, 0])]):
            corners = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
            return [(x + left * size * squeeze, y + top * size) for left, top in corners]
    return None


def shapes_at(nodes: Iterable[Node], x: float, y: float, tolerance: float = 0.0) -> Iterator[Shape]:
    """Yield the shapes whose ink is within `tolerance` of a point of the canvas, lowest first.

    Text counts as its whole box and strokes as round, which suits picking. A mask's stencil is left out.
    """
    for node in nodes:
        if (
            isinstance(node, Shape)
            and _is_near(node, x, y, tolerance)
            and all(group.command.kind != commands.MATTE for group in node.groups)
            and all(regions.contains(clip.path, _local(clip, x, y), clip.even_odd) for clip in node.clips)
        ):
            yield node


def _is_near(shape: Shape, x: float, y: float, tolerance: float) -> bool:
    if not is_invertible(shape.matrix):
        return False
    point, path = _local(shape, x, y), _silhouette(shape)
    if not len(path.points):
        return False
    reach = tolerance / abs(_determinant(shape.matrix)) ** 0.5 + (shape.stroke.width / 2 if shape.stroke else 0.0)
    place = point.real, point.imag
    if (path.points.min(axis=0) - reach > place).any() or (path.points.max(axis=0) + reach < place).any():
        return False
    if shape.command.kind == commands.TEXT or (not shape.stroke and regions.contains(path, point, shape.even_odd)):
        return True
    return bool(regions.distance(path, point) <= reach)


def _silhouette(shape: Shape) -> Path:
    """Return a shape's path, with a box for each colour glyph if it is text."""
    if shape.command.kind != commands.TEXT:
        return shape.path
    boxes = [
        outlines.mapped(outlines.box(art.x, art.y, art.width, art.height), matrix)
        for _, art, matrix in outlines.glyphs(shape.command)
        if isinstance(art, GlyphPicture)
    ]
    return outlines.joined([shape.path, *boxes])


def _fill_bounds(path: Path, matrix: Transform) -> Bounds | None:
    if not len(path.verbs):
        return None
    low, high = measure.bounds(outlines.mapped(path, matrix))
    return Bounds(low.real, low.imag, high.real, high.imag)


def _local(node: Node, x: float, y: float) -> complex:
    return complex(*node.matrix.inverse().transformPoint((x, y))) if is_invertible(node.matrix) else complex("nan")


def _determinant(matrix: Transform) -> float:
    return float(matrix.xx * matrix.yy - matrix.xy * matrix.yx)


def is_invertible(matrix: Transform) -> bool:
    return 0 < abs(_determinant(matrix)) < np.inf
