"""Effects that darken each pixel by where it is. They leave alpha alone."""

import math

import numpy as np

from kinescript.raster.effects.maths import ONE, Single, clamp, cos_turns, offset, smoothstep
from kinescript.raster.effects.planes import Planes, channels, plane_kernel
from kinescript.raster.effects.table import SMALLEST, Linear, Target, effect, singles
from kinescript.scene import effects


@effect(effects.VIGNETTE)
def vignette(target: Target, x: float, y: float, radius: float, softness: float, amount: float) -> None:
    target.each_strip(_vignette, *vignette_shape(target, x, y, radius, softness, amount))


def vignette_shape(
    target: Target, x: float, y: float, radius: float, softness: float, amount: float
) -> tuple[Linear, Linear, Linear]:
    """The matrix from pixels; the centre; and where the fade starts, its slope and its depth."""
    radius = max(radius, 0)
    fade = max(radius * softness, SMALLEST)
    return target.from_pixels(), singles(*target.index(x, y)), singles(radius - fade, 1 / fade, clamp(amount, 0, 1))


@plane_kernel
def _vignette(surface: Planes, top: int, bottom: int, from_pixels: Linear, center: Linear, fade: Linear) -> None:
    inner, slope, amount = fade
    for y in range(top, bottom):
        red, green, blue, _ = channels(surface, y)
        for x in range(surface.shape[2]):
            u, v = offset(from_pixels, center, x, y)
            light = ONE - amount * smoothstep((np.sqrt(u * u + v * v) - inner) * slope)
            red[x], green[x], blue[x] = red[x] * light, green[x] * light, blue[x] * light


@effect(effects.SCANLINES)
def scanlines(target: Target, spacing: float, amount: float, angle: float) -> None:
    spacing, depth = max(spacing, SMALLEST), clamp(amount, 0, 1) / 2
    a, b, c, d = map(float, target.from_pixels())
    u, v = -math.sin(angle) / spacing, math.cos(angle) / spacing
    across, down = u * a + v * b, u * c + v * d
    # Sampled at the pixels' corners: at their centres, stripes two pixels apart would cancel out.
    phase = -(across * target.matrix[4] + down * target.matrix[5]) % 1
    # Finer stripes than that would alias, so they fade to their mean.
    visible = clamp(3 - 4 * math.hypot(across, down), 0, 1)
    target.each_strip(_stripes, *singles(across % 1, down % 1, phase, 1 - depth, depth * visible))


@plane_kernel
def _stripes(
    surface: Planes, top: int, bottom: int, across: Single, down: Single, phase: Single, mean: Single, depth: Single
) -> None:
    for y in range(top, bottom):
        red, green, blue, _ = channels(surface, y)
        start = phase + down * np.float32(y)
        for x in range(surface.shape[2]):
            light = mean - depth * cos_turns(start + across * np.float32(np.int32(x)))
            red[x], green[x], blue[x] = red[x] * light, green[x] * light, blue[x] * light
