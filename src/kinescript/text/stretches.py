"""Where in a string a font's rules may act."""

from functools import cache

from kinescript.text.fonts import Typeface
from kinescript.text.rules import ALPHABET, Rule, context_rules

MAX_REMEMBERED = 5_000


class Stretches(dict[bytes, tuple[slice, ...] | None]):
    """From `text.encode().translate(likes)` to the stretches of the text that overlapping matches of rules cover.

    It gives None if a rule may do more there than swap glyphs one for one, or a character is not in the alphabet.
    All rules are matched at once by the shift-and method, in which a state has a bit for each place of each rule.
    """

    __slots__ = ("_endings", "_firsts", "_fits", "likes")

    def __init__(self, rules: list[Rule]) -> None:
        self._firsts = 0
        places: dict[int, int] = {}
        endings: dict[int, int] = {}
        bit = 1
        for rule in rules:
            self._firsts |= bit
            for characters in rule.places:
                places[characters] = places.get(characters, 0) | bit
                bit <<= 1
            length = len(rule.places) if rule.only_swaps else 0
            endings[length] = endings.get(length, 0) | bit >> 1
        self._endings = sorted(endings.items())
        self._fits = {
            character: sum(bits for characters, bits in places.items() if characters >> index & 1)
            for index, character in enumerate(ALPHABET)
        }
        first_like = {fits: character for character, fits in reversed(self._fits.items())}
        self.likes = bytes(ord(first_like[self._fits[chr(b)]]) if 0x20 <= b < 0x7F else b for b in range(256))
        """Makes one of all ASCII characters that no rule tells apart, so that similar strings share an entry."""

    def __missing__(self, key: bytes) -> tuple[slice, ...] | None:
        if len(self) >= MAX_REMEMBERED:
            self.clear()
        found = self[key] = self._find(key.decode())
        return found

    def _find(self, text: str) -> tuple[slice, ...] | None:
        found: list[slice] = []
        state = 0
        for end, character in enumerate(text, 1):
            if character not in self._fits:
                return None
            state = (state << 1 | self._firsts) & self._fits[character]
            for length, lasts in self._endings if state else ():
                if state & lasts:
                    if not length:
                        return None
                    start = end - length
                    while found and found[-1].stop > start:
                        start = min(start, found.pop().start)
                    found.append(slice(start, end))
        return tuple(found)


@cache
def stretches_of(typeface: Typeface, features: tuple[tuple[str, bool], ...]) -> Stretches | None:
    rules = context_rules(typeface, features)
    return None if rules is None else Stretches(rules)
