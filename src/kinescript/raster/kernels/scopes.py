"""Groups, clips and masks; and the requests for layers and shadows, which are drawn in passes of their own.

No band lists a group. An item names the innermost one around it, and a band opens and closes groups as its items
come, so a group costs nothing where nothing in it is drawn.
"""

from kinescript.raster.band_layout import Band, Level
from kinescript.raster.kernels.boxes import new_box
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.fingerprints import mixed
from kinescript.raster.kernels.lanes import clamp, every, fused, greater, lesser, saturate, spread
from kinescript.raster.kernels.memory import as_u8, call, null, size_of, view
from kinescript.raster.kernels.pixels import (
    ALPHA,
    BLUE,
    GREEN,
    KEEP,
    blend_through,
    clear_runs,
    mark_settled,
    place_level,
    settle,
    settle_tile,
    wash_of,
    wash_tiles,
)
from kinescript.raster.kernels.planning import (
    INVISIBLE,
    LARGEST,
    allocate,
    charge,
    delegate,
    determinant,
    enlist,
    has_room,
    include,
    new_item,
    project_box,
    request,
    whole_span,
)
from kinescript.raster.layout import (
    COVER_UPRIGHT,
    NO_SCOPE,
    NORMAL,
    PLAN_CARD,
    SHADE_SHEET,
    SWITCH_SCOPE,
    TILE,
    TILE_SHIFT,
    WANT_OFFSCREEN,
    Item,
    Offscreen,
    Opened,
    Placeholder,
    Row,
    Scope,
    Share,
)
from kinescript.scene import rows


@native
def plan_scope(share: Share, row: Row) -> None:
    if row.kind == rows.END:
        close_rows(share)
        return
    if row.kind != rows.MATTE:  # That one shares its MASK's END.
        opened = share.opened[share.depth]
        opened.scope, opened.clip, opened.hidden = share.scope, share.clip, share.hidden
        opened.offscreen, opened.levels, opened.context = null(Offscreen), share.levels, share.context
        share.depth += 1
    if share.hidden:
        return
    mine = share.index >= share.first_row
    if mine and row.kind == rows.SHADOW and delegate(share, PLAN_CARD, as_u8(row)):
        return
    if row.kind == rows.LAYER or row.kind == rows.SHADOW:
        if mine:
            request_offscreen(share, row, share.opened[share.depth - 1])
        share.hidden = 1
        return
    opacity = saturate(row.values[rows.OPACITY]) if row.kind == rows.GROUP else 1.0
    if row.kind == rows.CLIP:
        narrow_clip(share, row)
    share.levels += 1
    share.deepest = greater(share.deepest, share.levels)
    share.needs |= 1 << SWITCH_SCOPE
    if mine and has_room(share, size_of(Scope)):
        scope = share.job.scopes[share.index] = view(Scope, allocate(share, size_of(Scope)))
        scope.row, scope.kind, scope.parent, scope.depth = share.index, row.kind, share.scope, share.levels
        scope.blend, scope.opacity = share.blend, opacity
        if row.kind == rows.CLIP:
            share.frame, width, height = share.matrix, row.values[2], row.values[3]
            radius = clamp(row.values[4], 0.0, lesser(abs(width), abs(height)) / 2)
            left, top = lesser(width, 0.0), lesser(height, 0.0)
            scope.clip = new_box(share, left, top, left + abs(width), top + abs(height), radius, 0.0)
    share.scope, share.context = share.index, share.fingerprint
    if opacity < INVISIBLE:
        share.clip.right = share.clip.left


@native
def close_rows(share: Share) -> None:
    if share.depth:
        if share.depth == share.card.depth:
            close_card(share)
        share.depth -= 1
        opened = share.opened[share.depth]
        share.scope, share.clip, share.hidden, share.levels = opened.scope, opened.clip, opened.hidden, opened.levels
        share.context = opened.context
        if opened.offscreen:
            opened.offscreen.request.key = share.index


