"""Reads a shape as samples, in the terms that Lottie animates best: a box's size or a trim, and not their points."""

import math
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from fontTools.misc.transform import Identity, Transform

from kinescript.export.lottie.assets import Assets
from kinescript.export.lottie.model import Form, Kind, Outline, Pen, Pose, Sample, Unsupported
from kinescript.export.lottie.text import EM, Label, pictures_in
from kinescript.export.svg.geometry import scale_of
from kinescript.export.svg.stops import straight_stops
from kinescript.paths.cubics import is_closed
from kinescript.paths.path import MOVE, Path
from kinescript.scene import commands, fields, outlines
from kinescript.scene.fields import Stop
from kinescript.scene.ink import is_invertible
from kinescript.scene.resources import Bitmap, picture_resolution
from kinescript.scene.styles import Gradient
from kinescript.scene.visit import Shape

WHOLE = (0.0, 1.0)
Geometry = tuple[Kind, Transform, Any, tuple[float, float]]
"""A kind, the matrix from its own coordinates to the shape's, a pose's content, and its trim."""


class ShapeReader:
    def __init__(self, assets: Assets, width: int, height: int, scale: float) -> None:
        self._assets = assets
        self._canvas = Kind.RECT, Identity.translate(width / 2, height / 2), (width, height, 0.0), WHOLE
        self.to_pixels = Identity.scale(scale)

    def samples(self, shape: Shape) -> list[Sample]:
        """Return a shape's sample, and one for each colour glyph if it is text. This may raise `Unsupported`."""
        command, matrix, alpha = shape.command, self.to_pixels.transform(shape.matrix), shape.paint.alpha
        if not math.isfinite(sum(matrix)):
            return []
        if command.kind == commands.IMAGE:
            if not isinstance(command.resource, Bitmap):
                raise Unsupported("a video")
            box, is_pixelated = command.values[: fields.Rect.CORNER_RADIUS], bool(command.flags & commands.PIXELATED)
            return [self.image(command.identity, command.resource, matrix, box, alpha, is_pixelated)]
        if command.kind == commands.BACKGROUND:
            return [_painted(shape, self._canvas, Identity, matrix)]
        shape = _as_fill_if_solid(shape)
        found = [_painted(shape, _geometry(shape), matrix, Identity)]
        if command.kind == commands.TEXT and pictures_in(found[0].pose.content):
            resolution = picture_resolution(command.values[fields.Text.SIZE] * scale_of(matrix))
            for _, art, in_text in outlines.glyphs(command, resolution):
                if not isinstance(art, Path):
                    box = [art.x, art.y, art.width, art.height]
                    found.append(self.image(command.identity, art.bitmap, matrix.transform(in_text), box, alpha))
        return found

    def image(
        self, identity: int, bitmap: Bitmap, matrix: Transform, box: list[float], alpha: float, pixelated: bool = False
    ) -> Sample:
        (x, y, width, height), (tall, wide, _) = box, bitmap.pixels.shape
        bitmap, placed = self._assets.interned(bitmap), matrix.translate(x, y).scale(width / wide, height / tall)
        return Sample(identity, Form(Kind.IMAGE, bitmap, is_pixelated=pixelated), Pose(placed, alpha, bitmap))


def _as_fill_if_solid(shape: Shape) -> Shape:
    """Players leave holes in the stroke of a circle or a box that is too small to have one, so those become fills."""
    command, pen = shape.command, shape.stroke.width if shape.stroke and not shape.stroke.dashes else 0.0
    x, y, first, second = command.values[:4]
    if command.kind == commands.CIRCLE and 0 < 2 * first < pen:
        geometry = [x, y, first + pen / 2]
    elif command.kind == commands.RECT and first * second == 0 < pen:
        geometry = [min(x, x + first) - pen / 2, min(y, y + second) - pen / 2, abs(first) + pen, abs(second) + pen, 0]
    else:
        return shape
    values = [*geometry, *command.values[len(geometry) :]]
    return replace(shape, command=command._replace(flags=command.flags & ~commands.STROKED, values=values))


def _geometry(shape: Shape) -> Geometry:
    command, stroke = shape.command, shape.stroke
    kind, values, placement = command.kind, command.values, outlines.placement(command)
    x, y, first, second = values[:4]
    if kind == commands.TEXT:
        size, label = max(first, 0) / EM, Label(command.resource.glyphs, command.resource.source)
        return Kind.TEXT, Transform(size * second, 0, 0, size, x, y), label, WHOLE
    # Lottie's boxes and ellipses start at other points than ours, which dashes would show.
    if not (stroke and stroke.dashes):
        if kind == commands.RECT:
            width, height = abs(first), abs(second)
            radius = max(min(values[fields.Rect.CORNER_RADIUS], width / 2, height / 2), 0.0)
            return Kind.RECT, placement.translate(x + first / 2, y + second / 2), (width, height, radius), WHOLE
        if kind in (commands.CIRCLE, commands.ELLIPSE, commands.ARC):
            diameters = 2 * max(first, 0), 2 * max(second if kind == commands.ELLIPSE else first, 0), 0.0
            return Kind.ELLIPSE, placement.translate(x, y), diameters, _arc(values) if kind == commands.ARC else WHOLE
        if stroke and commands.among(kind, commands.TRIMMABLE):
            trim = start, end = values[fields.Outline.TRIM_START], values[fields.Outline.TRIM_END]
            whole = outlines.outline(command._replace(values=[values[0], *WHOLE, *values[3:]]))
            if trim == WHOLE or not is_closed(whole):
                return Kind.PATH, placement, Outline.of(whole), (min(max(start, 0), 1), min(max(start, end, 0), 1))
            if 0 <= start <= end <= 1 or np.count_nonzero(whole.verbs == MOVE) == 1:
                return Kind.PATH, placement, Outline.of(whole), (start, min(max(start, end), start + 1))
    return Kind.PATH, placement, Outline.of(outlines.outline(command)), WHOLE


