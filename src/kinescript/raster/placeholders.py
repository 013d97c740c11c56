"""Fills in the items that stand for layers and shadows in a plan, once their own passes are drawn."""

from kinescript.raster import routines
from kinescript.raster.effect_layout import Haze, Sheet
from kinescript.raster.layout import SHADE_HAZE, SHADE_SHEET, SHADE_STORE, TILE, Placeholder, tiles_in
from kinescript.raster.stores import Store
from kinescript.raster.structs import location
from kinescript.raster.windows import Window, intersection, shifted, window_of

Paint = Sheet | Haze


def show(place: object, paint: Paint, dx: int, dy: int, clip: Window) -> Window | None:
    """Move a paint by whole tiles, and have the placeholder at `place` show it. Gives its bounds."""
    paint.window = window = shifted(window_of(paint.window), dx, dy)  # type: ignore[assignment]
    bounds = intersection(window, clip) if place else None
    if bounds:
        _fill_in(place, bounds, SHADE_HAZE if isinstance(paint, Haze) else SHADE_SHEET, location(paint))
    return bounds


def show_store(place: object, store: Store, clip: Window) -> None:
    """As `show`, for stored bands that lie exactly over the pass's own."""
    _fill_in(place, clip, SHADE_STORE, store.address)


def _fill_in(place: object, bounds: Window, shader: int, paint: int) -> None:
    routines.require(1 << shader)
    holder = Placeholder.from_address(place)  # type: ignore[arg-type]
    item = holder.item
    item.bounds, item.shader, item.paint = bounds, shader, paint  # type: ignore[assignment]
    item.alpha = 1.0
    holder.shape = (bounds[0], bounds[1] & -TILE, bounds[2], tiles_in(bounds[3]) * TILE)  # type: ignore[assignment]
