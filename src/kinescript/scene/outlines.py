"""The geometry of each kind of shape or clip, as a `Path`. Contours start and run as the rasteriser's do."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from fontTools.misc.transform import Identity, Transform

from kinescript.paths import build, measure
from kinescript.paths.cubics import Contour, Points, from_contours
from kinescript.paths.path import CLOSE, CUBIC_TO, LINE_TO, MOVE, Path
from kinescript.scene import commands
from kinescript.scene.display_list import Command
from kinescript.scene.fields import Arc, Circle, Ellipse, Line, Outline, Rect, Text
from kinescript.scene.resources import GLYPH, LEAST_RESOLUTION, GlyphPicture

EMPTY = Path(np.empty(0, np.uint8), np.empty((0, 2)))


class Glyph(NamedTuple):
    """One glyph of a TEXT. `matrix` maps its artwork, which is in ems, to the text's coordinates."""

    number: int
    artwork: Path | GlyphPicture
    matrix: Transform


def placement(command: Command) -> Transform:
    """Return a shape's own rotation or origin, which maps its `outline` to the current coordinates."""
    values = command.values
    match command.kind:
        case commands.ELLIPSE:
            return _turn(values[Ellipse.ROTATION], complex(values[Ellipse.X], values[Ellipse.Y]))
        case commands.RECT:
            x, y, width, height, _, rotation = values[: len(Rect)]
            return _turn(rotation, complex(x + width / 2, y + height / 2))
        case commands.POLYGON if len(command.numbers):
            return _turn(values[Outline.ROTATION], complex(_points(command).mean()))
        case commands.PATH:
            return Identity.translate(values[Outline.X], values[Outline.Y])
    return Identity


def outline(command: Command) -> Path:
    """Return a shape or a clip as a path, trimmed but before its `placement`. It is empty if there is nothing to draw.

    A TEXT gives its letters without its colour glyphs, an IMAGE gives its box, and a BACKGROUND has no outline.
    """
    values = command.values
    match command.kind:
        case commands.CIRCLE:
            x, y, radius = values[: len(Circle)]
            return _ellipse(x, y, radius, radius)
        case commands.ELLIPSE:
            return _ellipse(*values[: Ellipse.ROTATION])
        case commands.RECT | commands.IMAGE | commands.CLIP:
            return box(*values[: Rect.ROTATION])
        case commands.LINE:
            return build.polyline(np.array(values[: len(Line)]).view(np.complex128), closed=False)
        case commands.ARC if values[Arc.RADIUS] > 0:
            x, y, radius, start, sweep = values[: len(Arc)]
            sweep = min(max(sweep, -math.tau), math.tau)
            return build.arc(complex(x, y), radius, start, sweep, closed=abs(sweep) == math.tau)
        case commands.POLYGON if len(command.numbers):
            return _trimmed(command, build.polyline(_points(command), bool(command.flags & commands.CLOSED)))
        case commands.BEZIER if len(command.numbers):
            return _trimmed(command, from_contours([Contour(_points(command)[np.newaxis], False)]))
        case commands.PATH:
            return _trimmed(command, command.resource)
        case commands.CLIP_PATH:
            path: Path = command.resource
            return path
        case commands.TEXT:
            return joined([mapped(art, matrix) for _, art, matrix in glyphs(command) if isinstance(art, Path)])
    return EMPTY


def glyphs(text: Command, resolution: int = LEAST_RESOLUTION) -> Iterator[Glyph]:
    """Yield the glyphs of a TEXT. Colour glyphs that are painted from vectors get `resolution` pixels to the em."""
    x, y, size, squeeze = text.values[: len(Text)]
    if size > 0:
        for number, left, top in np.frombuffer(text.resource.glyphs, GLYPH).tolist():
            matrix = Transform(size * squeeze, 0, 0, size, x + left * size * squeeze, y + top * size)
            yield Glyph(number, text.resource.source.artwork(number, resolution), matrix)


def box(x: float, y: float, width: float, height: float, corner_radius: float = 0.0) -> Path:
    """Return a rectangle, clockwise from its top left."""
    left, top, width, height = min(x, x + width), min(y, y + height), abs(width), abs(height)
    corners = complex(left, top) + np.array([0, width, complex(width, height), height * 1j])
    radius = min(corner_radius, width / 2, height / 2)
    if radius <= 0:
        return build.polyline(corners, closed=True)
    centres = np.roll(corners + radius * np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j]), -1)
    arcs = [build.arc(centre, radius, (n - 1) * math.pi / 2, math.pi / 2) for n, centre in enumerate(centres)]
    side = [LINE_TO, *[CUBIC_TO] * (len(arcs[0].verbs) - 1)]
    points = np.concatenate([arcs[-1].points[-1:], *(arc.points for arc in arcs)])
    return Path(np.array([MOVE, *side * 4, CLOSE], np.uint8), points)


def mapped(path: Path, matrix: Transform) -> Path:
    """Return a path after a matrix."""
    a, b, c, d, e, f = matrix
    return path if matrix == Identity else Path(path.verbs, path.points @ np.array([[a, b], [c, d]]) + (e, f))


def joined(paths: list[Path]) -> Path:
    """Return one path with the contours of all."""
    paths = [EMPTY, *paths]
    return Path(np.concatenate([path.verbs for path in paths]), np.concatenate([path.points for path in paths]))


def _ellipse(x: float, y: float, radius_x: float, radius_y: float) -> Path:
    if min(radius_x, radius_y) <= 0:
        return EMPTY
    return mapped(build.arc(0j, 1, 0, math.tau, closed=True), Transform(radius_x, 0, 0, radius_y, x, y))


def _points(command: Command) -> Points:
    return np.ascontiguousarray(command.numbers).view(np.complex128)


def _trimmed(command: Command, path: Path) -> Path:
    return measure.trim(path, command.values[Outline.TRIM_START], command.values[Outline.TRIM_END])


def _turn(angle: float, centre: complex) -> Transform:
    x, y = centre.real, centre.imag
    return Identity.translate(x, y).rotate(angle).translate(-x, -y) if angle else Identity
