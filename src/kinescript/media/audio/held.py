"""Joins the sounds that frames hold, which are those of videos, into clips that last as long as they were held."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from kinescript.media.audio.clips import Clip

IN_STEP = 1e-4
"""A clip whose start has moved by less than this many seconds is still the same sound."""
FADE = 0.005
"""A sound that is cut off fades over this many seconds, or it would click."""


@dataclass
class _Stretch:
    gains: list[tuple[float, Clip]]
    """The time from which each version of the clip was held. They differ only in gain."""
    end: float


def continues(one: Clip, other: Clip) -> bool:
    return one.file == other.file and one.speed == other.speed and abs(one.start - other.start) < IN_STEP


def trimmed(clip: Clip, start: float, end: float) -> Clip:
    """Return the part of a held clip between two times."""
    start = max(start, clip.start)
    return clip._replace(start=start, length=min(end, clip.end) - start, offset=(start - clip.start) * clip.speed)


class HeldSounds:
    def __init__(self, frame_seconds: float) -> None:
        self._frame_seconds = frame_seconds
        self._open: list[_Stretch] = []
        self._all: list[_Stretch] = []

    def add(self, clips: Iterable[Clip], time: float) -> None:
        """Note what the next frame holds. A video that is drawn twice in step is heard once."""
        before, self._open = self._open, []
        for clip in clips:
            if any(continues(each.gains[0][1], clip) for each in self._open):
                continue
            stretch = next((each for each in before if continues(each.gains[0][1], clip)), None)
            if stretch is None:
                self._all.append(stretch := _Stretch([(time, clip)], time))
            elif stretch.gains[-1][1].gain != clip.gain:
                stretch.gains.append((time, clip))
            stretch.end = time + self._frame_seconds
            self._open.append(stretch)

    def clips(self) -> Iterator[Clip]:
        for stretch in self._all:
            # A video whose `time` is scrubbed or frozen falls out of step after each frame, and is silent.
            if stretch.end - stretch.gains[0][0] > 1.5 * self._frame_seconds:
                ends = [*(time for time, _ in stretch.gains[1:]), stretch.end]
                for (start, whole), end in zip(stretch.gains, ends, strict=True):
                    if (clip := trimmed(whole, start, end)).length > 0:
                        yield clip._replace(fade_out=FADE) if end == stretch.end < whole.end else clip
