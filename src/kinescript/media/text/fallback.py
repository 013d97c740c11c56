"""Chooses the font for each grapheme: first the requested fonts in order, then the built-in, then the installed."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from kinescript.media.text.fonts import BUILT_IN, Family, monospace, sans_serif
from kinescript.media.text.installed import SUFFIXES, fold, installed

MAX_CACHED = 20_000
MAX_REPORTED = 20
"""Only this many missing characters are named, or a page of Chinese with no font would bury other warnings."""
LONGEST_GRAPHEME = 16
"""Only this many characters of a grapheme decide its font. The longest emoji has ten."""

# Unicode's default ignorable code points affect their neighbours, and need no glyphs of their own.
_IGNORABLE = re.compile(
    "[\xad\u034f\u061c\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff"
    "\U000e0000-\U000e0fff]"
)
# This matches Emoji_Presentation, taking the supplementary blocks whole, and the emoji variation selector.
_EMOJI = re.compile(
    "[\u231a\u231b\u23e9-\u23ec\u23f0\u23f3\u25fd\u25fe\u2614\u2615\u2648-\u2653\u267f\u2693\u26a1\u26aa\u26ab"
    "\u26bd\u26be\u26c4\u26c5\u26ce\u26d4\u26ea\u26f2\u26f3\u26f5\u26fa\u26fd\u2705\u270a\u270b\u2728\u274c\u274e"
    "\u2753-\u2755\u2757\u2795-\u2797\u27b0\u27bf\u2b1b\u2b1c\u2b50\u2b55\ufe0f"
    "\U0001f004\U0001f0cf\U0001f18e\U0001f191-\U0001f19a\U0001f1e6-\U0001faff]"
)
_AS_TEXT = "\ufe0e"

characters_seen: set[str] = set()
"""Every character that this process has chosen a font for. A web page carries only these of an installed font."""


class FontList:
    """The fonts that a script requested, with fallback. Missing fonts and characters are reported to `warn`."""

    def __init__(
        self, names: Iterable[str], load: Callable[[str], Family], warn: Callable[[str], None], italic: bool = False
    ) -> None:
        self._warn = warn
        self._italic = italic
        self._asked = [family for name in names for family in self._find(name, load)] or [sans_serif()]
        if italic:
            self._asked = self._italics()
        self._chosen: dict[tuple[str, Family | None], Family] = {}
        self._reported: set[str] = set()
        self.primary = self._asked[0]
        """The font whose metrics space the lines."""

    def _find(self, name: str, load: Callable[[str], Family]) -> Iterator[Family]:
        if name.lower().endswith((*SUFFIXES, ".woff", ".woff2")) or "/" in name:
            yield load(name)
            return
        for part in name.split(","):
            bare = part.strip(" '\"")
            folded = fold(bare)
            if family := BUILT_IN[folded]() if folded in BUILT_IN else installed().find(folded):
                yield family
            else:
                self._warn(f'the font "{bare[:100]}" is not installed, so another is used')

    def _italics(self) -> list[Family]:
        """Return the italic of each requested font. That of a file is the next in the list, if that is an italic."""
        asked = self._asked
        following = [each if each.regular.is_italic else None for each in asked[1:]] + [None]
        italics = [family.italic or other or family for family, other in zip(asked, following, strict=True)]
        if italics[0].italic is None:
            self._warn("the font has no italic, so it stays upright; list its italic file after it in `font`")
        return italics

    def choose(self, grapheme: str, neighbour: Family | None = None) -> Family:
        """Return the font for a grapheme. `neighbour` is tried before the other installed fonts."""
        key = (grapheme[:LONGEST_GRAPHEME], neighbour)
        family = self._chosen.get(key)
        if family is None:
            if len(self._chosen) >= MAX_CACHED:
                self._chosen.clear()
            family = self._chosen[key] = self._search(*key)
        return family

    def _search(self, grapheme: str, neighbour: Family | None) -> Family:
        characters_seen.update(grapheme)
        needed = _IGNORABLE.sub("", grapheme)
        if not needed or needed.isspace():  # HarfBuzz makes up any space that a font lacks.
            return self.primary
        emoji = _AS_TEXT not in grapheme and _EMOJI.search(grapheme) is not None
        spellings = {needed, unicodedata.normalize("NFC", needed)}
        second_best = None
        for family in self._candidates(neighbour):
            if any(all(map(family.regular.has, spelling)) for spelling in spellings):
                if family.regular.in_color == emoji or (not emoji and family in self._asked):
                    return family
                second_best = second_best or family
        if second_best:
            return second_best
        family = next((family for family in self._candidates(neighbour) if family.regular.has(needed[0])), self.primary)
        for character in needed:
            if not family.regular.has(character):
                self._report(character)
        return family

    def _candidates(self, neighbour: Family | None) -> Iterator[Family]:
        yield from self._asked
        yield from map(self._styled, (sans_serif(), monospace()))
        if neighbour:
            yield neighbour
        yield from map(self._styled, installed().fallbacks)
        if self._italic:  # An italic may have fewer characters than its upright.
            yield from (sans_serif(), monospace(), *installed().fallbacks)

    def _styled(self, family: Family) -> Family:
        return (family.italic or family) if self._italic else family

    def _report(self, character: str) -> None:
        if character in self._reported:
            return
        if len(self._reported) == MAX_REPORTED:
            self._warn("more characters have no font")
            return
        self._warn(f"no font has U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip())
        self._reported.add(character)
