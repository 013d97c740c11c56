"""Turns one display list after another into frames."""

from collections.abc import Sequence
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from kinescript.base.diagnostics import Fault
from kinescript.base.limits import Limits
from kinescript.machine.threads import core_count
from kinescript.raster.abi.geometry import TILE, tiles_in
from kinescript.raster.buffers import FloatArray, FrameBuffer, FrameBufferPool
from kinescript.raster.coarse import TooMuchCoverage
from kinescript.raster.damage import FEW_COMMANDS, DamagePolicy
from kinescript.raster.fine import TRANSPARENT, premultiplied
from kinescript.raster.history import covers_canvas, needs_history
from kinescript.raster.passes import RenderContext, ScenePasses
from kinescript.raster.retained import RetainedBands, RetainedState
from kinescript.scene.display_list import DisplayList


class Renderer:
    """Draws frames of one size. It remembers the kept canvas and layers' trails, and any thread may use it.

    `background` is straight sRGB and lies behind the picture; with None the picture stays transparent. In every method,
    `dt` is the time since the last frame, in seconds.
    """

    def __init__(
        self,
        width: int,
        height: int,
        scale: float = 1.0,
        background: tuple[float, float, float, float] | None = None,
        keep: bool = False,
        threads: int | None = None,
        coverage_limit: int = Limits().coverage,
    ) -> None:
        self._width, self._height = width, height
        self._matrix = (scale, 0.0, 0.0, scale, 0.0, 0.0)
        self._backdrop = premultiplied(*background) if background else TRANSPARENT
        self._keep = keep
        self._coverage_limit = coverage_limit
        self._allowance = float(min(coverage_limit, 1 << 63) * tiles_in(width) * tiles_in(height) * TILE**2)
        self._context = RenderContext(width, height, threads or core_count())
        self._outputs = FrameBufferPool(width, height)
        self._damage = DamagePolicy()
        self._kept = RetainedState()
        self._lock = Lock()

    def draw(self, scene: DisplayList, dt: float = 0.0) -> NDArray[np.uint8]:
        """Draw the next frame, as read-only (height, width, 4) straight RGBA that stays valid while it is held."""
        with self._lock:
            output = self._outputs.take()
            self._render(scene, dt, self._kept, output)
            if output.is_comparable and len(scene.commands) > FEW_COMMANDS:
                self._damage.note(self._context.fine.skipped)
            return output.lend()

    def draw_mean(self, scenes: Sequence[DisplayList], dt: float = 0.0) -> NDArray[np.uint8]:
        """Draw the next frame as the mean of several scenes, for motion blur. Only the first affects later frames."""
        with self._lock:
            total = np.zeros((4, self._height, self._width), np.float32)
            moment = np.empty_like(total)
            for index in reversed(range(len(scenes))):
                self._render(scenes[index], dt, self._kept.copy() if index else self._kept, moment)
                total += moment
            total /= len(scenes)
            output = self._outputs.take()
            self._context.fine.pack(total, output)
            return output.lend()

    def advance(self, scene: DisplayList, dt: float = 0.0) -> None:
        """Update the retained state as `draw` would, for a frame that nobody will see."""
        with self._lock:
            if scene.scramble or needs_history(scene) or (self._keep and not covers_canvas(scene)):
                self._render(scene, dt, self._kept, None)
            else:
                self._kept = RetainedState(scene if self._keep else None)

    def snapshot(self) -> RetainedState:
        """Return a copy of the retained state, for `restore`. Callers may read only its `nbytes`."""
        with self._lock:
            return self._kept.copy()

    def restore(self, snapshot: RetainedState | None) -> None:
        """Go back to a snapshot, or with None to the very start."""
        with self._lock:
            self._kept = snapshot.copy() if snapshot else RetainedState()

    def _render(
        self, scene: DisplayList, dt: float, kept: RetainedState, target: FrameBuffer | FloatArray | None
    ) -> None:
        """Draw a scene, and bring `kept` up to date."""
        try:
            afresh = not self._keep or covers_canvas(scene)
            if not afresh:
                self._materialise(kept)
            passes = ScenePasses(self._context, scene, self._allowance, kept.trails, dt)
            is_direct = isinstance(target, FrameBuffer) and afresh
            coarse = passes.bin(self._matrix, tracked=is_direct and self._damage.is_due(len(scene.commands)))
            kept.trails = passes.trails
            if self._keep and afresh:  # A scene with trails could not be drawn again, so its pixels are stored.
                stored = kept.canvas if isinstance(kept.canvas, RetainedBands) else None
                kept.canvas = (stored or RetainedBands(self._width, self._height)) if kept.trails else scene
            retained = kept.canvas.address if isinstance(kept.canvas, RetainedBands) else None

            if scene.scramble:
                kept.feedback = passes.paint_scrambled(
                    coarse, target, self._matrix, self._backdrop, retained, kept.feedback
                )
                return
            kept.feedback = None
            if coarse.effects and target is not None:
                passes.paint_with_effects(coarse, target, self._matrix, self._backdrop, retained)
            elif retained or target is not None:
                self._context.fine.paint(coarse, target, self._backdrop, retained)
        except TooMuchCoverage:
            raise Fault(
                f"this frame's shapes cover more than {self._coverage_limit:,} times the canvas",
                "draw fewer or smaller shapes, or raise the limit with `--max-coverage`",
            ) from None

    def _materialise(self, kept: RetainedState) -> None:
        """Paint a kept canvas that is still a display list, so that it can be drawn over."""
        if not isinstance(kept.canvas, RetainedBands):
            retained = RetainedBands(self._width, self._height)
            if kept.canvas:
                passes = ScenePasses(self._context, kept.canvas, float("inf"), {}, 0.0)
                self._context.fine.paint(passes.bin(self._matrix), None, retained=retained.address)
            kept.canvas = retained
