"""A fast path for short Latin labels, above all those that show a number that changes in every frame.

Such a label never hits a cache of whole strings, but it is made of few distinct tokens: single digits, and the text
between them. HarfBuzz shapes each pair of adjacent tokens once, and labels are assembled from the results. The built-in
fonts are known to look no further than the next character, so in those every character is a token.
"""

import re
from collections.abc import Callable
from itertools import pairwise
from struct import Struct
from typing import TypeAlias

from kinescript.media.text.block import Label
from kinescript.media.text.glyphs import GLYPHS
from kinescript.media.text.shaping import LATIN, Line, ShaperSet
from kinescript.scene.resources import pack_glyph

LONGEST = 80
WARM_UP = 50
"""This many labels are first shaped whole, since pairs do not pay in a style that lasts only one frame."""
PAIR_BYTES, GLYPH_BYTES = 400, 150

_TOKENS = re.compile("[0-9]|[^0-9]+")
# These characters stand alone, run from left to right and are shaped as Latin.
_PLAIN = re.compile("[ -~\xa0-\xac\xae-\u017f–—‘’“”•…€−←↑→↓]*")
_PACKERS = [Struct("iff" * count).pack for count in range(LONGEST + 1)]


_Token: TypeAlias = tuple[list[tuple[int, float, float]], float]
"""Each glyph's number, x and y from the token's start, and the advance to the next token's."""


class PairCache(dict[tuple[str, str], _Token | None]):
    """Maps a token and its successor ("" at the end) to the token's glyphs, or to None if it alters the successor's.

    `spend` is called with the size of each new entry, in bytes.
    """

    def __init__(self, shapers: ShaperSet, spend: Callable[[int], None]) -> None:
        self._shapers = shapers
        self._shaper = shaper = shapers.primary
        self._spend = spend
        self._whole_left = WARM_UP
        self._tokens: Callable[[str], list[str]] = list if shaper.typeface.is_built_in else _TOKENS.findall
        self._has = set[str]()
        """The characters that are known to match `_PLAIN` and to be in the font."""

    def label(self, text: str, anchor: float) -> Label | None:
        """Lay out a label, or return None if it needs a `Paragraph`. `anchor` is the origin's fraction of the width."""
        if len(text) > LONGEST or not (self._has.issuperset(text) or self._check(text)):
            return None
        if self._whole_left:
            self._whole_left -= 1
        elif self._shaper.is_pairwise and (label := self._joined(text, anchor)):
            return label
        line = self._shape(text)
        xs = [x - line.width * anchor for x in line.xs] if anchor else line.xs
        glyphs = b"".join(map(pack_glyph, line.numbers, xs, line.ys))
        return Label(glyphs, GLYPHS, max(line.width, 0.0), 1, text, self._shapers)

    def _check(self, text: str) -> bool:
        if not _PLAIN.fullmatch(text) or not all(map(self._shaper.typeface.has, text)):
            return False
        self._has.update(text)
        return True

    def _joined(self, text: str, anchor: float) -> Label | None:
        tokens = self._tokens(text)
        tokens.append("")
        fields: list[float] = []
        pen = 0.0
        for pair in pairwise(tokens):
            token = self[pair]
            if token is None:
                return None
            glyphs, advance = token
            for number, x, y in glyphs:
                fields.append(number)
                fields.append(pen + x)
                fields.append(y)
            pen += advance
        if anchor:
            shift = pen * anchor
            for index in range(1, len(fields), 3):
                fields[index] -= shift
        return Label(_PACKERS[len(fields) // 3](*fields), GLYPHS, pen if pen > 0 else 0.0, 1, text, self._shapers)

    def __missing__(self, pair: tuple[str, str]) -> _Token | None:
        first, second = pair
        line = self._shape(first + second)
        glyphs = list(zip(line.numbers, line.xs, line.ys, strict=True))
        token: _Token | None = None
        if not second:
            token = glyphs, line.width
        elif alone := self[second, ""]:
            for character, count, pen in line.clusters:
                rest = [(number, x - pen, y) for number, x, y in glyphs[count:]] if character == len(first) else None
                if (rest, line.width - pen) == alone:
                    token = glyphs[:count], pen
        self._spend(PAIR_BYTES + GLYPH_BYTES * len(glyphs))
        self[pair] = token if token and len(token[0]) <= len(first) else None
        return self[pair]

    def _shape(self, text: str) -> Line:
        line = Line()
        self._shaper.add(line, text, 0, len(text), LATIN, False)
        return line
