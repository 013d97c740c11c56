"""Records the fill or the stroke of a normalised <path>, with its gradient and its dashes."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element

from fontTools.misc.transform import Transform

from kinescript.media.svg.artwork import Palette, Rgba, rgb_of
from kinescript.media.svg.elements import Tree, number, transformed
from kinescript.paths.path import Path
from kinescript.scene import commands
from kinescript.scene.commands import Spread
from kinescript.scene.fields import Stop
from kinescript.scene.outlines import mapped
from kinescript.scene.recorder import Recorder

Side = Literal["fill", "stroke"]
Use = Literal["picture", "alpha", "luminance"]
"""What shapes are drawn for: to be seen, or as a stencil that counts by their alpha or by their luminance."""

CAPS = {"round": commands.ROUND_CAP, "square": commands.SQUARE_CAP}
JOINS = {"round": commands.ROUND_JOIN, "bevel": 0}
LUMINANCE = (0.2125, 0.7154, 0.0721)
TOLERANCE = 1 / 255


class ColorStop(NamedTuple):
    offset: float
    color: Rgba
    name: str = ""
    """This is its colour as `#rrggbb`, if the file has the stop."""


class PaintWriter:
    def __init__(self, tree: Tree, recorder: Recorder, palette: Palette) -> None:
        self._tree, self._recorder, self._palette = tree, recorder, palette

    def add(self, element: Element, side: Side, local: Path, matrix: Transform, use: Use) -> int:
        """Record one side of a path, and return its command's position.

        The matrix is applied to the points, which saves commands, unless it would distort the pen.
        """
        recorder, gradient = self._recorder, self._tree.target(element, side)
        is_distorted = side == "stroke" and not _is_similarity(matrix)
        if is_distorted:
            recorder.add(commands.PUSH, 0)
            recorder.add(commands.MATRIX, 0, *matrix)
            matrix = Transform()
        width, flags = 0.0, commands.EVEN_ODD if element.get("fill-rule") == "evenodd" else 0
        if side == "stroke":
            width, flags = stroke_width(element, matrix), self._add_ends(element, scale_of(matrix))
        if gradient is not None:
            flags |= self._add_gradient(gradient, matrix, use)
        elif use == "picture":
            self._palette.commands.setdefault(element.attrib[side], []).append(recorder.count())
        position = recorder.count()
        recorder.add(
            commands.PATH, 0, 0.0, 0.0, 1.0, 0.0, 0.0, number(element, "stroke-miterlimit", 4), width,
            _for_use(self.mean_color(element, side), use), number(element, f"{side}-opacity", 1), flags,
            resource=recorder.keep(mapped(local, matrix)),
        )  # fmt: skip
        if is_distorted:
            recorder.add(commands.POP, 0)
        return position

    def mean_color(self, element: Element, side: Side) -> Rgba:
        """Return a side's colour, or the mean of its gradient's stops. A pattern counts as grey."""
        server = self._tree.target(element, side)
        if server is None:
            return (*rgb_of(element.attrib[side]), 1.0)
        colors = [stop.color for stop in _stops(server)] or [(0.5, 0.5, 0.5, 1.0)]
        red, green, blue, alpha = (sum(channel) / len(colors) for channel in zip(*colors, strict=True))
        return red, green, blue, alpha

    def _add_ends(self, element: Element, scale: float) -> int:
        flags = commands.STROKED | CAPS.get(element.get("stroke-linecap", ""), 0)
        flags |= JOINS.get(element.get("stroke-linejoin", ""), commands.MITER_JOIN)
        if lengths := tuple(float(length) * scale for length in element.get("stroke-dasharray", "").split()):
            offset, start = number(element, "stroke-dashoffset") * scale, self._recorder.add_numbers(lengths)
            self._recorder.add(commands.DASH, 0, offset, start=start, count=len(lengths))
            flags |= commands.DASHED
        return flags

    def _add_gradient(self, gradient: Element, matrix: Transform, use: Use) -> int:
        recorder, stops = self._recorder, _stops(gradient)
        stops = [*(each for pair in pairwise(stops) for each in _straight_ramp(*pair)), *stops[-1:]]
        start = recorder.add_numbers(tuple(n for stop in stops for n in (stop.offset, *_for_use(stop.color, use))))
        for index, stop in enumerate(stops):
            if stop.name and use == "picture":
                self._palette.stops.setdefault(stop.name, []).append(start + index * len(Stop))
        if gradient.tag == "linearGradient":
            kind, (a, b, c, d) = commands.LINEAR_GRADIENT, (number(gradient, name) for name in ("x1", "y1", "x2", "y2"))
            e = 0.0
        else:
            kind, (a, b, c) = commands.RADIAL_GRADIENT, (number(gradient, name) for name in ("cx", "cy", "r"))
            d, e = number(gradient, "fx") - a, number(gradient, "fy") - b
        recorder.add(commands.GRADIENT_MATRIX, 0, *transformed(matrix, gradient, "gradientTransform"))
        recorder.add(
            kind, 0, a, b, c, d, e, flags=commands.HAS_MATRIX, start=start, count=len(stops) * len(Stop),
            option=Spread[gradient.get("spreadMethod", "pad").upper()],
        )  # fmt: skip
        return commands.HAS_GRADIENT


def sides(element: Element) -> list[Side]:
    """Return the sides of a path that are painted, in the order of painting."""
    order: list[Side] = ["stroke", "fill"] if element.get("paint-order") == "stroke" else ["fill", "stroke"]
    return [side for side in order if element.get(side, "none") != "none"]


def scale_of(matrix: Transform) -> float:
    return math.sqrt(abs(matrix.xx * matrix.yy - matrix.xy * matrix.yx))


def stroke_width(element: Element, matrix: Transform) -> float:
    return number(element, "stroke-width", 1) * scale_of(matrix)


def _is_similarity(matrix: Transform) -> bool:
    a, b, c, d, _, _ = matrix
    return bool(min(math.hypot(a - d, b + c), math.hypot(a + d, b - c)) <= 1e-3 * math.hypot(a, b))


def _stops(gradient: Element) -> list[ColorStop]:
    return [
        ColorStop(
            number(stop, "offset"), (*rgb_of(name := stop.attrib["stop-color"]), number(stop, "stop-opacity", 1)), name
        )
        for stop in gradient.findall("stop")
    ]


def _straight_ramp(start: ColorStop, end: ColorStop) -> Iterator[ColorStop]:
    """Yield a stop, and enough after it that mixing premultiplied, as we do, looks like SVG's straight mix."""
    yield start
    changes = [last - first for first, last in zip(start.color, end.color, strict=True)]
    # The two mixes differ most half way, by a quarter of this product. That falls with the square of the pieces.
    pieces = math.ceil(math.sqrt(abs(changes[3]) * max(map(abs, changes[:3])) / 4 / TOLERANCE))
    for piece in range(1, pieces):
        amount = piece / pieces
        red, green, blue, alpha = (first + change * amount for first, change in zip(start.color, changes, strict=True))
        yield ColorStop(start.offset + (end.offset - start.offset) * amount, (red, green, blue, alpha))


def _for_use(color: Rgba, use: Use) -> Rgba:
    if use != "luminance":
        return color
    return 1.0, 1.0, 1.0, color[3] * sum(weight * channel for weight, channel in zip(LUMINANCE, color, strict=False))
