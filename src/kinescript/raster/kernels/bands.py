"""Painting: takes each band through its items, in order. One thread paints the whole of a band."""

from kinescript.raster.band_layout import TINTED, Band, Ink
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.discs import Disc, falloff
from kinescript.raster.kernels.edges import cover_upright, overlap
from kinescript.raster.kernels.fingerprints import find_unchanged, note_kept_changes
from kinescript.raster.kernels.intake import fetch_item, fetch_lists, fetch_page, take_band
from kinescript.raster.kernels.lanes import every, fused, greater, lesser, ramp, saturate, spread, where
from kinescript.raster.kernels.lids import all_hidden, find_lids, is_hidden
from kinescript.raster.kernels.memory import after, call, null, view
from kinescript.raster.kernels.output import write_bytes
from kinescript.raster.kernels.pixels import (
    KEEP,
    blend,
    blend_through,
    clear_runs,
    color_of,
    mark_settled,
    place_level,
    row_centres,
    settle_narrow,
    settle_tile,
    striped_row,
    wash_of,
    wash_tiles,
)
from kinescript.raster.kernels.planning import FLOOR, item_at
from kinescript.raster.layout import (
    COVER_DOT,
    COVER_STAMPS,
    COVER_UPRIGHT,
    ERASE,
    NO_SCOPE,
    NORMAL,
    ONTO_OPAQUE,
    SWITCH_SCOPE,
    TILE,
    TILE_SHIFT,
    WRITE_SURFACE,
    Item,
    Page,
    Share,
    Upright,
)
from kinescript.raster.structs import F32, Pointer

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
    across, low, high, columns = spread(float(left)), shape.left, shape.right, band.target.columns
    for x in range(left, right):
        covered = rows * overlap(across, low, high)
        blend(columns[x], red, green, blue, alpha, covered, mode)
        across += 1.0


@native
def paint_shape(band: Band, item: Item) -> None:
    clear_runs(band)
    if item.cover == COVER_UPRIGHT:
        shape = after(Upright, item)
        cover_upright(band, item, shape.left, shape.top, shape.right, shape.bottom)
    else:
        call(band.job.routines[item.cover], band, item)
    for number in range(band.run_count):
        run = band.runs[number]
        left, right, even = run.left, run.right, run.even != 0
        if item.shader:
            shade_run(band, item, left, right, even)
            continue
        first, end = (left + TILE - 1) >> TILE_SHIFT, right >> TILE_SHIFT
        if even and first < end and every(band.even >= 1.0) and (item.blend == NORMAL or item.blend == ERASE):
            alpha = item.alpha if item.blend == NORMAL else 0.0
            wash_tiles(band.target, first, end, item.red, item.green, item.blue, alpha, 1.0 - item.alpha)
            fill_run(band, item, left, first * TILE, even)
            left = end * TILE
        fill_run(band, item, left, right, even)


@inlined
def fill_columns(band: Band, item: Item, left: int, right: int, even: bool, mode: int) -> None:
    red, green, blue, alpha = color_of(item)
    columns, coverage, rows = band.target.columns, band.coverage, band.even
    for x in range(left, right):
        covered = rows if even else coverage[x]
        blend(columns[x], red, green, blue, alpha, covered, mode)


@inlined
def begin_tint(band: Band, item: Item, tile: int, left: int, right: int, even: bool) -> None:
    """On a tile that is all one colour."""
    level, coverage, rows, tints = band.target, band.coverage, band.even, band.target.tints
    ink = level.inks[tile]
    ink.red, ink.green, ink.blue, ink.alpha = item.red, item.green, item.blue, item.alpha
    wash_of(level, tile)[KEEP] = TINTED
    for x in range(tile * TILE, (tile + 1) * TILE):
        tints[x] = where(left <= x < right, rows if even else coverage[x], 0.0)


@inlined
def has_ink(ink: Ink, item: Item) -> bool:
    return (ink.red == item.red) & (ink.green == item.green) & (ink.blue == item.blue) & (ink.alpha == item.alpha)


