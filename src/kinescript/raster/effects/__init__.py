"""Effects and filters: passes over a finished frame or layer.

A surface is planar premultiplied float32, of shape (4, height, width), with contiguous rows. Whatever lies outside
it is transparent. To add an effect, number it in `scene.effects`, write an `@effect` function in one of this
package's modules, and declare its built-in in `library.effects`.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.brushes import NOTHING, Premultiplied
from kinescript.raster.effects import bloom, blur, colors, mosaic, shading, shifts, warps  # noqa: F401
from kinescript.raster.effects.planes import Planes
from kinescript.raster.effects.table import EFFECTS, Effect, Matrix, Target
from kinescript.raster.layout import Vignette
from kinescript.scene.effects import VIGNETTE

LARGEST = 1e9
"""Arguments are clamped to this, so that their squares and products are finite in float32."""


def apply(
    rows: NDArray[np.void], surface: Planes, matrix: Matrix, threads: int, backdrop: Premultiplied = NOTHING
) -> Planes:
    """Apply EFFECT rows in order, in place. `matrix` takes their coordinates to pixels, as an HTML canvas's does."""
    target = Target(surface, matrix, threads, backdrop)
    if surface.size and _has_sane_scale(target):
        for effect, arguments in _calls(rows):
            effect.run(target, *arguments)
    return surface


def lone_vignette(rows: NDArray[np.void], matrix: Matrix) -> Vignette | None:
    """If EFFECT rows are just one vignette, what the painter needs to apply it without a surface."""
    target = Target(np.empty((4, 0, 0), np.float32), matrix, 1)
    if rows["option"].tolist() != [VIGNETTE] or not _has_sane_scale(target):
        return None
    _, arguments = next(_calls(rows))
    from_pixels, center, fade = shading.vignette_shape(target, *arguments)
    return Vignette(*from_pixels, *center, *fade)


def reach(rows: NDArray[np.void], scale: float) -> int | None:
    """How many pixels the effects can spread a picture by, or None if they can move it anywhere."""
    margin = 0
    for effect, arguments in _calls(rows):
        distance = effect.reach(*arguments) if effect.reach else None
        if distance is None:
            return None
        if distance:
            margin += math.ceil(min(distance * scale, LARGEST)) + 1
    return margin


def _has_sane_scale(target: Target) -> bool:
    return 1 / LARGEST < target.scale < LARGEST


def _calls(rows: NDArray[np.void]) -> Iterator[tuple[Effect, list[float]]]:
    for option, values in zip(rows["option"].tolist(), rows["values"].clip(-LARGEST, LARGEST).tolist(), strict=True):
        effect = EFFECTS[option]
        yield effect, [values[column] for column in effect.columns]
