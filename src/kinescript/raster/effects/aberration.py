"""Chromatic aberration: red moves along the angle, and blue the opposite way.

Where a channel moves in from outside, the backdrop should show in that channel alone. One alpha cannot express that, so
the picture is treated as if the backdrop surrounded it.
"""

import math

from kinescript.raster.abi.filters import Aberration
from kinescript.raster.effects.table import EffectTarget, effect
from kinescript.scene import effects


@effect(effects.CHROMATIC_ABERRATION, reach=lambda distance, angle: abs(distance))
def chromatic_aberration(target: EffectTarget, distance: float, angle: float) -> None:
    chain = target.chain
    left, top, right, bottom = chain.window
    dx, dy = target.vector(distance * math.cos(angle), distance * math.sin(angle))
    dx, dy = min(max(dx, left - right), right - left), min(max(dy, top - bottom), bottom - top)
    if dx or dy:
        chain.trim(chain.backdrop)
        picture = chain.keep()
        chain.sweep()
        chain.add("aberration.separate", Aberration(picture, (chain.backdrop,), chain.is_opaque, dx, dy))
