"""Fills in the draw items that stand for layers and shadows, once their offscreen passes are drawn."""

from kinescript.raster import routines
from kinescript.raster.abi.filters import DownsampledBlur, OffscreenSurface
from kinescript.raster.abi.geometry import TILE, tiles_in
from kinescript.raster.abi.items import Placeholder
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.memory import location
from kinescript.raster.retained import RetainedBands
from kinescript.raster.windows import Window, intersection, shifted, window_of

Paint = OffscreenSurface | DownsampledBlur


def show(place: object, paint: Paint, dx: int, dy: int, clip: Window) -> Window | None:
    """Offset a paint by whole tiles, and have the placeholder at the address `place` show it. Returns its bounds."""
    paint.window = window = shifted(window_of(paint.window), dx, dy)  # type: ignore[assignment]
    bounds = intersection(window, clip) if place else None
    if bounds:
        _fill_in(
            place,
            bounds,
            RoutineId.SHADE_BLUR if isinstance(paint, DownsampledBlur) else RoutineId.SHADE_SURFACE,
            location(paint),
        )
    return bounds


def show_retained(place: object, retained: RetainedBands, clip: Window) -> None:
    """Have a placeholder show retained bands, which must lie exactly over the pass's own."""
    _fill_in(place, clip, RoutineId.SHADE_RETAINED, retained.address)


def _fill_in(place: object, bounds: Window, shader: int, paint: int) -> None:
    routines.require(1 << shader)
    holder = Placeholder.from_address(place)  # type: ignore[arg-type]
    item = holder.item
    item.bounds, item.shader, item.paint = bounds, shader, paint  # type: ignore[assignment]
    item.alpha = 1.0
    holder.shape = (bounds[0], bounds[1] & -TILE, bounds[2], tiles_in(bounds[3]) * TILE)  # type: ignore[assignment]
