"""Splits a text into words, times them, and finds phrases among them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
"""Chinese and Japanese have no spaces, so each of these characters counts as a word."""

_CLOSING = "、。，．！？：；）」』】》…,.!?:;)"
_WORD = re.compile(rf"(?:[（「『【《]*[{UNSPACED}][{_CLOSING}]*|[^ \t\r\n\u3000{UNSPACED}]+)[ \t\r\n\u3000]*")
_TERM = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_SENTENCE_END = re.compile(r"""[.!?…。！？؟।]["'”’»)\]」』）]*\s*$""")
_CLAUSE_END = re.compile(r"""[,;:—–、，；：،]["'”’»)\]」』）]*\s*$""")

# These seconds give plain English about 150 words a minute, which is a narrator's pace.
PER_WORD, PER_LETTER, PER_DIGIT, PER_IDEOGRAPH = 0.09, 0.056, 0.3, 0.12
CLAUSE_PAUSE, SENTENCE_PAUSE = 0.2, 0.4


class Word(NamedTuple):
    text: str
    """The word with its punctuation, and with the space after it if there is one."""
    start: float
    end: float


def split(text: str) -> list[str]:
    """Return a text's words, so that joining them gives the text back with single spaces."""
    return [re.sub(r"\s+$", " ", word) for word in _WORD.findall(text.strip())]


@lru_cache(8192)
def terms(word: str) -> tuple[str, ...]:
    """Return the parts of a word that a search compares, which are free of case and punctuation."""
    plain = unicodedata.normalize("NFKC", word).casefold()
    return tuple(_TERM.findall(plain) or [plain.strip()])


def seconds_to_say(word: str) -> float:
    ideographs = len(re.findall(f"[{UNSPACED}]", word))
    letters, digits = sum(map(str.isalpha, word)) - ideographs, sum(map(str.isdigit, word))
    return PER_WORD + PER_LETTER * letters + PER_DIGIT * digits + PER_IDEOGRAPH * ideographs


def pause_after(word: str) -> float:
    return SENTENCE_PAUSE if _SENTENCE_END.search(word) else CLAUSE_PAUSE if _CLAUSE_END.search(word) else 0.0


def estimated(words: Sequence[str]) -> list[Word]:
    """Time words as a narrator would speak them, from 0."""
    timed, time = [], 0.0
    for word in words:
        timed.append(Word(word, time, time + seconds_to_say(word)))
        time = timed[-1].end + pause_after(word)
    return timed


def spread(words: Sequence[str], start: float, end: float) -> list[Word]:
    """Time words so that they fill an interval."""
    timed = estimated(words)
    scale = (end - start) / timed[-1].end if timed else 0.0
    return [Word(word.text, start + word.start * scale, start + word.end * scale) for word in timed]


def aligned(words: Sequence[str], heard: Sequence[Word], length: float) -> list[Word]:
    """Give words the times of a transcript. Those that it lacks, or spells otherwise, share the time that is left."""
    from difflib import SequenceMatcher

    ours, theirs = (["".join(terms(word)) for word in each] for each in (words, [word.text for word in heard]))
    timed: list[Word] = []
    for change, first, stop, their_first, their_stop in SequenceMatcher(None, ours, theirs).get_opcodes():
        others = heard[their_first:their_stop]
        if change == "equal":
            timed += [other._replace(text=word) for word, other in zip(words[first:stop], others, strict=True)]
        elif others:
            timed += spread(words[first:stop], others[0].start, others[-1].end)
        else:
            start = timed[-1].end if timed else 0.0
            end = heard[their_first].start if their_first < len(heard) else length
            timed += spread(words[first:stop], min(start, end), end)
    return timed


def occurrences(phrase: str, words: Sequence[Word]) -> Iterator[float]:
    """Yield each time at which a phrase begins. It may begin inside a word such as "well-known"."""
    wanted = [term for word in split(phrase) for term in terms(word)]
    spoken: list[str] = []
    starts: list[float] = []
    for word in words:
        parts = terms(word.text)
        spoken += parts
        starts += [word.start + (word.end - word.start) * index / len(parts) for index in range(len(parts))]
    yield from (start for index, start in enumerate(starts) if spoken[index : index + len(wanted)] == wanted)
