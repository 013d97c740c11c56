"""The table of effects, and what each is given to work on."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from kinescript.raster.brushes import NOTHING, Premultiplied
from kinescript.raster.effects.planes import Planes, in_strips

F = TypeVar("F", bound=Callable[..., None])
Matrix: TypeAlias = tuple[float, float, float, float, float, float]
Linear: TypeAlias = tuple[np.float32, ...]
"""The a, b, c and d of a matrix."""

SMALLEST = 1e-6
"""Lengths that are divided by are at least this."""


@dataclass(frozen=True, slots=True)
class Target:
    """A surface, and the matrix from an effect's own coordinates to its pixels."""

    surface: Planes
    matrix: Matrix
    threads: int
    backdrop: Premultiplied = NOTHING
    """What was painted behind the picture, and shows wherever that is transparent."""

    @property
    def scale(self) -> float:
        a, b, c, d, _, _ = self.matrix
        return math.sqrt(abs(a * d - b * c))

    def vector(self, x: float, y: float) -> tuple[float, float]:
        a, b, c, d, _, _ = self.matrix
        return a * x + c * y, b * x + d * y

    def index(self, x: float, y: float) -> tuple[float, float]:
        """The fractional column and row of a point: whole numbers are the centres of pixels."""
        dx, dy = self.vector(x, y)
        return dx + self.matrix[4] - 0.5, dy + self.matrix[5] - 0.5

    def around(self, x: float, y: float, radius: float) -> "Target":
        """The part of the surface that holds a disc, and the pixels that sampling inside it reads."""
        a, b, c, d, e, f = self.matrix
        _, height, width = self.surface.shape
        column, row = self.index(x, y)
        across, down = radius * math.hypot(a, c) + 2, radius * math.hypot(b, d) + 2
        left, right = (int(min(max(edge, 0), width)) for edge in (column - across, column + across + 1))
        top, bottom = (int(min(max(edge, 0), height)) for edge in (row - down, row + down + 1))
        return replace(self, surface=self.surface[:, top:bottom, left:right], matrix=(a, b, c, d, e - left, f - top))

    def to_pixels(self) -> Linear:
        return singles(*self.matrix[:4])

    def from_pixels(self) -> Linear:
        a, b, c, d, _, _ = self.matrix
        determinant = a * d - b * c
        return singles(d / determinant, -b / determinant, -c / determinant, a / determinant)

    def each_strip(self, kernel: Callable[..., None], *arguments: Any) -> None:
        """Share the rows among the threads, as `kernel(surface, top, bottom, *arguments)`."""
        in_strips(self.threads, kernel, self.surface, *arguments)


def singles(*numbers: float) -> tuple[np.float32, ...]:
    """Kernels take float32s, since one double would halve the width of every vector that it touched."""
    return tuple(np.float32(min(max(number, -1e30), 1e30)) for number in numbers)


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
