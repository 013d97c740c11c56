"""Deferred fills, and the materialising of tiles from their compact forms: see `abi.bands.TileForm`."""

from kinescript.raster.abi.bands import Column, DeferredFills, Level, TileFill, TileForm
from kinescript.raster.abi.geometry import TILE, TILE_SHIFT
from kinescript.raster.abi.structs import LANES, U8, Pointer
from kinescript.raster.kernels.core.blending import Color
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import fma, iota, lowest_bit, movemask, splat, where
from kinescript.raster.kernels.dsl.pointers import as_f32, as_floats, null, size_of, view

MIN_KEEP = 5e-4
"""Pixels that a deferred fill multiplies by less than this are dropped, which makes the tile flat again."""


@inlined
def groups_in(tiles: int) -> int:
    """Return how many `DeferredFills` so many tiles need."""
    return (tiles + LANES - 1) >> TILE_SHIFT


@native
def place_level(level: Level, memory: Pointer[U8], tiles: int, clear: bool) -> None:
    """Point a level at its memory, which is laid out as `band_size` says."""
    groups = groups_in(tiles)
    level.fills = view(DeferredFills, memory)
    level.columns = view(Column, memory + groups * size_of(DeferredFills))
    level.left, level.right, level.opaque, level.masks = tiles * TILE, 0, 0, as_floats(null(DeferredFills))
    for group in range(groups if clear else 0):
        fills, color = level.fills[group], level.fills[group].color
        fills.keep = color.red = color.green = color.blue = color.alpha = splat(0.0)
        fills.form = splat(TileForm.FLAT)


@inlined
def fill_of(level: Level, tile: int) -> TileFill:
    return view(TileFill, as_f32(level.fills + (tile >> TILE_SHIFT)) + (tile & (LANES - 1)))


@inlined
def splat_fill(fill: TileFill) -> Color:
    return splat(fill.red), splat(fill.green), splat(fill.blue), splat(fill.alpha)


@native
def defer_fill(
    level: Level, first: int, end: int, red: float, green: float, blue: float, alpha: float, keep: float
) -> None:
    """Multiply whole tiles by `keep`, which is less than 1, and add a colour, without touching their pixels."""
    for group in range(first >> TILE_SHIFT, groups_in(end)):
        tiles = iota() + group * LANES
        weight = where((tiles >= first) & (tiles < end), splat(1.0), 0.0)
        kept = where(weight > 0.0, splat(keep), 1.0)
        fills, color = level.fills[group], level.fills[group].color
        is_compact = (fills.form == TileForm.CONSTANT_X) | (fills.form == TileForm.MASK)
        compact = movemask(is_compact & (weight * kept > 0.0))
        while compact:
            expand_tile(level, group * LANES + lowest_bit(compact))
            compact &= compact - 1
        color.red, color.green = color.red * kept + weight * red, color.green * kept + weight * green
        color.blue, color.alpha = color.blue * kept + weight * blue, color.alpha * kept + weight * alpha
        kept *= fills.keep
        form = where(fills.form == TileForm.MATERIALISED, TileForm.DEFERRED, fills.form)
        fills.form = where(weight > 0.0, where(kept < MIN_KEEP, TileForm.FLAT, form), fills.form)
        fills.keep = where(kept < MIN_KEEP, 0.0, kept)


@inlined
def mark_materialised(fill: TileFill) -> None:
    fill.red = fill.green = fill.blue = fill.alpha = 0.0
    fill.keep, fill.form = 1.0, TileForm.MATERIALISED


@native
def resolve_tile(target: Pointer[Column], columns: Pointer[Column], fill: TileFill, opaque: bool) -> None:
    """Write a tile's pixels to `target`, with its deferred fill applied. It cannot be a mask or constant along x."""
    red, green, blue, alpha = splat_fill(fill)
    keep = fill.keep
    if fill.form == TileForm.FLAT:
        for x in range(TILE):
            pixels = target[x]
            pixels.red, pixels.green, pixels.blue = red, green, blue
            if not opaque:
                pixels.alpha = alpha
    elif fill.form == TileForm.CONSTANT_Y:
        for x in range(TILE - 1, -1, -1):  # Backwards, because the first column may be overwritten.
            pixels, row = target[x], as_f32(columns) + x
            r, g = red + keep * row[0], green + keep * row[LANES]
            b, a = blue + keep * row[2 * LANES], alpha + keep * row[3 * LANES]
            pixels.red, pixels.green, pixels.blue, pixels.alpha = r, g, b, a
    else:
        for x in range(TILE):
            pixels, column = target[x], columns[x]
            pixels.red, pixels.green = fma(column.red, keep, red), fma(column.green, keep, green)
            pixels.blue = fma(column.blue, keep, blue)
            if not opaque:
                pixels.alpha = fma(column.alpha, keep, alpha)


@inlined
def constant_y_row(row: Column, fill: TileFill) -> Color:
    """Return any row of a tile that is flat or constant along y, given the tile's first column."""
    red, green, blue, alpha = splat_fill(fill)
    keep = fill.keep
    if fill.form == TileForm.FLAT:
        return red, green, blue, alpha
    return red + row.red * keep, green + row.green * keep, blue + row.blue * keep, alpha + row.alpha * keep


@inlined
def mask_ramp(level: Level, tile: int) -> tuple[float, float, float, float, float, float]:
    """Return a mask tile's colour where its mask is 0, and how much that changes as the mask rises to 1."""
    fill, top = fill_of(level, tile), level.mask_colors[tile]
    red, green, blue = fill.red, fill.green, fill.blue
    return red, green, blue, top.red - red * top.alpha, top.green - green * top.alpha, top.blue - blue * top.alpha


@native
def expand_tile(level: Level, tile: int) -> None:
    """Materialise a tile that is a mask or constant along x."""
    fill, columns, masks = fill_of(level, tile), level.columns + tile * TILE, level.masks + tile * TILE
    if fill.form == TileForm.MASK:
        r, g, b, red, green, blue = mask_ramp(level, tile)
        for x in range(TILE):
            column, mask = columns[x], masks[x]
            column.red, column.green, column.blue = fma(mask, red, r), fma(mask, green, g), fma(mask, blue, b)
    else:
        first = columns[0].red, columns[0].green, columns[0].blue
        for x in range(1, TILE):
            columns[x].red, columns[x].green, columns[x].blue = first
    mark_materialised(fill)


@inlined
def materialise_tile(level: Level, tile: int) -> None:
    fill = fill_of(level, tile)
    if fill.form == TileForm.CONSTANT_X or fill.form == TileForm.MASK:
        expand_tile(level, tile)
    elif fill.form != TileForm.MATERIALISED:
        resolve_tile(level.columns + tile * TILE, level.columns + tile * TILE, fill, level.opaque != 0)
        mark_materialised(fill)


@native
def materialise(level: Level, left: int, right: int) -> None:
    """Make a range of columns hold their pixels, ready to be read or painted on."""
    if left < right:
        for tile in range(left >> TILE_SHIFT, (right + TILE - 1) >> TILE_SHIFT):
            materialise_tile(level, tile)


@inlined
def materialise_narrow(level: Level, left: int, right: int) -> None:
    """Do what `materialise` does, with no loop to mispredict for shapes that lie within two tiles."""
    first, last = left >> TILE_SHIFT, (right - 1) >> TILE_SHIFT
    materialise_tile(level, first)
    materialise_tile(level, last)
    if last - first > 1:
        materialise(level, left, right)
