"""Shapes text with HarfBuzz: a run in one font, script and direction becomes glyphs on a line."""

from functools import cache

import uharfbuzz as hb

from kinescript.media.text.fallback import FontList
from kinescript.media.text.fonts import EM, Family, Typeface
from kinescript.media.text.glyphs import GLYPHS

LATIN = "Latn"
CONTEXT = 5
"""HarfBuzz sees this many characters on each side of a run, to decide whether the run's ends join."""

# Tracking would tear the letters of these scripts apart, so, as in CSS, they get none, and keep their ligatures.
_JOINED = frozenset({"Arab", "Syrc", "Nkoo", "Mong", "Mand", "Phag", "Rohg", "Adlm", "Deva", "Beng", "Guru"})
# A ligature would stay tight among spaced letters.
_NO_LIGATURES = {"liga": False, "clig": False, "calt": False}
# Sequences that fonts are known to redraw as arrows, operators, dashes and other symbols.
_SYMBOLS = "-> <- => <= >= != == -- ... :: // /* ++ && || ?! !! << 3x4 3 x 4 1/2 (c)"
_HIDE_IGNORABLES = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES


@cache
def _symbol_features_off(typeface: Typeface) -> dict[str, bool]:
    """Return the settings that turn off each ligature feature by which a font redraws symbols.

    The features are found by trial, because `calt` makes arrows in one font and joins handwritten letters in another.
    """

    def glyphs(features: dict[str, bool]) -> list[int]:
        buffer = hb.Buffer()
        buffer.add_str(_SYMBOLS)
        buffer.direction, buffer.script = "ltr", LATIN
        hb.shape(typeface.default, buffer, features)
        return [info.codepoint for info in buffer.glyph_infos]

    plain = glyphs(_NO_LIGATURES)
    return {tag: False for tag in _NO_LIGATURES if glyphs(_NO_LIGATURES | {tag: True}) != plain}


class Line:
    """Glyphs from left to right, in ems from the start of the baseline."""

    __slots__ = ("clusters", "numbers", "width", "xs", "ys")

    def __init__(self) -> None:
        self.numbers: list[int] = []
        self.xs: list[float] = []
        self.ys: list[float] = []
        self.clusters: list[tuple[int, int, float]] = []
        """The first character, first glyph and x of each cluster: a letter with its accents, a ligature or an emoji."""
        self.width = 0.0

    def extend(self, other: "Line", x: float, scale: float) -> None:
        """Append another line at `x`. Its positions are scaled, and whoever draws its glyphs must scale those."""
        count = len(self.numbers)
        self.clusters += [(character, count + glyph, x + left * scale) for character, glyph, left in other.clusters]
        self.numbers += other.numbers
        self.xs += [x + each * scale for each in other.xs]
        self.ys += [each * scale for each in other.ys]
        self.width = x + other.width * scale


class Shaper:
    """Shapes runs in one family, with the other arguments as in `TextStyle`."""

    def __init__(self, family: Family, weight: int, tracking: float, tabular: bool, ligatures: bool | None) -> None:
        self.typeface = family.nearest(weight)
        weight = self.typeface.nearest_weight(weight)
        self._font = self.typeface.at(weight)
        self._first_number = GLYPHS.first_number(self.typeface, weight)
        self._glyph_count = self.typeface.face.glyph_count
        self._tracking = tracking
        self._joined_features = {"tnum": True} if tabular else {}
        disabled = (
            _NO_LIGATURES
            if tracking or ligatures is False
            else {}
            if ligatures
            else _symbol_features_off(self.typeface)
        )
        self._features = self._joined_features | disabled
        self.is_pairwise = not ligatures and ("calt" in disabled or not self.typeface.has_alternates)
        """Whether a digit's glyph and position depend only on its neighbours, as `PairCache` assumes."""

    def add(self, line: Line, text: str, start: int, end: int, script: str, right_to_left: bool) -> None:
        """Shape `text[start:end]`, and append its glyphs at the right end of a line."""
        offset = start - CONTEXT if start > CONTEXT else 0
        buffer = hb.Buffer()
        buffer.add_str(text[offset : end + CONTEXT], start - offset, end - start)
        buffer.direction = "rtl" if right_to_left else "ltr"
        buffer.script = script  # Guessing would also take the language from this machine's locale.
        buffer.flags = _HIDE_IGNORABLES
        features, tracking = (self._joined_features, 0.0) if script in _JOINED else (self._features, self._tracking)
        hb.shape(self._font, buffer, features)

        numbers, xs, ys, clusters, x = line.numbers, line.xs, line.ys, line.clusters, line.width
        first_number, glyph_count, current = self._first_number, self._glyph_count, -1
        for info, position in zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True):
            if info.cluster != current:
                current = info.cluster
                if clusters:
                    x += tracking
                clusters.append((offset + current, len(numbers), x))
            right, up, advance, _ = position.position
            index = info.codepoint
            numbers.append(first_number + index if index < glyph_count else first_number)
            xs.append(x + right * EM)
            ys.append(-up * EM)
            x += advance * EM
        line.width = x


class ShaperSet:
    """The shapers of one style: one for the primary font, and one for each fallback font that is needed."""

    def __init__(self, fonts: FontList, weight: int, tracking: float, tabular: bool, ligatures: bool | None) -> None:
        self.fonts = fonts
        self.tracking = tracking
        self._settings = (weight, tracking, tabular, ligatures)
        self.primary = Shaper(fonts.primary, *self._settings)
        self._shapers = {fonts.primary: self.primary}
        self.metrics = self.primary.typeface.metrics

    def shaper(self, family: Family) -> Shaper:
        if family not in self._shapers:
            self._shapers[family] = Shaper(family, *self._settings)
        return self._shapers[family]
