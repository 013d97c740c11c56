"""Builds paths from points and circles, and transforms them."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kinescript.paths.cubics import Points, complex_points, real_points
from kinescript.paths.path import CLOSE, CUBIC_TO, LINE_TO, MOVE, Path


def polyline(points: Points, closed: bool) -> Path:
    return Path(_verbs(LINE_TO, len(points) - 1, closed) if len(points) else np.empty(0, np.uint8), real_points(points))


def spline(points: Points, closed: bool) -> Path:
    """Interpolate the points by a centripetal Catmull-Rom spline, which forms no loop or cusp within a segment."""
    repeats = points[1:] == points[:-1]
    if np.count_nonzero(repeats):
        points = points[np.concatenate(([True], ~repeats))]
    if closed and len(points) > 1 and points[0] == points[-1]:
        points = points[:-1]
    if len(points) < 3:
        return polyline(points, closed)
    if closed:
        chain = np.concatenate((points[-1:], points, points[:2]))
    else:
        chain = np.concatenate(([2 * points[0] - points[1]], points, [2 * points[-1] - points[-2]]))
    chords = chain[1:] - chain[:-1]
    times = np.maximum(np.sqrt(abs(chords)), 1e-100)
    velocities = chords / times
    tangents = (velocities[:-1] * times[1:] + velocities[1:] * times[:-1]) / (times[:-1] + times[1:])
    starts, ends, thirds = chain[1:-2], chain[2:-1], times[1:-1] / 3
    return _curved(starts[0], starts + tangents[:-1] * thirds, ends - tangents[1:] * thirds, ends, closed)


def _curved(start: complex, firsts: Points, seconds: Points, ends: Points, closed: bool) -> Path:
    points = np.empty(1 + 3 * len(ends), np.complex128)
    points[0], points[1::3], points[2::3], points[3::3] = start, firsts, seconds, ends
    return Path(_verbs(CUBIC_TO, len(ends), closed), real_points(points))


def _verbs(verb: int, count: int, closed: bool) -> NDArray[np.uint8]:
    return np.frombuffer(bytearray([MOVE]) + bytes([verb]) * count + bytes([CLOSE]) * closed, np.uint8)


def arc(center: complex, radius: float, start: float, sweep: float, closed: bool = False) -> Path:
    """Build a circular arc from cubics of at most 45°, whose error is 5e-6 of the radius."""
    count = max(1, math.ceil(abs(sweep) / (math.tau / 8)))
    spokes = radius * _spokes(start, sweep, count)
    if closed:
        spokes[-1] = spokes[0]
    lean = 4j / 3 * math.tan(sweep / count / 4)
    firsts, seconds = center + spokes[:-1] * (1 + lean), center + spokes[1:] * (1 - lean)
    return _curved(center + spokes[0], firsts, seconds, center + spokes[1:], closed)


@lru_cache(maxsize=8)
def _spokes(start: float, sweep: float, count: int) -> Points:
    spokes: Points = np.exp(1j * np.linspace(start, start + sweep, count + 1))
    return spokes


def transformed(path: Path, factor: complex, shift: complex) -> Path:
    """Scale and rotate a path about the origin by a complex factor, and then translate it."""
    with np.errstate(all="ignore"):  # The caller checks the result.
        return Path(path.verbs, real_points(complex_points(path) * factor + shift))
