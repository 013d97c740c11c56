"""The Unicode bidirectional algorithm (UAX #9): which way each character runs, and the order of runs on a line."""

import re
from collections.abc import Sequence
from itertools import accumulate

import bidi

# The blocks set aside for right-to-left scripts, and the controls that start such text.
_MAY_RUN_LEFT = re.compile(
    "[\u0590-\u08ff\u200f\u202b\u202e\u2067\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)


def embedding_levels(paragraph: str) -> tuple[int, Sequence[int]]:
    """Return the paragraph's base level, and each character's level. Odd levels run from right to left."""
    if not _MAY_RUN_LEFT.search(paragraph):
        return 0, bytes(len(paragraph))
    # Only python-bidi's compiled half knows isolates and bracket pairs, and it gives levels only in this report:
    # one for each UTF-8 byte, and then the paragraph's.
    report = str(bidi.get_display(paragraph, debug=True)).rpartition("levels:")[2]
    *by_byte, own = map(int, re.findall(r"Level\(\s*(\d+)", report))
    starts = accumulate((len(character.encode()) for character in paragraph[:-1]), initial=0)
    return own, [by_byte[start] for start in starts]


def visual_order(levels: Sequence[int]) -> list[int]:
    """Return the indices of a line's runs from left to right, given their levels (rule L2)."""
    order = list(range(len(levels)))
    for level in range(max(levels, default=0), 0, -1):
        start = 0
        for end in range(len(levels) + 1):
            if end == len(levels) or levels[end] < level:
                order[start:end] = order[start:end][::-1]
                start = end + 1
    return order
