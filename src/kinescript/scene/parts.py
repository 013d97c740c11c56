"""How a drawable describes its pieces, for morphs, for `bounds(part:)` and for a transition's `by`.

The description is a tree of `Part`s over *atoms*. An atom is one glyph of a TEXT command, or any other shape whole, and
atoms are counted from 0 in drawing order. A TEXT's own tree comes from its `GlyphRun`. A drawable of several commands
gives one tree for them all, in a PARTS command.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import chain, groupby
from typing import Literal, TypeAlias

Unit: TypeAlias = Literal["letter", "word", "line", "shape"]
Cluster: TypeAlias = tuple[str, Sequence[int]]
"""Some characters that are drawn as one letter, and their atoms."""

NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_TOKEN = re.compile(rf"{NUMBER.pattern}|[^\W{_IDEOGRAPHS}]+(?:['’][^\W{_IDEOGRAPHS}]+)*|.", re.DOTALL)


class Split(Enum):
    """Whether a morph may pair the children of a part that has no partner of its own."""

    FREELY = auto()
    IF_ALIKE = auto()
    """They pair only with those of one part that shares most of them, as the letters of a word do."""
    NEVER = auto()


@dataclass(frozen=True, eq=False, slots=True)
class Part:
    """A piece of a drawing. Trees are compared by identity first, so a drawable should cache its own."""

    key: str
    """Parts with equal keys pair, the tallest first. It is usually the content. An empty key never pairs."""
    atoms: Sequence[int]
    """Its atoms, those of its children included."""
    children: tuple["Part", ...] = ()
    unit: Unit | None = None
    """The `by` of a transition that makes it one piece. An atom that is in no such part is a piece by itself."""
    labels: tuple[str, ...] = ()
    """Other names by which `find` knows it."""
    split: Split = Split.FREELY
    is_minor: bool = False
    """Whether, as punctuation does, it pairs only between parents that have some other pair in common."""
    leader: int | None = None
    """The atom whose turn it shares in a transition, as a highlight shares that of its first letter."""

    def walk(self) -> Iterator["Part"]:
        """Yield the part and all below it, parents first."""
        waiting = [self]
        while waiting:
            yield (part := waiting.pop())
            waiting += reversed(part.children)

    def find(self, query: str | int) -> Sequence[int] | None:
        """Return the atoms that `bounds(part:)` means, or None. The root of a tree may override this.

        An int is a line, from 1. A string is a label, a key, or the keys of neighbours, whatever the spaces in it.
        """
        parts = list(self.walk())
        if isinstance(query, int):
            lines = [part for part in parts if part.unit == "line"]
            return lines[query - 1].atoms if 1 <= query <= len(lines) else None
        for part in parts:
            if query in part.labels:
                return part.atoms
        leaves = [part for part in parts if not part.children]
        tokens = [part for part in parts if part.split is not Split.FREELY]
        wanted = "".join(query.split())
        spans = chain(([part] for part in parts if part.key == query), _spans(tokens, wanted), _spans(leaves, wanted))
        return next((_atoms_of(span) for span in spans), None)


def _spans(parts: list[Part], wanted: str) -> Iterator[list[Part]]:
    """Yield the runs of consecutive parts whose keys spell a string."""
    starts, keys = {0: 0}, []
    length = 0
    for count, part in enumerate(parts, 1):
        keys.append("".join(part.key.split()))
        length += len(keys[-1])
        starts[length] = count
    for match in re.finditer(f"(?={re.escape(wanted)})", "".join(keys)) if wanted else ():
        if match.start() in starts and match.start() + len(wanted) in starts:
            yield parts[starts[match.start()] : starts[match.start() + len(wanted)]]


def _atoms_of(parts: Iterable[Part]) -> list[int]:
    return [atom for part in parts for atom in part.atoms]


def text_parts(lines: Iterable[Iterable[Cluster | Part]]) -> Part:
    """Build the tree of some text: lines, words, tokens and letters. Clusters come in reading order, spaces included.

    A part among them, such as a formula's tree, becomes a word of its own.
    """
    made = []
    for line in lines:
        words: list[Part] = []
        for role, items in groupby(line, lambda item: "part" if isinstance(item, Part) else item[0].isspace()):
            if role == "part":
                words += [Part("", item.atoms, (item,), "word") for item in items if isinstance(item, Part)]
            elif not role:
                words.append(_word([item for item in items if not isinstance(item, Part)]))
        key = " ".join("".join(token.key for token in word.children) for word in words)
        made.append(Part(key, _atoms_of(words), tuple(words), "line"))
    return Part("\n".join(line.key for line in made), _atoms_of(made), tuple(made))


def _word(clusters: list[Cluster]) -> Part:
    """A word has no key, so that its punctuation does not keep it from pairing. Its tokens pair instead."""
    letters = [Part(text, atoms, (), "letter") for text, atoms in clusters]
    tokens = []
    for match in _TOKEN.finditer("".join(letter.key[:1] or " " for letter in letters)):
        own = tuple(letters[match.start() : match.end()])
        split = Split.NEVER if NUMBER.fullmatch(match[0]) else Split.IF_ALIKE
        tokens.append(Part("".join(letter.key for letter in own), _atoms_of(own), own, split=split))
    return Part("", _atoms_of(tokens), tuple(tokens), "word")
