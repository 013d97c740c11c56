"""Lengths along a path. The jump from one contour to the next has none."""

import math
from array import array
from bisect import bisect_left
from functools import cached_property
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from kinescript.paths.cubics import (
    Contour,
    Cubics,
    Floats,
    Points,
    blossom,
    complex_points,
    contours,
    extent,
    from_contours,
    is_closed,
    pieces,
    segments,
)
from kinescript.scene.resources import Path

Amount = TypeVar("Amount", float, Floats)

MOST_STEPS, FEWEST_STEPS, TABLE_SIZE = 32, 2, 1 << 17
"""Each segment is measured in equal steps of its parameter: fewer where the table would outgrow its size."""

TRIM_SLACK = 1e-9
"""A trim that ends within this share of the length from the end of a contour ends there."""

# Three-point Gauss-Legendre quadrature on 0..1.
_NODES = (0.5 - 0.15**0.5, 0.5, 0.5 + 0.15**0.5)
_WEIGHTS = (5 / 18, 8 / 18, 5 / 18)


class Course(NamedTuple):
    """A ruler's tables, for one place at a time. The JIT reads these methods, so they use no NumPy."""

    length: float
    closed: bool
    steps: int
    marks: "array[float]"
    gains: "array[float]"
    coordinates: "array[float]"
    """The x and y of the four points of each cubic."""

    def point(self, fraction: float) -> tuple[float, float]:
        at, t = self._place(fraction)
        return self._along(at, t), self._along(at + 1, t)

    def angle(self, fraction: float) -> float:
        at, t = self._place(fraction)
        t = min(max(t, 1e-9), 1 - 1e-9)  # A control point that lies on its end leaves no direction just there.
        a, b, c = self._leg(at, (1 - t) ** 2), self._leg(at + 2, 2 * t * (1 - t)), self._leg(at + 4, t * t)
        return math.atan2(a[1] + b[1] + c[1], a[0] + b[0] + c[0])

    def _place(self, fraction: float) -> tuple[int, float]:
        """Where the cubic's coordinates start, and its parameter, at a fraction of the length."""
        marks = self.marks
        if self.closed and not 0.0 <= fraction <= 1.0:
            fraction %= 1.0
        distance = min(max(fraction, 0.0), 1.0) * self.length
        step = max(bisect_left(marks, distance) - 1, 0)
        share = (distance - marks[step]) / (marks[step + 1] - marks[step] or 1.0)
        return step // self.steps * 8, (step % self.steps + _time_for(share, self.gains[step])) / self.steps

    def _along(self, at: int, t: float) -> float:
        s, numbers = 1 - t, self.coordinates
        return s**3 * numbers[at] + 3 * s * t * (s * numbers[at + 2] + t * numbers[at + 4]) + t**3 * numbers[at + 6]

    def _leg(self, at: int, weight: float) -> tuple[float, float]:
        """From one control point to the next. The zeros settle whether due left is half a turn or minus that."""
        numbers = self.coordinates
        x, y = numbers[at + 2] - numbers[at], numbers[at + 3] - numbers[at + 1]
        return weight * x - 0.0 * y, weight * y + 0.0 * x


