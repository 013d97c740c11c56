"""Paints a shape's spans with its colour or its shader, keeping each tile in the cheapest form that can hold it."""

from kinescript.raster.abi.bands import Band, MaskColor, TileFill, TileForm
from kinescript.raster.abi.geometry import TILE, TILE_SHIFT
from kinescript.raster.abi.items import AlignedRect, BlendMode, DrawItem
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.kernels.core.blending import blend, blend_through, color_of
from kinescript.raster.kernels.core.occlusion import is_occluded
from kinescript.raster.kernels.core.spans import clear_spans
from kinescript.raster.kernels.core.tiles import (
    constant_y_row,
    defer_fill,
    fill_of,
    mark_materialised,
    materialise_tile,
)
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import all_lanes, fma, iota, maximum, minimum, splat, where
from kinescript.raster.kernels.dsl.pointers import after, call
from kinescript.raster.kernels.shapes.edges import cover_rect


@native
def paint_shape(band: Band, item: DrawItem) -> None:
    """Compute an item's coverage in this band, and paint it. Wholly covered tiles get a deferred fill."""
    clear_spans(band)
    if item.cover == RoutineId.COVER_RECT:
        shape = after(AlignedRect, item)
        cover_rect(band, item, shape.left, shape.top, shape.right, shape.bottom)
    else:
        call(band.rpass.routines[item.cover], band, item)
    for number in range(band.span_count):
        span = band.spans[number]
        left, right, uniform = span.left, span.right, span.uniform != 0
        if item.shader:
            shade_span(band, item, left, right, uniform)
            continue
        first, end = (left + TILE - 1) >> TILE_SHIFT, right >> TILE_SHIFT
        can_defer = item.blend == BlendMode.NORMAL or item.blend == BlendMode.ERASE
        if uniform and first < end and all_lanes(band.uniform >= 1.0) and can_defer:
            alpha = item.alpha if item.blend == BlendMode.NORMAL else 0.0
            defer_fill(band.target, first, end, item.red, item.green, item.blue, alpha, 1.0 - item.alpha)
            fill_span(band, item, left, first * TILE, uniform)
            left = end * TILE
        fill_span(band, item, left, right, uniform)


@inlined
def fill_columns(band: Band, item: DrawItem, left: int, right: int, uniform: bool, mode: int) -> None:
    red, green, blue, alpha = color_of(item)
    columns, coverage, rows = band.target.columns, band.coverage, band.uniform
    for x in range(left, right):
        covered = rows if uniform else coverage[x]
        blend(columns[x], red, green, blue, alpha, covered, mode)


@inlined
def begin_mask(band: Band, item: DrawItem, tile: int, left: int, right: int, uniform: bool) -> None:
    """Turn a flat tile into a mask tile, with the item's colour and coverage."""
    level, coverage, rows, masks = band.target, band.coverage, band.uniform, band.target.masks
    mask_color = level.mask_colors[tile]
    mask_color.red, mask_color.green, mask_color.blue, mask_color.alpha = item.red, item.green, item.blue, item.alpha
    fill_of(level, tile).form = TileForm.MASK
    for x in range(tile * TILE, (tile + 1) * TILE):
        masks[x] = where(left <= x < right, rows if uniform else coverage[x], 0.0)


@inlined
def has_color(mask_color: MaskColor, item: DrawItem) -> bool:
    return (
        (mask_color.red == item.red)
        & (mask_color.green == item.green)
        & (mask_color.blue == item.blue)
        & (mask_color.alpha == item.alpha)
    )


@inlined
def add_to_mask(band: Band, item: DrawItem, left: int, right: int, uniform: bool) -> None:
    """Add the item's coverage to a mask tile of the same colour."""
    coverage, rows, masks, alpha = band.coverage, band.uniform, band.target.masks, item.alpha
    for x in range(left, right):
        masks[x] = fma(rows if uniform else coverage[x], fma(masks[x], -alpha, 1.0), masks[x])


@inlined
def fill_constant_x(band: Band, item: DrawItem, tile: int) -> None:
    """Paint a uniform span across the whole of a tile that is flat or constant along x."""
    fill, column = fill_of(band.target, tile), band.target.columns[tile * TILE]
    red, green, blue, alpha = color_of(item)
    if fill.form == TileForm.FLAT:
        column.red, column.green, column.blue = splat(fill.red), splat(fill.green), splat(fill.blue)
        mark_materialised(fill)
        fill.form = TileForm.CONSTANT_X
    blend(column, red, green, blue, alpha, band.uniform, BlendMode.ONTO_OPAQUE)


