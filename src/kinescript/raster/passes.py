"""Draws one scene: plans it, and first draws each layer and shadow in a pass of its own."""

from collections import Counter
from math import ceil, hypot, isfinite, sqrt

import numpy as np
from numpy.typing import NDArray

from kinescript.raster import effects
from kinescript.raster.assets import Assets, GlyphCache
from kinescript.raster.brushes import Brushes, Premultiplied
from kinescript.raster.buffers import Output, Surface, Surfaces
from kinescript.raster.chain import Chain, Scratch, sheet_size
from kinescript.raster.crew import Crew
from kinescript.raster.effect_layout import Haze, Sheet, Tint, Trail
from kinescript.raster.effects import blur
from kinescript.raster.history import HALF_LIFE
from kinescript.raster.layout import TILE, Matrix, Offscreen
from kinescript.raster.placeholders import Paint, show, show_store
from kinescript.raster.planner import Planner, Stretch, TooMuchCoverage, Transform
from kinescript.raster.stores import Feedback, Store, TrailKey
from kinescript.raster.windows import Window, area, grown, intersection, on_tiles, shifted, window_of
from kinescript.scene import rows
from kinescript.scene.display_list import DisplayList
from kinescript.scene.resources import Path

WIDEST_MARGIN = 1024
"""What lies farther than this outside the canvas casts no shadow or blur into it."""
SIGMAS = 3
"""How far a Gaussian reaches."""
FARTHEST = 1 << 24
"""A shadow that is moved this far is out of sight."""
EFFECT_COST = 20
"""An effect takes about as long as covering its surface this many times."""


class Workshop:
    """What a renderer uses again for every scene."""

    def __init__(self, width: int, height: int, threads: int) -> None:
        self.width, self.height = width, height
        self._crew = Crew(threads)
        self.brushes = Brushes(self._crew)
        self.surfaces = Surfaces(width, height)
        self.scratch = Scratch()
        self.glyphs, self._no_glyphs = GlyphCache(self._rasterise), GlyphCache(self._rasterise)
        self._planners: list[Planner] = []
        self._stamper = Planner(Crew(1))

    def planner(self, depth: int) -> Planner:
        if depth == len(self._planners):
            self._planners.append(Planner(self._crew))
        return self._planners[depth]

    def _rasterise(self, path: Path, scale: float, x: float, y: float, width: int, height: int) -> NDArray[np.float32]:
        row = rows.pack_row(0, rows.PATH, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 1, 1, 1)
        assets = Assets(DisplayList(np.frombuffer(row, rows.ROW), np.empty(0), [path]), self._no_glyphs)
        matrix = (scale, 0.0, 0.0, scale, x, y)
        self._stamper.plan(assets, Stretch(0, 1, matrix, matrix, 0, width, height), float("inf"))
        surface = np.empty((4, height, width), np.float32)
        self.brushes.paint(self._stamper, surface)
        return surface[3, :, :]


