"""Chooses the SVG element for a shape's geometry: a basic shape where SVG has one, and otherwise a path."""

import math
from typing import NamedTuple

from fontTools.misc.transform import Identity, Transform

from kinescript.export.svg.markup import numbers
from kinescript.export.svg.tight_turns import backing_for
from kinescript.paths.cubics import Contour, contours, from_contours, lines
from kinescript.paths.data import unparse
from kinescript.paths.path import Path
from kinescript.scene import commands, outlines
from kinescript.scene.display_list import Command
from kinescript.scene.fields import Circle, Ellipse, Line, Rect
from kinescript.scene.styles import Stroke

Attributes = dict[str, str | float | None]

DOT_REACH = 0.03
"""This many pixels are too few to see, but enough to outlast the rounding of path data."""
WITHOUT_BACKING = commands.kind_set(commands.LINE, commands.POLYGON, commands.TEXT)


class Geometry(NamedTuple):
    """An element's name and attributes, without its paint."""

    name: str
    attributes: Attributes
    stroke: Stroke | None = None
    backing: Attributes | None = None
    """This is the data and width of a second path, which a stroke with tight turns needs: see `tight_turns`."""


def matrix_text(matrix: Transform) -> str | None:
    return None if matrix == Identity else f"matrix({numbers(matrix)})"


def scale_of(matrix: Transform) -> float:
    return math.sqrt(abs(matrix.xx * matrix.yy - matrix.xy * matrix.yx))


def box(x: float, y: float, width: float, height: float, radius: float = 0) -> Attributes:
    """Return a `rect`'s attributes, which allow no negative size."""
    left, top, width, height = min(x, x + width), min(y, y + height), abs(width), abs(height)
    radius = min(radius, width / 2, height / 2)
    return {"x": left, "y": top, "width": width, "height": height, "rx": radius if radius > 0 else None}


def path_data(path: Path, scale: float) -> str:
    """Write a path with enough decimals for a few thousandths of a pixel, at `scale` pixels per unit."""
    return unparse(path, min(max(2 + math.ceil(math.log10(scale)), 0), 15))


def geometry_of(command: Command, stroke: Stroke | None, scale: float) -> Geometry | None:
    """Return a shape's element before its `outlines.placement`, or None if there is nothing to draw.

    Browsers leave a hole in a circle whose stroke is too wide to have one, and skip a flat `rect`. Those become fills.
    """
    values, pen = command.values, stroke.width if stroke else 0.0
    is_solid = stroke and not stroke.dashes
    if command.kind == commands.CIRCLE:
        x, y, radius = values[: len(Circle)]
        if is_solid and 0 < 2 * radius < pen:
            return Geometry("circle", {"cx": x, "cy": y, "r": radius + pen / 2})
        return Geometry("circle", {"cx": x, "cy": y, "r": radius}, stroke) if radius > 0 else None
    if command.kind == commands.ELLIPSE:
        x, y, radius_x, radius_y = values[: Ellipse.ROTATION]
        if 0 < 2 * min(radius_x, radius_y) >= pen:
            return Geometry("ellipse", {"cx": x, "cy": y, "rx": radius_x, "ry": radius_y}, stroke)
    elif command.kind == commands.RECT:
        x, y, width, height, radius = values[: Rect.ROTATION]
        if is_solid and width * height == 0 < pen:
            left, top = min(x, x + width) - pen / 2, min(y, y + height) - pen / 2
            return Geometry("rect", box(left, top, abs(width) + pen, abs(height) + pen))
        return Geometry("rect", box(x, y, width, height, radius), stroke)
    elif command.kind == commands.LINE and (values[Line.X1], values[Line.Y1]) != (values[Line.X2], values[Line.Y2]):
        return Geometry("line", {field.name.lower(): values[field] for field in Line}, stroke)

    path = outlines.outline(command)
    if not len(path.verbs):
        return None
    is_curved = not commands.among(command.kind, WITHOUT_BACKING)
    backing = backing_for(path, pen / 2, scale) if stroke and is_curved else None
    # A wide pen magnifies any error in the direction of a short chord, so chords get more decimals.
    # The backing is a pixel narrower, so that the stroke's soft edges are not painted twice.
    beneath: Attributes | None = None
    if backing:
        beneath = {"d": path_data(backing, 100 * scale), "stroke_width": pen - 1 / scale}
    if stroke and stroke.cap == "square":
        path = _lengthen_dots(path, DOT_REACH / scale)
    return Geometry("path", {"d": path_data(path, scale)}, stroke, beneath)


def _lengthen_dots(path: Path, reach: float) -> Path:
    """Inkscape draws no square cap on a contour of no length, so each becomes a very short level line."""
    parts = contours(path, with_dots=True)
    dots = [index for index, part in enumerate(parts) if (part.cubics == part.cubics[0, 0]).all()]
    for index in dots:
        point = parts[index].cubics[0, :1]
        parts[index] = Contour(lines(point - reach, point + reach), False)
    return from_contours(parts) if dots else path
