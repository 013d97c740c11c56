"""Spares the work on tiles that a later opaque shape, a *lid*, will hide. No pixel changes for it."""

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.lanes import clamp, greater, spread, where
from kinescript.raster.kernels.memory import as_ints, view
from kinescript.raster.kernels.planning import ALMOST_ONE, order_of
from kinescript.raster.layout import NO_SCOPE, NORMAL, TILE, TILE_SHIFT, Item, Share
from kinescript.raster.structs import LANES
from kinescript.scene.rows import ALPHA, OPACITY

AFTER_ALL = (1 << 31) - 1


@native
def note_lid(share: Share, item: Item, left: float, top: float, right: float, bottom: float) -> None:
    """Call this after submitting an item that wholly covers these bounds."""
    values, job = share.row.values, share.job
    opaque = values[OPACITY] >= 1.0 and (share.opaque != 0 if share.shader else values[ALPHA] >= 1.0)
    if not (opaque and share.blend == NORMAL and share.scope == NO_SCOPE and right - left >= TILE <= bottom - top):
        return
    if not share.has_lids:
        if not order_of(share, item):  # There is nothing before it but earlier shares, which seldom gain.
            return
        share.has_lids = 1
        for tile in range(0, job.bands * job.tiles, LANES):
            as_ints(share.lids + tile)[0] = spread(0)
    first, end = int(clamp(left / TILE + ALMOST_ONE, 0, job.tiles)), int(clamp(right / TILE, 0, job.tiles))
    for band in range(int(clamp(top / TILE + ALMOST_ONE, 0, job.bands)), int(clamp(bottom / TILE, 0, job.bands))):
        for tile in range(band * job.tiles + first, band * job.tiles + end):
            share.lids[tile] = order_of(share, item)


@native
def find_lids(band: Band, number: int) -> None:
    """Gather the lids over the items of one share."""
    job = band.job
    band.has_lids = bool(job.fingerprints)
    for tile in range(0, job.tiles if job.fingerprints else 0, LANES):
        as_ints(band.lids + tile)[0] = as_ints(band.unchanged + tile)[0]
    for later in range(number, job.share_count):
        share = view(Share, job.shares[later])
        for tile in range(0, job.tiles if share.has_lids else 0, LANES):
            lids = as_ints(share.lids + (band.index * job.tiles + tile))[0]
            lids = where(lids > 0, AFTER_ALL, lids) if later > number else lids
            found = as_ints(band.lids + tile)
            found[0] = greater(found[0], lids) if band.has_lids else lids
        band.has_lids |= share.has_lids


@inlined
def is_hidden(band: Band, tile: int) -> bool:
    return band.has_lids != 0 and band.lids[tile] > band.order


@inlined
def all_hidden(band: Band, left: int, right: int) -> bool:
    tile, end = left >> TILE_SHIFT, (right + TILE - 1) >> TILE_SHIFT
    while tile < end and is_hidden(band, tile):
        tile += 1
    return tile == end
