"""Effects that darken each pixel according to its position. They leave alpha alone."""

import math

from kinescript.raster.abi.filters import Scanlines, Vignette
from kinescript.raster.effects.table import SMALLEST, EffectTarget, effect, finite, within_unit
from kinescript.scene import effects


@effect(effects.VIGNETTE)
def vignette(target: EffectTarget, x: float, y: float, radius: float, softness: float, amount: float) -> None:
    radius = max(radius, 0)
    fade = max(radius * softness, SMALLEST)
    shape = Vignette(target.space(x, y), *finite(radius - fade, 1 / fade), within_unit(amount))
    target.chain.add("shading.darken_around", shape)


@effect(effects.SCANLINES)
def scanlines(target: EffectTarget, spacing: float, amount: float, angle: float) -> None:
    spacing, depth = max(spacing, SMALLEST), within_unit(amount) / 2
    a, b, c, d = target.from_pixels()
    u, v = -math.sin(angle) / spacing, math.cos(angle) / spacing
    across, down = u * a + v * b, u * c + v * d
    # The stage is darkest at phase 0, and the first pixel is sampled at its centre.
    phase = (0.5 + across * (0.5 - target.matrix[4]) + down * (0.5 - target.matrix[5])) % 1
    # Stripes that are under two pixels apart would alias, so they fade to their mean.
    visible = within_unit(3 - 4 * math.hypot(across, down))
    target.chain.add("shading.darken_stripes", Scanlines(across % 1, down % 1, phase, 1 - depth, depth * visible))
