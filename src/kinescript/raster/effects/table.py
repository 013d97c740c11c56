"""The registry of effects, and the target that each is given to work on."""

import math
from collections.abc import Callable
from ctypes import Array, c_float
from typing import NamedTuple, TypeVar

from kinescript.raster.abi.filters import EffectSpace
from kinescript.raster.chain import FilterChain
from kinescript.raster.coarse import Transform
from kinescript.scene.resources import Bitmap

F = TypeVar("F", bound=Callable[..., None])

SMALLEST = 1e-6
"""A length that is used as a divisor is at least this."""


class EffectTarget(NamedTuple):
    """A filter chain, and the matrix from an effect's own coordinates to the chain's pixels."""

    chain: FilterChain
    matrix: Transform
    is_last: bool
    bitmap: Bitmap | None
    """The command's resource, if it has one."""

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

    def space(self, x: float, y: float) -> EffectSpace:
        """Return the effect's coordinates with their origin at (x, y). Whole positions are the centres of pixels."""
        dx, dy = self.vector(x, y)
        return EffectSpace(self.from_pixels(), *finite(dx + self.matrix[4] - 0.5, dy + self.matrix[5] - 0.5))


def finite(*numbers: float) -> tuple[float, ...]:
    """Clamp numbers to the range of float32."""
    return tuple([min(max(number, -1e30), 1e30) for number in numbers])


def singles(*numbers: float) -> Array[c_float]:
    """Pack numbers as float32, to be a stage's settings."""
    return (c_float * len(numbers))(*finite(*numbers))


def within_unit(value: float) -> float:
    return min(max(value, 0.0), 1.0)


class EffectSpec(NamedTuple):
    run: Callable[..., None]
    columns: tuple[int, ...]
    reach: Callable[..., float | None] | None


EFFECTS: dict[int, EffectSpec] = {}


def effect(
    option: int, reach: Callable[..., float | None] | None = lambda *_: 0.0, columns: tuple[int, ...] = ()
) -> Callable[[F], F]:
    """Register `function(target, *values)` as an effect. It gets a command's first values, or those in `columns`.

    `reach` takes the same values, and returns how far the effect can spread a picture. None means anywhere.
    """

    def declare(function: F) -> F:
        EFFECTS[option] = EffectSpec(function, columns or tuple(range(function.__code__.co_argcount - 1)), reach)
        return function

    return declare
