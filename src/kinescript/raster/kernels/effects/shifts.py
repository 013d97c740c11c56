"""The stage of chromatic aberration."""

from kinescript.raster.band_layout import Band
from kinescript.raster.effect_layout import ALPHA_CHANNEL, RGBA, Fringes
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.effects.maths import between
from kinescript.raster.kernels.effects.sheets import common_tint, read_part
from kinescript.raster.kernels.effects.tiles import make_flat, tiles_of
from kinescript.raster.kernels.lanes import floor, greater, lesser, spread
from kinescript.raster.kernels.memory import as_f32, as_floats
from kinescript.raster.kernels.pixels import mark_settled, wash_of
from kinescript.raster.layout import TILE
from kinescript.raster.structs import LANES, Floats, Pointer

RED, GREEN, BLUE = range(3)


@native
def read_columns(
    fringes: Fringes, channel: int, left: int, right: int, top: int, out: Pointer[Floats], step: int
) -> None:
    """From one band of the picture, to vectors that are `step` apart."""
    x = left
    while x < right:
        stop, start = lesser((x & -TILE) + TILE, right), out + (x - left) * step
        read_part(fringes.picture, fringes.outside, x, top, channel, x & (TILE - 1), stop - x, start, step)
        x = stop


@native
def read_moved(
    band: Band, fringes: Fringes, channel: int, way: int, left: int, out: Pointer[Floats], step: int
) -> None:
    """One channel of a tile, from where red comes if `way` is -1, or blue if it is 1."""
    x, y = left + way * fringes.x, band.top + way * fringes.y
    column, row, pairs = int(floor(x)), int(floor(y)), band.workspace
    across, down = spread(x - column), spread(y - row)
    read_columns(fringes, channel, column, column + TILE + 1, row & -TILE, pairs, 2)
    if y == row & -TILE:
        for place in range(TILE):
            out[place * step] = between(pairs[2 * place], pairs[2 * place + 2], across)
        return
    # With the band below each column right after it, a load from any float moves the column up.
    read_columns(fringes, channel, column, column + TILE + 1, (row & -TILE) + TILE, pairs + 1, 2)
    before = spread(0.0)
    for place in range(TILE + 1):
        start = as_f32(pairs) + (2 * LANES * place + (row & (TILE - 1)))
        value = between(as_floats(start)[0], as_floats(start + 1)[0], down)
        if place:
            out[(place - 1) * step] = between(before, value, across)
        before = value


@inlined
def widen_alpha(band: Band, fringes: Fringes, left: int) -> None:
    """To the most of the three channels' own."""
    columns = band.levels[0].columns + left
    read_columns(fringes, ALPHA_CHANNEL, left, left + TILE, band.top, as_floats(columns) + ALPHA_CHANNEL, RGBA)
    for way in range(-1, 2, 2):
        read_moved(band, fringes, ALPHA_CHANNEL, way, left, band.scratch, 1)
        for x in range(TILE):
            columns[x].alpha = greater(columns[x].alpha, band.scratch[x])


@native
def separate(band: Band, fringes: Fringes) -> None:
    level, sheet, top = band.levels[0], fringes.picture, band.top
    dx, dy = -int(floor(-abs(fringes.x))), -int(floor(-abs(fringes.y)))
    level.opaque = fringes.opaque
    first, end = tiles_of(sheet.window)
    for tile in range(first, end):
        left = tile * TILE
        tint = common_tint(sheet, fringes.outside, left - dx, top - dy, left + TILE - 1 + dx, top + TILE - 1 + dy)
        if tint:
            make_flat(level, tile, tint.channels)
            continue
        out = as_floats(level.columns + left)
        read_moved(band, fringes, RED, -1, left, out + RED, RGBA)
        read_columns(fringes, GREEN, left, left + TILE, top, out + GREEN, RGBA)
        read_moved(band, fringes, BLUE, 1, left, out + BLUE, RGBA)
        if not fringes.opaque:
            widen_alpha(band, fringes, left)
        mark_settled(wash_of(level, tile))