class Passes:
    """The passes of one scene. All windows here are in the canvas's pixels."""

    def __init__(
        self, workshop: Workshop, scene: DisplayList, allowance: float, trails: dict[TrailKey, Store], dt: float
    ) -> None:
        self._workshop = workshop
        self._assets = Assets(scene, workshop.glyphs)
        self._rows = scene.rows
        self._allowance = allowance
        self._canvas = (0, 0, workshop.width, workshop.height)
        self._dt = dt
        self._earlier_trails = trails
        self._times_drawn: Counter[int] | None = None
        self.trails: dict[TrailKey, Store] = {}
        """Those of the layers that this scene has."""
        self._paints: list[Paint] = []
        """The plans' placeholders point at these."""
        workshop.surfaces.restart()

    def plan(self, matrix: Transform, tracked: bool = False) -> Planner:
        """The plan for the canvas, with every layer and shadow in it drawn."""
        stretch = Stretch(0, len(self._rows), matrix, matrix, 0, self._workshop.width, self._workshop.height, tracked)
        return self._plan(stretch, self._canvas, 0)[0]

    def paint_with_effects(
        self, plan: Planner, target: Output | Surface, matrix: Transform, backdrop: Premultiplied, store: int | None
    ) -> None:
        """Paint the plan for the canvas."""
        chain = Chain(self._workshop.brushes, self._workshop.scratch, plan, self._canvas, backdrop, store)
        self._add_effects(plan, chain, matrix)
        chain.sweep(target)

    def paint_scrambled(
        self,
        plan: Planner,
        target: Output | Surface | None,
        matrix: Transform,
        backdrop: Premultiplied,
        store: int | None,
        earlier: Feedback | None,
    ) -> Feedback:
        """As `paint_with_effects`, for a scene with a scramble. Backdrop and effects stay out of its history."""
        from kinescript.raster.effects.scramble import scramble

        assert self._assets.scene.scramble
        self._charge(area(self._canvas) * EFFECT_COST)
        chain = Chain(self._workshop.brushes, self._workshop.scratch, plan, self._canvas, store=store)
        feedback = scramble(chain, self._assets.scene.scramble, earlier, self._dt, matrix[0])
        if target is not None:
            chain.lay_on(backdrop)
            self._add_effects(plan, chain, matrix)
        chain.sweep(target)
        return feedback

    def _add_effects(self, plan: Planner, chain: Chain, matrix: Transform) -> None:
        if plan.effects:
            self._charge(len(plan.effects) * area(chain.window) * EFFECT_COST)
            effects.apply(self._rows[plan.effects], chain, matrix, self._assets.scene.resources)

    def _charge(self, pixels: float) -> None:
        self._allowance -= pixels
        if self._allowance < 0:
            raise TooMuchCoverage

    def _plan(self, stretch: Stretch, view: Window, depth: int) -> tuple[Planner, list[Window]]:
        """Also gives the bounds of the layers and shadows in the plan."""
        plan = self._workshop.planner(depth)
        self._allowance -= plan.plan(self._assets, stretch, self._allowance)
        shown = []
        for request in plan.offscreens:
            row = self._rows[request.request.row]
            draw = self._draw_layer if row["kind"] == rows.LAYER else self._draw_shadow
            shown += draw(request, row, view, depth + 1)
        if shown:
            plan.covered += sum(map(area, shown))  # Showing them may be worth more threads.
        return plan, shown

    def _plan_inside(
        self, request: Offscreen, outer: Window, view: Window, depth: int
    ) -> tuple[Planner, Window | None]:
        """Plan an offscreen's rows within `view`. Also gives the bounds of what they draw."""
        dx, dy = outer[0] - view[0], outer[1] - view[1]
        stretch = Stretch(
            request.request.row + 1,
            request.request.key,
            _moved(request.matrix, dx, dy),
            _moved(request.home, dx, dy),
            request.blend,
            view[2] - view[0],
            view[3] - view[1],
        )
        plan, shown = self._plan(stretch, view, depth)
        for share in plan.shares:
            extent = share.extent
            if extent.left < extent.right:
                shown.append(shifted(window_of(extent), view[0], view[1]))
        if not shown:
            return plan, None
        lefts, tops, rights, bottoms = zip(*shown, strict=True)
        return plan, intersection((min(lefts), min(tops), max(rights), max(bottoms)), view)

    def _chain(self, plan: Planner, view: Window, wanted: Window) -> Chain:
        """For a plan within `view`. Its window is counted from the view's corner."""
        window = shifted(intersection(on_tiles(wanted), view) or view, -view[0], -view[1])
        self._charge(area(window))
        return Chain(self._workshop.brushes, self._workshop.scratch, plan, window)

    def _keep(self, chain: Chain, window: Window) -> Sheet:
        return chain.keep(window, self._workshop.surfaces.take(sheet_size(window)))

    def _finish(self, chain: Chain) -> Paint:
        """Make the last sweep."""
        paint = chain.stages[-1][1] if chain.stages else None
        if isinstance(paint, Haze):
            blur.stop_short(chain, paint, self._workshop.surfaces.take(blur.narrow_size(paint)))
            return paint
        sheet = self._keep(chain, chain.window)
        chain.sweep()
        return sheet

    def _show(self, place: object, request: Offscreen, outer: Window, paint: Paint, x: int, y: int) -> list[Window]:
        """Show a finished pass whose view has its corner at (x, y) on the canvas. Gives its bounds."""
        self._paints.append(paint)
        bounds = show(place, paint, x - outer[0], y - outer[1], window_of(request.clip))
        return [shifted(bounds, outer[0], outer[1])] if bounds else []

    def _surroundings(self, request: Offscreen, outer: Window, margin: int) -> Window:
        """Where things must lie to have any effect, within `margin`, on the part of an offscreen that shows.

        It starts on one of the canvas's tiles, so all passes have the same tiles.
        """
        visible = shifted(window_of(request.clip), outer[0], outer[1])
        return on_tiles(intersection(grown(visible, margin), grown(self._canvas, WIDEST_MARGIN)) or (0, 0, 1, 1))

    def _draw_layer(self, request: Offscreen, row: np.void, outer: Window, depth: int) -> list[Window]:
        margin = self._reach(request)
        half_life = float(row["values"][HALF_LIFE])
        view = self._canvas if margin is None or half_life > 0 else self._surroundings(request, outer, margin)
        plan, bounds = self._plan_inside(request, outer, view, depth)
        if half_life > 0:
            trail, chain = self._trail(int(row["identity"])), self._chain(plan, view, view)
            chain.add("trails.extend", Trail(trail.address, 0.5 ** (self._dt / half_life)))
            if outer == view and not plan.effects:
                chain.sweep()
                if not request.content:
                    return []
                show_store(request.content, trail, window_of(request.clip))
                return [window_of(request.clip)]
            chain.add("tiles.lay_on_backdrop", Tint())  # Effects work on a copy.
        elif bounds and request.content:
            chain = self._chain(plan, view, view if margin is None else grown(bounds, margin))
        else:
            return []
        self._add_effects(plan, chain, _moved(request.matrix, outer[0] - view[0], outer[1] - view[1]))
        return self._show(request.content, request, outer, self._finish(chain), *view[:2])

    def _reach(self, request: Offscreen) -> int | None:
        """Of all the effects inside a layer: those of inner layers only make it more generous."""
        inside = self._rows[request.request.row : request.request.key]
        found = inside[inside["kind"] == rows.EFFECT]
        if not len(found):
            return 0
        return effects.reach(found, min(_stretch_of(request.matrix), WIDEST_MARGIN))

    def _trail(self, identity: int) -> Store:
        self._times_drawn = self._times_drawn or Counter()
        key = identity, self._times_drawn[identity]
        self._times_drawn[identity] += 1
        trail = self.trails[key] = self._earlier_trails.get(key) or Store(*self._canvas[2:])
        self._workshop.surfaces.spend(trail.memory.nbytes)
        return trail

    def _draw_shadow(self, request: Offscreen, row: np.void, outer: Window, depth: int) -> list[Window]:
        values, matrix = row["values"].tolist(), request.matrix
        x, y, softness = values[:3]
        dx, dy = matrix.a * x + matrix.c * y, matrix.b * x + matrix.d * y
        sigma = max(softness, 0.0) / 2 * sqrt(abs(matrix.a * matrix.d - matrix.b * matrix.c))
        color = [min(max(channel, 0.0), 1.0) for channel in values[rows.RED : rows.ALPHA + 1]]
        if not isfinite(dx + dy + sigma):
            dx = dy = sigma = color[3] = 0.0
        spread = ceil(min(SIGMAS * sigma, WIDEST_MARGIN))
        # Whole tiles of the offset move the finished shadow, and the blur takes on the rest.
        far_x, far_y = (round(min(max(offset, -FARTHEST), FARTHEST) / TILE) * TILE for offset in (dx, dy))
        near_x, near_y = (min(max(rest, -TILE), TILE) for rest in (dx - far_x, dy - far_y))
        spread += ceil(max(abs(near_x), abs(near_y)))
        view = self._surroundings(request, outer, spread + max(abs(far_x), abs(far_y)))
        plan, bounds = self._plan_inside(request, outer, view, depth)
        if not bounds or not request.content:
            return []
        chain = self._chain(plan, view, grown(bounds, spread) if color[3] else bounds)
        content = self._keep(chain, shifted(on_tiles(bounds), -view[0], -view[1]))
        shown = []
        if color[3]:
            red, green, blue, alpha = color
            blur.cast_shadow(chain, sigma, near_x, near_y, (red * alpha, green * alpha, blue * alpha, alpha))
            shown = self._show(request.shadow, request, outer, self._finish(chain), view[0] + far_x, view[1] + far_y)
        else:
            chain.sweep()
        return shown + self._show(request.content, request, outer, content, *view[:2])


def _moved(matrix: Matrix, dx: float, dy: float) -> Transform:
    return matrix.a, matrix.b, matrix.c, matrix.d, matrix.e + dx, matrix.f + dy


def _stretch_of(matrix: Matrix) -> float:
    scale = max(hypot(matrix.a, matrix.b), hypot(matrix.c, matrix.d))
    return scale if isfinite(scale) else 0.0
