"""Windows: rectangles of whole pixels, as Python's side of the rasteriser handles them."""

from kinescript.raster.abi.geometry import TILE, PixelBounds, tiles_in

Window = tuple[int, int, int, int]
"""The left, top, right and bottom. The last two are exclusive."""


def window_of(bounds: PixelBounds) -> Window:
    return bounds.left, bounds.top, bounds.right, bounds.bottom


def area(window: Window) -> int:
    return (window[2] - window[0]) * (window[3] - window[1])


def shifted(window: Window, dx: int, dy: int) -> Window:
    return window[0] + dx, window[1] + dy, window[2] + dx, window[3] + dy


def grown(window: Window, margin: int) -> Window:
    return window[0] - margin, window[1] - margin, window[2] + margin, window[3] + margin


def on_tiles(window: Window) -> Window:
    """Round a window outwards to whole tiles."""
    return window[0] & -TILE, window[1] & -TILE, tiles_in(window[2]) * TILE, tiles_in(window[3]) * TILE


def intersection(one: Window, other: Window) -> Window | None:
    left, top = max(one[0], other[0]), max(one[1], other[1])
    right, bottom = min(one[2], other[2]), min(one[3], other[3])
    return (left, top, right, bottom) if left < right and top < bottom else None
