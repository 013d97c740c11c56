"""Splits a scene into render passes: one for the canvas, and an offscreen one for each layer and shadow.

The coarse pass leaves a placeholder item for each LAYER or SHADOW, and skips what is inside. Those commands are then
drawn, recursively, to an offscreen surface, and the placeholder is pointed at it before its own pass is painted. A
pass's *view* is the window of the canvas that its pixels stand for.
"""

from collections import Counter
from math import ceil, hypot, isfinite, sqrt

import numpy as np
from numpy.typing import NDArray

from kinescript.paths.path import Path
from kinescript.raster import effects
from kinescript.raster.abi.binning import OffscreenRequest
from kinescript.raster.abi.filters import DownsampledBlur, OffscreenSurface, Rgba, Trail
from kinescript.raster.abi.geometry import TILE, Matrix
from kinescript.raster.assets import GlyphCache, SceneAssets
from kinescript.raster.buffers import FloatArray, FrameBuffer, SurfacePool
from kinescript.raster.chain import FilterChain, ScratchMemory, surface_size
from kinescript.raster.coarse import CoarseRasteriser, CommandRange, TooMuchCoverage, Transform
from kinescript.raster.effects import blur
from kinescript.raster.fine import TRANSPARENT, FineRasteriser, Premultiplied, premultiplied
from kinescript.raster.placeholders import Paint, show, show_retained
from kinescript.raster.pool import ThreadPool
from kinescript.raster.retained import TILE_BYTES, Feedback, TrailBands, TrailKey
from kinescript.raster.windows import Window, area, grown, intersection, on_tiles, shifted, window_of
from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList
from kinescript.scene.fields import Layer, Shadow

WIDEST_MARGIN = 1024
"""What lies farther than this outside the canvas casts no shadow or blur into it."""
SIGMAS = 3
"""A shadow's blur is taken to reach this many σ."""
FARTHEST = 1 << 24
"""A shadow that is offset by this many pixels is out of sight."""
EFFECT_COST = 20
"""An effect takes about as long as covering its surface this many times."""


class RenderContext:
    """The threads, memory and caches that a renderer reuses for every scene."""

    def __init__(self, width: int, height: int, threads: int) -> None:
        self.width, self.height = width, height
        self._pool = ThreadPool(threads)
        self.fine = FineRasteriser(self._pool)
        self.surfaces = SurfacePool(width, height)
        self.scratch = ScratchMemory()
        self.glyphs, self._no_glyphs = GlyphCache(self._rasterise), GlyphCache(self._rasterise)
        self._coarse_by_depth: list[CoarseRasteriser] = []
        self._glyph_coarse = CoarseRasteriser(ThreadPool(1))

    def coarse_at(self, depth: int) -> CoarseRasteriser:
        """Return the coarse rasteriser for a depth of nesting. An outer pass keeps its bins while inner ones run."""
        if depth == len(self._coarse_by_depth):
            self._coarse_by_depth.append(CoarseRasteriser(self._pool))
        return self._coarse_by_depth[depth]

    def _rasterise(self, path: Path, scale: float, x: float, y: float, width: int, height: int) -> NDArray[np.float32]:
        """Return the coverage of a glyph's outline."""
        command = commands.pack_command(0, commands.PATH, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 1, 1, 1)
        assets = SceneAssets(
            DisplayList(np.frombuffer(command, commands.COMMAND), np.empty(0), [path]), self._no_glyphs
        )
        matrix = (scale, 0.0, 0.0, scale, x, y)
        self._glyph_coarse.bin(assets, CommandRange(0, 1, matrix, matrix, 0, width, height), float("inf"))
        planar = np.empty((4, height, width), np.float32)
        self.fine.paint(self._glyph_coarse, planar)
        return planar[3, :, :]


