"""Decides when a frame is rasterised.

Most frames are self-contained: their pixels depend on their display list alone. They are drawn lazily, in any order, by
a renderer that keeps nothing. A frame with a trail, a scramble or a kept canvas depends on earlier pixels. It is drawn
at once, in order, by a second renderer, whose retained pixels go into checkpoints.
"""

from collections.abc import Callable
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinescript.base.diagnostics import Fault, ScriptError, Span
from kinescript.raster.history import covers_canvas, needs_history
from kinescript.runtime.program import Program
from kinescript.runtime.settings import Settings
from kinescript.scene.display_list import DisplayList

if TYPE_CHECKING:
    from kinescript.raster.renderer import Renderer

Pixels = NDArray[np.uint8]


class History(NamedTuple):
    """The earlier pixels that the next frame may depend on."""

    pixels: Any
    """The stateful renderer's snapshot, if it has drawn the latest frame."""
    undrawn: DisplayList | None
    """The latest frame's display list, if that was self-contained. It is drawn only if the next frame needs it."""

    @property
    def nbytes(self) -> int:
        return (self.pixels.nbytes if self.pixels else 0) + (self.undrawn.commands.nbytes if self.undrawn else 0)


BLANK = History(None, None)


class Painter:
    """Rasterises a session's frames. A frame comes as one display list, or with motion blur one for each sample."""

    def __init__(self, settings: Settings, threads: int | None, coverage_limit: int, program: Program) -> None:
        self.settings = settings
        self.program = program
        self._threads, self._coverage_limit = threads, coverage_limit
        self.has_history = False
        """Whether the latest frame was drawn by the stateful renderer."""
        self._undrawn: DisplayList | None = None
        self._lock = Lock()

    def _renderer(self, keep: bool) -> "Renderer":
        from kinescript.raster.renderer import Renderer

        settings = self.settings
        backdrop = None if settings.transparent else settings.background
        size = settings.pixel_width, settings.pixel_height
        return Renderer(*size, settings.scale, backdrop, keep, self._threads, self._coverage_limit)

    @cached_property
    def _stateless(self) -> "Renderer":
        return self._renderer(keep=False)

    @cached_property
    def _stateful(self) -> "Renderer":
        return self._renderer(self.settings.keep)

    @property
    def retains_pixels(self) -> bool:
        """Whether any frame may be drawn over earlier pixels."""
        return self.settings.keep or not self.program.traits.isdisjoint(("layer", "scramble"))

    def is_self_contained(self, lists: list[DisplayList]) -> bool:
        """Return whether a frame's pixels are independent of all earlier frames."""
        if self.retains_pixels and any(map(needs_history, lists)):
            return False
        return not self.settings.keep or all(map(covers_canvas, lists))

    def submit(self, frame: int, lists: list[DisplayList], wanted: bool) -> Callable[[], Pixels] | None:
        """Accept the next frame. Return a function that gives its pixels, or perhaps None if they are not `wanted`."""
        if self.is_self_contained(lists):
            self.restore(History(None, lists[0] if self.settings.keep or lists[0].scramble else None))
            return lambda: self._draw(self._stateless, frame, lists)
        self.has_history = True
        if self._undrawn is not None:
            self._render(frame, self._stateful.advance, self._undrawn)
            self._undrawn = None
        if not wanted:
            self._render(frame, self._stateful.advance, lists[0])
            return None
        pixels = self._draw(self._stateful, frame, lists)
        return lambda: pixels

    def _draw(self, renderer: "Renderer", frame: int, lists: list[DisplayList]) -> Pixels:
        drawing = (renderer.draw, lists[0]) if len(lists) == 1 else (renderer.draw_mean, lists)
        pixels: Pixels = self._render(frame, *drawing)
        return pixels

    def _render(self, frame: int, draw: Callable[..., Any], subject: object) -> Any:
        """Call a renderer's method under the lock, since frames may be drawn on any thread, and locate its faults."""
        try:
            with self._lock:
                return draw(subject, self.settings.time_of(1))
        except Fault as fault:
            raise ScriptError(Span(self.program.source, 0, 0), fault.message, fault.hint, frame=frame) from None

    def snapshot(self) -> History:
        return History(self._stateful.snapshot() if self.has_history else None, self._undrawn)

    def restore(self, history: History) -> None:
        if self.has_history or history.pixels:
            self._stateful.restore(history.pixels)
        self.has_history, self._undrawn = history.pixels is not None, history.undrawn
