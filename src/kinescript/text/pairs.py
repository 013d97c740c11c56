"""Sets short Latin strings by replaying what HarfBuzz did with their parts.

Labels that change every frame never hit a cache of whole strings, but they are made of few parts. Outside the
stretches where the font's rules may act (see `stretches`), a character has one glyph; inside, the glyphs depend on
the stretch alone; and an advance depends on a pair of glyphs. So the answer is HarfBuzz's own, bit for bit.
"""

from functools import cache
from struct import Struct
from typing import Any, TypeAlias

from kinescript.scene.resources import pack_glyph
from kinescript.text.block import Label
from kinescript.text.fonts import Typeface
from kinescript.text.glyphs import GLYPHS
from kinescript.text.rules import ALPHABET
from kinescript.text.shaping import LATIN, Line, Shaper
from kinescript.text.stretches import Stretches, stretches_of

LONGEST = 80
WARM_UP = 50
"""Strings that go to HarfBuzz before any is learnt from, so that a few titles never pay for reading the rules."""

# A unit is a character or, inside a stretch, a glyph's number. Each has a node, which leads from a unit that may
# follow to that one's node, its glyph and the advance between the two; and from `_END` to the last advance.
_Unit: TypeAlias = str | int
_Node: TypeAlias = dict[_Unit, Any]
_END = ""
_PACKERS = [Struct("if4x" * length).pack for length in range(LONGEST + 1)]


@cache
def _alphabet(typeface: Typeface) -> frozenset[str]:
    return frozenset(filter(typeface.has, ALPHABET))


class Pairs:
    """For strings of at most `LONGEST` characters. `anchor` is how far along the line its origin lies."""

    def __init__(self, shaper: Shaper) -> None:
        self._shaper = shaper
        self._alphabet = _alphabet(shaper.typeface)
        self._shaped = 0
        self._stretches: Stretches | None = None
        self._glyphs_of: dict[str, list[int]] = {}
        self._start: _Node = {}
        self._nodes: dict[_Unit, _Node] = {}
        self.facts = 0
        """How many pairs and stretches have been learnt."""

    def replay(self, text: str, anchor: float) -> Label | None:
        """The string, if all its parts are known."""
        stretches = self._stretches
        if stretches is None:
            return None
        units: Any = text
        node, x = self._start, 0.0
        fields: list[Any] = []
        try:
            places = stretches[text.encode().translate(stretches.likes)]
            if places is None:
                return None
            if places:
                units = list(text)
                for place in places:
                    units[place] = self._glyphs_of[text[place]]
            for unit in units:
                node, number, advance = node[unit]
                x += advance
                fields.append(number)
                fields.append(x)
            x += node[_END]
        except (KeyError, UnicodeEncodeError):
            return None
        if anchor:
            shift = x * anchor
            for index in range(1, len(fields), 2):
                fields[index] -= shift
        return Label(_PACKERS[len(text)](*fields), GLYPHS, x if x > 0 else 0.0, 1)

    def shape(self, text: str, anchor: float) -> Label | None:
        """Ask HarfBuzz and learn from it, if the string is all in the alphabet."""
        if not self._alphabet.issuperset(text):
            return None
        line = Line()
        self._shaper.add(line, text, 0, len(text), LATIN, False)
        self._shaped += 1
        if self._shaped == WARM_UP:
            self._stretches = stretches_of(self._shaper.typeface, tuple(self._shaper.features.items()))
        if self._stretches is not None:
            self._learn(text, line, self._stretches[text.encode().translate(self._stretches.likes)])
        shift = line.width * anchor
        xs = [x - shift for x in line.xs] if shift else line.xs
        return Label(b"".join(map(pack_glyph, line.numbers, xs, line.ys)), GLYPHS, max(line.width, 0.0), 1)

    def _learn(self, text: str, line: Line, places: tuple[slice, ...] | None) -> None:
        # A glyph that is moved off its pen position may owe that to the one after it.
        if places is None or len(line.xs) != len(text) or any(line.ys) or line.xs != [x for _, _, x in line.clusters]:
            return
        units: list[_Unit] = list(text)
        for place in places:
            self.facts += text[place] not in self._glyphs_of
            units[place] = self._glyphs_of[text[place]] = line.numbers[place]
        node, previous_x = self._start, 0.0
        for unit, number, x in zip(units, line.numbers, line.xs, strict=True):
            if unit not in node:
                node[unit] = (self._nodes.setdefault(unit, {}), number, x - previous_x)
                self.facts += 1
            node, previous_x = node[unit][0], x
        node[_END] = line.width - previous_x
