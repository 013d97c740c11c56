"""What every painter needs: runs of coverage, blending, and the washes that spare whole tiles from it."""

from kinescript.raster.band_layout import TINTED, Band, Column, Level, Wash
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.lanes import fused, lanes_of, lesser, lowest_bit, ramp, spread, where
from kinescript.raster.kernels.memory import as_f32, as_floats, null, size_of, view
from kinescript.raster.layout import ADDITIVE, ERASE, MULTIPLY, ONTO_OPAQUE, SCREEN, TILE, TILE_SHIFT, Item
from kinescript.raster.structs import F32, LANES, U8, Floats, Pointer

# Where a tile's wash keeps its channels, in floats from its red.
GREEN, BLUE, ALPHA, KEEP = LANES, 2 * LANES, 3 * LANES, 4 * LANES

FORGOTTEN = 5e-4
"""Pixels that count for less than this under a wash are dropped."""

Color = tuple[Floats, Floats, Floats, Floats]


@inlined
def clear_runs(band: Band) -> None:
    band.run_count, band.even, band.striped = 0, spread(1.0), False


@inlined
def add_run(band: Band, left: int, right: int, even: bool) -> None:
    """Note columns that the shape covers, from left to right."""
    if left < right:
        run = band.runs[band.run_count]
        run.left, run.right, run.even = left, right, even
        band.run_count += 1


@inlined
def extend_runs(band: Band, left: int, right: int, even: bool) -> None:
    """As `add_run`, but joins the run to the last one if it can."""
    last = band.runs[band.run_count - 1]
    if band.run_count and last.right == left and last.even == even:
        last.right = right
    else:
        add_run(band, left, right, even)


@inlined
def row_centres(band: Band, origin: float) -> Floats:
    """How far each row's centre is below `origin`."""
    return ramp() + (band.top + 0.5 - origin)


@inlined
def mix(source: Floats, under: Floats, source_alpha: Floats, under_alpha: Floats, mode: int) -> Floats:
    """One premultiplied channel, in a mode other than the normal one."""
    if mode == ADDITIVE:
        return lesser(source + under, 1.0)
    if mode == SCREEN:
        return source + under * (1.0 - source)
    if mode == MULTIPLY:
        return source * (1.0 - under_alpha) + under * (1.0 - source_alpha + source)
    return under * (1.0 - source_alpha)


@inlined
def blend(column: Column, red: Floats, green: Floats, blue: Floats, alpha: Floats, covered: Floats, mode: int) -> None:
    """Lay premultiplied pixels over a column, as far as they cover it."""
    r, g, b = column.red, column.green, column.blue
    if not ADDITIVE <= mode <= ERASE:
        keep = fused(covered, -alpha, 1.0)
        r, g, b = fused(r, keep, red * covered), fused(g, keep, green * covered), fused(b, keep, blue * covered)
        if mode != ONTO_OPAQUE:
            column.alpha = fused(column.alpha, keep, alpha * covered)
    else:
        a, alpha = column.alpha, alpha * covered
        r, g = mix(red * covered, r, alpha, a, mode), mix(green * covered, g, alpha, a, mode)
        b, column.alpha = mix(blue * covered, b, alpha, a, mode), mix(alpha, a, alpha, a, mode)
    column.red, column.green, column.blue = r, g, b


@inlined
def blend_through(column: Column, source: Column, coverage: Floats, mode: int) -> None:
    """Lay one column over another."""
    blend(column, source.red, source.green, source.blue, source.alpha, coverage, mode)


@inlined
def color_of(item: Item) -> Color:
    return spread(item.red), spread(item.green), spread(item.blue), spread(item.alpha)


@inlined
def groups_in(tiles: int) -> int:
    """How many washes so many tiles have."""
    return (tiles + LANES - 1) >> TILE_SHIFT


@native
def place_level(level: Level, memory: Pointer[U8], tiles: int, clear: bool) -> None:
    """Point a level at its memory, which is laid out as `band_size` says."""
    groups = groups_in(tiles)
    level.washes = view(Wash, memory)
    level.columns = view(Column, memory + groups * size_of(Wash))
    level.left, level.right, level.opaque, level.tints = tiles * TILE, 0, 0, as_floats(null(Wash))
    for group in range(groups if clear else 0):
        wash, zero = level.washes[group], spread(0.0)
        wash.keep = wash.color.red = wash.color.green = wash.color.blue = wash.color.alpha = zero


@inlined
def wash_of(level: Level, tile: int) -> Pointer[F32]:
    return as_f32(level.washes + (tile >> TILE_SHIFT)) + (tile & (LANES - 1))


