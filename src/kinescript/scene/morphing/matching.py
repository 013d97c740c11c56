"""Pairs the atoms of two trees of parts.

As in a tree diff such as GumTree, equal subtrees pair first, from the tallest down. Among equals, those that can keep
their order do, and the rest go to the nearest. Last come the letters of words that are alike, and punctuation.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np

from kinescript.paths.cubics import Points
from kinescript.scene.parts import Part, Split

LONGEST_EXACT = 1000
"""In longer sequences, the diff sets its commonest keys aside, to stay far from quadratic time."""
MOST_DISTANCES = 40_000
"""Where there are more candidate pairs than this, equals pair in order."""
NEIGHBOURS = 8
"""An unpaired word looks for one like it among this many others on each side of its place."""
ALIKE = 0.6
"""Words are alike if they share at least this much of the longer one."""
CHANCE_LETTERS = 2
"""Words that share only this many letters, as "ran" and "and" do, are alike only if they begin or end alike."""

Distances = Callable[[list[int], list[int]], np.ndarray]


def pair_equal(
    old: Sequence[Hashable], new: Sequence[Hashable], distances: Distances | None = None
) -> list[tuple[int, int]]:
    """Pair the indices of equal keys. `distances` gives a table for some old and some new indices."""
    matcher = SequenceMatcher(None, old, new, autojunk=len(new) > LONGEST_EXACT)
    pairs = [(a + n, b + n) for a, b, size in matcher.get_matching_blocks() for n in range(size)]
    rest: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, keys in enumerate((old, new)):
        for index in sorted(set(range(len(keys))) - {pair[side] for pair in pairs}):
            rest[keys[index]][side].append(index)
    for olds, news in rest.values():
        if distances and 1 < len(olds) * len(news) <= MOST_DISTANCES:
            order = np.argsort(distances(olds, news), axis=None, kind="stable").tolist()
            pairs += _first_come((olds[at // len(news)], news[at % len(news)]) for at in order)
        else:
            pairs += zip(olds, news, strict=False)
    return pairs


def _first_come(candidates: Iterator[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    olds, news = set(), set()
    for old, new in candidates:
        if old not in olds and new not in news:
            olds.add(old)
            news.add(new)
            yield old, new


def pair_parts(old: Part, new: Part, old_centres: Points, new_centres: Points) -> list[tuple[int, int]]:
    """Return pairs of an old and a new atom. The centres are those of the atoms, on the canvas."""
    matcher = _Matcher(old_centres, new_centres)
    matcher.match([old], [new])
    return matcher.pairs


class _Matcher:
    def __init__(self, old_centres: Points, new_centres: Points) -> None:
        self.pairs: list[tuple[int, int]] = []
        self._centres = np.nan_to_num(old_centres), np.nan_to_num(new_centres)
        self._taken: tuple[set[int], set[int]] = set(), set()

    def match(self, old_roots: Sequence[Part], new_roots: Sequence[Part]) -> None:
        heights: dict[str, int] = {}
        olds, news = _candidates(old_roots, heights), _candidates(new_roots, heights)
        for height in sorted(set(heights.values()), reverse=True):
            self._match_equal(*([part for part in parts if heights[part.key] == height] for parts in (olds, news)))
        self._match_alike(*([part for part in parts if part.split is Split.IF_ALIKE] for parts in (olds, news)))
        self._match_minor(
            *({atom: part for part in _with_minors(parts) for atom in part.atoms} for parts in (olds, news))
        )

    def _match_minor(self, old_parents: dict[int, Part], new_parents: dict[int, Part]) -> None:
        """Pair punctuation between the lines that share most, first. Each argument gives the lines of atoms."""
        pairs = self.pairs if old_parents else ()
        shared = Counter((old_parents[a], new_parents[b]) for a, b in pairs if a in old_parents and b in new_parents)
        for parents, _ in shared.most_common():
            self._match_equal(*([child for child in parent.children if child.is_minor] for parent in parents))

    def _match_equal(self, olds: Sequence[Part], news: Sequence[Part]) -> None:
        olds, news = self._free(olds, 0), self._free(news, 1)

        def distances(some: list[int], others: list[int]) -> np.ndarray:
            return self._distances([olds[index] for index in some], [news[index] for index in others])

        for a, b in pair_equal([part.key for part in olds], [part.key for part in news], distances):
            if self._free([olds[a]], 0) and self._free([news[b]], 1):
                self._pair(olds[a], news[b])

    def _pair(self, old: Part, new: Part) -> None:
        """Pair the insides of two parts. Their content differs if their key is a name, such as an SVG's id."""
        if [child.key for child in old.children] != [child.key for child in new.children]:
            self.match(old.children, new.children)
        elif old.split is Split.FREELY or len(old.atoms) != len(new.atoms):
            for children in zip(old.children, new.children, strict=True):
                self._pair(*children)
        olds, news = (
            [atom for atom in part.atoms if atom not in own] for part, own in zip((old, new), self._taken, strict=True)
        )
        self.pairs += zip(olds, news, strict=False)
        self._taken[0].update(olds)
        self._taken[1].update(news)

    def _match_alike(self, olds: Sequence[Part], news: Sequence[Part]) -> None:
        olds, news = self._free(olds, 0), self._free(news, 1)
        scores = []
        for a, word in enumerate(olds):
            level = a * len(news) // len(olds)
            for b in range(max(level - NEIGHBOURS, 0), min(level + NEIGHBOURS + 1, len(news))):
                if (shared := _shared(word.key, news[b].key)) >= ALIKE:
                    scores.append((-shared, abs(b - level), a, b))
        for a, b in _first_come((a, b) for *_, a, b in sorted(scores)):
            self._match_equal(olds[a].children, news[b].children)

    def _free(self, parts: Sequence[Part], side: int) -> list[Part]:
        return [part for part in parts if self._taken[side].isdisjoint(part.atoms)]

    def _distances(self, olds: list[Part], news: list[Part]) -> np.ndarray:
        starts, ends = (
            centres[[part.atoms[0] for part in parts]]
            for centres, parts in zip(self._centres, (olds, news), strict=True)
        )
        table: np.ndarray = abs(starts[:, np.newaxis] - ends)
        return table


