"""The main loop of the fine pass: claims a band, paints its items in order, filters it and writes it out.

Each thread of the coarse pass leaves its own bin for a band, as a linked list of `BinPage`s. Those threads took the
commands in order, so painting their bins one after another keeps the drawing order.

One thread paints the whole of a band, so the number of threads changes no pixel.
"""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.abi.items import NO_SCOPE, AlignedRect, BinPage, BlendMode, DrawItem
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.kernels.core.bins import item_at
from kinescript.raster.kernels.core.blending import blend, color_of
from kinescript.raster.kernels.core.fingerprints import find_unchanged, record_retained_damage
from kinescript.raster.kernels.core.occlusion import all_occluded, find_occluders
from kinescript.raster.kernels.core.spans import row_centres
from kinescript.raster.kernels.core.tiles import defer_fill, materialise_narrow, place_level
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import fma, iota, maximum, minimum, saturate, splat
from kinescript.raster.kernels.dsl.pointers import after, call, null, view
from kinescript.raster.kernels.fine.output import write_bytes
from kinescript.raster.kernels.fine.painting import paint_shape
from kinescript.raster.kernels.fine.scheduling import prefetch_bins, prefetch_item, prefetch_page, take_band
from kinescript.raster.kernels.shapes.discs import Disc, falloff
from kinescript.raster.kernels.shapes.edges import overlap

WORK_PER_CALL = 1_000_000
"""After painting this many columns a thread returns to Python, which can then notice Ctrl-C."""


@native
def paint_bands(band: Band) -> int:
    """Paint bands until none is left. Returns 1 if it has paused early and must be called again."""
    rpass = band.rpass
    work = 0
    while work < WORK_PER_CALL:
        if not take_band(band):
            return 0
        prefetch_bins(band)
        if rpass.retained:
            record_retained_damage(band)
        if rpass.fingerprints and find_unchanged(band):
            continue
        begin(band)
        for number in range(0 if rpass.skips_shapes else rpass.state_count):
            state = view(BinState, rpass.states[number])
            page = state.bins[band.index].first
            find_occluders(band, number)
            while page:
                work += paint_page(band, state, page)
                page = view(BinPage, page.next)
        if band.depth:
            call(rpass.routines[RoutineId.SWITCH_SCOPE], band, null(DrawItem))
        for number in range(rpass.stage_count):
            call(rpass.stages[number].routine, band, rpass.stages[number].settings)
            work += rpass.tiles * TILE
        if rpass.output:
            write_bytes(band)
        elif rpass.planar:
            call(rpass.routines[RoutineId.WRITE_PLANAR], band, band)
    return 1


@native
def begin(band: Band) -> None:
    """Set up the band's bottom level, which starts as the retained pixels, the opaque backdrop, or transparent."""
    rpass, level, index = band.rpass, band.levels[0], band.index
    band.depth, band.scope, band.target = 0, NO_SCOPE, level
    level.target_index = 0
    memory = rpass.retained + index * rpass.band_size if rpass.retained else band.level_memory
    place_level(level, memory, rpass.tiles, not rpass.retained)
    if rpass.opaque:
        level.opaque, level.mask_colors = 1, band.mask_colors
        if rpass.output:
            level.masks = band.masks
        defer_fill(level, 0, rpass.tiles, rpass.backdrop[0], rpass.backdrop[1], rpass.backdrop[2], 1.0, 0.0)


@inlined
def paint_page(band: Band, state: BinState, page: BinPage) -> int:
    """Paint one page of a bin. Returns the number of columns painted."""
    routines, work = band.rpass.routines, 0
    following = view(BinPage, page.next) if page.next else page
    prefetch_page(view(BinPage, following.next))
    for position in range(page.count):
        if position < following.count:
            prefetch_item(state, following.items[position])
        entry = page.items[position]
        item, band.order = item_at(state, entry), entry >> 1  # The low bit is only a hint for prefetching.
        left, right = item.bounds.left, item.bounds.right
        if item.scope != band.scope:
            call(routines[RoutineId.SWITCH_SCOPE], band, item)
        if band.depth:
            band.target.left, band.target.right = minimum(band.target.left, left), maximum(band.target.right, right)
        if band.has_occluders and all_occluded(band, left, right):
            continue
        work += right - left
        band.painted += 1
        is_small_rect = item.cover == RoutineId.COVER_RECT and right - left <= 2 * TILE and not item.shader
        is_small_rect = is_small_rect and not spans_band(band, item)
        # Each call is inlined, so one with a constant mode has no branch on the mode left in its loop.
        if item.cover == RoutineId.COVER_DOT and band.target.opaque:
            paint_dot(band, item, BlendMode.ONTO_OPAQUE)
        elif item.cover == RoutineId.COVER_DOT and item.blend == BlendMode.NORMAL:
            paint_dot(band, item, BlendMode.NORMAL)
        elif item.cover == RoutineId.COVER_DOT:
            paint_dot(band, item, item.blend)
        elif is_small_rect and band.target.opaque:
            paint_small_rect(band, item, BlendMode.ONTO_OPAQUE)
        elif is_small_rect:
            paint_small_rect(band, item, item.blend)
        else:
            paint_shape(band, item)
    return work


@inlined
def spans_band(band: Band, item: DrawItem) -> bool:
    shape = after(AlignedRect, item)
    return (shape.top <= band.top) & (shape.bottom >= band.top + TILE)


@inlined
def paint_dot(band: Band, item: DrawItem, mode: int) -> None:
    """Paint a small disc of flat colour. Scenes have these by the hundred thousand, so one loop covers and blends."""
    disc, left, right = after(Disc, item), item.bounds.left, item.bounds.right
    materialise_narrow(band.target, left, right)
    red, green, blue, alpha = color_of(item)
    peak, slope = falloff(disc.radius, row_centres(band, disc.y))
    across, columns = splat(left + 0.5 - disc.x), band.target.columns
    for x in range(left, right):
        covered = saturate(fma(across * across, -slope, peak))
        blend(columns[x], red, green, blue, alpha, covered, mode)
        across += 1.0


@inlined
def paint_small_rect(band: Band, item: DrawItem, mode: int) -> None:
    """Paint a narrow axis-aligned rectangle of flat colour, covering and blending in one loop."""
    shape, left, right = after(AlignedRect, item), item.bounds.left, item.bounds.right
    materialise_narrow(band.target, left, right)
    red, green, blue, alpha = color_of(item)
    rows = overlap(iota() + band.top, shape.top, shape.bottom)
    from_left, to_right = splat(left + 1 - shape.left), splat(shape.right - left)
    widest, columns = minimum(shape.right - shape.left, 1.0), band.target.columns
    for x in range(left, right):
        blend(columns[x], red, green, blue, alpha, rows * minimum(minimum(from_left, to_right), widest), mode)
        from_left, to_right = from_left + 1.0, to_right - 1.0
