"""A finished band's tiles, each either flat or settled, and the stages that make a band ready for others."""

from kinescript.raster.band_layout import Band, Level
from kinescript.raster.effect_layout import ALPHA_CHANNEL, RGBA, Tint
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.lanes import fused, greater, ramp, spread, where
from kinescript.raster.kernels.memory import as_floats, view
from kinescript.raster.kernels.pixels import ALPHA, KEEP, mark_settled, place_level, settle_tile, wash_of, write_washed
from kinescript.raster.layout import TILE, TILE_SHIFT, Bounds
from kinescript.raster.structs import F32, LANES, Floats, Pointer


@inlined
def tiles_of(window: Bounds) -> tuple[int, int]:
    """The first, and the end."""
    return window.left >> TILE_SHIFT, (window.right + TILE - 1) >> TILE_SHIFT


@inlined
def rows_of(band: Band) -> Floats:
    return ramp() + band.top


@inlined
def is_flat(level: Level, tile: int) -> bool:
    """If it is not, it is settled."""
    if wash_of(level, tile)[KEEP] == 0.0:
        return True
    settle_tile(level, tile)
    return False


@inlined
def is_spared(band: Band, tile: int) -> bool:
    """Whether the output holds the tile already."""
    return bool(band.job.fingerprints) and band.unchanged[tile] != 0


@inlined
def make_flat(level: Level, tile: int, channels: Pointer[F32]) -> None:
    wash = wash_of(level, tile)
    for channel in range(RGBA):
        wash[channel * LANES] = channels[channel]
    wash[KEEP] = 0.0


@native
def lay_on_backdrop(band: Band, backdrop: Tint) -> None:
    """This also takes a stored band into the thread's own memory, where it may be changed."""
    job, level, painted = band.job, band.levels[0], view(Level, band.scratch)
    painted.washes, painted.columns = level.washes, level.columns
    place_level(level, band.level_memory, job.tiles, bool(job.store))
    first, end = tiles_of(job.window)
    for tile in range(first, end):
        source, wash, columns = wash_of(painted, tile), wash_of(level, tile), level.columns + tile * TILE
        if source[KEEP] == 0.0:
            behind = 1.0 - source[ALPHA]
            for channel in range(RGBA):
                wash[channel * LANES] = source[channel * LANES] + behind * backdrop.channels[channel]
            continue
        write_washed(columns, painted.columns + tile * TILE, source, False)
        mark_settled(wash)
        for x in range(TILE if backdrop.channels[ALPHA_CHANNEL] else 0):
            pixels, clear = as_floats(columns[x]), 1.0 - columns[x].alpha
            for channel in range(RGBA):
                pixels[channel] = fused(clear, backdrop.channels[channel], pixels[channel])
    level.opaque = backdrop.channels[ALPHA_CHANNEL] == 1.0


@native
def give_alpha(band: Band) -> None:
    """To an opaque band, which has none."""
    level = band.levels[0]
    first, end = tiles_of(band.job.window)
    for tile in range(first, end):
        if is_flat(level, tile):
            wash_of(level, tile)[ALPHA] = 1.0
        else:
            for x in range(tile * TILE, (tile + 1) * TILE):
                level.columns[x].alpha = spread(1.0)
    level.opaque = 0


@native
def trim(band: Band, outside: Tint) -> None:
    """Paint over what the last tiles hold beyond the window."""
    level, window = band.levels[0], band.job.window
    first, end = tiles_of(window)
    is_last = band.top + TILE > window.bottom
    for tile in range(first if is_last else greater(window.right >> TILE_SHIFT, first), end):
        settle_tile(level, tile)
        for x in range(tile * TILE, (tile + 1) * TILE):
            pixels, within = as_floats(level.columns[x]), rows_of(band) < (window.bottom if x < window.right else 0)
            for channel in range(RGBA):
                pixels[channel] = where(within, pixels[channel], outside.channels[channel])