def _arc(values: list[float]) -> tuple[float, float]:
    """Return an arc as a trim of Lottie's ellipse, which starts at the top."""
    start, sweep = values[fields.Arc.START] / math.tau + 0.25, min(max(values[fields.Arc.SWEEP] / math.tau, -1), 1)
    return min(start, start + sweep), max(start, start + sweep)


def _painted(shape: Shape, geometry: Geometry, matrix: Transform, paint_space: Transform) -> Sample:
    """Give a geometry its shape's style. `paint_space` maps the paint's coordinates to those that `matrix` maps."""
    (kind, placement, content, trim), (source, alpha), stroke = geometry, shape.paint, shape.stroke
    command, pen, widths = shape.command, None, tuple[float, ...]()
    if stroke:
        unit = 1 / (placement.yy or 1) if kind is Kind.TEXT else 1
        pen = Pen(stroke.cap, stroke.join, stroke.miter_limit, len(stroke.dashes) if any(stroke.dashes) else 0)
        widths = tuple(unit * length for length in (stroke.width, stroke.dash_offset, *stroke.dashes))
    color: tuple[float, ...] = (0.0, 0.0, 0.0)
    ends, stops, is_radial = tuple[complex, ...](), 0, False
    if not isinstance(source, Gradient):
        color = source
    elif is_invertible(placement) and is_invertible(space := paint_space.transform(source.matrix)):
        own, is_radial = placement.inverse().transform(space), source.radii is not None
        if is_radial and not _keeps_circles(own):  # Lottie's are round, so the layer takes the gradient's coordinates.
            if stroke:
                raise Unsupported("a stroke with an elliptical gradient")
            path = outlines.mapped(_path_of(shape, geometry), space.inverse())
            kind, placement, content, own = Kind.PATH, space, Outline.of(path), Identity
        color, ends = _gradient(source, own)
        stops = len(color) // len(Stop)
    else:
        alpha = 0.0
    shared_edges = command.option if command.flags & commands.FACET and not (stroke or stops) else 0
    form = Form(kind, _structure(command.kind, content), pen, stops, is_radial, shape.even_odd, shared_edges)
    return Sample(command.identity, form, Pose(matrix.transform(placement), alpha, content, trim, color, ends, widths))


def _path_of(shape: Shape, geometry: Geometry) -> Path:
    if shape.command.kind != commands.BACKGROUND:
        return shape.path
    _, _, (width, height, _), _ = geometry
    return outlines.box(0, 0, width, height)


def _structure(kind: int, content: object) -> Hashable:
    if not isinstance(content, Outline):
        return None
    if kind == commands.POLYGON and content.verbs:  # It may gain points, within a limit that bounds the padding.
        return content.verbs[-1], max(len(content.verbs), 32).bit_length() // 2
    return content.verbs


def _keeps_circles(matrix: Transform) -> bool:
    across, down = complex(matrix.xx, matrix.xy), complex(matrix.yx, matrix.yy)
    return abs(across**2 + down**2) <= 1e-4 * abs(across) ** 2


def _gradient(gradient: Gradient, matrix: Transform) -> tuple[tuple[float, ...], tuple[complex, ...]]:
    """Return a pose's `color` and `gradient`, in the coordinates that a matrix leads to."""
    if gradient.spread:
        raise Unsupported("a gradient that repeats")
    stops = np.array(list(straight_stops(gradient.stops)))
    start, end = (complex(*matrix.transformPoint((z.real, z.imag))) for z in (gradient.start, gradient.end))
    if gradient.radii is None:
        # Lines of equal colour stay parallel under a matrix, but need not stay square to the axis.
        along = gradient.end - gradient.start
        normal = 1j * complex(*matrix.transformVector((-along.imag, along.real)))
        axis = normal * ((end - start) / normal).real if normal else 0j
        return tuple(stops.ravel().tolist()), (start, start + axis, 0j)
    inner, outer = gradient.radii
    if inner and start != end:
        raise Unsupported("a gradient with a focal circle")
    if inner:
        stops[:, Stop.OFFSET] = (inner + stops[:, Stop.OFFSET] * (outer - inner)) / outer
    radius = outer * scale_of(matrix)
    return tuple(stops.ravel().tolist()), (end, end + radius, (start - end) / (radius or 1))
