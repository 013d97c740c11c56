"""Sets short Latin strings by replaying what HarfBuzz did with each pair of their characters.

Labels that change every frame never hit a cache of whole strings, but they reuse a few pairs. Those are kept
as an automaton, which also tracks how far each of the font's longer rules (see `rules`) has matched, and gives up
on a string that completes one. So its answer is always, bit for bit, the one that HarfBuzz would give.
"""

from functools import cache
from struct import Struct
from typing import Any, TypeAlias

from kinescript.scene.resources import pack_glyph
from kinescript.text.block import Label
from kinescript.text.fonts import Typeface
from kinescript.text.glyphs import GLYPHS
from kinescript.text.rules import ALPHABET, context_rules
from kinescript.text.shaping import LATIN, Line, Shaper

LONGEST = 80
WARM_UP = 50
"""Strings that go to HarfBuzz before any is learnt from, so that a few titles never pay for reading the rules."""

# From each character that may come next to the next node, its glyph, and the advance of the one before.
# Under `_END` is the advance of a last character.
_Node: TypeAlias = dict[str, Any]
_END = ""
_PACKERS = [Struct("if4x" * length).pack for length in range(LONGEST + 1)]


class _Matcher:
    """Matches all rules at once by the shift-and method: a state has a bit for each place of each rule."""

    def __init__(self, typeface: Typeface, rules: list[tuple[int, ...]]) -> None:
        self.firsts = self.lasts = 0
        places: dict[int, int] = {}
        bit = 1
        for rule in rules:
            self.firsts |= bit
            for characters in rule:
                places[characters] = places.get(characters, 0) | bit
                bit <<= 1
            self.lasts |= bit >> 1
        self.fits = {
            character: sum(bits for characters, bits in places.items() if characters >> index & 1)
            for index, character in enumerate(ALPHABET)
            if typeface.has(character)
        }


@cache
def _matcher(typeface: Typeface, features: tuple[tuple[str, bool], ...]) -> _Matcher | None:
    rules = context_rules(typeface, features)
    return None if rules is None else _Matcher(typeface, rules)


@cache
def _alphabet(typeface: Typeface) -> frozenset[str]:
    return frozenset(filter(typeface.has, ALPHABET))


class Pairs:
    def __init__(self, shaper: Shaper) -> None:
        self._shaper = shaper
        self._alphabet = _alphabet(shaper.typeface)
        self._start: _Node = {}
        self._nodes: dict[tuple[str, int], _Node] = {}
        self._shaped = 0
        self.steps = 0
        """How many have been learnt."""

    def replay(self, text: str, anchor: float) -> Label | None:
        """A string of at most `LONGEST` characters, if all its steps are known."""
        node, x = self._start, 0.0
        fields: list[Any] = []
        try:
            for character in text:
                node, number, advance = node[character]
                x += advance
                fields.append(number)
                fields.append(x)
            x += node[_END]
        except KeyError:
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
        if self._shaped > WARM_UP:
            self._learn(text, line)
        shift = line.width * anchor
        xs = [x - shift for x in line.xs] if shift else line.xs
        return Label(b"".join(map(pack_glyph, line.numbers, xs, line.ys)), GLYPHS, max(line.width, 0.0), 1)

    def _learn(self, text: str, line: Line) -> None:
        matcher = _matcher(self._shaper.typeface, tuple(self._shaper.features.items()))
        if matcher is None:
            return
        state, states = 0, []
        for character in text:
            state = (state << 1 | matcher.firsts) & matcher.fits[character]
            if state & matcher.lasts:
                return
            states.append(state)
        # A glyph that is moved off its pen position may owe that to the character after it.
        if len(line.xs) != len(text) or any(line.ys) or line.xs != [x for _, _, x in line.clusters]:
            return
        node, previous_x = self._start, 0.0
        for character, state, number, x in zip(text, states, line.numbers, line.xs, strict=True):
            if character not in node:
                node[character] = (self._nodes.setdefault((character, state), {}), number, x - previous_x)
                self.steps += 1
            node, previous_x = node[character][0], x
        node[_END] = line.width - previous_x
