"""Effects that depend only on a pixel's colour: CSS's filter functions (Filter Effects, level 1), and posterize."""

import math

import numpy as np
from numpy.typing import NDArray

from kinescript.raster.effects.table import EffectTarget, effect, singles, within_unit
from kinescript.scene import effects

IDENTITY = np.eye(3)
LUMINANCE = np.array([[0.213, 0.715, 0.072]] * 3)
GRAY = np.array([[0.2126, 0.7152, 0.0722]] * 3)
SEPIA = np.array([[0.393, 0.769, 0.189], [0.349, 0.686, 0.168], [0.272, 0.534, 0.131]])
QUARTER_TURN = np.array([[-0.213, -0.715, 0.928], [0.143, 0.140, -0.283], [-0.787, 0.715, 0.072]])


@effect(effects.BRIGHTNESS)
def brightness(target: EffectTarget, amount: float) -> None:
    _recolor(target, IDENTITY * max(amount, 0))


@effect(effects.CONTRAST)
def contrast(target: EffectTarget, amount: float) -> None:
    amount = max(amount, 0)
    _recolor(target, IDENTITY * amount, lift=(1 - amount) / 2)


@effect(effects.SATURATE)
def saturate(target: EffectTarget, amount: float) -> None:
    _recolor(target, LUMINANCE + (IDENTITY - LUMINANCE) * max(amount, 0))


@effect(effects.GRAYSCALE)
def grayscale(target: EffectTarget, amount: float) -> None:
    _recolor(target, IDENTITY + (GRAY - IDENTITY) * within_unit(amount))


@effect(effects.SEPIA)
def sepia(target: EffectTarget, amount: float) -> None:
    _recolor(target, IDENTITY + (SEPIA - IDENTITY) * within_unit(amount))


@effect(effects.INVERT)
def invert(target: EffectTarget, amount: float) -> None:
    amount = within_unit(amount)
    _recolor(target, IDENTITY * (1 - 2 * amount), lift=amount)


@effect(effects.OPACITY)
def opacity(target: EffectTarget, amount: float) -> None:
    amount = within_unit(amount)
    _recolor(target, IDENTITY * amount, fade=amount)


@effect(effects.HUE_ROTATE)
def hue_rotate(target: EffectTarget, angle: float) -> None:
    _recolor(target, LUMINANCE + (IDENTITY - LUMINANCE) * math.cos(angle) + QUARTER_TURN * math.sin(angle))


@effect(effects.POSTERIZE)
def posterize(target: EffectTarget, levels: float) -> None:
    target.chain.add("colors.posterize", singles(max(levels, 2) - 1))


def _recolor(target: EffectTarget, matrix: NDArray[np.float64], lift: float = 0, fade: float = 1) -> None:
    if fade < 1:
        target.chain.add_alpha()
    target.chain.add("colors.recolor", singles(*matrix.ravel().tolist(), lift, fade))
