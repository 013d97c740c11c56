"""Lays source code out as tokens, each shaped on its own so that it can be dimmed or moved. Lengths are in ems."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, compress, groupby, pairwise
from typing import NamedTuple

from kinescript.base.diagnostics import Fault
from kinescript.base.memo import Memo
from kinescript.media.listings.highlight import Look, highlight
from kinescript.media.text.block import Label
from kinescript.scene.parts import Part
from kinescript.scene.resources import GLYPH

MAX_LENGTH = 100_000
GUTTER = 2
"""This many spaces lie between a line's number and its code."""

_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
# A comment or a string is split into words, so that an edit to it keeps the others. A word's accents and emoji stay
# with it, for shaping, and so does a whole right-to-left phrase, whose words must be reordered together.
_PIECE = re.compile(rf"\n|\t| +|{_RIGHT_TO_LEFT}[^\n\t]*{_RIGHT_TO_LEFT}|[\w\x80-\U0010ffff]+|[-+*/=<>!&|^%]+|.")
_WORD = re.compile(r"\w")
_spans: Memo[tuple[Look, list[tuple[str, Look]]]] = Memo(budget=16 << 20)


class Token(NamedTuple):
    text: str
    label: Label
    look: Look
    x: float
    line: int
    """The line's index, from 0."""
    start: int
    """The offset in the source, or -1 for a line's number."""


@dataclass(frozen=True, eq=False)
class Listing:
    source: str
    tokens: list[Token]
    width: float
    lines: int
    first_line: int

    def find(self, piece: str) -> list[range]:
        """Return the offsets of each occurrence of a piece of the source. A name is not found inside a longer one."""
        piece = piece.strip()
        before, after = (r"\b" * (re.match(r"\w", end) is not None) for end in (piece[:1], piece[-1:]))
        pattern = before + re.escape(piece) + after
        return [range(*found.span()) for found in re.finditer(pattern, self.source)] if piece else []

    def within(self, places: list[range]) -> list[bool]:
        """Return whether each token overlaps any of some ranges of offsets."""
        characters = bytearray(len(self.source))
        for place in places:
            characters[place.start : place.stop] = b"\1" * len(place)
        return [start >= 0 and 1 in characters[start : start + len(text)] for text, *_, start in self.tokens]

    @cached_property
    def leaves(self) -> list[Part]:
        """The part of each token."""
        firsts = accumulate((len(token.label.glyphs) // GLYPH.itemsize for token in self.tokens), initial=0)
        keys = [token.text if token.start >= 0 else f"line {token.text}" for token in self.tokens]
        return [
            Part(key, range(*atoms), unit="word", is_minor=key.isascii() and not _WORD.match(key))
            for key, atoms in zip(keys, pairwise(firsts), strict=True)
        ]

    @cached_property
    def parts(self) -> Part:
        """The tree of lines and tokens. A line's key leaves out its indent, and its number, which stays behind."""
        lines = []
        for _, group in groupby(zip(self.tokens, self.leaves, strict=True), lambda pair: pair[0].line):
            pairs = list(group)
            number = [leaf for token, leaf in pairs if token.start < 0]
            code = [leaf for token, leaf in pairs if token.start >= 0]
            text = [Part("".join(f"{leaf.key} " for leaf in code), _atoms(code), tuple(code))] if code else []
            lines.append(Part("", _atoms(number + code), (*number, *text), "line"))
        return _Root("", _atoms(lines), tuple(lines), listing=self)


@dataclass(frozen=True, eq=False, slots=True)
class _Root(Part):
    listing: Listing = field(kw_only=True)

    def find(self, query: str | int) -> Sequence[int] | None:
        listing = self.listing
        if isinstance(query, int):
            chosen = [token.start >= 0 and token.line == query - listing.first_line for token in listing.tokens]
        else:
            chosen = listing.within(listing.find(query)[:1])
        return _atoms(list(compress(listing.leaves, chosen))) or None


def _atoms(parts: list[Part]) -> list[int]:
    return [atom for part in parts for atom in part.atoms]


def lay_out(
    source: str,
    language: str,
    theme: str,
    numbered: bool,
    first_line: int,
    tab_size: int,
    shape: Callable[[str, bool], Label],
) -> Listing:
    """Lay out a listing. `shape` sets some text, plain or bold."""
    if len(source) > MAX_LENGTH:
        raise Fault(f"a listing may have {MAX_LENGTH:,} characters, and this has {len(source):,}", argument="source")
    source = source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
    key = source, language, theme
    plain, spans = _spans.get(key) or _spans.put(key, highlight(source + "\n", language, theme), 500 + 50 * len(source))

    space, lines, tokens = shape(" ", False).width, source.count("\n") + 1, []
    left = 0.0
    if numbered:
        numbers = [str(first_line + line) for line in range(lines)]
        right = max(shape(number, False).width for number in numbers)
        tokens = [
            Token(number, label := shape(number, False), plain, right - label.width, line, -1)
            for line, number in enumerate(numbers)
        ]
        left = right + GUTTER * space

    x, width, line, offset = 0.0, 0.0, 0, 0
    for text, look in spans:
        for piece in _PIECE.findall(text):
            if piece == "\n":
                x, line = 0.0, line + 1
            elif piece == "\t":
                x = ((x + space / 2) // (tab_size * space) + 1) * tab_size * space if space > 0 else x
            elif piece[0] == " ":
                x += space * len(piece)
            else:
                label = shape(piece, look.is_bold)
                tokens.append(Token(piece, label, look, left + x, line, offset))
                x += label.width
                width = max(width, x)
            offset += len(piece)
    return Listing(source, sorted(tokens, key=lambda token: token.line), left + width, lines, first_line)