class Ruler:
    """Turns distances along some cubics into places on them, to about 1e-5 of a smooth segment's length."""

    def __init__(self, cubics: Cubics, closed: bool = False) -> None:
        self.cubics = cubics
        self._closed = closed
        self._steps = steps = min(MOST_STEPS, max(FEWEST_STEPS, TABLE_SIZE // len(cubics)))
        first, second, third = 3 * np.diff(cubics).T[:, :, None]
        t = (np.arange(steps) + np.array(_NODES)[:, None, None]) / steps
        early, middle, late = abs(first * (1 - t) ** 2 + second * (2 * t * (1 - t)) + third * t**2).reshape(3, -1)
        speed = early * _WEIGHTS[0] + middle * _WEIGHTS[1] + late * _WEIGHTS[2]
        self._marks = np.concatenate(([0], np.cumsum(speed / steps)))
        # Within a step, speed is taken to change evenly: from 1 - gain to 1 + gain times its mean.
        self._gains = ((late - early) / (2 * (_NODES[2] - _NODES[0]) * np.maximum(speed, 1e-300))).clip(-0.999, 0.999)
        self.length = float(self._marks[-1])

    @property
    def nodes(self) -> Floats:
        """The distance to the start of each cubic, and to the end of the last."""
        return self._marks[:: self._steps]

    @cached_property
    def course(self) -> Course:
        marks, gains, coordinates = (array("d", table.tobytes()) for table in (self._marks, self._gains, self.cubics))
        return Course(self.length, self._closed, self._steps, marks, gains, coordinates)

    def points(self, fractions: Floats) -> Points:
        index = self._indices(fractions * self.length)
        t = self._parameters(index, fractions * self.length)
        return blossom(self.cubics[index], t, t, t)

    def cut(self, distances: Floats) -> Cubics:
        """One cubic for each gap between rising distances, which must include every node that they pass."""
        starts, ends = distances[:-1], distances[1:]
        index = self._indices((starts + ends) / 2)
        return pieces(self.cubics[index], self._parameters(index, starts), self._parameters(index, ends))

    def _indices(self, distances: Floats) -> NDArray[np.intp]:
        return (np.searchsorted(self.nodes, distances) - 1).clip(0, len(self.cubics) - 1)

    def _parameters(self, index: NDArray[np.intp], distances: Floats) -> Floats:
        marks, first = self._marks, index * self._steps
        step = (np.searchsorted(marks, distances) - 1).clip(first, first + self._steps - 1)
        share = ((distances - marks[step]) / np.maximum(marks[step + 1] - marks[step], 1e-290)).clip(0, 1)
        parameters: Floats = (step - first + _time_for(share, self._gains[step])) / self._steps
        return parameters


def _time_for(share: Amount, gain: Amount) -> Amount:
    """Solve `(1 - gain) t + gain t² = share`."""
    time: Amount = 2 * share / (1 - gain + ((1 - gain) ** 2 + 4 * gain * share) ** 0.5)
    return time


_rulers: WeakKeyDictionary[Path, Ruler] = WeakKeyDictionary()


def _ruler(path: Path) -> Ruler:
    ruler = _rulers.get(path)
    if ruler is None:
        cubics = segments(path)[0]
        if not len(cubics):  # All of such a path lies at its first point, or at the origin.
            cubics = np.full((1, 4), complex_points(path)[:1].sum())
        ruler = _rulers[path] = Ruler(cubics, is_closed(path))
    return ruler


def length(path: Path) -> float:
    return _ruler(path).length


def course(path: Path) -> Course:
    return _ruler(path).course


def point(path: Path, fraction: float) -> complex:
    return complex(*course(path).point(fraction))


def angle(path: Path, fraction: float) -> float:
    return course(path).angle(fraction)


def bounds(path: Path) -> tuple[complex, complex]:
    cubics = segments(path, with_dots=True)[0]
    return extent(cubics if len(cubics) else _ruler(path).cubics)


def trim(path: Path, start: float, end: float) -> Path:
    """The part between two fractions of the whole length. Only a contour that is left whole stays closed.

    On a closed path, fractions outside 0 to 1 go round again; on any other they stop at its ends. A dot is kept if it
    lies in the part or at either end of it.
    """
    closed = is_closed(path)
    if (start <= 0 and end >= 1) or (closed and end - start >= 1 - TRIM_SLACK):
        return path
    start, end = (start % 1, end - math.floor(start)) if closed else (max(start, 0), min(end, 1))
    measured = [(contour, Ruler(contour.cubics)) for contour in contours(path, with_dots=True)]
    kept = _stretch(measured, start, end) if start < end else []
    if end > 1:
        kept += _stretch(measured, 0, end - 1)
        if len(measured) == 1 and kept:  # The two parts meet in a join.
            kept = [Contour(np.concatenate([part.cubics for part in kept]), kept[0].closed)]
    return from_contours(kept)


def _stretch(measured: list[tuple[Contour, Ruler]], start: float, end: float) -> list[Contour]:
    total = sum(ruler.length for _, ruler in measured)
    kept, start, end, slack = [], start * total, end * total, TRIM_SLACK * total
    for contour, ruler in measured:
        if start <= slack and end >= ruler.length - slack:
            kept.append(contour)
        elif start < ruler.length - slack and end > slack:
            low, high, nodes = max(start, 0), min(end, ruler.length), ruler.nodes
            kept.append(Contour(ruler.cut(np.r_[low, nodes[(nodes > low) & (nodes < high)], high]), False))
        start, end = start - ruler.length, end - ruler.length
    return kept