@inlined
def close_card(share: Share) -> None:
    card, extent = share.card, share.extent
    inner, outer = card.bounds, card.extent
    if extent.left < inner.left or extent.top < inner.top or extent.right > inner.right or extent.bottom > inner.bottom:
        share.job.refused[card.row], share.lacking = share.job.serial, 1
    include(extent, outer)
    card.depth = 0


@native
def narrow_clip(share: Share, row: Row) -> None:
    clip, width, height = share.clip, row.values[2], row.values[3]
    left, top, right, bottom = project_box(share.matrix, 0.0, 0.0, width, height)
    clip.left, clip.right = whole_span(left, right, clip.left, clip.right)
    clip.top, clip.bottom = whole_span(top, bottom, clip.top, clip.bottom)
    if not (width and height and 0.0 < abs(determinant(share.matrix)) < LARGEST):
        clip.right = clip.left
    clip.right, clip.bottom = greater(clip.right, clip.left), greater(clip.bottom, clip.top)


@native
def request_offscreen(share: Share, row: Row, opened: Opened) -> None:
    made = view(Offscreen, request(share, WANT_OFFSCREEN, share.job.end_row, size_of(Offscreen)))
    if made:
        opened.offscreen = made
        made.matrix, made.home, made.blend, made.clip = (
            share.matrix,
            share.saved[share.home].matrix,
            share.blend,
            share.clip,
        )
        made.shadow = new_placeholder(share) if row.kind == rows.SHADOW else null(Placeholder)
        made.content = new_placeholder(share)


@native
def new_placeholder(share: Share) -> Placeholder:
    """Its bounds are not known yet, so it is listed in every band of the clip."""
    item = new_item(share, COVER_UPRIGHT, size_of(Placeholder), -LARGEST, -LARGEST, LARGEST, LARGEST)
    if item:
        item.shader, item.opaque = SHADE_SHEET, 0
        share.fingerprint = mixed(share.fingerprint, share.job.serial, 0)  # What it shows may always be new.
        charge(share, (item.bounds.bottom - item.bounds.top) * TILE)
        enlist(share, item)
        item.bounds.right = item.bounds.left
    return view(Placeholder, item)


@native
def switch_scope(band: Band, item: Item) -> None:
    """Close and open groups until the item's is the innermost. With no item, close them all."""
    scopes, levels = band.job.scopes, band.levels
    wanted = item.scope if item else NO_SCOPE
    depth = 0 if wanted == NO_SCOPE else scopes[wanted].depth

    shared, row = depth, wanted
    while shared and (shared > band.depth or levels[shared].scope.row != row):
        shared, row = shared - 1, scopes[row].parent
    matte_ready = False
    for closing in range(band.depth, shared, -1):
        level, target = levels[closing], levels[levels[closing - 1].target]
        kind = level.scope.kind
        if kind == rows.CLIP:
            close_clip(band, level, target)
        elif kind == rows.GROUP:
            lay_down(level, null(Level), target)
        elif kind == rows.MASK and matte_ready:
            lay_down(level, levels[closing + 1], target)
        matte_ready = kind == rows.MATTE

    row = wanted
    for opening in range(depth, shared, -1):
        levels[opening].scope, row = scopes[row], scopes[row].parent
    for opening in range(shared + 1, depth + 1):
        level = levels[opening]
        is_clip = level.scope.kind == rows.CLIP
        place_level(level, band.level_memory + opening * band.job.band_size, band.job.tiles, not is_clip)
        level.target = levels[opening - 1].target if is_clip else opening
        if is_clip:
            open_clip(band, level, levels[level.target])
    band.depth, band.scope, band.target = depth, wanted, levels[levels[depth].target]


