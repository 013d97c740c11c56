"""The interface that every format implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import ClassVar, Generic, TypeVar

import numpy as np

from kinescript.export.output import StagedOutput
from kinescript.export.spec import OutputSpec
from kinescript.playback.frame import Frame
from kinescript.playback.painter import Pixels
from kinescript.playback.player import Player

Picture = TypeVar("Picture")


class Writer(ABC, Generic[Picture]):
    """Captures pictures from frames, encodes pictures as segments of bytes, and joins segments into a file.

    Workers may each encode a chunk of the frames. Their segments, joined in order, must give the same frames as one
    process would.
    """

    needs_previous_frame: ClassVar[bool] = False
    """Whether a picture depends on the frame before it. A worker then captures that frame first, and discards it."""

    def __init__(self, spec: OutputSpec, player: Player) -> None:
        self.spec = spec
        self.player = player
        self.poll: Callable[[], object] = lambda: None
        """A long `capture` calls this at intervals. It raises if the export has been cancelled."""

    def notes(self) -> list[str]:
        """Return warnings about any changes that the format forces on the output."""
        return []

    def pixels_of(self, frame: Frame) -> Pixels:
        """Return a frame's pixels, composited over black if the background is translucent and the format is opaque."""
        pixels = frame.pixels
        if self.spec.alpha or self.player.settings.background[3] == 1:
            return pixels
        flat = ((pixels * pixels[..., 3:].astype(np.uint16) + 127) // 255).astype(np.uint8)
        flat[..., 3] = 255
        return flat

    @abstractmethod
    def capture(self, frame: Frame) -> Picture:
        """Return what the encoder needs from a frame. Only this method runs on the thread that draws."""

    @abstractmethod
    def encode(self, pictures: Iterable[Picture]) -> Iterator[bytes]: ...

    @abstractmethod
    def join(self, segments: Iterable[bytes], output: StagedOutput) -> None: ...

    def tune(self, look_ahead: Callable[[range], Iterable[Frame]]) -> None:
        """Adapt `spec` to the piece before anything is encoded. `look_ahead` plays some of its first frames."""
        return

    def write(self, pictures: Iterable[Picture], output: StagedOutput) -> None:
        """Encode and join in one process."""
        self.join(self.encode(pictures), output)


class StillWriter(Writer[Picture]):
    """A format in which each segment is a file of its own."""

    def join(self, segments: Iterable[bytes], output: StagedOutput) -> None:
        for frame, segment in zip(self.spec.frames, segments, strict=True):
            output.staged(frame).write_bytes(segment)
