"""Effects that look at one pixel's colour: CSS's filter functions (Filter Effects, level 1), and posterize."""

import math

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.effects.maths import HALF, TINY, ZERO, Single, clamp, larger
from kinescript.raster.effects.planes import Planes, channels, plane_kernel
from kinescript.raster.effects.table import Target, effect, singles
from kinescript.scene import effects

IDENTITY = np.eye(3)
LUMINANCE = np.array([[0.213, 0.715, 0.072]] * 3)
GRAY = np.array([[0.2126, 0.7152, 0.0722]] * 3)
SEPIA = np.array([[0.393, 0.769, 0.189], [0.349, 0.686, 0.168], [0.272, 0.534, 0.131]])
QUARTER_TURN = np.array([[-0.213, -0.715, 0.928], [0.143, 0.140, -0.283], [-0.787, 0.715, 0.072]])


@effect(effects.BRIGHTNESS)
def brightness(target: Target, amount: float) -> None:
    _recolor(target, IDENTITY * max(amount, 0))


@effect(effects.CONTRAST)
def contrast(target: Target, amount: float) -> None:
    amount = max(amount, 0)
    _recolor(target, IDENTITY * amount, lift=(1 - amount) / 2)


@effect(effects.SATURATE)
def saturate(target: Target, amount: float) -> None:
    _recolor(target, LUMINANCE + (IDENTITY - LUMINANCE) * max(amount, 0))


@effect(effects.GRAYSCALE)
def grayscale(target: Target, amount: float) -> None:
    _recolor(target, IDENTITY + (GRAY - IDENTITY) * clamp(amount, 0, 1))


@effect(effects.SEPIA)
def sepia(target: Target, amount: float) -> None:
    _recolor(target, IDENTITY + (SEPIA - IDENTITY) * clamp(amount, 0, 1))


@effect(effects.INVERT)
def invert(target: Target, amount: float) -> None:
    amount = clamp(amount, 0, 1)
    _recolor(target, IDENTITY * (1 - 2 * amount), lift=amount)


@effect(effects.OPACITY)
def opacity(target: Target, amount: float) -> None:
    amount = clamp(amount, 0, 1)
    _recolor(target, IDENTITY * amount, fade=amount)


@effect(effects.HUE_ROTATE)
def hue_rotate(target: Target, angle: float) -> None:
    _recolor(target, LUMINANCE + (IDENTITY - LUMINANCE) * math.cos(angle) + QUARTER_TURN * math.sin(angle))


@effect(effects.POSTERIZE)
def posterize(target: Target, levels: float) -> None:
    target.each_strip(_posterize, *singles(max(levels, 2) - 1))


def _recolor(target: Target, matrix: NDArray[np.float64], lift: float = 0, fade: float = 1) -> None:
    target.each_strip(_transform, singles(*matrix.ravel().tolist()), *singles(lift, fade))


@plane_kernel
def _transform(surface: Planes, top: int, bottom: int, m: tuple[Single, ...], lift: Single, fade: Single) -> None:
    """An affine map of straight colour is a linear one of premultiplied colour, so nothing is divided by alpha."""
    for y in range(top, bottom):
        red, green, blue, alpha = channels(surface, y)
        for x in range(surface.shape[2]):
            r, g, b, a = red[x], green[x], blue[x], alpha[x] * fade
            red[x] = clamp((m[0] * r + m[1] * g) + (m[2] * b + lift * a), ZERO, a)
            green[x] = clamp((m[3] * r + m[4] * g) + (m[5] * b + lift * a), ZERO, a)
            blue[x] = clamp((m[6] * r + m[7] * g) + (m[8] * b + lift * a), ZERO, a)
            alpha[x] = a


@plane_kernel
def _posterize(surface: Planes, top: int, bottom: int, steps: Single) -> None:
    for y in range(top, bottom):
        red, green, blue, alpha = channels(surface, y)
        for x in range(surface.shape[2]):
            a = alpha[x]
            to_steps, step = steps / larger(a, TINY), a / steps
            red[x] = clamp(np.floor(red[x] * to_steps + HALF) * step, ZERO, a)
            green[x] = clamp(np.floor(green[x] * to_steps + HALF) * step, ZERO, a)
            blue[x] = clamp(np.floor(blue[x] * to_steps + HALF) * step, ZERO, a)
