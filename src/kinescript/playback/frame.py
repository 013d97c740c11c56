"""`Frame`, the result of playing one frame."""

from collections.abc import Callable
from functools import cached_property

from kinescript.playback.painter import Pixels
from kinescript.runtime.engine import FrameOutput
from kinescript.scene.display_list import DisplayList


class Frame:
    """One frame of a sketch. It stays valid whatever the player does next."""

    def __init__(self, index: int, time: float, output: FrameOutput, draw: Callable[[], Pixels] | None) -> None:
        self.index = index
        self.time = time
        """The time in seconds: exactly `index / fps`."""
        self.shown: list[str] = output.shown
        """The strings that `show` printed."""
        self.sounds = output.sounds
        """The clips that handlers and timers have started since the frame before."""
        self.held_sounds = output.held_sounds
        """The clips of the videos in this frame. Each is heard only while frames go on holding it."""
        self.display_list: DisplayList = output.display_lists[0]
        self.samples = output.display_lists
        """The frame's display list, followed by those that motion blur averages with it."""
        self._draw = draw

    @cached_property
    def pixels(self) -> Pixels:
        """The picture, as an array of shape (height, width, 4): sRGB, RGBA, with straight alpha."""
        if self._draw is None:
            raise ValueError("this player was made with `pixels=False`")
        return self._draw()

    def __repr__(self) -> str:
        return f"<Frame {self.index} at {self.time:.3f} s>"

    def _repr_png_(self) -> bytes | None:
        from kinescript.media.images.encode import encode_png

        return None if self._draw is None else encode_png(self.pixels)
