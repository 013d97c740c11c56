"""Painting: takes each band through its items, in order. One thread paints the whole of a band."""

from kinescript.raster.band_layout import Band
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.discs import Disc, falloff
from kinescript.raster.kernels.edges import overlap
from kinescript.raster.kernels.filling import paint_shape
from kinescript.raster.kernels.fingerprints import find_unchanged, note_kept_changes
from kinescript.raster.kernels.intake import fetch_item, fetch_lists, fetch_page, take_band
from kinescript.raster.kernels.lanes import fused, greater, lesser, ramp, saturate, spread
from kinescript.raster.kernels.lids import all_hidden, find_lids
from kinescript.raster.kernels.memory import after, call, null, view
from kinescript.raster.kernels.output import write_bytes
from kinescript.raster.kernels.pixels import (
    blend,
    color_of,
    place_level,
    row_centres,
    settle_narrow,
    wash_tiles,
)
from kinescript.raster.kernels.planning import FLOOR, item_at
from kinescript.raster.layout import (
    COVER_DOT,
    COVER_UPRIGHT,
    NO_SCOPE,
    NORMAL,
    ONTO_OPAQUE,
    SWITCH_SCOPE,
    TILE,
    WRITE_SURFACE,
    Item,
    Page,
    Share,
    Upright,
)

WORK_PER_CALL = 1_000_000
"""Columns to paint before returning to Python, which can then notice Ctrl-C."""


@native
def paint_bands(band: Band) -> int:
    """Paint bands that no other thread has taken. Gives 1 if it has stopped early."""
    job = band.job
    work = 0
    while work < WORK_PER_CALL:
        if not take_band(band):
            return 0
        fetch_lists(band)
        if job.store:
            note_kept_changes(band)
        if job.fingerprints and find_unchanged(band):
            continue
        begin(band)
        for number in range(0 if job.blank else job.share_count):
            share = view(Share, job.shares[number])
            page = share.bins[band.index].first
            find_lids(band, number)
            while page:
                work += paint_page(band, share, page)
                page = view(Page, page.next)
        if band.depth:
            call(job.routines[SWITCH_SCOPE], band, null(Item))
        for number in range(job.stage_count):
            call(job.stages[number].routine, band, job.stages[number].settings)
            work += job.tiles * TILE
        if job.output:
            write_bytes(band)
        elif job.surface:
            call(job.routines[WRITE_SURFACE], band, band)
    return 1


@native
def begin(band: Band) -> None:
    job, level, index = band.job, band.levels[0], band.index
    band.depth, band.scope, band.target = 0, NO_SCOPE, level
    level.target = 0
    place_level(level, job.store + index * job.band_size if job.store else band.level_memory, job.tiles, not job.store)
    if job.fade < 1.0:
        wash_tiles(level, 0, job.tiles, FLOOR, FLOOR, FLOOR, FLOOR, job.fade)
    if job.opaque:
        level.opaque, level.inks = 1, band.inks
        if job.output:
            level.tints = band.tints
        wash_tiles(level, 0, job.tiles, job.backdrop[0], job.backdrop[1], job.backdrop[2], 1.0, 0.0)


@inlined
def paint_page(band: Band, share: Share, page: Page) -> int:
    routines, work = band.job.routines, 0
    following = view(Page, page.next) if page.next else page
    fetch_page(view(Page, following.next))
    for position in range(page.count):
        if position < following.count:
            fetch_item(share, following.items[position])
        item, band.order = item_at(share, page.items[position]), page.items[position] >> 1
        left, right = item.bounds.left, item.bounds.right
        if item.scope != band.scope:
            call(routines[SWITCH_SCOPE], band, item)
        if band.depth:
            band.target.left, band.target.right = lesser(band.target.left, left), greater(band.target.right, right)
        if band.has_lids and all_hidden(band, left, right):
            continue
        work += right - left
        band.painted += 1
        is_chip = item.cover == COVER_UPRIGHT and right - left <= 2 * TILE and not item.shader
        is_chip = is_chip and not spans_band(band, item)
        # Each of these calls is inlined, so those with a fixed mode have no choice of it left in their loops.
        if item.cover == COVER_DOT and band.target.opaque:
            paint_dot(band, item, ONTO_OPAQUE)
        elif item.cover == COVER_DOT and item.blend == NORMAL:
            paint_dot(band, item, NORMAL)
        elif item.cover == COVER_DOT:
            paint_dot(band, item, item.blend)
        elif is_chip and band.target.opaque:
            paint_chip(band, item, ONTO_OPAQUE)
        elif is_chip:
            paint_chip(band, item, item.blend)
        else:
            paint_shape(band, item)
    return work


@inlined
def spans_band(band: Band, item: Item) -> bool:
    shape = after(Upright, item)
    return (shape.top <= band.top) & (shape.bottom >= band.top + TILE)


@inlined
def paint_dot(band: Band, item: Item, mode: int) -> None:
    """A small disc in a flat colour. Scenes have these by the hundred thousand, so one loop covers and blends."""
    disc, left, right = after(Disc, item), item.bounds.left, item.bounds.right
    settle_narrow(band.target, left, right)
    red, green, blue, alpha = color_of(item)
    peak, slope = falloff(disc.radius, row_centres(band, disc.y))
    across, columns = spread(left + 0.5 - disc.x), band.target.columns
    for x in range(left, right):
        covered = saturate(fused(across * across, -slope, peak))
        blend(columns[x], red, green, blue, alpha, covered, mode)
        across += 1.0


@inlined
def paint_chip(band: Band, item: Item, mode: int) -> None:
    """A narrow upright rectangle in a flat colour."""
    shape, left, right = after(Upright, item), item.bounds.left, item.bounds.right
    settle_narrow(band.target, left, right)
    red, green, blue, alpha = color_of(item)
    rows = overlap(ramp() + band.top, shape.top, shape.bottom)
    from_left, to_right = spread(left + 1 - shape.left), spread(shape.right - left)
    widest, columns = lesser(shape.right - shape.left, 1.0), band.target.columns
    for x in range(left, right):
        blend(columns[x], red, green, blue, alpha, rows * lesser(lesser(from_left, to_right), widest), mode)
        from_left, to_right = from_left + 1.0, to_right - 1.0
