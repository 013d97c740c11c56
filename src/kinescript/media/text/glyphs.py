"""Numbers the glyphs of all fonts, and supplies the outline or colour picture for each number.

Each typeface, at each weight in use, takes one contiguous block of numbers, so a number costs no memory of its own.
Artwork from no typeface, such as a formula's, is numbered one at a time from the top down.
"""

from bisect import bisect_right
from functools import lru_cache
from io import BytesIO
from threading import Lock
from typing import Any

import numpy as np
import uharfbuzz as hb

from kinescript.base.diagnostics import Fault
from kinescript.base.memo import Memo
from kinescript.base.replay import replayable, replayed
from kinescript.media.text.fonts import EM, UNITS, Typeface
from kinescript.paths.path import Path
from kinescript.paths.pen import PathPen
from kinescript.scene.resources import LEAST_RESOLUTION, Bitmap, GlyphPicture

WEIGHT_STEP = 5
"""Outlines are quantised to this step of weight, which moves an edge by about 0.001 em. Advances are not."""
LARGEST_PICTURE = 1024
"""A font's embedded bitmap is ignored if a side is longer than this."""
LONGEST_PAINTED = 2
"""A vector colour glyph that is longer than this many ems is rendered at a lower resolution."""
NAMED_WEIGHT_STEP = 100
MAX_NUMBER = 2**31 - 1


class Glyphs:
    """The process's `GlyphSource`. It is thread-safe."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._first: dict[tuple[Typeface, int], int] = {}
        self._blocks: list[tuple[Typeface, int]] = []
        self._starts = [0]
        self._adopted: dict[int, Path | GlyphPicture] = {}
        self._adopted_numbers: dict[object, int] = {}

    def first_number(self, typeface: Typeface, weight: int) -> int:
        """Return the number of the typeface's glyph 0. Its other glyphs follow in order."""
        block = (typeface, typeface.nearest_weight(round(weight / WEIGHT_STEP) * WEIGHT_STEP))
        with self._lock:
            if block not in self._first:
                start = self._starts[-1]
                if start + typeface.face.glyph_count > MAX_NUMBER - len(self._adopted):
                    raise Fault("too many fonts and weights are in use")
                self._first[block] = start
                self._blocks.append(block)
                self._starts.append(start + typeface.face.glyph_count)
            return self._first[block]

    def adopt(self, art: Path | GlyphPicture) -> int:
        """Return a number for artwork that has no overlaps. Equal artwork shares one, for the life of the process."""
        key = (art.verbs.tobytes(), art.points.tobytes()) if isinstance(art, Path) else tuple(vars(art).values())
        with self._lock:
            number = self._adopted_numbers.setdefault(key, MAX_NUMBER - len(self._adopted))
            self._adopted.setdefault(number, art)
            return number

    def artwork(self, glyph: int, resolution: int = LEAST_RESOLUTION) -> Path | GlyphPicture:
        if glyph in self._adopted:
            return self._adopted[glyph]
        typeface, weight, index = self._locate(glyph)
        picture = None
        if typeface.in_color:
            picture = _stored(typeface, weight, index) or _painted(typeface, weight, index, resolution)
        return picture or _outline(typeface, weight, index)

    def is_steady(self, glyph: int) -> bool:
        if glyph in self._adopted:
            return True
        typeface, weight, _ = self._locate(glyph)
        return weight % NAMED_WEIGHT_STEP == 0 or weight in (typeface.lightest, typeface.boldest)

    def outline(self, glyph: int) -> Path:
        """Return a glyph's outline with overlaps removed, for stroking. It is empty for a bitmap glyph."""
        if art := self._adopted.get(glyph):
            return art if isinstance(art, Path) else PathPen().path()
        return _silhouette(*self._locate(glyph))

    def typefaces(self) -> list[Typeface]:
        """Return every typeface in which this process has set text."""
        return list(dict.fromkeys(typeface for typeface, _ in self._blocks))

    def _locate(self, glyph: int) -> tuple[Typeface, int, int]:
        block = bisect_right(self._starts, glyph) - 1
        return *self._blocks[block], glyph - self._starts[block]


