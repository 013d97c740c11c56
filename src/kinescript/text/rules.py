"""Finds every way in which a font's treatment of a Latin character can depend on more than the next one.

Most of a font's work on Latin text is a glyph for each character and a kern for each pair. The rest (ligatures,
contextual forms) is a list of rules in its GSUB and GPOS tables, each of which fires on a sequence of sets of
glyphs. Only the sequences are read here, as the characters that might come to fill them; what a rule does is left
to HarfBuzz. Where in doubt, we list more.

Offsets and formats are those of the OpenType specification's chapters on GSUB, GPOS and their common tables.
"""

import struct
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

import uharfbuzz as hb

from kinescript.text.fonts import Typeface

ALPHABET = "".join(map(chr, (*range(0x20, 0x7F), *range(0xA0, 0xAD), *range(0xAE, 0x180)))) + "–—‘’“”•…€−←↑→↓"
"""Characters that stand alone, run from left to right and are shaped as Latin."""

MAX_WORK = 400_000
"""Numbers read from one table, past which a font is left to HarfBuzz altogether."""

_DEFAULT_FEATURES = (
    *("rvrn", "ltra", "ltrm", "rand", "trak", "Harf", "HARF", "Buzz", "BUZZ", "abvm", "blwm"),
    *("ccmp", "locl", "mark", "mkmk", "rlig", "calt", "clig", "curs", "dist", "kern", "liga", "rclt"),
)
_APPLE_TABLES = frozenset({"morx", "mort", "kerx", "trak"})
_SKIPS_LETTERS, _SKIPS_LIGATURES = 2, 4  # Flags of a lookup.
_LIGATURE, _MARK = hb.OTLayoutGlyphClass.LIGATURE, hb.OTLayoutGlyphClass.MARK
_ANYTHING = -1
_Words = tuple[int, ...]


class Rule(NamedTuple):
    places: tuple[int, ...]
    """The characters that can fill each: bit `i` stands for `ALPHABET[i]`."""
    only_swaps: bool = False
    """Whether the most that it does is to replace some of its glyphs, one for one."""


class _Unreadable(Exception):
    pass


def context_rules(typeface: Typeface, features: tuple[tuple[str, bool], ...]) -> list[Rule] | None:
    """The rules that text in `ALPHABET` can match, or None if they cannot be told."""
    face = typeface.face
    if not _APPLE_TABLES.isdisjoint(face.table_tags):
        return None
    tags = {tag for tag, on in (dict.fromkeys(_DEFAULT_FEATURES, True) | dict(features)).items() if on}
    forms: dict[int, int] = {}
    for bit, character in enumerate(ALPHABET):
        if glyph := typeface.default.get_nominal_glyph(ord(character)):
            forms[glyph] = forms.get(glyph, 0) | 1 << bit
    try:
        substitutions, positions = _Table(face, "GSUB", tags, forms), _Table(face, "GPOS", tags, forms)
        substitutions.follow_swaps()
        rules = {rule for table in (substitutions, positions) for rule in table.rules() if all(rule.places)}
    except (struct.error, IndexError, _Unreadable):
        return None
    # A lookup reaches further than its sequence when it passes over a glyph, so one that it may is a rule itself.
    passed = (_MARK, _LIGATURE) if (substitutions.flags | positions.flags) & _SKIPS_LIGATURES else (_MARK,)
    skipped = (bits for glyph, bits in forms.items() if face.get_layout_glyph_class(glyph) in passed)
    return [*rules, Rule((reduce(or_, skipped, 0),))]


