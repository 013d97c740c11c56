"""Measures arc length, to find points along a path and to trim it. The gap between two contours has no length.

A cubic's arc length has no closed form, so `PathMeasure` tabulates it at equal steps of the parameter, by Gaussian
quadrature. To invert the table, it finds the step by bisection, and assumes that speed changes linearly within it.
"""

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
from kinescript.paths.path import Path

Amount = TypeVar("Amount", float, Floats)

MAX_STEPS, MIN_STEPS, TABLE_SIZE = 32, 2, 1 << 17
"""A segment is measured in up to MAX_STEPS steps, and in fewer where the table would exceed TABLE_SIZE."""

TRIM_SLACK = 1e-9
"""A trim that ends within this fraction of the length from a contour's end snaps to that end."""

# Three-point Gauss-Legendre quadrature on 0..1.
_NODES = (0.5 - 0.15**0.5, 0.5, 0.5 + 0.15**0.5)
_WEIGHTS = (5 / 18, 8 / 18, 5 / 18)


class ArcLengthTable(NamedTuple):
    """The tables of a `PathMeasure`, for single queries. The JIT translates these methods, so they use no NumPy."""

    length: float
    closed: bool
    steps: int
    lengths: "array[float]"
    """The arc length up to the start of each step, and then the total."""
    gains: "array[float]"
    """The relative change of speed within each step."""
    coordinates: "array[float]"
    """The x and y of the four points of each cubic."""

    def point(self, fraction: float) -> tuple[float, float]:
        at, t = self._locate(fraction)
        return self._coordinate(at, t), self._coordinate(at + 1, t)

    def angle(self, fraction: float) -> float:
        at, t = self._locate(fraction)
        t = min(max(t, 1e-9), 1 - 1e-9)  # The tangent vanishes at an end whose handle has zero length.
        a, b, c = self._leg(at, (1 - t) ** 2), self._leg(at + 2, 2 * t * (1 - t)), self._leg(at + 4, t * t)
        return math.atan2(a[1] + b[1] + c[1], a[0] + b[0] + c[0])

    def _locate(self, fraction: float) -> tuple[int, float]:
        """Return the cubic's offset in `coordinates`, and its parameter, at a fraction of the length."""
        lengths = self.lengths
        if self.closed and not 0.0 <= fraction <= 1.0:
            fraction %= 1.0
        distance = min(max(fraction, 0.0), 1.0) * self.length
        step = max(bisect_left(lengths, distance) - 1, 0)
        portion = (distance - lengths[step]) / (lengths[step + 1] - lengths[step] or 1.0)
        return step // self.steps * 8, (step % self.steps + _parameter_for(portion, self.gains[step])) / self.steps

    def _coordinate(self, at: int, t: float) -> float:
        s, numbers = 1 - t, self.coordinates
        return s**3 * numbers[at] + 3 * s * t * (s * numbers[at + 2] + t * numbers[at + 4]) + t**3 * numbers[at + 6]

    def _leg(self, at: int, weight: float) -> tuple[float, float]:
        """Return a weighted leg of the control polygon. The signed zeros decide whether due left is π or -π."""
        numbers = self.coordinates
        x, y = numbers[at + 2] - numbers[at], numbers[at + 3] - numbers[at + 1]
        return weight * x - 0.0 * y, weight * y + 0.0 * x


