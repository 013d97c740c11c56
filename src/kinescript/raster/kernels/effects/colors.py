"""Stages that look at one pixel's colour, and so take sixteen flat tiles at a time."""

from collections.abc import Callable

from kinescript.raster.band_layout import Band, Column
from kinescript.raster.kernels.compiler import inlined, native
from kinescript.raster.kernels.effects.maths import TINY
from kinescript.raster.kernels.effects.tiles import is_flat, tiles_of
from kinescript.raster.kernels.lanes import clamp, floor, fused, greater, spread, where
from kinescript.raster.kernels.pixels import Color, groups_in
from kinescript.raster.layout import TILE, TILE_SHIFT
from kinescript.raster.structs import F32, Floats, Pointer

Change = Callable[[Column, Floats, Pointer[F32]], Color]
"""From pixels, their alpha and an effect's numbers, to new pixels."""


def each_pixel(change: Change) -> Callable[[Band, Pointer[F32]], None]:
    @native
    def stage(band: Band, numbers: Pointer[F32]) -> None:
        level = band.levels[0]
        opaque = level.opaque
        first, end = tiles_of(band.job.window)
        for tile in range(first, end):
            if not is_flat(level, tile):
                for x in range(tile * TILE, (tile + 1) * TILE):
                    column = level.columns[x]
                    alpha = spread(1.0) if opaque else column.alpha
                    column.red, column.green, column.blue, alpha = change(column, alpha, numbers)
                    if not opaque:
                        column.alpha = alpha
        for group in range(first >> TILE_SHIFT, groups_in(end)):
            color, flat = level.washes[group].color, level.washes[group].keep == 0.0
            red, green, blue, alpha = change(color, spread(1.0) if opaque else color.alpha, numbers)
            color.red, color.green = where(flat, red, 0.0), where(flat, green, 0.0)
            color.blue, color.alpha = where(flat, blue, 0.0), where(flat, alpha, 0.0)

    return stage


@inlined
def weighed(pixels: Column, weights: Pointer[F32], start: Floats) -> Floats:
    return fused(pixels.red, weights[0], fused(pixels.green, weights[1], fused(pixels.blue, weights[2], start)))


@inlined
def through_matrix(pixels: Column, alpha: Floats, numbers: Pointer[F32]) -> Color:
    """The numbers are a 3×3 matrix, a lift and a fade.

    An affine map of straight colour is a linear one of premultiplied colour, so nothing is divided by alpha.
    """
    alpha *= numbers[10]
    lift = alpha * numbers[9]
    red, green = (
        clamp(weighed(pixels, numbers, lift), 0.0, alpha),
        clamp(weighed(pixels, numbers + 3, lift), 0.0, alpha),
    )
    return red, green, clamp(weighed(pixels, numbers + 6, lift), 0.0, alpha), alpha


@inlined
def to_levels(pixels: Column, alpha: Floats, steps: Pointer[F32]) -> Color:
    to_steps, step = steps[0] / greater(alpha, TINY), alpha / steps[0]
    red = clamp(floor(pixels.red * to_steps + 0.5) * step, 0.0, alpha)
    green = clamp(floor(pixels.green * to_steps + 0.5) * step, 0.0, alpha)
    return red, green, clamp(floor(pixels.blue * to_steps + 0.5) * step, 0.0, alpha), alpha


@inlined
def bright_part(pixels: Column, alpha: Floats, threshold: Pointer[F32]) -> Color:
    brightest = greater(greater(pixels.red, pixels.green), greater(pixels.blue, TINY))
    share = greater(brightest - threshold[0], 0.0) / brightest
    return pixels.red * share, pixels.green * share, pixels.blue * share, alpha


@inlined
def in_color(pixels: Column, alpha: Floats, color: Pointer[F32]) -> Color:
    return alpha * color[0], alpha * color[1], alpha * color[2], alpha * color[3]


recolor, posterize, pick_bright, dye = map(each_pixel, (through_matrix, to_levels, bright_part, in_color))
