"""A shape's row as an element, with its paint."""

import math

import numpy as np
from fontTools.misc.transform import Identity, Transform
from numpy.typing import NDArray
from PIL import Image

from kinescript.export.svg.geometry import (
    Attributes,
    Outline,
    Row,
    filled_in,
    matrix_text,
    outline,
    path_outline,
    scale_of,
)
from kinescript.export.svg.markup import Definitions, element, hex_color, image, numbers, unit, unless_opaque
from kinescript.export.svg.stops import straight_stops
from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList
from kinescript.scene.resources import GLYPH, Bitmap, GlyphRun, Path, picture_resolution


class Shapes:
    """Writes shapes, given the modifiers that came before them."""

    def __init__(self, scene: DisplayList, definitions: Definitions, canvas: Attributes, scale: float) -> None:
        self._resources = scene.resources
        self._definitions = definitions
        self._canvas = canvas
        self._scale = scale
        self._bitmaps: dict[Bitmap, str] = {}
        self._gradient_row: Row
        self._dash_row: Row

    def modify(self, row: Row) -> None:
        if row.kind == commands.DASH:
            self._dash_row = row
        else:
            self._gradient_row = row

    def markup(self, row: Row, matrix: Transform) -> str:
        if row.kind == commands.BACKGROUND:
            return self._painted(row, Outline("rect", self._canvas), Identity)
        scale = scale_of(matrix) * self._scale
        if not (scale > 0 and math.isfinite(scale + matrix.dx + matrix.dy)):
            return ""
        if row.kind == commands.IMAGE:
            return self._picture(self._resources[row.resource], matrix, row.values[:4], row.values[commands.OPACITY])
        if row.kind == commands.TEXT:
            return self._text(row, self._resources[row.resource], matrix, scale)
        row = filled_in(row)
        path = self._resources[row.resource] if row.kind == commands.PATH else None
        return self._painted(row, outline(row, path, scale), matrix)

    def _text(self, row: Row, run: GlyphRun, matrix: Transform, scale: float) -> str:
        """One path for all outlines, so that translucent letters do not darken where they overlap."""
        x, y, size, squeeze = row.values[:4]
        if size <= 0:
            return ""
        em = size * squeeze, size
        verbs, points, pictures = [np.empty(0, np.uint8)], [np.empty((0, 2))], ""
        for glyph, left, top in np.frombuffer(run.glyphs, GLYPH).tolist():
            art = run.source.artwork(glyph, picture_resolution(size * scale))
            if isinstance(art, Path):
                verbs.append(art.verbs)
                points.append(np.add(art.points, (left, top)) * em + (x, y))
            else:
                in_ems, opacity = matrix.translate(x, y).scale(*em), _alpha(row)
                pictures += self._picture(
                    art.bitmap, in_ems, [left + art.x, top + art.y, art.width, art.height], opacity
                )
        letters = Path(np.concatenate(verbs), np.concatenate(points))
        return self._painted(row, path_outline(letters, scale), matrix) + pictures

    def _picture(self, bitmap: Bitmap, matrix: Transform, box: list[float], opacity: float) -> str:
        x, y, width, height = box
        tall, wide, _ = bitmap.pixels.shape
        if bitmap not in self._bitmaps:
            self._bitmaps[bitmap] = self._definitions.name(image(_straight(bitmap), 0, 0, wide, tall))
        placed = matrix_text(matrix.translate(x, y).scale(width / wide, height / tall))
        return element("use", xlink__href=self._bitmaps[bitmap], transform=placed, opacity=unless_opaque(opacity))

    def _painted(self, row: Row, shape: Outline | None, matrix: Transform) -> str:
        if shape is None or _alpha(row) == 0:
            return ""
        if row.flags & commands.HAS_GRADIENT:
            paint = self._gradient(self._gradient_row, shape.placement)
        else:
            paint = hex_color(row.values[commands.RED :])
        opacity = unless_opaque(_alpha(row))
        if row.flags & commands.STROKED:
            style = {"fill": "none", "stroke": paint, "stroke_opacity": opacity, **self._stroke(row)}
        else:
            rule = "evenodd" if row.flags & commands.EVEN_ODD else None
            style = {"fill": paint, "fill_opacity": opacity, "fill_rule": rule}
        placed = matrix_text(matrix.transform(shape.placement))
        if shape.backing and not (row.flags & commands.HAS_GRADIENT and self._gradient_row.numbers[4::5].min() < 1):
            both = element("path", "", **shape.backing) + element(shape.name, "", **shape.attributes)
            return element("g", both, **style | {"stroke_opacity": None}, opacity=opacity, transform=placed)
        return element(shape.name, "", **shape.attributes, **style, transform=placed)

    def _stroke(self, row: Row) -> Attributes:
        flags = row.flags
        mitered = flags & commands.MITER_JOIN or row.kind == commands.RECT
        limit = commands.DEFAULT_MITER_LIMIT if row.kind == commands.RECT else row.values[commands.MITER_LIMIT]
        dash = self._dash_row if flags & commands.DASHED else None
        return {
            "stroke_width": max(row.values[commands.STROKE_WIDTH], 0),
            "stroke_linecap": "round"
            if flags & commands.ROUND_CAP
            else "square"
            if flags & commands.SQUARE_CAP
            else None,
            "stroke_linejoin": "round" if flags & commands.ROUND_JOIN else None if mitered else "bevel",
            "stroke_miterlimit": min(max(limit, 1), commands.LARGEST_MITER_LIMIT) if mitered else None,
            "stroke_dasharray": numbers(dash.numbers.clip(0)) if dash else None,
            "stroke_dashoffset": dash.values[0] or None if dash else None,
        }

    def _gradient(self, row: Row, placement: Transform) -> str:
        a, b, c, d = row.values[:4]
        stops = "".join(
            element("stop", offset=offset, stop_color=hex_color(color), stop_opacity=unless_opaque(color[3]))
            for offset, *color in straight_stops(row.numbers)
        )
        space = {"gradientUnits": "userSpaceOnUse", "gradientTransform": matrix_text(placement.inverse())}
        if row.kind == commands.LINEAR_GRADIENT:
            return self._definitions.url(element("linearGradient", stops, x1=a, y1=b, x2=c, y2=d, **space))
        return self._definitions.url(element("radialGradient", stops, cx=a, cy=b, r=max(c, 0), **space))


def _alpha(row: Row) -> float:
    return unit(row.values[commands.OPACITY]) * (
        1 if row.flags & commands.HAS_GRADIENT else unit(row.values[commands.ALPHA])
    )


def _straight(bitmap: Bitmap) -> NDArray[np.uint8]:
    height, width, _ = bitmap.pixels.shape
    return np.asarray(Image.frombytes("RGBa", (width, height), bitmap.pixels.tobytes()).convert("RGBA"))