class PathMeasure:
    """Maps distances along some cubics to parameters, to about 1e-5 of a smooth segment's length."""

    def __init__(self, cubics: Cubics, closed: bool = False) -> None:
        self.cubics = cubics
        self._closed = closed
        self._steps = steps = min(MAX_STEPS, max(MIN_STEPS, TABLE_SIZE // len(cubics)))
        first, second, third = 3 * np.diff(cubics).T[:, :, None]
        t = (np.arange(steps) + np.array(_NODES)[:, None, None]) / steps
        early, middle, late = abs(first * (1 - t) ** 2 + second * (2 * t * (1 - t)) + third * t**2).reshape(3, -1)
        speed = early * _WEIGHTS[0] + middle * _WEIGHTS[1] + late * _WEIGHTS[2]
        self._lengths = np.concatenate(([0], np.cumsum(speed / steps)))
        # Within a step, speed is taken to change evenly: from 1 - gain to 1 + gain times its mean.
        self._gains = ((late - early) / (2 * (_NODES[2] - _NODES[0]) * np.maximum(speed, 1e-300))).clip(-0.999, 0.999)
        self.length = float(self._lengths[-1])

    @property
    def nodes(self) -> Floats:
        """The distance to the start of each cubic, and to the end of the last."""
        return self._lengths[:: self._steps]

    @cached_property
    def table(self) -> ArcLengthTable:
        lengths, gains, coordinates = (
            array("d", table.tobytes()) for table in (self._lengths, self._gains, self.cubics)
        )
        return ArcLengthTable(self.length, self._closed, self._steps, lengths, gains, coordinates)

    def points(self, fractions: Floats) -> Points:
        index = self._indices(fractions * self.length)
        t = self._parameters(index, fractions * self.length)
        return blossom(self.cubics[index], t, t, t)

    def cut(self, distances: Floats) -> Cubics:
        """Return a cubic for each interval between ascending distances, which must include all nodes in range."""
        starts, ends = distances[:-1], distances[1:]
        index = self._indices((starts + ends) / 2)
        return pieces(self.cubics[index], self._parameters(index, starts), self._parameters(index, ends))

    def _indices(self, distances: Floats) -> NDArray[np.intp]:
        return (np.searchsorted(self.nodes, distances) - 1).clip(0, len(self.cubics) - 1)

    def _parameters(self, index: NDArray[np.intp], distances: Floats) -> Floats:
        lengths, first = self._lengths, index * self._steps
        step = (np.searchsorted(lengths, distances) - 1).clip(first, first + self._steps - 1)
        portion = ((distances - lengths[step]) / np.maximum(lengths[step + 1] - lengths[step], 1e-290)).clip(0, 1)
        parameters: Floats = (step - first + _parameter_for(portion, self._gains[step])) / self._steps
        return parameters


def _parameter_for(portion: Amount, gain: Amount) -> Amount:
    """Solve `(1 - gain) t + gain t² = portion`."""
    time: Amount = 2 * portion / (1 - gain + ((1 - gain) ** 2 + 4 * gain * portion) ** 0.5)
    return time


_measures: WeakKeyDictionary[Path, PathMeasure] = WeakKeyDictionary()


def _measure(path: Path) -> PathMeasure:
    measure = _measures.get(path)
    if measure is None:
        cubics = segments(path)[0]
        if not len(cubics):  # All of such a path lies at its first point, or at the origin.
            cubics = np.full((1, 4), complex_points(path)[:1].sum())
        measure = _measures[path] = PathMeasure(cubics, is_closed(path))
    return measure


def length(path: Path) -> float:
    return _measure(path).length


def arc_length_table(path: Path) -> ArcLengthTable:
    return _measure(path).table


def point(path: Path, fraction: float) -> complex:
    return complex(*arc_length_table(path).point(fraction))


def angle(path: Path, fraction: float) -> float:
    return arc_length_table(path).angle(fraction)


def bounds(path: Path) -> tuple[complex, complex]:
    cubics = segments(path, with_dots=True)[0]
    return extent(cubics if len(cubics) else _measure(path).cubics)


def trim(path: Path, start: float, end: float) -> Path:
    """Return the part between two fractions of the length. Only a contour that is left whole stays closed.

    On a closed path, fractions outside 0..1 wrap around, and on an open one they are clamped. A dot is kept if it lies
    in the part or at either end of it.
    """
    closed = is_closed(path)
    if (start <= 0 and end >= 1) or (closed and end - start >= 1 - TRIM_SLACK):
        return path
    start, end = (start % 1, end - math.floor(start)) if closed else (max(start, 0), min(end, 1))
    measured = [(contour, PathMeasure(contour.cubics)) for contour in contours(path, with_dots=True)]
    kept = _between(measured, start, end) if start < end else []
    if end > 1:
        kept += _between(measured, 0, end - 1)
        if len(measured) == 1 and kept:  # The two parts meet in a join.
            kept = [Contour(np.concatenate([part.cubics for part in kept]), kept[0].closed)]
    return from_contours(kept)


def _between(measured: list[tuple[Contour, PathMeasure]], start: float, end: float) -> list[Contour]:
    total = sum(measure.length for _, measure in measured)
    kept, start, end, slack = [], start * total, end * total, TRIM_SLACK * total
    for contour, measure in measured:
        if start <= slack and end >= measure.length - slack:
            kept.append(contour)
        elif start < measure.length - slack and end > slack:
            low, high, nodes = max(start, 0), min(end, measure.length), measure.nodes
            kept.append(Contour(measure.cut(np.r_[low, nodes[(nodes > low) & (nodes < high)], high]), False))
        start, end = start - measure.length, end - measure.length
    return kept