def _shared(old: str, new: str) -> float:
    """Return how much of the longer word the two have in the same order. Anagrams share all of it."""
    longer = max(len(old), len(new))
    if sum(letter in new for letter in old) < ALIKE * longer:
        return 0.0
    if sorted(old) == sorted(new):
        return 1.0
    shared = sum(block.size for block in SequenceMatcher(None, old, new).get_matching_blocks())
    is_chance = shared <= CHANCE_LETTERS and old[0] != new[0] and old[-1] != new[-1]
    return 0.0 if is_chance else shared / longer


def _candidates(roots: Sequence[Part], heights: dict[str, int]) -> list[Part]:
    """Return the parts that may pair, in order, and raise each key's entry in `heights` to that of its tallest part."""
    found = []

    def visit(part: Part) -> int:
        if part.is_minor:
            return 1
        children = part.children if part.split is Split.FREELY else ()
        if not (part.key and len(part.atoms)):
            return max(map(visit, children), default=0)
        # A line of one word has that word's key, and must not take the word out of its turn among the others.
        if not any(inner.key == part.key for inner in _keyed(children)):
            found.append(part)
            height = 1 + max(map(visit, children), default=0)
            heights[part.key] = max(height, heights.get(part.key, 0))
            return height
        return 1 + max(map(visit, children))

    for root in roots:
        visit(root)
    return found


def _with_minors(parts: Sequence[Part]) -> list[Part]:
    return [part for part in parts if any(child.is_minor for child in part.children)]


def _keyed(parts: Sequence[Part]) -> Iterator[Part]:
    for part in parts:
        yield from (part,) if part.key else _keyed(part.children)
