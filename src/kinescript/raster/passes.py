"""Draws one scene: plans it, and first draws each layer and shadow in a pass of its own."""

from collections import Counter
from dataclasses import dataclass
from math import ceil, floor, hypot, isfinite, sqrt

import numpy as np
from numpy.typing import NDArray

from kinescript.raster import routines
from kinescript.raster.assets import Assets, GlyphCache
from kinescript.raster.brushes import NOTHING, Brushes, Premultiplied, Window
from kinescript.raster.buffers import Surface, Surfaces
from kinescript.raster.crew import Crew
from kinescript.raster.history import HALF_LIFE
from kinescript.raster.layout import SHADE_STORE, TILE, Bounds, Matrix, Offscreen, Placeholder, tiles_in
from kinescript.raster.planner import Planner, Stretch, TooMuchCoverage, Transform
from kinescript.raster.stores import Store, TrailKey
from kinescript.raster.structs import address, location
from kinescript.scene import rows
from kinescript.scene.display_list import DisplayList
from kinescript.scene.resources import Path

WIDEST_MARGIN = 1024
"""What lies farther than this outside the canvas casts no shadow or blur into it."""
SIGMAS = 3
"""How far a Gaussian reaches."""
EFFECT_COST = 20
"""An effect takes about as long as covering its surface this many times."""


class Workshop:
    """What a renderer uses again for every scene."""

    def __init__(self, width: int, height: int, threads: int) -> None:
        self.width, self.height, self.threads = width, height, threads
        self._crew = Crew(threads)
        self.brushes = Brushes(self._crew)
        self.surfaces = Surfaces(width, height)
        self.glyphs = GlyphCache(self._rasterise)
        self._planners: list[Planner] = []
        self._stamper = Planner(Crew(1))

    def planner(self, depth: int) -> Planner:
        if depth == len(self._planners):
            self._planners.append(Planner(self._crew))
        return self._planners[depth]

    def _rasterise(self, path: Path, scale: float, x: float, y: float, width: int, height: int) -> NDArray[np.float32]:
        row = rows.pack_row(0, rows.PATH, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 1, 1, 1)
        assets = Assets(DisplayList(np.frombuffer(row, rows.ROW), np.empty(0), [path]), GlyphCache(self._rasterise))
        matrix = (scale, 0.0, 0.0, scale, x, y)
        self._stamper.plan(assets, Stretch(0, 1, matrix, matrix, 0, width, height), float("inf"))
        surface = np.empty((4, height, width), np.float32)
        self.brushes.paint(self._stamper, surface)
        return surface[3, :, :]


@dataclass(slots=True)
class _Drawn:
    """A finished pass, and where its top left corner is on the canvas."""

    surface: Surface
    x: int
    y: int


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
        workshop.surfaces.restart()

    def plan(self, matrix: Transform, tracked: bool = False) -> Planner:
        """The plan for the canvas, with every surface in it drawn."""
        stretch = Stretch(0, len(self._rows), matrix, matrix, 0, self._workshop.width, self._workshop.height, tracked)
        return self._plan(stretch, self._canvas, 0)[0]

    def apply_effects(
        self, plan: Planner, surface: Surface, matrix: Transform, backdrop: Premultiplied = NOTHING
    ) -> None:
        if plan.effects:
            from kinescript.raster import effects

            self._charge(len(plan.effects) * surface[0].size * EFFECT_COST)
            effects.apply(self._rows[plan.effects], surface, matrix, self._workshop.threads, backdrop)

    def _charge(self, pixels: float) -> None:
        self._allowance -= pixels
        if self._allowance < 0:
            raise TooMuchCoverage

    def _plan(self, stretch: Stretch, view: Window, depth: int) -> tuple[Planner, list[Window]]:
        """Also gives the bounds of the surfaces in the plan."""
        plan = self._workshop.planner(depth)
        self._allowance -= plan.plan(self._assets, stretch, self._allowance)
        shown = []
        for request in plan.offscreens:
            row = self._rows[request.request.row]
            draw = self._draw_layer if row["kind"] == rows.LAYER else self._draw_shadow
            shown += draw(request, row, view, depth + 1)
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
                shown.append(_shifted(_window(extent), view[0], view[1]))
        if not shown:
            return plan, None
        lefts, tops, rights, bottoms = zip(*shown, strict=True)
        return plan, _intersection((min(lefts), min(tops), max(rights), max(bottoms)), view)

    def _paint(
        self, plan: Planner, view: Window, wanted: Window, trail: Store | None = None, fade: float = 1.0
    ) -> _Drawn:
        left, top, right, bottom = _shifted(wanted, -view[0], -view[1])
        left, top = left & -TILE, top & -TILE
        surface = self._workshop.surfaces.take(4, bottom - top, right - left)
        self._charge(surface[0].size)
        window = (left, top, right, bottom)
        self._workshop.brushes.paint(plan, surface, store=trail.address if trail else None, fade=fade, window=window)
        return _Drawn(surface, left + view[0], top + view[1])

    def _surroundings(self, request: Offscreen, outer: Window, margin: int) -> Window:
        """Where things must lie to have any effect, within `margin`, on the part of an offscreen that shows."""
        visible = _shifted(_window(request.clip), outer[0], outer[1])
        return _intersection(_grown(visible, margin), _grown(self._canvas, WIDEST_MARGIN)) or (0, 0, 1, 1)

    def _draw_layer(self, request: Offscreen, row: np.void, outer: Window, depth: int) -> list[Window]:
        margin = self._reach(request)
        half_life = float(row["values"][HALF_LIFE])
        view = self._canvas if margin is None or half_life > 0 else self._surroundings(request, outer, margin)
        plan, bounds = self._plan_inside(request, outer, view, depth)
        if half_life > 0:
            trail, fade = self._trail(int(row["identity"])), 0.5 ** (self._dt / half_life)
            if outer == view and not plan.effects:
                self._charge(view[2] * view[3])
                self._workshop.brushes.paint(plan, None, store=trail.address, fade=fade)
                return _show_store(request, outer, trail)
            drawn = self._paint(plan, view, view, trail, fade)
        elif bounds and request.content:
            drawn = self._paint(
                plan, view, view if margin is None else _intersection(_grown(bounds, margin), view) or view
            )
        else:
            return []
        self.apply_effects(plan, drawn.surface, _moved(request.matrix, outer[0] - drawn.x, outer[1] - drawn.y))
        return _show(request.content, request, outer, drawn.surface, drawn.x, drawn.y)

    def _reach(self, request: Offscreen) -> int | None:
        """Of all the effects inside a layer: those of inner layers only make it more generous."""
        inside = self._rows[request.request.row : request.request.key]
        found = inside[inside["kind"] == rows.EFFECT]
        if not len(found):
            return 0
        from kinescript.raster import effects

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
        x, y, blur = values[:3]
        dx, dy = matrix.a * x + matrix.c * y, matrix.b * x + matrix.d * y
        sigma = max(blur, 0.0) / 2 * sqrt(abs(matrix.a * matrix.d - matrix.b * matrix.c))
        color = [min(max(channel, 0.0), 1.0) for channel in values[rows.RED : rows.ALPHA + 1]]
        if not isfinite(dx + dy + sigma):
            dx = dy = sigma = color[3] = 0.0
        spread = ceil(min(SIGMAS * sigma, WIDEST_MARGIN))
        view = self._surroundings(request, outer, spread + ceil(max(abs(dx), abs(dy))))
        plan, bounds = self._plan_inside(request, outer, view, depth)
        if not bounds or not request.content:
            return []
        drawn = self._paint(plan, view, bounds)
        shown = _show(request.content, request, outer, drawn.surface, drawn.x, drawn.y)
        if color[3]:
            silhouette = self._blurred(drawn.surface[3], spread, sigma)
            shown += _show(
                request.shadow, request, outer, silhouette, drawn.x - spread + dx, drawn.y - spread + dy, color
            )
        return shown

    def _blurred(self, alpha: Surface, margin: int, sigma: float) -> Surface:
        from kinescript.raster.effects.blur import gaussian

        height, width = alpha.shape
        plane = self._workshop.surfaces.take(1, height + 2 * margin, width + 2 * margin)
        self._charge(plane.size)
        plane.fill(0)
        plane[0, margin : margin + height, margin : margin + width] = alpha
        return gaussian(plane, sigma, self._workshop.threads)


