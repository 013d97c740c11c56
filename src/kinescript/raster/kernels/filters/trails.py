"""The stage that adds a layer's newest frame to its trail."""

from kinescript.raster.abi.bands import Band, Level, TileForm
from kinescript.raster.abi.filters import RGBA, Trail
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.structs import LANES
from kinescript.raster.kernels.core.bins import MIN_COLOR
from kinescript.raster.kernels.core.tiles import defer_fill, fill_of, mark_materialised, materialise_tile, place_level
from kinescript.raster.kernels.dsl.compiler import native
from kinescript.raster.kernels.dsl.lanes import fma, maximum, saturate
from kinescript.raster.kernels.dsl.pointers import as_f32, view
from kinescript.raster.kernels.filters.tiles import tiles_of


@native
def extend(band: Band, trail: Trail) -> None:
    """Fade the trail, composite the band onto it with Porter and Duff's conjoint over, and make the trail the band.

    Conjoint over gives the greater of the two alphas. With plain over, a translucent shape would build up on its own
    earlier frames, and the more so the higher the frame rate.
    """
    rpass, level, kept = band.rpass, band.levels[0], view(Level, band.scratch)
    memory = trail.retained + band.index * rpass.band_size
    place_level(kept, memory, rpass.tiles, False)
    if trail.fade < 1.0:
        defer_fill(kept, 0, rpass.tiles, MIN_COLOR, MIN_COLOR, MIN_COLOR, MIN_COLOR, trail.fade)
    first, end = tiles_of(rpass.window)
    for tile in range(first, end):
        fill, old_fill = fill_of(level, tile), fill_of(kept, tile)
        if fill.form == TileForm.FLAT and fill.alpha == 0.0:
            continue
        if fill.form == TileForm.FLAT and fill.alpha >= (old_fill.alpha if old_fill.form == TileForm.FLAT else 1.0):
            for channel in range(RGBA):
                as_f32(old_fill)[channel * LANES] = as_f32(fill)[channel * LANES]
            old_fill.keep, old_fill.form = 0.0, TileForm.FLAT
            continue
        materialise_tile(level, tile)
        # The retained tile's deferred fill is applied on the way, which saves a pass over it.
        red, green, blue, alpha = old_fill.red, old_fill.green, old_fill.blue, old_fill.alpha
        keep = old_fill.keep
        for x in range(tile * TILE, (tile + 1) * TILE):
            new, old = level.columns[x], kept.columns[x]
            old_alpha = fma(old.alpha, keep, alpha)
            showing = saturate((old_alpha - new.alpha) / maximum(old_alpha, MIN_COLOR))
            old.red = fma(fma(old.red, keep, red), showing, new.red)
            old.green = fma(fma(old.green, keep, green), showing, new.green)
            old.blue = fma(fma(old.blue, keep, blue), showing, new.blue)
            old.alpha = maximum(old_alpha, new.alpha)
        mark_materialised(old_fill)
    place_level(level, band.level_memory, rpass.tiles, True)  # `over_backdrop` may copy the trail into this.
    place_level(level, memory, rpass.tiles, False)
