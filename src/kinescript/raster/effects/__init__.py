"""Effects: each turns its arguments into filter stages for a finished frame or layer (see `raster.chain`).

Whatever lies outside the window is transparent. To add an effect, number it in `scene.effects`, write its stages in
`raster.kernels.filters`, add them to the chain from an `@effect` function in this package, and declare its built-in in
`library.drawing.effects`.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.chain import FilterChain
from kinescript.raster.coarse import Transform
from kinescript.raster.effects import aberration, bloom, blur, cells, colors, pixelate, shading, warps  # noqa: F401
from kinescript.raster.effects.table import EFFECTS, EffectSpec, EffectTarget
from kinescript.scene.effects import DISPLACE

LARGEST = 1e9
"""Arguments are clamped to this, so that their squares and products are finite in float32."""


def apply(commands: NDArray[np.void], chain: FilterChain, matrix: Transform, resources: Sequence[Any]) -> None:
    """Add the stages of EFFECT commands, but leave the last sweep to the caller. `matrix` maps them to pixels."""
    for index, (effect, arguments) in enumerate(_calls(commands)):
        bitmap = resources[commands["resource"][index]] if effect is EFFECTS[DISPLACE] else None
        target = EffectTarget(chain, matrix, index + 1 == len(commands), bitmap)
        if 1 / LARGEST < target.scale < LARGEST:
            effect.run(target, *arguments)


def reach(commands: NDArray[np.void], scale: float) -> int | None:
    """Return how many pixels the effects can spread a picture by, or None if they can move it anywhere."""
    margin = 0
    for effect, arguments in _calls(commands):
        distance = effect.reach(*arguments) if effect.reach else None
        if distance is None:
            return None
        if distance:
            margin += math.ceil(min(distance * scale, LARGEST)) + 1
    return margin


def _calls(commands: NDArray[np.void]) -> Iterator[tuple[EffectSpec, list[float]]]:
    for option, values in zip(
        commands["option"].tolist(), commands["values"].clip(-LARGEST, LARGEST).tolist(), strict=True
    ):
        effect = EFFECTS[option]
        yield effect, [values[column] for column in effect.columns]