class _Table:
    """GSUB or GPOS. `forms` gives the characters that each glyph may stand for."""

    def __init__(self, face: Any, name: str, tags: set[str], forms: dict[int, int]) -> None:
        self._data = face.reference_table(name).data or b""
        self._substitutes = name == "GSUB"
        self._forms = forms
        self._work = 0
        self.flags = 0
        """Those of all its lookups together."""
        self._covered: dict[int, int] = {}
        self._lookups = [self._read_lookup(at) for at in self._children(self._word(8), 0)] if self._data else []
        self._subtables = list(self._find_subtables(tags)) if self._data else []

    def follow_swaps(self) -> None:
        """Add to `forms` the glyphs that any lookup puts in place of one other, as for tabular figures."""
        swaps: list[tuple[int, int]] = []
        for kind, at in (subtable for _, subtables in self._lookups for subtable in subtables):
            if kind == 1:
                layout, coverage, delta = self._words(at, 3)
                old = self._coverage(at + coverage)
                new = [(glyph + delta) & 0xFFFF for glyph in old] if layout == 1 else self._array(at + 4)
                swaps += zip(old, new, strict=False)
        forms, before = self._forms, None
        while forms != before:
            before = forms.copy()
            self._spend(len(swaps))
            for glyph, replacement in swaps:
                if glyph in forms:
                    forms[replacement] = forms.get(replacement, 0) | forms[glyph]

    def rules(self) -> Iterator[Rule]:
        context, chained = (5, 6) if self._substitutes else (7, 8)
        for kind, at in self._subtables:
            is_kerning = kind == 2 and not self._substitutes and not self._word(at + 6)  # Moves only the first glyph.
            if kind in (context, chained):
                yield from self._contexts(at, kind == chained)
            elif kind == 4 and self._substitutes:
                for first, ligature in self._by_first_glyph(at):
                    yield Rule((first, *map(self._glyph, self._words(ligature + 4, self._word(ligature + 2) - 1))))
            elif kind != 1 and not is_kerning:
                yield Rule((self._characters(at + self._word(at + 2)),))

    def _read_lookup(self, lookup: int) -> tuple[int, list[tuple[int, int]]]:
        """Its flags, and the kind and place of each subtable."""
        kind, flags = self._words(lookup, 2)
        places = self._children(lookup, 4)
        if kind == (7 if self._substitutes else 9):  # An extension, which points further on.
            return flags, [(self._word(at + 2), at + self._long(at + 4)) for at in places]
        return flags, [(kind, at) for at in places]

    def _find_subtables(self, tags: set[str]) -> Iterator[tuple[int, int]]:
        for index in {index for feature in self._find_features(tags) for index in self._array(feature + 2)}:
            flags, subtables = self._lookups[index]
            if flags & _SKIPS_LETTERS:
                raise _Unreadable
            self.flags |= flags
            yield from subtables

    def _find_features(self, tags: set[str]) -> Iterator[int]:
        minor_version, scripts, features = self._words(2, 3)
        records = self._records(features)
        active = set()
        for tag, script in self._records(scripts):
            if tag in ("latn", "DFLT", "dflt") and self._word(script):
                language = script + self._word(script)
                listed = [index for index in self._array(language + 4) if index < len(records)]
                active |= {self._word(language + 2), *(index for index in listed if records[index][0] in tags)}
        yield from (records[index][1] for index in active if index < len(records))
        # A variable font may have other versions of a feature for some weights.
        if minor_version and (variations := self._long(10)):
            for record in range(self._long(variations + 4)):
                versions = variations + self._long(variations + 12 + 8 * record)
                for at in range(versions + 6, versions + 6 + 6 * self._word(versions + 4), 6):
                    if self._word(at) in active:
                        yield versions + self._long(at + 2)

    def _contexts(self, at: int, chained: bool) -> Iterator[Rule]:
        layout = self._word(at)
        if layout == 3:
            before, own, after, only_swaps = self._sequences(at + 2, chained, 0)
            yield Rule(tuple(self._characters(at + offset) for offset in (*before[::-1], *own, *after)), only_swaps)
            return
        if layout == 1:
            starts = self._by_first_glyph(at)
            readers = [self._glyph] * 3
        else:
            offsets = self._words(at + 4, 3) if chained else self._words(at + 4, 1) * 3
            classes = [self._classes(at + offset) if offset else {0: _ANYTHING} for offset in offsets]
            readers = [lambda number, members=members: members.get(number, 0) for members in classes]  # type: ignore[misc]
            covered = self._characters(at + self._word(at + 2))
            firsts = [covered & classes[1].get(number, 0) for number in range(self._word(at + (10 if chained else 6)))]
            starts = self._rule_sets(at, 10 if chained else 6, firsts)
        for first, rule in starts:
            before, own, after, only_swaps = self._sequences(rule, chained, 1)
            places = *map(readers[0], before[::-1]), first, *map(readers[1], own), *map(readers[2], after)
            yield Rule(places, only_swaps)

    def _sequences(self, at: int, chained: bool, implied: int) -> tuple[_Words, _Words, _Words, bool]:
        """What a rule wants before, at and after its place, and whether it only swaps."""
        if not chained:
            count, actions = self._words(at, 2)
            own = self._words(at + 4, count - implied)
            return (), own, (), self._only_swap(at + 4 + 2 * len(own), actions)
        before = self._array(at)
        at += 2 + 2 * len(before)
        own = self._words(at + 2, self._word(at) - implied)
        at += 2 + 2 * len(own)
        after = self._array(at)
        at += 2 + 2 * len(after)
        return before, own, after, self._only_swap(at + 2, self._word(at))

    def _only_swap(self, at: int, actions: int) -> bool:
        kinds = [kind for index in self._words(at, 2 * actions)[1::2] for kind, _ in self._lookups[index][1]]
        self._spend(len(kinds))
        return not kinds or (self._substitutes and set(kinds) == {1})

    def _by_first_glyph(self, at: int) -> Iterator[tuple[int, int]]:
        return self._rule_sets(at, 4, map(self._glyph, self._coverage(at + self._word(at + 2))))

    def _rule_sets(self, at: int, skip: int, firsts: Iterable[int]) -> Iterator[tuple[int, int]]:
        """The characters that start each rule, and where it lies."""
        for first, offset in zip(firsts, self._array(at + skip), strict=False):
            if first and offset:
                yield from ((first, rule) for rule in self._children(at + offset, 0))

    def _glyph(self, glyph: int) -> int:
        return self._forms.get(glyph, 0)

    def _characters(self, coverage: int) -> int:
        if coverage not in self._covered:
            glyphs = self._forms.keys() & self._coverage(coverage)
            self._covered[coverage] = reduce(or_, map(self._glyph, glyphs), 0)
        return self._covered[coverage]

    def _coverage(self, at: int) -> Sequence[int]:
        if self._word(at) == 1:
            return self._array(at + 2)
        return [glyph for glyphs, _ in self._ranges(at + 2) for glyph in glyphs]

    def _classes(self, at: int) -> dict[int, int]:
        """The characters in each class."""
        if self._word(at) == 1:
            class_of = dict(enumerate(self._array(at + 4), self._word(at + 2)))
        else:
            class_of = {glyph: number for glyphs, number in self._ranges(at + 2) for glyph in glyphs}
        members: dict[int, int] = {}
        for glyph, bits in self._forms.items():
            number = class_of.get(glyph, 0)
            members[number] = members.get(number, 0) | bits
        return members

    def _ranges(self, at: int) -> list[tuple[range, int]]:
        words = self._words(at + 2, 3 * self._word(at))
        ranges = [(range(words[i], words[i + 1] + 1), words[i + 2]) for i in range(0, len(words), 3)]
        self._spend(sum(len(glyphs) for glyphs, _ in ranges))
        return ranges

    def _records(self, at: int) -> list[tuple[str, int]]:
        places = range(at + 2, at + 2 + 6 * self._word(at), 6)
        return [(self._data[place : place + 4].decode("latin-1"), at + self._word(place + 4)) for place in places]

    def _children(self, at: int, skip: int) -> list[int]:
        return [at + offset for offset in self._array(at + skip)]

    def _array(self, at: int) -> _Words:
        return self._words(at + 2, self._word(at))

    def _word(self, at: int) -> int:
        return self._words(at, 1)[0]

    def _long(self, at: int) -> int:
        high, low = self._words(at, 2)
        return high << 16 | low

    def _words(self, at: int, count: int) -> _Words:
        self._spend(count)
        return struct.unpack_from(f">{count}H", self._data, at)

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MAX_WORK:
            raise _Unreadable
