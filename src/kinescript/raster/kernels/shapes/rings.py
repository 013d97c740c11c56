"""Covers small rings by the exact area of each pixel that lies in them.

That area is the difference of two discs', so it loses too much to rounding when they are large.
"""

from math import pi

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.structs import Floats
from kinescript.raster.kernels.core.spans import add_span, row_centres
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import minimum, saturate, splat, sqrt, where


@inlined
def slab(offset: Floats) -> Floats:
    """Return the area of a quadrant of the unit circle between an axis and a parallel line at this offset."""
    t = minimum(abs(offset), 1.0)
    # The arc cosine, by Abramowitz and Stegun's 4.4.46.
    tail = 0.0308918810 + t * (-0.0170881256 + t * (0.0066700901 - t * 0.0012624911))
    series = 1.5707963050 + t * (-0.2145988016 + t * (0.0889789874 + t * (-0.0501743046 + t * tail)))
    return (pi / 2 + sqrt(1.0 - t) * (t * sqrt(1.0 + t) - series)) * 0.5


@inlined
def corner(x: Floats, y: Floats, slab_x: Floats, slab_y: Floats) -> Floats:
    """Return the signed area of the unit circle within the rectangle from its centre to (x, y)."""
    box, cut = x * y, slab_x + slab_y - pi / 4
    return where(x * x + y * y <= 1.0, box, where(box < 0.0, 0.0 - cut, cut))


@native
def add_disc_area(band: Band, item: DrawItem, x: float, y: float, radius: float, sign: float) -> None:
    """Add to each pixel's coverage the fraction of it that a disc covers, times `sign`."""
    scale, left, coverage = 1 / radius, item.bounds.left, band.coverage
    down = row_centres(band, y)
    top, bottom = (down - 0.5) * scale, (down + 0.5) * scale
    slab_top, slab_bottom, before = slab(top), slab(bottom), splat(0.0)
    for edge in range(left, item.bounds.right + 1):
        across = splat((edge - x) * scale)
        slab_across = slab(across)
        so_far = corner(across, bottom, slab_across, slab_bottom) - corner(across, top, slab_across, slab_top)
        if edge > left:
            coverage[edge - 1] = saturate(coverage[edge - 1] + (so_far - before) * (sign * radius * radius))
        before = so_far


@inlined
def cover_small_ring(band: Band, item: DrawItem, x: float, y: float, radius: float, hole: float) -> None:
    left, right = item.bounds.left, item.bounds.right
    for column in range(left, right):
        band.coverage[column] = splat(0.0)
    add_disc_area(band, item, x, y, radius, 1.0)
    add_disc_area(band, item, x, y, hole, -1.0)
    add_span(band, left, right, False)
