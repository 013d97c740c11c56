"""Typefaces and font families, and the loading of built-in fonts and font files."""

import struct
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import uharfbuzz as hb

from kinescript.base.diagnostics import Fault
from kinescript.media.text.woff import SIGNATURES, unpacked

UNITS = 65536
"""HarfBuzz's scale, in units per em. A power of two keeps sums of advances exact in any order."""
EM = 1 / UNITS

MAX_FILE_SIZE = 256 << 20
_DRAWING_TABLES = {"glyf", "CFF ", "CFF2", "CBDT", "sbix"}


class Metrics(NamedTuple):
    """A font's vertical metrics in ems. The distances from the baseline are all positive."""

    ascent: float
    descent: float
    cap_height: float
    line_height: float


class Typeface:
    """One face of a font file. If it is variable, it has a range of weights."""

    def __init__(self, face: Any, is_built_in: bool = False, **axes: float) -> None:
        self.face = face
        self.is_built_in = is_built_in
        self._axes = axes
        self.default = self._font(None)
        own = self.default.get_style_value(hb.StyleTag.WEIGHT)
        ranges = ((axis.min_value, axis.max_value) for axis in face.axis_infos if axis.tag == "wght")
        self.lightest, self.boldest = next(ranges, (own, own))

    def nearest_weight(self, weight: float) -> int:
        return round(min(max(weight, self.lightest), self.boldest))

    @lru_cache(maxsize=1024)  # noqa: B019  Glyph numbers keep a typeface alive in any case.
    def at(self, weight: int) -> Any:
        return self._font(weight)

    def _font(self, weight: int | None) -> Any:
        font = hb.Font(self.face)
        font.scale = (UNITS, UNITS)
        font.set_variations(self._axes if weight is None else {**self._axes, "wght": weight})
        return font

    @cached_property
    def is_italic(self) -> bool:
        style = self.default.get_style_value
        return bool(style(hb.StyleTag.ITALIC) or style(hb.StyleTag.SLANT_ANGLE))

    def slanted(self) -> "Typeface | None":
        """Return the italic of a variable font that has an axis for it."""
        ends = {axis.tag: axis.max_value if axis.tag == "ital" else axis.min_value for axis in self.face.axis_infos}
        axes = {tag: ends[tag] for tag in ("ital", "slnt") if ends.get(tag)}
        return Typeface(self.face, False, **axes) if axes else None

    def has(self, character: str) -> bool:
        return bool(self.default.get_nominal_glyph(ord(character)))

    @cached_property
    def in_color(self) -> bool:
        return bool(self.face.has_color_png or self.face.has_color_paint or self.face.has_color_layers)

    @cached_property
    def has_alternates(self) -> bool:
        """Whether it has contextual alternates, which may depend on characters far away."""
        scripts = range(len(self.face.get_table_script_tags("GSUB")))
        return any("calt" in self.face.get_language_feature_tags("GSUB", script) for script in scripts)

    @cached_property
    def metrics(self) -> Metrics:
        extents = self.default.get_font_extents("ltr")
        ascent, descent = extents.ascender * EM, -extents.descender * EM
        cap_height = self.default.get_metric_position_with_fallback(hb.OTMetricsTag.CAP_HEIGHT) * EM
        return Metrics(ascent, descent, cap_height, ascent + descent + extents.line_gap * EM)


class Family:
    """Typefaces that differ only in weight. `italic` loads their italics, if those are in other files."""

    def __init__(self, typefaces: Sequence[Typeface], italic: "Callable[[], Family] | None" = None) -> None:
        self._typefaces = typefaces
        self._load_italic = italic
        self.regular = self.nearest(400)

    @cached_property
    def italic(self) -> "Family | None":
        if self.regular.is_italic:
            return self
        if self._load_italic:
            return self._load_italic()
        slanted = [each for typeface in self._typefaces if (each := typeface.slanted())]
        return Family(slanted) if slanted else None

    def nearest(self, weight: float) -> Typeface:
        """Return the typeface closest to a weight. As in CSS, a tie is broken away from regular."""
        if len(self._typefaces) == 1:
            return self._typefaces[0]

        def distance(typeface: Typeface) -> tuple[float, float]:
            reached = typeface.nearest_weight(weight)
            return abs(reached - weight), -reached if weight > 500 else reached

        return min(self._typefaces, key=distance)


def open_face(path: Path, index: int = 0) -> Any:
    """Open a HarfBuzz face over a memory-mapped file, so that only the pages in use are read."""
    return hb.Face(hb.Blob.from_file_path(str(path)), index)


@cache
def _shipped(name: str, **axes: float) -> Family:
    typeface = Typeface(open_face(Path(__file__).with_name("data") / name), is_built_in=True, **axes)
    return Family([typeface], lambda: _shipped(name.replace(".ttf", "-Italic.ttf"), **axes))


def sans_serif() -> Family:
    return _shipped("Inter.ttf")


def monospace() -> Family:
    return _shipped("JetBrainsMono.ttf")


BUILT_IN: dict[str, Callable[[], Family]] = {
    "sans-serif": sans_serif,
    "system-ui": sans_serif,
    "inter": sans_serif,
    "inter display": lambda: _shipped("Inter.ttf", opsz=32),
    "monospace": monospace,
    "jetbrains mono": monospace,
}
"""The built-in families, by folded name. They hide installed fonts, so that they look the same everywhere."""

_files: dict[bytes, Family] = {}


def read_font_file(path: Path) -> Family:
    """Load a TrueType, OpenType, WOFF or WOFF2 file, or the first font of a collection."""
    if path.stat().st_size > MAX_FILE_SIZE:
        raise Fault(f'the font "{path.name}" is larger than {MAX_FILE_SIZE >> 20} MB')
    # The file is read, not mapped, as the author may overwrite it. Keying by content lets reloads share memory.
    data = path.read_bytes()
    if data not in _files:
        tables = unpacked(data, MAX_FILE_SIZE) if data.startswith(SIGNATURES) else data
        typeface = typeface_of(hb.Face(hb.Blob(tables)))
        if typeface is None or not _is_whole(tables) or not typeface.face.unicodes:
            raise Fault(f'"{path.name}" is not a font, or is damaged', "fonts are TTF, OTF, WOFF or WOFF2 files")
        _files[data] = Family([typeface])
    return _files[data]


def typeface_of(face: Any) -> Typeface | None:
    """Wrap a face, or return None if it has no glyphs to draw or its table tags are corrupt."""
    try:
        return Typeface(face) if face.glyph_count and not _DRAWING_TABLES.isdisjoint(face.table_tags) else None
    except UnicodeError:
        return None


def _is_whole(data: bytes) -> bool:
    """Whether every table lies inside the file. HarfBuzz would draw a truncated font's glyphs as blanks."""
    try:
        start = struct.unpack_from(">I", data, 12)[0] if data.startswith(b"ttcf") else 0
        (count,) = struct.unpack_from(">H", data, start + 4)
        tables = struct.iter_unpack(">8xII", data[start + 12 : start + 12 + 16 * count])
        return all(offset + length <= len(data) for offset, length in tables)
    except struct.error:
        return False
