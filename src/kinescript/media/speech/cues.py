"""Groups timed words into cues, and breaks a cue into lines. A cue is one subtitle, with the time that it shows."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple
from unicodedata import east_asian_width

from kinescript.media.speech.words import SENTENCE_PAUSE, Word, pause_after, split, spread

LINE = 42
"""A line has at most this many characters, as is usual in broadcasting. A wide one counts twice."""
CUE = 2 * LINE - 4
"""Two lines can seldom be filled to the brim, because they break between words."""
LINGER = 1.0
"""A cue stays up to this many seconds after its last word."""

BRIEF = 1.0
"""A cue of fewer seconds is hard to read."""
SHORT_WORD = 3
"""A word of up to this many letters is probably an article or a preposition, which belongs with the word after it."""
LINE_BREAK_WEIGHT = 0.2
"""A line may be longer by this fraction for each 1 that its break saves in cost."""
DASHES = ("-", "–", "—")


class Cue(NamedTuple):
    text: str
    start: float
    end: float


def columns(text: str) -> int:
    return len(text) if text.isascii() else sum(2 if east_asian_width(each) in "WF" else 1 for each in text)


def break_cost(word: str) -> float:
    """Rate a break after a word, from -1 at the end of a sentence to over 1. The weights were chosen by eye."""
    if pause := pause_after(word):
        return -1.0 if pause == SENTENCE_PAUSE else 0.0
    return 1.3 if word.endswith(" ") and len(word) <= SHORT_WORD + 1 else 0.7


def cues_of(words: Sequence[Word], end: float) -> list[Cue]:
    """Divide speech that is over at `end` into even cues, which end with sentences and clauses if they can.

    The division has the least total cost. A cue costs 1, its fullness squared, its lack of `BRIEF` and its break.
    """
    offsets = list(accumulate((columns(word.text) for word in words), initial=0))
    costs, firsts = [0.0], [0]
    for stop, last in enumerate(words, 1):
        earliest = min(bisect_right(offsets, offsets[stop] - CUE - 2), stop - 1)
        cost, first = min(
            (costs[i] + ((offsets[stop] - offsets[i]) / CUE) ** 2 + max(BRIEF - last.end + words[i].start, 0), i)
            for i in range(earliest, stop)
        )
        costs.append(cost + 1 + break_cost(last.text))
        firsts.append(first)
    cues, stop = [], len(words)
    while stop:
        group, stop = words[firsts[stop] : stop], firsts[stop]
        cues.append(Cue("".join(word.text for word in group).strip(), group[0].start, min(end, group[-1].end + LINGER)))
        end = group[0].start
    return cues[::-1]


def divided(cues: Iterable[Cue]) -> Iterator[Cue]:
    """Divide each cue that is too long for two lines, as those of a transcript often are."""
    for cue in cues:
        is_long = columns(cue.text) > 2 * LINE + 1
        yield from cues_of(spread(split(cue.text), cue.start, cue.end), cue.end) if is_long else [cue]


def one_at_a_time(cues: Sequence[Cue]) -> list[Cue]:
    """Put cues in order with no overlap. A later one interrupts an earlier, which returns if it has time left."""
    waiting, active, shown = sorted(cues, key=lambda cue: cue.start)[::-1], list[Cue](), list[Cue]()
    showing = None
    for start, end in pairwise(sorted({round(time, 6) for cue in cues for time in (cue.start, cue.end)})):
        while waiting and round(waiting[-1].start, 6) <= start:
            active.append(waiting.pop())
        while active and round(active[-1].end, 6) <= start:
            active.pop()
        if active:
            shown.append(Cue(active[-1].text, shown.pop().start if active[-1] is showing else start, end))
            showing = active[-1]
    return shown


def cue_at(cues: Sequence[Cue], time: float) -> Cue | None:
    """Return the cue that shows at a time, from cues that are in order and do not overlap."""
    index = bisect_right(cues, time, key=lambda cue: cue.start)
    return cues[index - 1] if index and time < cues[index - 1].end else None


def lines_of(text: str, width: Callable[[str], float] = columns, room: float = LINE) -> list[str]:
    """Return a cue as one line if that fits, or else as two of about equal width. Two speakers keep a line each."""
    given = text.split("\n")
    if len(given) == 2 and given[1].startswith(DASHES):
        return given
    words = split(text)
    best, least = ["".join(words)], math.inf
    for index in range(1, len(words)) if width(best[0]) > room else ():
        lines = ["".join(words[:index]).rstrip(), "".join(words[index:])]
        longer = max(map(width, lines))
        # A break that fits beats any that does not, however well that one reads.
        cost = longer * (1 + LINE_BREAK_WEIGHT * break_cost(words[index - 1]) if longer <= room else 2)
        if cost < least:
            best, least = lines, cost
    return best
