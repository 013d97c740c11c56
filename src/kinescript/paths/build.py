"""Paths made from points, or from other paths."""

import math

import numpy as np

from kinescript.paths.cubics import Contour, Points, complex_points, from_contours, real_points
from kinescript.scene.resources import CLOSE, LINE_TO, MOVE, Path


def polyline(points: Points, closed: bool) -> Path:
    verbs = [MOVE] + [LINE_TO] * (len(points) - 1) + [CLOSE] * closed if len(points) else []
    return Path(np.array(verbs, np.uint8), real_points(points))


def spline(points: Points, closed: bool) -> Path:
    """A centripetal Catmull-Rom spline, which passes through each point, and neither loops nor cusps between two."""
    points = points[np.diff(points, prepend=np.inf) != 0]
    if closed and len(points) > 1 and points[0] == points[-1]:
        points = points[:-1]
    if len(points) < 3:
        return polyline(points, closed)
    if closed:
        chain = np.r_[points[-1], points, points[:2]]
    else:
        chain = np.r_[2 * points[0] - points[1], points, 2 * points[-1] - points[-2]]
    chords = np.diff(chain)
    times = np.maximum(np.sqrt(abs(chords)), 1e-100)
    velocities = chords / times
    tangents = (velocities[:-1] * times[1:] + velocities[1:] * times[:-1]) / (times[:-1] + times[1:])
    starts, ends, thirds = chain[1:-2], chain[2:-1], times[1:-1] / 3
    cubics = np.stack([starts, starts + tangents[:-1] * thirds, ends - tangents[1:] * thirds, ends], axis=1)
    return from_contours([Contour(cubics, closed)])


def arc(center: complex, radius: float, start: float, sweep: float, closed: bool = False) -> Path:
    """Part of a circle, in cubics of at most an eighth of a turn, which stray from it by 5e-6 of the radius."""
    count = max(1, math.ceil(abs(sweep) / (math.tau / 8)))
    spokes = radius * np.exp(1j * np.linspace(start, start + sweep, count + 1))
    if closed:
        spokes[-1] = spokes[0]
    lean = 4j / 3 * math.tan(sweep / count / 4)
    cubics = np.stack([spokes[:-1], spokes[:-1] * (1 + lean), spokes[1:] * (1 - lean), spokes[1:]], axis=1)
    return from_contours([Contour(center + cubics, closed)])


def transformed(path: Path, factor: complex, shift: complex) -> Path:
    """Multiplying by a complex factor scales and turns about the origin."""
    with np.errstate(all="ignore"):  # The caller checks the result.
        return Path(path.verbs, real_points(complex_points(path) * factor + shift))