@native
def lay_down(level: Level, matte: Level, target: Level) -> None:
    """Blend a finished group into what is under it, through the alpha of a matte if it has one."""
    opacity, mode = level.scope.opacity, level.scope.blend
    target.left, target.right = lesser(target.left, level.left), greater(target.right, level.right)
    for tile in range(level.left >> TILE_SHIFT, (level.right + TILE - 1) >> TILE_SHIFT):
        wash, weight, flat = wash_of(level, tile), opacity, True
        if matte:
            flat = wash_of(matte, tile)[KEEP] == 0.0
            weight = wash_of(matte, tile)[ALPHA] if flat else 1.0
        alpha = wash[ALPHA] * weight
        if weight < INVISIBLE or (wash[KEEP] == 0.0 and alpha < INVISIBLE):
            continue
        if flat and wash[KEEP] == 0.0 and mode == NORMAL:
            red, green, blue = wash[0] * weight, wash[GREEN] * weight, wash[BLUE] * weight
            wash_tiles(target, tile, tile + 1, red, green, blue, alpha, 1.0 - alpha)
            continue
        settle_tile(level, tile)
        if not flat:
            settle_tile(matte, tile)
        under = wash_of(target, tile)
        if flat and target.opaque and under[KEEP] == 0.0:  # Most are like this, and their columns need not be read.
            red, green, blue = spread(under[0]), spread(under[GREEN]), spread(under[BLUE])
            for x in range(tile * TILE, (tile + 1) * TILE):
                column, source = target.columns[x], level.columns[x]
                keep = fused(source.alpha, -weight, 1.0)
                column.red, column.green = (
                    fused(source.red, weight, red * keep),
                    fused(source.green, weight, green * keep),
                )
                column.blue = fused(source.blue, weight, blue * keep)
            mark_settled(under)
            continue
        settle_tile(target, tile)
        for x in range(tile * TILE, (tile + 1) * TILE):
            blend_through(target.columns[x], level.columns[x], spread(weight) if flat else matte.columns[x].alpha, mode)


@native
def cover_clip(band: Band, clip: Item) -> None:
    """Afterwards, a run is even only if it is wholly inside the clip."""
    clear_runs(band)
    call(band.job.routines[clip.cover], band, clip)
    for number in range(0 if every(band.even >= 1.0) else band.run_count):
        run = band.runs[number]
        for x in range(run.left, run.right if run.even else 0):
            band.coverage[x] = band.even
        run.even = False


@native
def open_clip(band: Band, level: Level, target: Level) -> None:
    """Shapes are painted straight onto the target. Set aside the columns that the clip's edge passes through."""
    clip = level.scope.clip
    level.left = level.right = clip.bounds.right  # For a clip, these are the columns wholly inside.
    cover_clip(band, clip)
    for number in range(band.run_count):
        if band.runs[number].even:
            level.left, level.right = band.runs[number].left, band.runs[number].right
    for side in range(2):
        left, right = clip_edge(level, side)
        settle(target, left, right)
        for x in range(left, right):
            level.columns[x] = target.columns[x]


@inlined
def clip_edge(level: Level, side: int) -> tuple[int, int]:
    bounds = level.scope.clip.bounds
    return (level.right, bounds.right) if side else (bounds.left, level.left)


@native
def close_clip(band: Band, level: Level, target: Level) -> None:
    """Put back what was set aside, as far as it is outside the clip."""
    clip, coverage = level.scope.clip, band.coverage
    for side in range(2):
        left, right = clip_edge(level, side)
        for x in range(left, right):
            coverage[x] = spread(0.0)
    cover_clip(band, clip)
    for side in range(2):
        left, right = clip_edge(level, side)
        settle(target, left, right)
        for x in range(left, right):
            new, old, covered = target.columns[x], level.columns[x], coverage[x]
            rest = 1.0 - covered
            new.red, new.green = new.red * covered + old.red * rest, new.green * covered + old.green * rest
            new.blue, new.alpha = new.blue * covered + old.blue * rest, new.alpha * covered + old.alpha * rest