@inlined
def deepen_tint(band: Band, item: Item, left: int, right: int, even: bool) -> None:
    coverage, rows, tints, alpha = band.coverage, band.even, band.target.tints, item.alpha
    for x in range(left, right):
        tints[x] = fused(rows if even else coverage[x], fused(tints[x], -alpha, 1.0), tints[x])


@inlined
def fill_stripes(band: Band, item: Item, wash: Pointer[F32], left: int, right: int, even: bool) -> None:
    """Within a tile that is striped or flat."""
    start = left & -TILE
    covered = where((ramp() >= left - start) & (ramp() < right - start), band.even, 0.0)
    for x in range(left, left if even else right):
        covered = where(ramp() == x - start, band.coverage[x], covered)
    row = band.target.columns[start]
    row.red, row.green, row.blue, row.alpha = striped_row(row, wash)
    red, green, blue, alpha = color_of(item)
    blend(row, red, green, blue, alpha, covered, item.blend)
    mark_settled(wash)
    wash[KEEP] = -1.0


@inlined
def fill_run(band: Band, item: Item, left: int, right: int, even: bool) -> None:
    if left < right:
        fill_tiles(band, item, left, right, even)


@native
def fill_tiles(band: Band, item: Item, left: int, right: int, even: bool) -> None:
    level = band.target
    may_tint = bool(level.tints) and (item.alpha == 1.0 or item.cover == COVER_STAMPS)  # Translucent shapes pile up.
    while left < right:
        tile = left >> TILE_SHIFT
        stop = lesser((tile + 1) * TILE, right)
        if is_hidden(band, tile):
            pass
        elif band.striped and wash_of(level, tile)[KEEP] <= 0.0:
            fill_stripes(band, item, wash_of(level, tile), left, stop, even)
        elif may_tint and wash_of(level, tile)[KEEP] == 0.0:
            begin_tint(band, item, tile, left, stop, even)
        elif wash_of(level, tile)[KEEP] == TINTED and has_ink(level.inks[tile], item):
            deepen_tint(band, item, left, stop, even)
        else:
            settle_tile(level, tile)
            if level.opaque:
                fill_columns(band, item, left, stop, even, ONTO_OPAQUE)
            elif item.blend == NORMAL:
                fill_columns(band, item, left, stop, even, NORMAL)
            else:
                fill_columns(band, item, left, stop, even, item.blend)
        left = stop


@native
def shade_run(band: Band, item: Item, left: int, right: int, even: bool) -> None:
    level, shader, opacity, mode = band.target, band.job.routines[item.shader], item.alpha, item.blend
    columns, source = level.columns, band.tile
    replaces = even and item.opaque and opacity == 1.0 and mode == NORMAL and every(band.even >= 1.0)
    for tile in range(left >> TILE_SHIFT, (right + TILE - 1) >> TILE_SHIFT):
        if is_hidden(band, tile):
            continue
        start = tile * TILE
        band.left, band.right = greater(left, start), lesser(right, start + TILE)
        if replaces and band.right - band.left == TILE:
            band.source, band.with_alpha = columns + start, not level.opaque
            call(shader, band, item)
            mark_settled(wash_of(level, tile))
            continue
        band.source, band.with_alpha = source, True
        if call(shader, band, item):  # It gives 0 if it has nothing to show.
            settle_tile(level, tile)
            if level.opaque:
                blend_shaded(band, opacity, even, ONTO_OPAQUE)
            else:
                blend_shaded(band, opacity, even, mode)


@inlined
def blend_shaded(band: Band, opacity: float, even: bool, mode: int) -> None:
    columns, source, coverage, start = band.target.columns, band.source, band.coverage, band.left & -TILE
    rows = band.even * opacity
    for x in range(band.left, band.right):
        blend_through(columns[x], source[x - start], rows if even else coverage[x] * opacity, mode)
