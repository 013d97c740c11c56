"""Builds a `Path` from the outline that a font library draws."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from kinescript.paths.path import CLOSE, CUBIC_TO, LINE_TO, MOVE, Path

Point: TypeAlias = Sequence[float]


class PathPen:
    """Implements the pen protocol that HarfBuzz draws with. `scale` multiplies the finished path's x and y."""

    def __init__(self, scale: tuple[float, float] = (1.0, 1.0)) -> None:
        self._scale = scale
        self._verbs = bytearray()
        self._numbers: list[float] = []

    def moveTo(self, point: Point) -> None:
        self._verbs.append(MOVE)
        self._numbers += point

    def lineTo(self, point: Point) -> None:
        self._verbs.append(LINE_TO)
        self._numbers += point

    def qCurveTo(self, control: Point, end: Point) -> None:
        (x0, y0), (x1, y1), (x2, y2) = self._numbers[-2:], control, end
        self.curveTo(((x0 + 2 * x1) / 3, (y0 + 2 * y1) / 3), ((x2 + 2 * x1) / 3, (y2 + 2 * y1) / 3), end)

    def curveTo(self, first: Point, second: Point, end: Point) -> None:
        self._verbs.append(CUBIC_TO)
        self._numbers += (*first, *second, *end)

    def closePath(self) -> None:
        if self._verbs and self._verbs[-1] != CLOSE:
            self._verbs.append(CLOSE)

    def path(self) -> Path:
        points = np.array(self._numbers, np.float64).reshape(-1, 2)
        return Path(np.array(self._verbs, np.uint8), points * self._scale)
