"""Access to a finished band's tiles, which stages see as either flat or materialised; and the preparatory stages."""

from kinescript.raster.abi.bands import Band, Level, TileForm
from kinescript.raster.abi.filters import ALPHA_CHANNEL, RGBA, Rgba
from kinescript.raster.abi.geometry import TILE, TILE_SHIFT, PixelBounds
from kinescript.raster.abi.structs import F32, LANES, Floats, Pointer
from kinescript.raster.kernels.core.tiles import fill_of, mark_materialised, materialise_tile, place_level, resolve_tile
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import fma, iota, maximum, splat, where
from kinescript.raster.kernels.dsl.pointers import as_f32, as_floats, view


@inlined
def tiles_of(window: PixelBounds) -> tuple[int, int]:
    """Return the range of tiles that a window spans along x."""
    return window.left >> TILE_SHIFT, (window.right + TILE - 1) >> TILE_SHIFT


@inlined
def rows_of(band: Band) -> Floats:
    return iota() + band.top


@inlined
def flat_or_materialise(level: Level, tile: int) -> bool:
    """Return whether a tile is flat. If it is not, this materialises it."""
    if fill_of(level, tile).form == TileForm.FLAT:
        return True
    materialise_tile(level, tile)
    return False


@inlined
def is_unchanged(band: Band, tile: int) -> bool:
    """Return whether the frame buffer already holds the tile."""
    return bool(band.rpass.fingerprints) and band.unchanged[tile] != 0


@inlined
def make_flat(level: Level, tile: int, channels: Pointer[F32]) -> None:
    fill = fill_of(level, tile)
    for channel in range(RGBA):
        as_f32(fill)[channel * LANES] = channels[channel]
    fill.keep, fill.form = 0.0, TileForm.FLAT


@native
def over_backdrop(band: Band, backdrop: Rgba) -> None:
    """Composite the band over the backdrop. A retained band is thereby copied to memory that stages may change."""
    rpass, level, painted = band.rpass, band.levels[0], view(Level, band.scratch)
    painted.fills, painted.columns = level.fills, level.columns
    place_level(level, band.level_memory, rpass.tiles, bool(rpass.retained))
    first, end = tiles_of(rpass.window)
    for tile in range(first, end):
        source, fill, columns = fill_of(painted, tile), fill_of(level, tile), level.columns + tile * TILE
        if source.form == TileForm.FLAT:
            behind = 1.0 - source.alpha
            for channel in range(RGBA):
                as_f32(fill)[channel * LANES] = as_f32(source)[channel * LANES] + behind * backdrop.channels[channel]
            continue
        resolve_tile(columns, painted.columns + tile * TILE, source, False)
        mark_materialised(fill)
        for x in range(TILE if backdrop.channels[ALPHA_CHANNEL] else 0):
            pixels, clear = as_floats(columns[x]), 1.0 - columns[x].alpha
            for channel in range(RGBA):
                pixels[channel] = fma(clear, backdrop.channels[channel], pixels[channel])
    level.opaque = backdrop.channels[ALPHA_CHANNEL] == 1.0


@native
def add_alpha(band: Band) -> None:
    """Set alpha to 1 throughout an opaque band, which has not stored it until now."""
    level = band.levels[0]
    first, end = tiles_of(band.rpass.window)
    for tile in range(first, end):
        if flat_or_materialise(level, tile):
            fill_of(level, tile).alpha = 1.0
        else:
            for x in range(tile * TILE, (tile + 1) * TILE):
                level.columns[x].alpha = splat(1.0)
    level.opaque = 0


@native
def trim(band: Band, outside: Rgba) -> None:
    """Fill the parts of the last tiles that lie beyond the window."""
    level, window = band.levels[0], band.rpass.window
    first, end = tiles_of(window)
    is_last = band.top + TILE > window.bottom
    for tile in range(first if is_last else maximum(window.right >> TILE_SHIFT, first), end):
        materialise_tile(level, tile)
        for x in range(tile * TILE, (tile + 1) * TILE):
            pixels, within = as_floats(level.columns[x]), rows_of(band) < (window.bottom if x < window.right else 0)
            for channel in range(RGBA):
                pixels[channel] = where(within, pixels[channel], outside.channels[channel])
