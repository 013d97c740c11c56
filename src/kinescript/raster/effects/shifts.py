"""Chromatic aberration: red moves along the angle, and blue the opposite way.

What moves in from outside is transparent, so in that channel the backdrop shows. One alpha cannot say that of one
channel, so the picture is taken to have the backdrop all around it.
"""

import math

from kinescript.raster.effect_layout import Fringes
from kinescript.raster.effects.table import Target, effect
from kinescript.scene import effects


@effect(effects.CHROMATIC_ABERRATION, reach=lambda distance, angle: abs(distance))
def chromatic_aberration(target: Target, distance: float, angle: float) -> None:
    chain = target.chain
    left, top, right, bottom = chain.window
    dx, dy = target.vector(distance * math.cos(angle), distance * math.sin(angle))
    dx, dy = min(max(dx, left - right), right - left), min(max(dy, top - bottom), bottom - top)
    if dx or dy:
        chain.trim(chain.backdrop)
        picture = chain.keep()
        chain.sweep()
        chain.add("shifts.separate", Fringes(picture, (chain.backdrop,), chain.is_opaque, dx, dy))
