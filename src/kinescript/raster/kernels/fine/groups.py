"""Composites groups, clips and masks, on a stack of levels that each hold one band of pixels.

A group or a mask is painted on a level of its own, and blended into the level below when it closes. A clip is cheaper:
its shapes are painted straight onto the level below, and only the columns that the clip's edge crosses are saved first
and blended back afterwards.
"""

from kinescript.raster.abi.bands import Band, Level, TileForm
from kinescript.raster.abi.geometry import TILE, TILE_SHIFT
from kinescript.raster.abi.items import NO_SCOPE, BlendMode, DrawItem
from kinescript.raster.kernels.core.bins import INVISIBLE, among
from kinescript.raster.kernels.core.blending import blend_through
from kinescript.raster.kernels.core.spans import clear_spans
from kinescript.raster.kernels.core.tiles import (
    defer_fill,
    fill_of,
    mark_materialised,
    materialise,
    materialise_tile,
    place_level,
)
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import all_lanes, fma, maximum, minimum, splat
from kinescript.raster.kernels.dsl.pointers import call, null
from kinescript.scene import commands


@native
def switch_scope(band: Band, item: DrawItem) -> None:
    """Close and open groups until the item's is the innermost. With no item, close them all."""
    scopes, levels = band.rpass.scopes, band.levels
    wanted = item.scope if item else NO_SCOPE
    depth = 0 if wanted == NO_SCOPE else scopes[wanted].depth

    shared, index = depth, wanted
    while shared and (shared > band.depth or levels[shared].scope.command != index):
        shared, index = shared - 1, scopes[index].parent
    matte_ready = False
    for closing in range(band.depth, shared, -1):
        level, target = levels[closing], levels[levels[closing - 1].target_index]
        kind = level.scope.kind
        if among(kind, commands.CLIPS):
            close_clip(band, level, target)
        elif kind == commands.GROUP:
            composite_group(level, null(Level), target)
        elif kind == commands.MASK and matte_ready:
            composite_group(level, levels[closing + 1], target)
        matte_ready = kind == commands.MATTE

    index = wanted
    for opening in range(depth, shared, -1):
        levels[opening].scope, index = scopes[index], scopes[index].parent
    for opening in range(shared + 1, depth + 1):
        level = levels[opening]
        is_clip = among(level.scope.kind, commands.CLIPS)
        place_level(level, band.level_memory + opening * band.rpass.band_size, band.rpass.tiles, not is_clip)
        level.target_index = levels[opening - 1].target_index if is_clip else opening
        if is_clip:
            open_clip(band, level, levels[level.target_index])
    band.depth, band.scope, band.target = depth, wanted, levels[levels[depth].target_index]


@native
def composite_group(level: Level, matte: Level, target: Level) -> None:
    """Blend a finished group into the level below, through the alpha of a matte if it has one."""
    opacity, mode = level.scope.opacity, level.scope.blend
    target.left, target.right = minimum(target.left, level.left), maximum(target.right, level.right)
    for tile in range(level.left >> TILE_SHIFT, (level.right + TILE - 1) >> TILE_SHIFT):
        fill, weight, flat = fill_of(level, tile), opacity, True
        if matte:
            flat = fill_of(matte, tile).form == TileForm.FLAT
            weight = fill_of(matte, tile).alpha if flat else 1.0
        alpha = fill.alpha * weight
        if weight < INVISIBLE or (fill.form == TileForm.FLAT and alpha < INVISIBLE):
            continue
        if flat and fill.form == TileForm.FLAT and mode == BlendMode.NORMAL:
            red, green, blue = fill.red * weight, fill.green * weight, fill.blue * weight
            defer_fill(target, tile, tile + 1, red, green, blue, alpha, 1.0 - alpha)
            continue
        materialise_tile(level, tile)
        if not flat:
            materialise_tile(matte, tile)
        under = fill_of(target, tile)
        if flat and target.opaque and under.form == TileForm.FLAT:  # The target's columns need not be read.
            red, green, blue = splat(under.red), splat(under.green), splat(under.blue)
            for x in range(tile * TILE, (tile + 1) * TILE):
                column, source = target.columns[x], level.columns[x]
                keep = fma(source.alpha, -weight, 1.0)
                column.red = fma(source.red, weight, red * keep)
                column.green = fma(source.green, weight, green * keep)
                column.blue = fma(source.blue, weight, blue * keep)
            mark_materialised(under)
            continue
        materialise_tile(target, tile)
        for x in range(tile * TILE, (tile + 1) * TILE):
            blend_through(target.columns[x], level.columns[x], splat(weight) if flat else matte.columns[x].alpha, mode)


@native
def cover_clip(band: Band, clip: DrawItem) -> None:
    """Compute a clip's coverage, such that a span is uniform only if it is wholly inside the clip."""
    clear_spans(band)
    call(band.rpass.routines[clip.cover], band, clip)
    for number in range(0 if all_lanes(band.uniform >= 1.0) else band.span_count):
        span = band.spans[number]
        for x in range(span.left, span.right if span.uniform else 0):
            band.coverage[x] = band.uniform
        span.uniform = False


@native
def open_clip(band: Band, level: Level, target: Level) -> None:
    """Save the target's columns that the clip's edge crosses. Shapes are then painted straight onto the target."""
    clip = level.scope.clip
    level.left = level.right = clip.bounds.right  # For a clip, these bound the columns wholly inside it.
    cover_clip(band, clip)
    for number in range(band.span_count):
        if band.spans[number].uniform:
            level.left, level.right = band.spans[number].left, band.spans[number].right
    for side in range(2):
        left, right = clip_edge(level, side)
        materialise(target, left, right)
        for x in range(left, right):
            level.columns[x] = target.columns[x]


@inlined
def clip_edge(level: Level, side: int) -> tuple[int, int]:
    """Return the columns that a clip's edge crosses, on its left if `side` is 0 and otherwise on its right."""
    bounds = level.scope.clip.bounds
    return (level.right, bounds.right) if side else (bounds.left, level.left)


@native
def close_clip(band: Band, level: Level, target: Level) -> None:
    """Blend the saved columns back, by how much of each pixel is outside the clip."""
    clip, coverage = level.scope.clip, band.coverage
    for side in range(2):
        left, right = clip_edge(level, side)
        for x in range(left, right):
            coverage[x] = splat(0.0)
    cover_clip(band, clip)
    for number in range(band.span_count):
        span = band.spans[number]
        if span.uniform and span.left != level.left:  # A path may have more solid spans than the one left unsaved.
            for x in range(span.left, span.right):
                coverage[x] = splat(1.0)
    for side in range(2):
        left, right = clip_edge(level, side)
        materialise(target, left, right)
        for x in range(left, right):
            new, old, covered = target.columns[x], level.columns[x], coverage[x]
            rest = 1.0 - covered
            new.red, new.green = new.red * covered + old.red * rest, new.green * covered + old.green * rest
            new.blue, new.alpha = new.blue * covered + old.blue * rest, new.alpha * covered + old.alpha * rest
