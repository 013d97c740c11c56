"""Decides when a frame is drawn. One that depends on earlier pixels is drawn in its turn; any other, on demand."""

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
    """What the next frame is drawn over: the renderer's kept pixels, or a list that has not been drawn yet."""

    pixels: Any
    undrawn: DisplayList | None

    @property
    def nbytes(self) -> int:
        return (self.pixels.nbytes if self.pixels else 0) + (self.undrawn.rows.nbytes if self.undrawn else 0)


BLANK = History(None, None)


class Painter:
    def __init__(self, settings: Settings, threads: int | None, coverage_limit: int, program: Program) -> None:
        self.settings = settings
        self.program = program
        self._threads, self._coverage_limit = threads, coverage_limit
        self._has_history = False
        self._undrawn: DisplayList | None = None
        self._lock = Lock()

    def _renderer(self, keep: bool) -> "Renderer":
        from kinescript.raster.renderer import Renderer

        settings = self.settings
        backdrop = None if settings.transparent else settings.background
        size = settings.pixel_width, settings.pixel_height
        return Renderer(*size, settings.scale, backdrop, keep, self._threads, self._coverage_limit)

    @cached_property
    def _afresh(self) -> "Renderer":
        return self._renderer(keep=False)

    @cached_property
    def _in_turn(self) -> "Renderer":
        return self._renderer(self.settings.keep)

    @property
    def has_history(self) -> bool:
        """Whether the latest frame was drawn into kept pixels."""
        return self._has_history

    def stands_alone(self, scenes: list[DisplayList]) -> bool:
        if not self.program.traits.isdisjoint(("layer", "scramble")) and any(map(needs_history, scenes)):
            return False
        return not self.settings.keep or all(map(covers_canvas, scenes))

    def take(self, frame: int, scenes: list[DisplayList], wanted: bool) -> Callable[[], Pixels] | None:
        """Accept the next frame, and give the way to its pixels; perhaps None, if they are not `wanted`."""
        if self.stands_alone(scenes):
            self.restore(History(None, scenes[0] if self.settings.keep or scenes[0].scramble else None))
            return lambda: self._draw(self._afresh, frame, scenes)
        self._has_history = True
        if self._undrawn is not None:
            self._guarded(frame, self._in_turn.advance, self._undrawn)
            self._undrawn = None
        if not wanted:
            self._guarded(frame, self._in_turn.advance, scenes[0])
            return None
        pixels = self._draw(self._in_turn, frame, scenes)
        return lambda: pixels

    def _draw(self, renderer: "Renderer", frame: int, scenes: list[DisplayList]) -> Pixels:
        drawing = (renderer.draw, scenes[0]) if len(scenes) == 1 else (renderer.draw_mean, scenes)
        pixels: Pixels = self._guarded(frame, *drawing)
        return pixels

    def _guarded(self, frame: int, draw: Callable[..., Any], what: object) -> Any:
        try:
            with self._lock:
                return draw(what, self.settings.time_of(1))
        except Fault as fault:
            raise ScriptError(Span(self.program.source, 0, 0), fault.message, fault.hint, frame=frame) from None

    def snapshot(self) -> History:
        return History(self._in_turn.snapshot() if self._has_history else None, self._undrawn)

    def restore(self, history: History) -> None:
        if self._has_history or history.pixels:
            self._in_turn.restore(history.pixels)
        self._has_history, self._undrawn = history.pixels is not None, history.undrawn
