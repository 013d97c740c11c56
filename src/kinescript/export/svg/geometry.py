"""The outline of each kind of shape."""

import math
from typing import NamedTuple

import numpy as np
from fontTools.misc.transform import Identity, Transform

from kinescript.export.svg.markup import numbers
from kinescript.export.svg.tight_turns import backing_for
from kinescript.paths import build, measure
from kinescript.paths.cubics import Contour, Floats, contours, from_contours, lines
from kinescript.paths.data import unparse
from kinescript.scene import commands
from kinescript.scene.resources import Path

Attributes = dict[str, str | float | None]

DOT_REACH = 0.03
"""In pixels: too little to see, but enough to outlast the rounding of path data."""


class Row(NamedTuple):
    kind: int
    flags: int
    option: int
    values: list[float]
    numbers: Floats
    resource: int


class Outline(NamedTuple):
    name: str
    attributes: Attributes
    placement: Transform = Identity
    """The shape's own rotation or origin."""
    backing: Attributes | None = None
    """The data and width of a second path that a stroke with tight turns needs: see `tight_turns`."""


def matrix_text(matrix: Transform) -> str | None:
    return None if matrix == Identity else f"matrix({numbers(matrix)})"


def scale_of(matrix: Transform) -> float:
    return math.sqrt(abs(matrix.xx * matrix.yy - matrix.xy * matrix.yx))


def box(x: float, y: float, width: float, height: float, radius: float = 0) -> Attributes:
    """A `rect`'s attributes, which allow no negative size."""
    left, top, width, height = min(x, x + width), min(y, y + height), abs(width), abs(height)
    radius = min(radius, width / 2, height / 2)
    return {"x": left, "y": top, "width": width, "height": height, "rx": radius if radius > 0 else None}


def path_outline(path: Path, scale: float, placement: Transform = Identity) -> Outline | None:
    return Outline("path", {"d": _path_data(path, scale)}, placement) if len(path.verbs) else None


def _path_data(path: Path, scale: float) -> str:
    """With enough decimals for a few thousandths of a pixel, at `scale` pixels to the unit."""
    return unparse(path, min(max(2 + math.ceil(math.log10(scale)), 0), 15))


def filled_in(row: Row) -> Row:
    """An outline too wide to have a hole, as a fill. Browsers leave a hole in such a circle, and skip a flat `rect`."""
    if row.flags & (commands.STROKED | commands.DASHED) != commands.STROKED:
        return row
    x, y, c, d, _, turn, stroke, *paint = row.values
    if row.kind == commands.CIRCLE and 0 < 2 * c < stroke:
        geometry = [x, y, c + stroke / 2, 0, 0, 0]
    elif row.kind == commands.RECT and c * d == 0 < stroke:
        geometry = [min(x, x + c) - stroke / 2, min(y, y + d) - stroke / 2, abs(c) + stroke, abs(d) + stroke, 0, turn]
    else:
        return row
    return row._replace(flags=row.flags & ~commands.STROKED, values=[*geometry, 0, *paint])


def outline(row: Row, path: Path | None, scale: float) -> Outline | None:
    """None if there is nothing to draw. `path` is the resource of a PATH row."""
    a, b, c, d, e, f = row.values[:6]
    if row.kind == commands.CIRCLE:
        return Outline("circle", {"cx": a, "cy": b, "r": c}) if c > 0 else None
    if (
        row.kind == commands.ELLIPSE
        and row.flags & commands.STROKED
        and 0 < 2 * min(c, d) < row.values[commands.STROKE_WIDTH]
    ):
        circle = build.arc(0j, 1, 0, math.tau, closed=True)
        return _curve_outline(row, Path(circle.verbs, circle.points * (c, d) + (a, b)), scale, _turn(e, a, b))
    if row.kind == commands.ELLIPSE:
        return Outline("ellipse", {"cx": a, "cy": b, "rx": c, "ry": d}, _turn(e, a, b)) if min(c, d) > 0 else None
    if row.kind == commands.RECT:
        return Outline("rect", box(a, b, c, d, e), _turn(f, a + c / 2, b + d / 2))
    if row.kind == commands.LINE and (a, b) == (c, d):
        return path_outline(_lengthen_dots(row, build.polyline(np.full(2, complex(a, b)), False), scale), scale)
    if row.kind == commands.LINE:
        return Outline("line", {"x1": a, "y1": b, "x2": c, "y2": d})
    if row.kind == commands.ARC:
        sweep = min(max(e, -math.tau), math.tau)
        return (
            _curve_outline(row, build.arc(complex(a, b), c, d, sweep, abs(sweep) == math.tau), scale) if c > 0 else None
        )
    if path is not None:
        return _curve_outline(row, measure.trim(path, b, c), scale, Identity.translate(d, e))
    points = np.ascontiguousarray(row.numbers).view(np.complex128)
    if not len(points):
        return None
    if row.kind == commands.BEZIER:
        return _curve_outline(row, measure.trim(from_contours([Contour(points[None], False)]), b, c), scale)
    polygon, mean = build.polyline(points, bool(row.flags & commands.CLOSED)), complex(points.mean())
    polygon = _lengthen_dots(row, measure.trim(polygon, b, c), scale)
    return path_outline(polygon, scale, _turn(a, mean.real, mean.imag))


def _curve_outline(row: Row, path: Path, scale: float, placement: Transform = Identity) -> Outline | None:
    shape, width = path_outline(_lengthen_dots(row, path, scale), scale, placement), row.values[commands.STROKE_WIDTH]
    backing = backing_for(path, width / 2, scale) if row.flags & commands.STROKED else None
    if shape is None or backing is None:
        return shape
    # A wide pen magnifies any error in the direction of a short chord, so chords get more decimals.
    # The backing is a pixel narrower, so that the stroke's soft edges are not painted twice.
    return shape._replace(backing={"d": _path_data(backing, 100 * scale), "stroke_width": width - 1 / scale})


def _lengthen_dots(row: Row, path: Path, scale: float) -> Path:
    """Inkscape draws no square cap on a contour of no length, so each becomes a very short level line."""
    if not (row.flags & commands.SQUARE_CAP and row.flags & commands.STROKED):
        return path
    parts, reach = contours(path, with_dots=True), DOT_REACH / scale
    dots = [index for index, part in enumerate(parts) if (part.cubics == part.cubics[0, 0]).all()]
    for index in dots:
        point = parts[index].cubics[0, :1]
        parts[index] = Contour(lines(point - reach, point + reach), False)
    return from_contours(parts) if dots else path


def _turn(angle: float, x: float, y: float) -> Transform:
    return Identity.translate(x, y).rotate(angle).translate(-x, -y) if angle else Identity
