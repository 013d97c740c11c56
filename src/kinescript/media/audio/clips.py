"""What a piece sounds like, as plain data. `mixer` turns it into samples."""

from pathlib import Path
from typing import Any, NamedTuple

from kinescript.base.replay import replayable
from kinescript.media.audio import RATE

MAX_SECONDS = 6 * 3600
"""A film's sound may last this long. It is about the most that a WAV file holds."""


class Clip(NamedTuple):
    """A stretch of a sound file, placed in the piece. Times are in seconds, and levels in dB."""

    file: Path
    start: float
    length: float
    """How long it is heard. Unless it loops, it ends sooner if the file does."""
    offset: float = 0.0
    """Where in the file it begins."""
    gain: float = 0.0
    fade_in: float = 0.0
    fade_out: float = 0.0
    loop: bool = False
    """Whether the file starts again, from its very beginning, whenever it ends."""
    duck: float = 0.0
    """A further gain, which applies during speech."""
    speed: float = 1.0
    """The seconds of the file that pass in one of the piece's. The pitch stays."""

    @property
    def end(self) -> float:
        return self.start + self.length

    def as_json(self) -> list[Any]:
        return [str(self.file), *self[1:]]

    @staticmethod
    def from_json(fields: list[Any]) -> "Clip":
        return Clip(Path(fields[0]), *fields[1:])


class Mix(NamedTuple):
    """All the sound of a piece."""

    clips: tuple[Clip, ...] = ()
    speech: tuple[tuple[float, float], ...] = ()
    """The start and end of each stretch of speech, for ducking."""

    @property
    def end(self) -> float:
        return max((clip.end for clip in self.clips), default=0.0)

    @property
    def files(self) -> list[Path]:
        return list(dict.fromkeys(clip.file for clip in self.clips))


@replayable("a sound's length")
def duration_of(file: Path) -> float:
    """Return a file's exact length in seconds. Most formats are decoded for it, since their headers are often wrong."""
    from kinescript.media.audio.sources import length_of

    return length_of(file) / RATE


def whole_file(file: Path) -> Mix:
    """Return the mix that is just one file. A bad file is a `Fault`."""
    return Mix((Clip(file, 0.0, duration_of(file)),))
