"""What one export is to hold, once the options and the script's canvas have been resolved."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias

from kinescript.media.audio.clips import Mix

Quality: TypeAlias = Literal["low", "medium", "high"]


@dataclass(frozen=True)
class OutputSpec:
    """The frames that go into one output, and how they are to be encoded."""

    frames: range
    fps: Fraction
    duration: Fraction
    """The seconds that were asked for. The frames fill them to within half a frame."""
    width: int
    height: int
    alpha: bool
    quality: Quality
    mix: Mix
    threads: int
    rasterize: bool = False
    """Whether images may stand in for what Lottie cannot hold."""
    fast_coding: bool = False
    """Whether H.264 does without CABAC and B-frames. Chunks can be joined only if they all agree on this."""

    @property
    def interval(self) -> tuple[float, float]:
        """The times in the piece at which the output starts and ends."""
        return float(self.frames.start / self.fps), float(self.frames.stop / self.fps)

    def delays(self, ticks_per_second: int, shortest: int) -> Iterator[int]:
        """Yield each frame's duration in whole ticks. End times are rounded, not durations, so no error builds up."""
        count = len(self.frames)
        shown = 0
        for ended in range(1, count + 1):
            moment = self.duration if ended == count else ended / self.fps
            delay = max(shortest, int(moment * ticks_per_second + Fraction(1, 2)) - shown)
            shown += delay
            yield delay
