"""The stage of chromatic aberration, which reads red and blue from displaced positions."""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.filters import ALPHA_CHANNEL, RGBA, Aberration
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.structs import LANES, Floats, Pointer
from kinescript.raster.kernels.core.tiles import fill_of, mark_materialised
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import floor, maximum, minimum, splat
from kinescript.raster.kernels.dsl.pointers import as_f32, as_floats
from kinescript.raster.kernels.filters.maths import lerp
from kinescript.raster.kernels.filters.surfaces import common_color, read_part
from kinescript.raster.kernels.filters.tiles import make_flat, tiles_of

RED, GREEN, BLUE = range(3)


@native
def read_columns(
    aberration: Aberration, channel: int, left: int, right: int, top: int, out: Pointer[Floats], step: int
) -> None:
    """Read one channel of some columns from one band of the picture, to vectors that are `step` apart."""
    x = left
    while x < right:
        stop, start = minimum((x & -TILE) + TILE, right), out + (x - left) * step
        read_part(aberration.picture, aberration.outside, x, top, channel, x & (TILE - 1), stop - x, start, step)
        x = stop


@native
def read_moved(
    band: Band, aberration: Aberration, channel: int, way: int, left: int, out: Pointer[Floats], step: int
) -> None:
    """Read one channel of a tile, bilinearly, displaced as red is if `way` is -1, or as blue is if it is 1."""
    x, y = left + way * aberration.x, band.top + way * aberration.y
    column, row, pairs = int(floor(x)), int(floor(y)), band.workspace
    across, down = splat(x - column), splat(y - row)
    read_columns(aberration, channel, column, column + TILE + 1, row & -TILE, pairs, 2)
    if y == row & -TILE:
        for place in range(TILE):
            out[place * step] = lerp(pairs[2 * place], pairs[2 * place + 2], across)
        return
    # Each column is followed by the same column of the band below, so an unaligned load shifts it up.
    read_columns(aberration, channel, column, column + TILE + 1, (row & -TILE) + TILE, pairs + 1, 2)
    before = splat(0.0)
    for place in range(TILE + 1):
        start = as_f32(pairs) + (2 * LANES * place + (row & (TILE - 1)))
        value = lerp(as_floats(start)[0], as_floats(start + 1)[0], down)
        if place:
            out[(place - 1) * step] = lerp(before, value, across)
        before = value


@inlined
def widen_alpha(band: Band, aberration: Aberration, left: int) -> None:
    """Set a tile's alpha to the greatest of those at the three channels' sources."""
    columns = band.levels[0].columns + left
    read_columns(aberration, ALPHA_CHANNEL, left, left + TILE, band.top, as_floats(columns) + ALPHA_CHANNEL, RGBA)
    for way in range(-1, 2, 2):
        read_moved(band, aberration, ALPHA_CHANNEL, way, left, band.scratch, 1)
        for x in range(TILE):
            columns[x].alpha = maximum(columns[x].alpha, band.scratch[x])


@native
def separate(band: Band, aberration: Aberration) -> None:
    level, surface, top = band.levels[0], aberration.picture, band.top
    dx, dy = -int(floor(-abs(aberration.x))), -int(floor(-abs(aberration.y)))
    level.opaque = aberration.opaque
    first, end = tiles_of(surface.window)
    for tile in range(first, end):
        left = tile * TILE
        right, bottom = left + TILE - 1, top + TILE - 1
        color = common_color(surface, aberration.outside, left - dx, top - dy, right + dx, bottom + dy)
        if color:
            make_flat(level, tile, color.channels)
            continue
        out = as_floats(level.columns + left)
        read_moved(band, aberration, RED, -1, left, out + RED, RGBA)
        read_columns(aberration, GREEN, left, left + TILE, top, out + GREEN, RGBA)
        read_moved(band, aberration, BLUE, 1, left, out + BLUE, RGBA)
        if not aberration.opaque:
            widen_alpha(band, aberration, left)
        mark_materialised(fill_of(level, tile))
