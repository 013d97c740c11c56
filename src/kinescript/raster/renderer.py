"""Turns one display list after another into frames."""

from collections.abc import Sequence
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from kinescript.diagnostics import Fault
from kinescript.limits import Limits
from kinescript.raster.brushes import NOTHING, Premultiplied
from kinescript.raster.buffers import Output, Outputs, Surface
from kinescript.raster.history import covers_canvas, needs_history
from kinescript.raster.layout import TILE, tiles_in
from kinescript.raster.passes import Passes, Workshop
from kinescript.raster.planner import TooMuchCoverage
from kinescript.raster.stores import Kept, Store
from kinescript.raster.tracking import FEW_ROWS, Tracking
from kinescript.scene.display_list import DisplayList
from kinescript.threads import core_count


class Renderer:
    """Draws at one size. It remembers the kept canvas and layers' trails, and any thread may use it.

    `background` is straight sRGB, behind the picture; with None the picture stays transparent.
    `dt` is always the time since the last frame, in seconds.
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
        self._backdrop = _premultiplied(background) if background else NOTHING
        self._keep = keep
        self._coverage_limit = coverage_limit
        self._allowance = float(min(coverage_limit, 1 << 63) * tiles_in(width) * tiles_in(height) * TILE**2)
        self._workshop = Workshop(width, height, threads or core_count())
        self._outputs = Outputs(width, height)
        self._tracking = Tracking()
        self._kept = Kept()
        self._lock = Lock()

    def draw(self, scene: DisplayList, dt: float = 0.0) -> NDArray[np.uint8]:
        """The next frame: (height, width, 4) straight RGBA, read-only, and valid for as long as it is held."""
        with self._lock:
            output = self._outputs.take()
            self._render(scene, dt, self._kept, output)
            if output.is_comparable and len(scene.rows) > FEW_ROWS:
                self._tracking.note(self._workshop.brushes.spared)
            return output.lend()

    def draw_mean(self, scenes: Sequence[DisplayList], dt: float = 0.0) -> NDArray[np.uint8]:
        """The next frame, as the average of several moments of it. Only the first leaves its mark on later frames."""
        with self._lock:
            total = np.zeros((4, self._height, self._width), np.float32)
            moment = np.empty_like(total)
            for index in reversed(range(len(scenes))):
                self._render(scenes[index], dt, self._kept.copy() if index else self._kept, moment)
                total += moment
            total /= len(scenes)
            output = self._outputs.take()
            self._workshop.brushes.pack(total, output)
            return output.lend()

    def advance(self, scene: DisplayList, dt: float = 0.0) -> None:
        """As `draw`, for a frame that nobody will see."""
        with self._lock:
            if scene.scramble or needs_history(scene) or (self._keep and not covers_canvas(scene)):
                self._render(scene, dt, self._kept, None)
            else:
                self._kept = Kept(scene if self._keep else None)

    def snapshot(self) -> Kept:
        """What `restore` needs. Only its `nbytes` is anyone else's business."""
        with self._lock:
            return self._kept.copy()

    def restore(self, snapshot: Kept | None) -> None:
        """Go back to a snapshot, or with None to the very start."""
        with self._lock:
            self._kept = snapshot.copy() if snapshot else Kept()

    def _render(self, scene: DisplayList, dt: float, kept: Kept, target: Output | Surface | None) -> None:
        """Draw a scene, and bring `kept` up to date."""
        try:
            afresh = not self._keep or covers_canvas(scene)
            if not afresh:
                self._realise(kept)
            passes = Passes(self._workshop, scene, self._allowance, kept.trails, dt)
            is_direct = isinstance(target, Output) and afresh
            plan = passes.plan(self._matrix, tracked=is_direct and self._tracking.is_due(len(scene.rows)))
            kept.trails = passes.trails
            if self._keep and afresh:  # A scene with trails could not be drawn again, so its pixels are stored.
                stored = kept.canvas if isinstance(kept.canvas, Store) else None
                kept.canvas = (stored or Store(self._width, self._height)) if kept.trails else scene
            store = kept.canvas.address if isinstance(kept.canvas, Store) else None

            if scene.scramble:
                kept.feedback = passes.paint_scrambled(plan, target, self._matrix, self._backdrop, store, kept.feedback)
                return
            kept.feedback = None
            if plan.effects and target is not None:
                passes.paint_with_effects(plan, target, self._matrix, self._backdrop, store)
            elif store or target is not None:
                self._workshop.brushes.paint(plan, target, self._backdrop, store)
        except TooMuchCoverage:
            raise Fault(
                f"this frame's shapes cover more than {self._coverage_limit:,} times the canvas",
                "draw fewer or smaller shapes, or raise the limit with `--max-coverage`",
            ) from None

    def _realise(self, kept: Kept) -> None:
        """Make the kept canvas pixels, ready to be drawn over."""
        if not isinstance(kept.canvas, Store):
            store = Store(self._width, self._height)
            if kept.canvas:
                passes = Passes(self._workshop, kept.canvas, float("inf"), {}, 0.0)
                self._workshop.brushes.paint(passes.plan(self._matrix), None, store=store.address)
            kept.canvas = store


def _premultiplied(color: tuple[float, float, float, float]) -> Premultiplied:
    red, green, blue, alpha = (min(max(channel, 0.0), 1.0) for channel in color)
    return red * alpha, green * alpha, blue * alpha, alpha
