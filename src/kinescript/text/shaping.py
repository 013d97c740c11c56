"""HarfBuzz's part: a piece of text in one font, script and direction becomes glyphs on a line."""

import uharfbuzz as hb

from kinescript.text.fonts import EM, Family
from kinescript.text.glyphs import GLYPHS

LATIN = "Latn"
CONTEXT = 5
"""Characters on each side of a piece that HarfBuzz looks at, to see whether its ends join."""

# Tracking would tear the letters of these scripts apart, so, as in CSS, they get none, and keep their ligatures.
_JOINED = frozenset({"Arab", "Syrc", "Nkoo", "Mong", "Mand", "Phag", "Rohg", "Adlm", "Deva", "Beng", "Guru"})
# A ligature would stay tight among spaced letters.
_NO_LIGATURES = {"liga": False, "clig": False, "calt": False}
_HIDE_IGNORABLES = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES


class Line:
    """Glyphs from left to right, in ems from the start of the baseline."""

    __slots__ = ("clusters", "numbers", "width", "xs", "ys")

    def __init__(self) -> None:
        self.numbers: list[int] = []
        self.xs: list[float] = []
        self.ys: list[float] = []
        self.clusters: list[tuple[int, int, float]] = []
        """The first character, first glyph and x of each piece that can move alone: a letter with its accents,
        a ligature or an emoji."""
        self.width = 0.0


class Shaper:
    """A family at one weight, tracking (in ems) and choice of figures and ligatures."""

    def __init__(self, family: Family, weight: int, tracking: float, tabular: bool, ligatures: bool) -> None:
        self.typeface = family.nearest(weight)
        weight = self.typeface.nearest_weight(weight)
        self._font = self.typeface.at(weight)
        self._first_number = GLYPHS.first_number(self.typeface, weight)
        self._glyph_count = self.typeface.face.glyph_count
        self._tracking = tracking
        self._joined_features = {"tnum": True} if tabular else {}
        self.features = self._joined_features | (_NO_LIGATURES if tracking or not ligatures else {})

    def add(self, line: Line, text: str, start: int, end: int, script: str, right_to_left: bool) -> None:
        """Put `text[start:end]` at the right end of a line."""
        offset = start - CONTEXT if start > CONTEXT else 0
        buffer = hb.Buffer()
        buffer.add_str(text[offset : end + CONTEXT], start - offset, end - start)
        buffer.direction = "rtl" if right_to_left else "ltr"
        buffer.script = script  # Guessing would also take the language from this machine's locale.
        buffer.flags = _HIDE_IGNORABLES
        features, tracking = (self._joined_features, 0.0) if script in _JOINED else (self.features, self._tracking)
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
