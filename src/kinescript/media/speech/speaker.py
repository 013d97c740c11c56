"""One voice's turns while a timeline is planned: when it is free to speak, and when it reaches a word."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import islice

from kinescript.base.diagnostics import Fault, did_you_mean
from kinescript.media.speech.utterances import Said, Utterance
from kinescript.media.speech.words import occurrences, terms

SLACK = 1e-6
"""Times that are closer than this are the same, since a timeline rounds its clock."""


class Speaker:
    """Utterances never overlap. They may be booked out of order, because a `start` block runs ahead of its timeline."""

    def __init__(self) -> None:
        self._turns: list[Said] = []
        self._awaited: set[float] = set()
        """The times that `time_of` has given while they were still to come."""

    def book(self, utterance: Utterance, earliest: float) -> float:
        """Add an utterance in the first silence that is long enough, and return its start."""
        start, index = earliest, self._current(earliest)
        while index < len(self._turns) and self._turns[index].start < start + utterance.length - SLACK:
            start, index = max(start, self._turns[index].end), index + 1
        self._turns.insert(index, Said(utterance, start))
        return start

    def end_of_speech(self, now: float) -> float:
        """Return when the utterance that is under way ends, or `now` if there is none."""
        if not self._turns:
            raise Fault("nothing has been said yet", "put a `say` before this")
        turn = self._turns[self._current(now)]
        return max(turn.end, now) if turn.start <= now + SLACK else now

    def time_of(self, phrase: str, now: float, charge: Callable[[int], None]) -> float:
        """Return when a phrase next begins. If the latest utterance is past it and no other has it, when it did.

        A phrase that begins now is the next one, unless the timeline has just waited for it and there is another.
        """
        self.end_of_speech(now)
        first, passed = self._current(now), None
        for turn in islice(self._turns, first, None):
            charge(len(turn.utterance.text))
            for time in (turn.start + offset for offset in occurrences(phrase, turn.utterance.words)):
                if time > now + SLACK:
                    self._awaited.add(time)
                    return time
                if time > now - SLACK and time not in self._awaited:
                    return time
                passed = time
        if passed is not None:
            return passed
        latest = self._turns[first].utterance
        known = dict.fromkeys(term for word in latest.words for term in terms(word.text))
        hint = did_you_mean(phrase.casefold(), known) or f'the latest speech is "{latest.opening}"'
        raise Fault(f'"{phrase[:80]}" is not among the words being said', hint, "words")

    def _current(self, time: float) -> int:
        """Return the index of the latest turn that has begun by a time, or 0 if none has."""
        return max(bisect_right(self._turns, time + SLACK, key=lambda turn: turn.start) - 1, 0)
