"""Stages that depend only on a pixel's colour, and so can change sixteen flat tiles at a time."""

from collections.abc import Callable

from kinescript.raster.abi.bands import Band, Column, TileForm
from kinescript.raster.abi.geometry import TILE, TILE_SHIFT
from kinescript.raster.abi.structs import F32, Floats, Pointer
from kinescript.raster.kernels.core.blending import Color
from kinescript.raster.kernels.core.tiles import groups_in
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import clamp, floor, fma, maximum, splat, where
from kinescript.raster.kernels.filters.maths import TINY
from kinescript.raster.kernels.filters.tiles import flat_or_materialise, tiles_of

Change = Callable[[Column, Floats, Pointer[F32]], Color]
"""A kernel that maps pixels, their alpha and an effect's numbers to new pixels."""


def each_pixel(change: Change) -> Callable[[Band, Pointer[F32]], None]:
    """Return the stage that applies `change` to every pixel."""

    @native
    def stage(band: Band, numbers: Pointer[F32]) -> None:
        level = band.levels[0]
        opaque = level.opaque
        first, end = tiles_of(band.rpass.window)
        for tile in range(first, end):
            if not flat_or_materialise(level, tile):
                for x in range(tile * TILE, (tile + 1) * TILE):
                    column = level.columns[x]
                    alpha = splat(1.0) if opaque else column.alpha
                    column.red, column.green, column.blue, alpha = change(column, alpha, numbers)
                    if not opaque:
                        column.alpha = alpha
        for group in range(first >> TILE_SHIFT, groups_in(end)):  # A vector holds the colours of 16 flat tiles.
            color, flat = level.fills[group].color, level.fills[group].form == TileForm.FLAT
            red, green, blue, alpha = change(color, splat(1.0) if opaque else color.alpha, numbers)
            color.red, color.green = where(flat, red, 0.0), where(flat, green, 0.0)
            color.blue, color.alpha = where(flat, blue, 0.0), where(flat, alpha, 0.0)

    return stage


@inlined
def weighed(pixels: Column, weights: Pointer[F32], start: Floats) -> Floats:
    return fma(pixels.red, weights[0], fma(pixels.green, weights[1], fma(pixels.blue, weights[2], start)))


@inlined
def through_matrix(pixels: Column, alpha: Floats, numbers: Pointer[F32]) -> Color:
    """Apply a colour matrix. The numbers are its 3×3 entries, a constant to add, and a factor on alpha.

    An affine map of straight colour is a linear map of premultiplied colour, so nothing is divided by alpha.
    """
    alpha *= numbers[10]
    lift = alpha * numbers[9]
    red = clamp(weighed(pixels, numbers, lift), 0.0, alpha)
    green = clamp(weighed(pixels, numbers + 3, lift), 0.0, alpha)
    return red, green, clamp(weighed(pixels, numbers + 6, lift), 0.0, alpha), alpha


@inlined
def quantise(pixels: Column, alpha: Floats, steps: Pointer[F32]) -> Color:
    to_steps, step = steps[0] / maximum(alpha, TINY), alpha / steps[0]
    red = clamp(floor(pixels.red * to_steps + 0.5) * step, 0.0, alpha)
    green = clamp(floor(pixels.green * to_steps + 0.5) * step, 0.0, alpha)
    return red, green, clamp(floor(pixels.blue * to_steps + 0.5) * step, 0.0, alpha), alpha


@inlined
def bright_part(pixels: Column, alpha: Floats, threshold: Pointer[F32]) -> Color:
    brightest = maximum(maximum(pixels.red, pixels.green), maximum(pixels.blue, TINY))
    weight = maximum(brightest - threshold[0], 0.0) / brightest
    return pixels.red * weight, pixels.green * weight, pixels.blue * weight, alpha


@inlined
def in_color(pixels: Column, alpha: Floats, color: Pointer[F32]) -> Color:
    """Return the pixels' silhouette in one colour, as for a shadow."""
    return alpha * color[0], alpha * color[1], alpha * color[2], alpha * color[3]


recolor, posterize, pick_bright, colorise = map(each_pixel, (through_matrix, quantise, bright_part, in_color))
