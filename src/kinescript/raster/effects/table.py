"""The table of effects, and what each is given to work on."""

import math
from collections.abc import Callable
from ctypes import Array, c_float
from typing import NamedTuple, TypeVar

from kinescript.raster.brushes import Premultiplied
from kinescript.raster.chain import Chain
from kinescript.raster.effect_layout import Frame
from kinescript.raster.planner import Transform
from kinescript.scene.resources import Bitmap

F = TypeVar("F", bound=Callable[..., None])

SMALLEST = 1e-6
"""Lengths that are divided by are at least this."""


class Target(NamedTuple):
    """A chain, and the matrix from an effect's own coordinates to its pixels."""

    chain: Chain
    matrix: Transform
    is_last: bool
    bitmap: Bitmap | None
    """The row's resource, if it has one."""

    @property
    def scale(self) -> float:
        a, b, c, d, _, _ = self.matrix
        return math.sqrt(abs(a * d - b * c))

    def vector(self, x: float, y: float) -> tuple[float, float]:
        a, b, c, d, _, _ = self.matrix
        return a * x + c * y, b * x + d * y

    def from_pixels(self) -> tuple[float, ...]:
        a, b, c, d, _, _ = self.matrix
        determinant = a * d - b * c
        return finite(d / determinant, -b / determinant, -c / determinant, a / determinant)

    def frame(self, x: float, y: float) -> Frame:
        """Around a point. Its column and row are whole numbers at the centres of pixels."""
        dx, dy = self.vector(x, y)
        return Frame(self.from_pixels(), *finite(dx + self.matrix[4] - 0.5, dy + self.matrix[5] - 0.5))


def finite(*numbers: float) -> tuple[float, ...]:
    """Small enough for float32."""
    return tuple([min(max(number, -1e30), 1e30) for number in numbers])


def singles(*numbers: float) -> Array[c_float]:
    return (c_float * len(numbers))(*finite(*numbers))


def within_unit(value: float) -> float:
    return min(max(value, 0.0), 1.0)


def premultiplied(*color: float) -> Premultiplied:
    red, green, blue, alpha = map(within_unit, color)
    return red * alpha, green * alpha, blue * alpha, alpha


class Effect(NamedTuple):
    run: Callable[..., None]
    columns: tuple[int, ...]
    reach: Callable[..., float | None] | None


EFFECTS: dict[int, Effect] = {}


def effect(
    option: int, reach: Callable[..., float | None] | None = lambda *_: 0.0, columns: tuple[int, ...] = ()
) -> Callable[[F], F]:
    """Declare `function(target, *values)` as an effect. The values are a row's first ones, or those in `columns`.

    `reach` takes the same values, and gives how far the effect spreads a picture; None stands for anywhere.
    """

    def declare(function: F) -> F:
        EFFECTS[option] = Effect(function, columns or tuple(range(function.__code__.co_argcount - 1)), reach)
        return function

    return declare
