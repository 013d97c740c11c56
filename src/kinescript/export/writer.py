"""What every format implements, and what it is told."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from kinescript.export.options import Quality
from kinescript.export.output import Output

if TYPE_CHECKING:
    from kinescript.playback.frame import Frame
    from kinescript.playback.player import Player

Pixels: TypeAlias = NDArray[np.uint8]

Picture = TypeVar("Picture")


@dataclass(frozen=True)
class Clip:
    """The run of frames that one output holds."""

    frames: range
    fps: Fraction
    duration: Fraction
    """The seconds that were asked for, which the frames fill to within half of one."""
    width: int
    height: int
    alpha: bool
    quality: Quality
    audio: Path | None
    threads: int

    def delays(self, ticks_per_second: int, shortest: int) -> Iterator[int]:
        """How long each frame stays, in whole ticks. Rounding the moments, not the gaps, keeps the sum right."""
        count = len(self.frames)
        shown = 0
        for ended in range(1, count + 1):
            moment = self.duration if ended == count else ended / self.fps
            delay = max(shortest, int(moment * ticks_per_second + Fraction(1, 2)) - shown)
            shown += delay
            yield delay


class Writer(ABC, Generic[Picture]):
    """Turns frames into pictures, pictures into pieces, and pieces into a file.

    Workers may each make the pieces of a part of the clip; joined in order, they give the same frames.
    """

    looks_back: ClassVar[bool] = False
    """Whether a picture depends on the frame before it, which a worker then captures first, and drops."""

    def __init__(self, clip: Clip, player: "Player") -> None:
        self.clip = clip
        self.player = player

    def notes(self) -> list[str]:
        """What the user should know about how this clip was made to fit the format."""
        return []

    def pixels_of(self, frame: "Frame") -> Pixels:
        """A frame's pixels; over black, if the background lets light through and the format does not."""
        pixels = frame.pixels
        if self.clip.alpha or self.player.settings.background[3] == 1:
            return pixels
        flat = ((pixels * pixels[..., 3:].astype(np.uint16) + 127) // 255).astype(np.uint8)
        flat[..., 3] = 255
        return flat

    @abstractmethod
    def capture(self, frame: "Frame") -> Picture:
        """Take what is needed of a frame. This alone runs on the thread that draws."""

    @abstractmethod
    def encode(self, pictures: Iterable[Picture]) -> Iterator[bytes]: ...

    @abstractmethod
    def join(self, pieces: Iterable[bytes], output: Output) -> None: ...

    def write(self, pictures: Iterable[Picture], output: Output) -> None:
        self.join(self.encode(pictures), output)


class StillWriter(Writer[Picture]):
    """A format in which each piece is a file of its own."""

    def join(self, pieces: Iterable[bytes], output: Output) -> None:
        for frame, piece in zip(self.clip.frames, pieces, strict=True):
            output.staged(frame).write_bytes(piece)
