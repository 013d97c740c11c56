"""The stage that adds a layer's newest frame to its trail."""

from kinescript.raster.band_layout import Band, Level
from kinescript.raster.effect_layout import RGBA, Trail
from kinescript.raster.kernels.compiler import native
from kinescript.raster.kernels.effects.tiles import tiles_of
from kinescript.raster.kernels.lanes import fused, greater, saturate
from kinescript.raster.kernels.memory import view
from kinescript.raster.kernels.pixels import (
    ALPHA,
    BLUE,
    GREEN,
    KEEP,
    mark_settled,
    place_level,
    settle_tile,
    wash_of,
    wash_tiles,
)
from kinescript.raster.kernels.planning import FLOOR
from kinescript.raster.layout import TILE
from kinescript.raster.structs import LANES


@native
def extend(band: Band, trail: Trail) -> None:
    """Fade the trail, lay the band on it with Porter and Duff's conjoint over, and make the trail the band.

    Conjoint over gives the greater of the two alphas. With plain over, a translucent shape would build up on its own
    earlier frames, and the more so the higher the frame rate.
    """
    job, level, stored = band.job, band.levels[0], view(Level, band.scratch)
    memory = trail.store + band.index * job.band_size
    place_level(stored, memory, job.tiles, False)
    if trail.fade < 1.0:
        wash_tiles(stored, 0, job.tiles, FLOOR, FLOOR, FLOOR, FLOOR, trail.fade)
    first, end = tiles_of(job.window)
    for tile in range(first, end):
        wash, old_wash = wash_of(level, tile), wash_of(stored, tile)
        if wash[KEEP] == 0.0 and wash[ALPHA] == 0.0:
            continue
        if wash[KEEP] == 0.0 and wash[ALPHA] >= (old_wash[ALPHA] if old_wash[KEEP] == 0.0 else 1.0):
            for channel in range(RGBA):
                old_wash[channel * LANES] = wash[channel * LANES]
            old_wash[KEEP] = 0.0
            continue
        settle_tile(level, tile)
        # The stored tile's wash is applied on the way, which spares a pass over it.
        red, green, blue, alpha = old_wash[0], old_wash[GREEN], old_wash[BLUE], old_wash[ALPHA]
        keep = old_wash[KEEP]
        for x in range(tile * TILE, (tile + 1) * TILE):
            new, old = level.columns[x], stored.columns[x]
            old_alpha = fused(old.alpha, keep, alpha)
            showing = saturate((old_alpha - new.alpha) / greater(old_alpha, FLOOR))
            old.red = fused(fused(old.red, keep, red), showing, new.red)
            old.green = fused(fused(old.green, keep, green), showing, new.green)
            old.blue = fused(fused(old.blue, keep, blue), showing, new.blue)
            old.alpha = greater(old_alpha, new.alpha)
        mark_settled(old_wash)
    place_level(level, band.level_memory, job.tiles, True)  # `lay_on_backdrop` may copy the trail into this.
    place_level(level, memory, job.tiles, False)
