"""Strings as readers count them: in grapheme clusters (UAX #29), such as a letter with its accents, or a flag."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from kinescript.base.memo import Memo

SHORT = 256
"""A string up to this long is quicker to scan than to look up."""

# Below the combining accents, only a carriage return joins its neighbour.
_MAY_JOIN = re.compile("[^\0-\f\x0e-\u02ff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_boundaries: Memo[Sequence[int]] = Memo(budget=1 << 23)
"""This cache, sized in code points, keeps a loop over a string's graphemes from being quadratic."""


def boundaries(text: str) -> Sequence[int]:
    """Return the index at which each grapheme starts, followed by the string's length."""
    if len(text) <= SHORT and text.isascii() and "\r" not in text:
        return range(len(text) + 1)
    return _boundaries.get(text) or _boundaries.put(text, _find_boundaries(text), len(text) + SHORT)


def steps_to_segment(text: str) -> int:
    """Return the cost of `boundaries`. A long string has paid when it was made, and is scanned only once."""
    return 0 if text.isascii() else 3 + min(len(text), SHORT) // 16


def _find_boundaries(text: str) -> Sequence[int]:
    if not _MAY_JOIN.search(text):
        return range(len(text) + 1)
    from unicode_segmentation_rs import graphemes

    # JSON can hold half of a surrogate pair, which the segmenter refuses.
    return array("I", accumulate(map(len, graphemes(_SURROGATE.sub("\ufffd", text), True)), initial=0))


def split_whole(text: str, separator: str) -> list[str]:
    """Split as `str.split` does, but skip any match that would cut a grapheme."""
    cuts = boundaries(text)
    if len(cuts) > len(text):
        return text.split(separator)

    def can_cut(index: int) -> bool:
        # CRLF is one grapheme, but text from Windows must still split at its line feeds.
        return cuts[bisect_left(cuts, index)] == index or text[index] == "\n"

    pieces, start, found = [], 0, text.find(separator)
    while found >= 0:
        if can_cut(found) and can_cut(found + len(separator)):
            pieces.append(text[start:found])
            start = found + len(separator)
        found = text.find(separator, max(start, found + 1))
    return [*pieces, text[start:]]
