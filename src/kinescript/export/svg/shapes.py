"""Writes a shape as an element, with its paint and stroke."""

import math

import numpy as np
from fontTools.misc.transform import Identity, Transform
from numpy.typing import NDArray
from PIL import Image

from kinescript.export.svg.geometry import Attributes, Geometry, geometry_of, matrix_text, scale_of
from kinescript.export.svg.markup import Definitions, element, hex_color, image, numbers, unless_opaque
from kinescript.export.svg.stops import straight_stops
from kinescript.scene import commands, outlines
from kinescript.scene.fields import Rect, Stop, Text
from kinescript.scene.resources import Bitmap, GlyphPicture, VideoFrame, picture_resolution
from kinescript.scene.styles import Gradient, Stroke
from kinescript.scene.visit import Shape

CRISP: Attributes = {"shape_rendering": "crispEdges"}
PIXELATED: Attributes = {"image_rendering": "optimizeSpeed", "style": "image-rendering:pixelated"}
"""Browsers follow the style, and SVG 1.1 editors the attribute."""


class ShapeWriter:
    """Writes one document's shapes, and defines each gradient and bitmap that they use."""

    def __init__(self, definitions: Definitions, canvas: Attributes, scale: float) -> None:
        self._definitions = definitions
        self._canvas = canvas
        self._scale = scale
        self._bitmaps: dict[Bitmap, str] = {}

    def markup(self, shape: Shape) -> str:
        command, matrix, alpha = shape.command, shape.matrix, shape.paint.alpha
        if alpha == 0:
            return ""
        if command.kind == commands.BACKGROUND:
            return self._painted(shape, Geometry("rect", self._canvas), Identity, matrix)
        scale = scale_of(matrix) * self._scale
        if not (scale > 0 and math.isfinite(scale + matrix.dx + matrix.dy)):
            return ""
        if command.kind == commands.IMAGE:
            is_sharp = bool(command.flags & commands.PIXELATED)
            bitmap = command.resource.bitmap() if isinstance(command.resource, VideoFrame) else command.resource
            return self._picture(bitmap, matrix, command.values[: Rect.CORNER_RADIUS], alpha, is_sharp)
        if command.flags & commands.FACET and command.option and not shape.stroke:
            return self._facet(shape, scale)
        # A text's letters are one path, so that translucent ones do not darken where they overlap.
        geometry, placement = geometry_of(command, shape.stroke, scale), outlines.placement(command)
        markup = self._painted(shape, geometry, matrix.transform(placement), placement.inverse()) if geometry else ""
        if command.kind == commands.TEXT:
            for _, art, in_text in outlines.glyphs(command, picture_resolution(command.values[Text.SIZE] * scale)):
                if isinstance(art, GlyphPicture):
                    area = [art.x, art.y, art.width, art.height]
                    markup += self._picture(art.bitmap, matrix.transform(in_text), area, alpha)
        return markup

    def _facet(self, shape: Shape, scale: float) -> str:
        """Close a mesh's seams as the rasteriser does: overlap the shared edges or, if that would show, alias them."""
        corners, shared = shape.command.numbers.reshape(-1, 2).tolist(), shape.command.option
        outline: Attributes = {"points": numbers(shape.command.numbers.tolist())}
        if shape.paint.alpha < 1 or shape.blend or isinstance(shape.paint.source, Gradient):
            return self._painted(shape, Geometry("polygon", outline | CRISP), shape.matrix, Identity)
        edges = "".join(f"M{numbers(corners[n] + corners[n - 2])}" for n in range(3) if shared >> n & 1)
        color = hex_color(shape.paint.source)
        both = element("polygon", "", **outline) + element("path", d=edges, stroke=color, stroke_width=1.4 / scale)
        return element("g", both, fill=color, transform=matrix_text(shape.matrix))

    def _picture(self, bitmap: Bitmap, matrix: Transform, box: list[float], opacity: float, sharp: bool = False) -> str:
        x, y, width, height = box
        tall, wide, _ = bitmap.pixels.shape
        if bitmap not in self._bitmaps:
            self._bitmaps[bitmap] = self._definitions.name(image(_straight(bitmap), 0, 0, wide, tall))
        placed = matrix_text(matrix.translate(x, y).scale(width / wide, height / tall))
        look: Attributes = {"opacity": unless_opaque(opacity), **(PIXELATED if sharp else {})}
        return element("use", "", xlink__href=self._bitmaps[bitmap], transform=placed, **look)

    def _painted(self, shape: Shape, geometry: Geometry, matrix: Transform, to_element: Transform) -> str:
        """`matrix` is the element's transform, and `to_element` maps the shape's coordinates to the element's."""
        source, opacity = shape.paint.source, unless_opaque(shape.paint.alpha)
        paint = self._gradient(source, to_element) if isinstance(source, Gradient) else hex_color(source)
        if geometry.stroke:
            style = {"fill": "none", "stroke": paint, "stroke_opacity": opacity, **_stroke(geometry.stroke)}
        else:
            style = {"fill": paint, "fill_opacity": opacity, "fill_rule": "evenodd" if shape.even_odd else None}
        placed = matrix_text(matrix)
        if geometry.backing and not (isinstance(source, Gradient) and source.stops[:, Stop.ALPHA].min() < 1):
            both = element("path", "", **geometry.backing) + element(geometry.name, "", **geometry.attributes)
            return element("g", both, **style | {"stroke_opacity": None}, opacity=opacity, transform=placed)
        return element(geometry.name, "", **geometry.attributes, **style, transform=placed)

    def _gradient(self, gradient: Gradient, to_element: Transform) -> str:
        stops = "".join(
            element("stop", offset=offset, stop_color=hex_color(color), stop_opacity=unless_opaque(alpha))
            for offset, *color, alpha in straight_stops(gradient.stops)
        )
        start, end = gradient.start, gradient.end
        shared: Attributes = {
            "gradientUnits": "userSpaceOnUse",
            "gradientTransform": matrix_text(to_element.transform(gradient.matrix)),
            "spreadMethod": gradient.spread.name.lower() if gradient.spread else None,
        }
        if gradient.radii is None:
            ends = {"x1": start.real, "y1": start.imag, "x2": end.real, "y2": end.imag}
            return self._definitions.url(element("linearGradient", stops, **ends, **shared))
        inner, outer = gradient.radii
        if start != end or inner:
            shared |= {"fx": start.real, "fy": start.imag, "fr": inner or None}
        return self._definitions.url(element("radialGradient", stops, cx=end.real, cy=end.imag, r=outer, **shared))


def _stroke(stroke: Stroke) -> Attributes:
    return {
        "stroke_width": stroke.width,
        "stroke_linecap": None if stroke.cap == "butt" else stroke.cap,
        "stroke_linejoin": None if stroke.join == "miter" else stroke.join,
        "stroke_miterlimit": stroke.miter_limit if stroke.join == "miter" else None,
        "stroke_dasharray": numbers(stroke.dashes) or None,
        "stroke_dashoffset": stroke.dash_offset or None,
    }


def _straight(bitmap: Bitmap) -> NDArray[np.uint8]:
    height, width, _ = bitmap.pixels.shape
    return np.asarray(Image.frombytes("RGBa", (width, height), bitmap.pixels.tobytes()).convert("RGBA"))