@native
def wash_tiles(
    level: Level, first: int, end: int, red: float, green: float, blue: float, alpha: float, keep: float
) -> None:
    """Multiply whole tiles by `keep`, which is less than 1, and add a colour."""
    for group in range(first >> TILE_SHIFT, groups_in(end)):
        tiles = ramp() + group * LANES
        weight = where((tiles >= first) & (tiles < end), spread(1.0), 0.0)
        kept = where(weight > 0.0, spread(keep), 1.0)
        wash = level.washes[group]
        compact = lanes_of((wash.keep * weight >= TINTED) & (kept > 0.0))
        while compact:
            settle_compact(level, group * LANES + lowest_bit(compact))
            compact &= compact - 1
        color = wash.color
        color.red, color.green = color.red * kept + weight * red, color.green * kept + weight * green
        color.blue, color.alpha = color.blue * kept + weight * blue, color.alpha * kept + weight * alpha
        kept *= wash.keep
        wash.keep = where(abs(kept) < FORGOTTEN, 0.0, kept)


@inlined
def mark_settled(wash: Pointer[F32]) -> None:
    wash[0] = wash[GREEN] = wash[BLUE] = wash[ALPHA] = 0.0
    wash[KEEP] = 1.0


@native
def write_washed(target: Pointer[Column], columns: Pointer[Column], wash: Pointer[F32], opaque: bool) -> None:
    """Work out a tile's pixels."""
    red, green, blue, alpha = spread(wash[0]), spread(wash[GREEN]), spread(wash[BLUE]), spread(wash[ALPHA])
    keep = wash[KEEP]
    if keep == 0.0:
        for x in range(TILE):
            pixels = target[x]
            pixels.red, pixels.green, pixels.blue = red, green, blue
            if not opaque:
                pixels.alpha = alpha
    elif keep < 0.0:
        for x in range(TILE - 1, -1, -1):  # The first column may be overwritten.
            pixels, row = target[x], as_f32(columns) + x
            r, g, b, a = (
                red - keep * row[0],
                green - keep * row[GREEN],
                blue - keep * row[BLUE],
                alpha - keep * row[ALPHA],
            )
            pixels.red, pixels.green, pixels.blue, pixels.alpha = r, g, b, a
    else:
        for x in range(TILE):
            pixels, column = target[x], columns[x]
            pixels.red, pixels.green = fused(column.red, keep, red), fused(column.green, keep, green)
            pixels.blue = fused(column.blue, keep, blue)
            if not opaque:
                pixels.alpha = fused(column.alpha, keep, alpha)


@inlined
def striped_row(row: Column, wash: Pointer[F32]) -> tuple[Floats, Floats, Floats, Floats]:
    """A row of a tile that is striped or flat, given its first column."""
    red, green, blue, alpha = spread(wash[0]), spread(wash[GREEN]), spread(wash[BLUE]), spread(wash[ALPHA])
    keep = wash[KEEP]
    if keep == 0.0:
        return red, green, blue, alpha
    return red - row.red * keep, green - row.green * keep, blue - row.blue * keep, alpha - row.alpha * keep


@inlined
def tint_of(level: Level, tile: int) -> tuple[float, float, float, float, float, float]:
    """A tinted tile's colour where it has no ink, and what each unit of ink adds to that."""
    wash, ink = wash_of(level, tile), level.inks[tile]
    red, green, blue = wash[0], wash[GREEN], wash[BLUE]
    return red, green, blue, ink.red - red * ink.alpha, ink.green - green * ink.alpha, ink.blue - blue * ink.alpha


@native
def settle_compact(level: Level, tile: int) -> None:
    """One that is tinted or layered."""
    wash, columns, tints = wash_of(level, tile), level.columns + tile * TILE, level.tints + tile * TILE
    if wash[KEEP] == TINTED:
        r, g, b, red, green, blue = tint_of(level, tile)
        for x in range(TILE):
            column, tint = columns[x], tints[x]
            column.red, column.green, column.blue = fused(tint, red, r), fused(tint, green, g), fused(tint, blue, b)
    else:
        first = columns[0].red, columns[0].green, columns[0].blue
        for x in range(1, TILE):
            columns[x].red, columns[x].green, columns[x].blue = first
    mark_settled(wash)


@inlined
def settle_tile(level: Level, tile: int) -> None:
    wash = wash_of(level, tile)
    if wash[KEEP] >= TINTED:
        settle_compact(level, tile)
    elif wash[KEEP] != 1.0:
        write_washed(level.columns + tile * TILE, level.columns + tile * TILE, wash, level.opaque != 0)
        mark_settled(wash)


@native
def settle(level: Level, left: int, right: int) -> None:
    """Make these columns hold their pixels, ready to be read or painted on."""
    if left < right:
        for tile in range(left >> TILE_SHIFT, (right + TILE - 1) >> TILE_SHIFT):
            settle_tile(level, tile)


@inlined
def settle_narrow(level: Level, left: int, right: int) -> None:
    """`settle`, with no loop to mispredict for the shapes that lie within two tiles."""
    first, last = left >> TILE_SHIFT, (right - 1) >> TILE_SHIFT
    settle_tile(level, first)
    settle_tile(level, last)
    if last - first > 1:
        settle(level, left, right)
