"""Fills the runs that a shape covers with its colour or its shader, each tile in the cheapest form that can hold it."""

from kinescript.raster.band_layout import LAYERED, TINTED, Band, Ink
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.edges import cover_upright
from kinescript.raster.kernels.lanes import every, fused, greater, lesser, ramp, spread, where
from kinescript.raster.kernels.lids import is_hidden
from kinescript.raster.kernels.memory import after, call
from kinescript.raster.kernels.pixels import (
    BLUE,
    GREEN,
    KEEP,
    blend,
    blend_through,
    clear_runs,
    color_of,
    mark_settled,
    settle_tile,
    striped_row,
    wash_of,
    wash_tiles,
)
from kinescript.raster.layout import (
    COVER_STAMPS,
    COVER_UPRIGHT,
    ERASE,
    NORMAL,
    ONTO_OPAQUE,
    TILE,
    TILE_SHIFT,
    Item,
    Upright,
)
from kinescript.raster.structs import F32, Pointer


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
def add_layer(band: Band, item: Item, tile: int) -> None:
    """Across the whole of a tile that is flat or layered."""
    wash, column, (red, green, blue, alpha) = (
        wash_of(band.target, tile),
        band.target.columns[tile * TILE],
        color_of(item),
    )
    if wash[KEEP] == 0.0:
        column.red, column.green, column.blue = spread(wash[0]), spread(wash[GREEN]), spread(wash[BLUE])
        mark_settled(wash)
        wash[KEEP] = LAYERED
    blend(column, red, green, blue, alpha, band.even, ONTO_OPAQUE)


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
    may_layer = bool(level.tints) and even
    while left < right:
        tile = left >> TILE_SHIFT
        stop = lesser((tile + 1) * TILE, right)
        keep = wash_of(level, tile)[KEEP]
        if is_hidden(band, tile):
            pass
        elif band.striped and keep <= 0.0:
            fill_stripes(band, item, wash_of(level, tile), left, stop, even)
        elif may_layer and stop - left == TILE and (keep == 0.0 or keep == LAYERED):
            add_layer(band, item, tile)
        elif may_tint and keep == 0.0:
            begin_tint(band, item, tile, left, stop, even)
        elif keep == TINTED and has_ink(level.inks[tile], item):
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