@inlined
def fill_constant_y(band: Band, item: DrawItem, fill: TileFill, left: int, right: int, uniform: bool) -> None:
    """Paint coverage that is constant along y on a tile that is flat or constant along y."""
    start = left & -TILE
    covered = where((iota() >= left - start) & (iota() < right - start), band.uniform, 0.0)
    for x in range(left, left if uniform else right):
        covered = where(iota() == x - start, band.coverage[x], covered)
    row = band.target.columns[start]
    row.red, row.green, row.blue, row.alpha = constant_y_row(row, fill)
    red, green, blue, alpha = color_of(item)
    blend(row, red, green, blue, alpha, covered, item.blend)
    mark_materialised(fill)
    fill.form = TileForm.CONSTANT_Y


@inlined
def fill_span(band: Band, item: DrawItem, left: int, right: int, uniform: bool) -> None:
    if left < right:
        fill_tiles(band, item, left, right, uniform)


@native
def fill_tiles(band: Band, item: DrawItem, left: int, right: int, uniform: bool) -> None:
    """Paint a span in a flat colour, tile by tile."""
    level = band.target
    # Translucent shapes tend to overlap, which would soon undo a mask tile.
    may_be_mask = bool(level.masks) and (item.alpha == 1.0 or item.cover == RoutineId.COVER_GLYPH_MASKS)
    may_be_constant_x = bool(level.masks) and uniform
    while left < right:
        tile = left >> TILE_SHIFT
        stop = minimum((tile + 1) * TILE, right)
        form = fill_of(level, tile).form
        if is_occluded(band, tile):
            pass
        elif band.constant_y and (form == TileForm.FLAT or form == TileForm.CONSTANT_Y):
            fill_constant_y(band, item, fill_of(level, tile), left, stop, uniform)
        elif may_be_constant_x and stop - left == TILE and (form == TileForm.FLAT or form == TileForm.CONSTANT_X):
            fill_constant_x(band, item, tile)
        elif may_be_mask and form == TileForm.FLAT:
            begin_mask(band, item, tile, left, stop, uniform)
        elif form == TileForm.MASK and has_color(level.mask_colors[tile], item):
            add_to_mask(band, item, left, stop, uniform)
        else:
            materialise_tile(level, tile)
            if level.opaque:
                fill_columns(band, item, left, stop, uniform, BlendMode.ONTO_OPAQUE)
            elif item.blend == BlendMode.NORMAL:
                fill_columns(band, item, left, stop, uniform, BlendMode.NORMAL)
            else:
                fill_columns(band, item, left, stop, uniform, item.blend)
        left = stop


@native
def shade_span(band: Band, item: DrawItem, left: int, right: int, uniform: bool) -> None:
    """Paint a span with the item's shader. An opaque shader writes wholly covered tiles in place."""
    level, shader, opacity, mode = band.target, band.rpass.routines[item.shader], item.alpha, item.blend
    columns, source = level.columns, band.tile
    is_opaque = item.opaque and opacity == 1.0 and mode == BlendMode.NORMAL
    replaces = uniform and is_opaque and all_lanes(band.uniform >= 1.0)
    for tile in range(left >> TILE_SHIFT, (right + TILE - 1) >> TILE_SHIFT):
        if is_occluded(band, tile):
            continue
        start = tile * TILE
        band.left, band.right = maximum(left, start), minimum(right, start + TILE)
        if replaces and band.right - band.left == TILE:
            band.source, band.with_alpha = columns + start, not level.opaque
            call(shader, band, item)
            mark_materialised(fill_of(level, tile))
            continue
        band.source, band.with_alpha = source, True
        if call(shader, band, item):  # A shader returns 0 if it has nothing to show.
            materialise_tile(level, tile)
            if level.opaque:
                blend_shaded(band, opacity, uniform, BlendMode.ONTO_OPAQUE)
            else:
                blend_shaded(band, opacity, uniform, mode)


@inlined
def blend_shaded(band: Band, opacity: float, uniform: bool, mode: int) -> None:
    columns, source, coverage, start = band.target.columns, band.source, band.coverage, band.left & -TILE
    rows = band.uniform * opacity
    for x in range(band.left, band.right):
        blend_through(columns[x], source[x - start], rows if uniform else coverage[x] * opacity, mode)
