"""Reads and writes SubRip (SRT) and WebVTT. Only the times and the plain text are read; styling is dropped."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from kinescript.base.diagnostics import Fault
from kinescript.media.speech.cues import Cue, lines_of
from kinescript.media.speech.words import Word, split, spread

_TIME = r"(?:\d{1,4}:)?[0-5]?\d:[0-5]?\d(?:[.,]\d{1,9})?"
_TIMING = re.compile(rf"({_TIME})\s*-->\s*({_TIME})(?:\s.*)?")
_LIKE_TIMING = re.compile(r"\d+:\d\S{0,20}\s*[-–—]{1,4}\s*>|.*-->\s*\d+:\d")
_INNER_TIME = re.compile(rf"<({_TIME})>")
_MARKUP = re.compile(r"<rt>[^<]*</rt>|</?(?:[biusvc]|font|lang|ruby|rt)(?:[\s.][^<>]*)?>|\{\\[^{}]*\}", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,32};")
_EXAMPLE = "a cue's times look like 00:01:02,500 --> 00:01:04,000"


def read_cues(text: str, name: str) -> list[Cue]:
    """Return the cues of a file in either format. A mistake is a `Fault` that names the file and the line."""
    cues = (cue._replace(text=_plain(_INNER_TIME.sub("", cue.text))) for cue in _marked_up_cues(text, name))
    return [cue for cue in cues if cue.text]


def read_words(text: str, name: str) -> list[Word]:
    """Return the words of a file in order of time. Those with no cue or timestamp of their own share one."""
    words = []
    for cue in _marked_up_cues(text, name):
        parts = _INNER_TIME.split(cue.text)
        times = [cue.start, *map(_seconds, parts[1::2]), cue.end]
        for part, (start, end) in zip(parts[::2], pairwise(times), strict=True):
            words += spread(split(_plain(part)), start, max(start, end))
    return sorted(words, key=lambda word: word.start)


def to_srt(cues: Iterable[Cue]) -> str:
    # SubRip has no escapes. An invisible word joiner keeps players from reading text as a tag or a timing.
    def defused(text: str) -> str:
        return re.sub(r"<(?=[/\w])|\{(?=\\)|--(?=>)", "\\g<0>\u2060", text)

    return "".join(f"{number}\n{_timing(cue, ',')}\n{defused(_wrapped(cue))}\n\n" for number, cue in enumerate(cues, 1))


def to_vtt(cues: Iterable[Cue], note: str = "") -> str:
    def escaped(text: str) -> str:
        return html.escape(text, quote=False).replace("{\\", "&#123;\\")

    blocks = (f"{_timing(cue, '.')}\n{escaped(_wrapped(cue))}\n\n" for cue in cues)
    return "WEBVTT\n\n" + (f"NOTE {note}\n\n" if note else "") + "".join(blocks)


def _marked_up_cues(text: str, name: str) -> Iterator[Cue]:
    lines = [line.strip().removeprefix("\ufeff") for line in text.split("\n")]
    is_vtt = next(filter(None, lines), "").startswith("WEBVTT")
    timings = [index for index, line in enumerate(lines) if _LIKE_TIMING.match(line)]
    if not timings and not is_vtt:
        raise Fault(f'"{name}" is not an SRT or WebVTT file: it has no cues', _EXAMPLE)
    for index, following in pairwise([*timings, len(lines)]):
        if not (timing := _TIMING.fullmatch(lines[index])):
            raise Fault(f'cannot read the times in line {index + 1} of "{name}"', _EXAMPLE)
        start, end = _seconds(timing[1]), _seconds(timing[2])
        if end < start:
            raise Fault(f'the cue in line {index + 1} of "{name}" ends before it starts')
        is_numbered = following < len(lines) and lines[following - 1].isdigit()
        body = "\n".join(lines[index + 1 : following - is_numbered])
        # In WebVTT a blank line ends the text, and notes or the next cue's name may follow.
        yield Cue(body.partition("\n\n")[0] if is_vtt else body, start, end)


def _plain(text: str) -> str:
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _MARKUP.sub("", text)).replace("\u2060", "")
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


def _seconds(time: str) -> float:
    parts = time.replace(",", ".").split(":")
    return round(sum(float(part) * 60.0**power for power, part in enumerate(reversed(parts))), 6)


def _wrapped(cue: Cue) -> str:
    return "\n".join(lines_of(cue.text))


def _timing(cue: Cue, point: str) -> str:
    start = round(cue.start * 1000)
    return " --> ".join(
        f"{time // 3_600_000:02}:{time // 60_000 % 60:02}:{time // 1000 % 60:02}{point}{time % 1000:03}"
        for time in (start, max(round(cue.end * 1000), start + 1))
    )