def _show(
    place: object,
    request: Offscreen,
    outer: Window,
    surface: Surface,
    x: float,
    y: float,
    color: list[float] | None = None,
) -> list[Window]:
    """Fill in a placeholder of the pass over `outer`, to show a surface at a place on the canvas. Gives its bounds."""
    planes, height, width = surface.shape
    x, y = x - outer[0], y - outer[1]
    bounds = _intersection((floor(x), floor(y), ceil(x) + width, ceil(y) + height), _window(request.clip))
    if not place or not bounds:
        return []
    holder = _fill_in(place, bounds, color)
    holder.item.paint = location(holder.paint)
    holder.paint = (address(surface), planes, width, height, x, y)  # type: ignore[assignment]
    return [_shifted(bounds, outer[0], outer[1])]


def _show_store(request: Offscreen, outer: Window, store: Store) -> list[Window]:
    """As `_show`, for stored bands that lie exactly over the pass's own."""
    if not request.content:
        return []
    routines.require(1 << SHADE_STORE)
    item = _fill_in(request.content, _window(request.clip), None).item
    item.shader, item.paint = SHADE_STORE, store.address
    return [_shifted(_window(request.clip), outer[0], outer[1])]


def _fill_in(place: object, bounds: Window, color: list[float] | None) -> Placeholder:
    holder = Placeholder.from_address(place)  # type: ignore[arg-type]
    item = holder.item
    item.bounds = bounds  # type: ignore[assignment]
    item.red, item.green, item.blue, item.alpha = color or (1.0, 1.0, 1.0, 1.0)
    holder.shape = (bounds[0], bounds[1] & -TILE, bounds[2], tiles_in(bounds[3]) * TILE)  # type: ignore[assignment]
    return holder


def _window(bounds: Bounds) -> Window:
    return bounds.left, bounds.top, bounds.right, bounds.bottom


def _moved(matrix: Matrix, dx: float, dy: float) -> Transform:
    return matrix.a, matrix.b, matrix.c, matrix.d, matrix.e + dx, matrix.f + dy


def _stretch_of(matrix: Matrix) -> float:
    scale = max(hypot(matrix.a, matrix.b), hypot(matrix.c, matrix.d))
    return scale if isfinite(scale) else 0.0


def _shifted(window: Window, dx: int, dy: int) -> Window:
    return window[0] + dx, window[1] + dy, window[2] + dx, window[3] + dy


def _grown(window: Window, margin: int) -> Window:
    return window[0] - margin, window[1] - margin, window[2] + margin, window[3] + margin


def _intersection(one: Window, other: Window) -> Window | None:
    left, top = max(one[0], other[0]), max(one[1], other[1])
    right, bottom = min(one[2], other[2]), min(one[3], other[3])
    return (left, top, right, bottom) if left < right and top < bottom else None