class ScenePasses:
    """The passes of one scene. All windows here are in the canvas's pixels."""

    def __init__(
        self,
        context: RenderContext,
        scene: DisplayList,
        allowance: float,
        trails: dict[TrailKey, TrailBands],
        dt: float,
    ) -> None:
        self._context = context
        self._assets = SceneAssets(scene, context.glyphs)
        self._commands = scene.commands
        self._allowance = allowance
        self._canvas = (0, 0, context.width, context.height)
        self._dt = dt
        self._earlier_trails = trails
        self._times_drawn: Counter[int] | None = None
        self.trails: dict[TrailKey, TrailBands] = {}
        """The trails of the layers in this scene."""
        self._paints: list[Paint] = []
        """This keeps alive what the placeholders point at."""
        context.surfaces.restart()

    def bin(self, matrix: Transform, tracked: bool = False) -> CoarseRasteriser:
        """Bin the canvas's pass, and draw every layer and shadow in it."""
        command_range = CommandRange(
            0, len(self._commands), matrix, matrix, 0, self._context.width, self._context.height, tracked
        )
        return self._bin(command_range, self._canvas, 0)[0]

    def paint_with_effects(
        self,
        coarse: CoarseRasteriser,
        target: FrameBuffer | FloatArray,
        matrix: Transform,
        backdrop: Premultiplied,
        retained: int | None,
    ) -> None:
        """Paint the canvas's pass, and apply the frame's effects."""
        chain = FilterChain(self._context.fine, self._context.scratch, coarse, self._canvas, backdrop, retained)
        self._add_effects(coarse, chain, matrix)
        chain.sweep(target)

    def paint_scrambled(
        self,
        coarse: CoarseRasteriser,
        target: FrameBuffer | FloatArray | None,
        matrix: Transform,
        backdrop: Premultiplied,
        retained: int | None,
        earlier: Feedback | None,
    ) -> Feedback:
        """Paint the canvas's pass through a scramble. The backdrop and the effects stay out of its history."""
        from kinescript.raster.effects.scramble import scramble

        assert self._assets.scene.scramble
        self._charge(area(self._canvas) * EFFECT_COST)
        chain = FilterChain(self._context.fine, self._context.scratch, coarse, self._canvas, retained=retained)
        feedback = scramble(chain, self._assets.scene.scramble, earlier, self._dt, matrix[0])
        if target is not None:
            chain.add_backdrop(backdrop)
            self._add_effects(coarse, chain, matrix)
        chain.sweep(target)
        return feedback

    def _add_effects(self, coarse: CoarseRasteriser, chain: FilterChain, matrix: Transform) -> None:
        if coarse.effects:
            self._charge(len(coarse.effects) * area(chain.window) * EFFECT_COST)
            effects.apply(self._commands[coarse.effects], chain, matrix, self._assets.scene.resources)

    def _charge(self, pixels: float) -> None:
        self._allowance -= pixels
        if self._allowance < 0:
            raise TooMuchCoverage

    def _bin(self, command_range: CommandRange, view: Window, depth: int) -> tuple[CoarseRasteriser, list[Window]]:
        """Bin some commands and draw their layers and shadows. Also returns the bounds of those."""
        coarse = self._context.coarse_at(depth)
        self._allowance -= coarse.bin(self._assets, command_range, self._allowance)
        shown = []
        for request in coarse.offscreens:
            command = self._commands[request.request.command]
            draw = self._draw_layer if command["kind"] == commands.LAYER else self._draw_shadow
            shown += draw(request, command, view, depth + 1)
        if shown:
            coarse.covered += sum(map(area, shown))  # Showing them may be worth more threads.
        return coarse, shown

    def _bin_offscreen(
        self, request: OffscreenRequest, outer: Window, view: Window, depth: int
    ) -> tuple[CoarseRasteriser, Window | None]:
        """Bin an offscreen pass within `view`. Also returns the bounds of all that it draws."""
        dx, dy = outer[0] - view[0], outer[1] - view[1]
        command_range = CommandRange(
            request.request.command + 1,
            request.request.key,
            _moved(request.matrix, dx, dy),
            _moved(request.base, dx, dy),
            request.blend,
            view[2] - view[0],
            view[3] - view[1],
        )
        coarse, shown = self._bin(command_range, view, depth)
        for state in coarse.states:
            extent = state.extent
            if extent.left < extent.right:
                shown.append(shifted(window_of(extent), view[0], view[1]))
        if not shown:
            return coarse, None
        lefts, tops, rights, bottoms = zip(*shown, strict=True)
        return coarse, intersection((min(lefts), min(tops), max(rights), max(bottoms)), view)

    def _chain(self, coarse: CoarseRasteriser, view: Window, wanted: Window) -> FilterChain:
        """Start a filter chain over the `wanted` part of a view. The chain's window is relative to the view."""
        window = shifted(intersection(on_tiles(wanted), view) or view, -view[0], -view[1])
        self._charge(area(window))
        return FilterChain(self._context.fine, self._context.scratch, coarse, window)

    def _keep(self, chain: FilterChain, window: Window) -> OffscreenSurface:
        return chain.keep(window, self._context.surfaces.take(surface_size(window)))

    def _finish(self, chain: FilterChain) -> Paint:
        """Run a chain's last sweep, and return the result for a placeholder to show."""
        paint = chain.stages[-1][1] if chain.stages else None
        if isinstance(paint, DownsampledBlur):
            blur.defer_upsampling(chain, paint, self._context.surfaces.take(blur.cell_columns_size(paint)))
            return paint
        surface = self._keep(chain, chain.window)
        chain.sweep()
        return surface

    def _show(
        self, place: object, request: OffscreenRequest, outer: Window, paint: Paint, x: int, y: int
    ) -> list[Window]:
        """Show a finished pass whose view has its corner at (x, y) on the canvas. Returns its visible bounds."""
        self._paints.append(paint)
        bounds = show(place, paint, x - outer[0], y - outer[1], window_of(request.clip))
        return [shifted(bounds, outer[0], outer[1])] if bounds else []

    def _surroundings(self, request: OffscreenRequest, outer: Window, margin: int) -> Window:
        """Return an offscreen pass's view: its visible part, and the `margin` from which effects can reach that.

        The view starts on one of the canvas's tiles, so that all passes have the same grid of tiles.
        """
        visible = shifted(window_of(request.clip), outer[0], outer[1])
        return on_tiles(intersection(grown(visible, margin), grown(self._canvas, WIDEST_MARGIN)) or (0, 0, 1, 1))

    def _draw_layer(self, request: OffscreenRequest, command: np.void, outer: Window, depth: int) -> list[Window]:
        margin = self._reach(request)
        half_life = float(command["values"][Layer.HALF_LIFE])
        view = self._canvas if margin is None or half_life > 0 else self._surroundings(request, outer, margin)
        coarse, bounds = self._bin_offscreen(request, outer, view, depth)
        if half_life > 0:
            trail, chain = self._trail(int(command["identity"]), bounds), self._chain(coarse, view, view)
            chain.add("trails.extend", Trail(trail.address, 0.5 ** (self._dt / half_life)))
            if outer == view and not coarse.effects:
                chain.sweep()
                if not request.content:
                    return []
                show_retained(request.content, trail, window_of(request.clip))
                return [window_of(request.clip)]
            chain.add("tiles.over_backdrop", Rgba())  # Effects work on a copy.
        elif bounds and request.content:
            chain = self._chain(coarse, view, view if margin is None else grown(bounds, margin))
        else:
            return []
        self._add_effects(coarse, chain, _moved(request.matrix, outer[0] - view[0], outer[1] - view[1]))
        return self._show(request.content, request, outer, self._finish(chain), *view[:2])

    def _reach(self, request: OffscreenRequest) -> int | None:
        """Return how far a layer's effects can spread it. Counting those of inner layers only errs on the safe side."""
        inside = self._commands[request.request.command : request.request.key]
        found = inside[inside["kind"] == commands.EFFECT]
        if not len(found):
            return 0
        return effects.reach(found, min(_scale_of(request.matrix), WIDEST_MARGIN))

    def _trail(self, identity: int, bounds: Window | None) -> TrailBands:
        self._times_drawn = self._times_drawn or Counter()
        key = identity, self._times_drawn[identity]
        self._times_drawn[identity] += 1
        earlier = self._earlier_trails.get(key)
        trail = self.trails[key] = earlier.pruned() if earlier else TrailBands(*self._canvas[2:])
        added = area(on_tiles(bounds)) * TILE_BYTES // TILE**2 if bounds else 0
        self._context.surfaces.spend(min(trail.nbytes + added, trail.memory.nbytes))
        return trail

    def _draw_shadow(self, request: OffscreenRequest, command: np.void, outer: Window, depth: int) -> list[Window]:
        values, matrix = command["values"].tolist(), request.matrix
        x, y, softness = values[: len(Shadow)]
        dx, dy = matrix.a * x + matrix.c * y, matrix.b * x + matrix.d * y
        sigma = max(softness, 0.0) / 2 * sqrt(abs(matrix.a * matrix.d - matrix.b * matrix.c))
        color = premultiplied(*values[commands.RED : commands.ALPHA + 1])
        if not isfinite(dx + dy + sigma):
            dx, dy, sigma, color = 0.0, 0.0, 0.0, TRANSPARENT
        margin = ceil(min(SIGMAS * sigma, WIDEST_MARGIN))
        # Whole tiles of the offset move the finished shadow, and the blur takes on the rest.
        far_x, far_y = (round(min(max(offset, -FARTHEST), FARTHEST) / TILE) * TILE for offset in (dx, dy))
        near_x, near_y = (min(max(rest, -TILE), TILE) for rest in (dx - far_x, dy - far_y))
        margin += ceil(max(abs(near_x), abs(near_y)))
        view = self._surroundings(request, outer, margin + max(abs(far_x), abs(far_y)))
        coarse, bounds = self._bin_offscreen(request, outer, view, depth)
        if not bounds or not request.content:
            return []
        chain = self._chain(coarse, view, grown(bounds, margin) if color[3] else bounds)
        content = self._keep(chain, shifted(on_tiles(bounds), -view[0], -view[1]))
        shown = []
        if color[3]:
            blur.cast_shadow(chain, sigma, near_x, near_y, color)
            shown = self._show(request.shadow, request, outer, self._finish(chain), view[0] + far_x, view[1] + far_y)
        else:
            chain.sweep()
        return shown + self._show(request.content, request, outer, content, *view[:2])


def _moved(matrix: Matrix, dx: float, dy: float) -> Transform:
    return matrix.a, matrix.b, matrix.c, matrix.d, matrix.e + dx, matrix.f + dy


def _scale_of(matrix: Matrix) -> float:
    scale = max(hypot(matrix.a, matrix.b), hypot(matrix.c, matrix.d))
    return scale if isfinite(scale) else 0.0
