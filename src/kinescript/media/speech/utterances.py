"""What each `say` of a piece says, and when."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from kinescript.base.diagnostics import Span
from kinescript.base.files import file_version
from kinescript.base.replay import replayable
from kinescript.media.audio.clips import Clip, duration_of
from kinescript.media.speech.cues import Cue, cues_of, one_at_a_time
from kinescript.media.speech.narration import noted_length
from kinescript.media.speech.subtitle_files import read_words
from kinescript.media.speech.words import SENTENCE_PAUSE, Word, aligned, estimated, split

CACHED = 4096
"""The timings of this many utterances are kept, so that an edit works out only those that it has changed."""
SAME_LENGTH = 0.002
QUOTED = 60


@dataclass(frozen=True, eq=False)
class Utterance:
    """The timed words of one `say`, counted from its start. Without a recording, they are an estimate."""

    text: str
    words: list[Word]
    length: float
    file: Path | None = None
    offset: float = 0.0

    @property
    def opening(self) -> str:
        """The first words, to quote in a message."""
        return "".join(filter(str.isprintable, self.text[:QUOTED])) + "…" * (len(self.text) > QUOTED)

    @cached_property
    def cues(self) -> list[Cue]:
        return cues_of(self.words, self.length)


class Said(NamedTuple):
    """An utterance, at its time in the piece and its place in the script."""

    utterance: Utterance
    start: float
    gain: float = 0.0
    span: Span | None = None

    @property
    def clip(self) -> Clip | None:
        speech = self.utterance
        return Clip(speech.file, self.start, speech.length, speech.offset, self.gain) if speech.file else None

    @property
    def end(self) -> float:
        return self.start + self.utterance.length


@dataclass(frozen=True, eq=False)
class Speech:
    """All that a piece says."""

    said: tuple[Said, ...] = ()

    @cached_property
    def cues(self) -> list[Cue]:
        """The subtitles, in order."""
        return one_at_a_time(
            [Cue(text, at + start, at + end) for each, at, *_ in self.said for text, start, end in each.cues]
        )


@lru_cache(CACHED)
def unrecorded(text: str, length: float | None) -> Utterance:
    """Return a silent utterance, which lasts for `length` or else for as long as a narrator would take."""
    words = estimated(split(text))
    natural = words[-1].end + SENTENCE_PAUSE
    scale = 1.0 if length is None else length / natural
    return Utterance(text, [Word(word, start * scale, end * scale) for word, start, end in words], length or natural)


def recorded(text: str, file: Path, offset: float, length: float, times: tuple[str, str] | None) -> Utterance:
    """Return an utterance from part of a recording. `times` is the text and the name of its WebVTT file, if any."""
    noted = noted_length(times[0]) if times else None
    if noted is not None and abs(noted - duration_of(file)) > SAME_LENGTH:
        times = None  # They are left over from a voice's recording, which the user has replaced.
    return _recorded(text, file, offset, length, times, version=file_version(file))


@lru_cache(CACHED)
def _recorded(
    text: str, file: Path, offset: float, length: float, times: tuple[str, str] | None, version: object
) -> Utterance:
    heard = [
        Word(word, max(start - offset, 0.0), min(end - offset, length))
        for word, start, end in (_transcript(*times) if times else ())
        if 0 <= (start + end) / 2 - offset <= length
    ]
    words = aligned(split(text), heard, length) if heard else _between_pauses(text, file, offset, length)
    return Utterance(text, words, length, file, offset)


_transcript = lru_cache(8)(read_words)
"""Many utterances may be parts of one long recording."""


@replayable("a recording's word times")
def _between_pauses(text: str, file: Path, offset: float, length: float) -> list[Word]:
    from kinescript.media.audio.sources import open_source
    from kinescript.media.speech.pauses import between_pauses

    return between_pauses(split(text), open_source(file), offset, length)