GLYPHS = Glyphs()
_paintings: Memo[GlyphPicture] = Memo(budget=128 << 20)


@lru_cache(maxsize=4096)
def _outline(typeface: Typeface, weight: int, index: int) -> Path:
    pen = PathPen(scale=(EM, -EM))
    typeface.at(weight).draw_glyph_with_pen(index, pen)
    return pen.path()


@lru_cache(maxsize=4096)
def _silhouette(typeface: Typeface, weight: int, index: int) -> Path:
    """Remove overlaps: variable fonts build letters from strokes, whose inner edges would show when stroked."""
    outline = _outline(typeface, weight, index)
    return replayed("a letter's outline", outline, lambda: _simplified(typeface, weight, index), lambda: outline)


def _simplified(typeface: Typeface, weight: int, index: int) -> Path:
    import pathops

    shape = pathops.Path()
    typeface.at(weight).draw_glyph_with_pen(index, shape.getPen())
    try:
        shape.simplify(clockwise=True)
    except pathops.PathOpsError:
        return _outline(typeface, weight, index)
    pen, verbs = PathPen(scale=(EM, -EM)), pathops.PathVerb
    commands: dict[Any, Any] = {
        verbs.MOVE: pen.moveTo,
        verbs.LINE: pen.lineTo,
        verbs.QUAD: pen.qCurveTo,
        verbs.CUBIC: pen.curveTo,
        verbs.CLOSE: pen.closePath,
    }
    for verb, points in shape:
        commands[verb](*points)
    return pen.path()


@lru_cache(maxsize=256)
def _stored(typeface: Typeface, weight: int, index: int) -> GlyphPicture | None:
    """Return the largest embedded bitmap of a glyph."""
    font = typeface.at(weight)
    box = font.get_glyph_extents(index)
    if box and box.width and box.height and (png := font.get_glyph_color_png(index).data) and (bitmap := _decode(png)):
        return GlyphPicture(bitmap, box.x_bearing * EM, -box.y_bearing * EM, box.width * EM, -box.height * EM)
    return None


def _painted(typeface: Typeface, weight: int, index: int, resolution: int) -> GlyphPicture | None:
    """Render a vector colour glyph (COLR) to a bitmap."""
    if not (typeface.face.glyph_has_color_paint(index) or typeface.face.get_glyph_color_layers(index)):
        return None
    key = typeface, weight, index, resolution
    picture = _paintings.get(key) or _paint(typeface.at(weight), index, resolution)
    return picture and _paintings.put(key, picture, picture.bitmap.pixels.nbytes)


@replayable("a colour glyph", otherwise=lambda png: None)
def _decode(png: bytes) -> Bitmap | None:
    from PIL import Image

    from kinescript.media.images.decode import to_bitmap

    try:
        with Image.open(BytesIO(png), formats=["PNG"]) as image:
            return to_bitmap(image) if max(image.size) <= LARGEST_PICTURE else None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None  # The frame is already being drawn, so the glyph falls back on its outline.


def _paint(font: Any, index: int, resolution: int) -> GlyphPicture | None:
    box = font.get_glyph_extents(index)
    if not box or not box.width or not box.height:
        return None
    units_per_pixel = max(UNITS, abs(box.width) / LONGEST_PAINTED, abs(box.height) / LONGEST_PAINTED) / resolution
    painter = hb.RasterPaint()
    painter.scale_factor = (units_per_pixel, units_per_pixel)
    painter.set_glyph_extents(box)
    painter.paint_glyph(font, index)
    image = painter.render()
    if image is None or not image.buffer:
        return None
    left, bottom, width, height, stride = image.extents
    upside_down_bgra = np.frombuffer(image.buffer, np.uint8).reshape(height, stride // 4, 4)
    bitmap = Bitmap(np.ascontiguousarray(upside_down_bgra[::-1, :width, [2, 1, 0, 3]]), opaque=False)
    ems = units_per_pixel * EM
    return GlyphPicture(bitmap, left * ems, -(bottom + height) * ems, width * ems, height * ems)
