"""Effects and filters: stages that a finished frame or layer goes through, band by band (see `raster.chain`).

Whatever lies outside the window is transparent. To add an effect, number it in `scene.effects`, write its stages in
`raster.kernels.effects` and an `@effect` function in one of this package's modules that adds them to the chain, and
declare its built-in in `library.effects`.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.chain import Chain
from kinescript.raster.effects import bloom, blur, cells, colors, mosaic, shading, shifts, warps  # noqa: F401
from kinescript.raster.effects.table import EFFECTS, Effect, Target
from kinescript.raster.planner import Transform
from kinescript.scene.effects import DISPLACE

LARGEST = 1e9
"""Arguments are clamped to this, so that their squares and products are finite in float32."""


def apply(rows: NDArray[np.void], chain: Chain, matrix: Transform, resources: Sequence[Any]) -> None:
    """Add EFFECT rows in order, leaving the last sweep to the caller. `matrix` takes their coordinates to pixels."""
    for index, (effect, arguments) in enumerate(_calls(rows)):
        bitmap = resources[rows["resource"][index]] if effect is EFFECTS[DISPLACE] else None
        target = Target(chain, matrix, index + 1 == len(rows), bitmap)
        if 1 / LARGEST < target.scale < LARGEST:
            effect.run(target, *arguments)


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


def _calls(rows: NDArray[np.void]) -> Iterator[tuple[Effect, list[float]]]:
    for option, values in zip(rows["option"].tolist(), rows["values"].clip(-LARGEST, LARGEST).tolist(), strict=True):
        effect = EFFECTS[option]
        yield effect, [values[column] for column in effect.columns]
