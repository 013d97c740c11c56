"""The Unicode bidirectional algorithm (UAX #9): which way each character runs, and the order of runs on a line."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate

from kinescript.base.replay import replayable

# The blocks set aside for right-to-left scripts, and the controls that start such text.
_MAY_RUN_LEFT = re.compile(
    "[\u0590-\u08ff\u200f\u202b\u202e\u2067\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)


def embedding_levels(paragraph: str) -> tuple[int, Sequence[int]]:
    """Return the paragraph's base level, and each character's level. Odd levels run from right to left."""
    if not _MAY_RUN_LEFT.search(paragraph):
        return 0, bytes(len(paragraph))
    return _resolved_levels(paragraph)


def _rough_levels(paragraph: str) -> tuple[int, Sequence[int]]:
    """Resolve letters, numbers and what lies between them, but no embeddings, isolates or bracket pairs."""
    classes = {"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "N", "NSM": "M", "CS": ",", "ES": ",", "ET": "%"}
    kinds = "".join(classes.get(unicodedata.bidirectional(character), " ") for character in paragraph)
    base = next((kind for kind in kinds if kind in "LR"), "L")
    for pattern, kind in (("(?<=L)M+", "L"), ("(?<=R)M+", "R"), ("%*N(,?N)*%*", "N"), ("L[^R]*[LN]", "L")):
        kinds = re.sub(pattern, lambda run, kind=kind: kind * len(run[0]), kinds)  # type: ignore[misc]
    kinds = re.sub("R[^L]*[RN]", lambda run: re.sub("[^N]", "R", run[0]), kinds)
    own = int(base == "R")
    return own, [{"L": 2 * own, "R": 1, "N": 2}.get(kind, own) for kind in kinds]


@replayable("the direction of text", otherwise=_rough_levels)
def _resolved_levels(paragraph: str) -> tuple[int, Sequence[int]]:
    import bidi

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
