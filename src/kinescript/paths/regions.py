"""The regions that a path's fill and stroke cover: whether a point is in them, and how far they reach."""

from collections.abc import Iterator

import numpy as np

from kinescript.paths.cubics import Points, contours
from kinescript.paths.path import Path

_TIMES = np.r_[0, 1e-4, np.arange(1, 32) / 32, 1 - 1e-4, 1]
"""Each cubic is sampled here. The first and last chords are short, so that they face as the curve's ends do."""
_BERNSTEIN = np.array([(1 - _TIMES) ** 3, 3 * _TIMES * (1 - _TIMES) ** 2, 3 * _TIMES**2 * (1 - _TIMES), _TIMES**3])


def _polylines(path: Path) -> Iterator[tuple[Points, bool]]:
    """Yield each contour's samples, none the same as the one before, and whether the contour is closed."""
    for cubics, closed in contours(path, with_dots=True):
        samples = cubics[:, :1] + (cubics - cubics[:, :1]) @ _BERNSTEIN
        points = np.append(samples[:, :-1], cubics[-1, -1])
        yield points[np.r_[True, np.diff(points) != 0]], closed


def contains(path: Path, point: complex, even_odd: bool = False) -> bool:
    """Return whether a point is in a path's fill."""
    winding = 0
    with np.errstate(all="ignore"):
        for points, _ in _polylines(path):
            starts = points - point
            ends = np.roll(starts, -1)
            side = (starts.conj() * ends).imag
            winding += int(np.count_nonzero((starts.imag <= 0) & (ends.imag > 0) & (side > 0)))
            winding -= int(np.count_nonzero((starts.imag > 0) & (ends.imag <= 0) & (side < 0)))
    return bool(winding % 2 if even_odd else winding)


def distance(path: Path, point: complex) -> float:
    """Return how far a point is from the nearest part of a path."""
    nearest = np.inf
    for points, _ in _polylines(path):
        chords, offsets = np.diff(points), point - points[:-1]
        gaps = abs(offsets - chords * (offsets / chords).real.clip(0, 1))
        nearest = min(nearest, gaps.min(initial=abs(point - points[0])))
    return float(nearest)


def stroke_extremes(path: Path, directions: Points, width: float, cap: str, join: str, miter_limit: float) -> Points:
    """Return points of a stroke, among which are its farthest in each of some unit directions.

    `cap` and `join` have SVG's names.
    """
    half, found = width / 2, [np.empty(0, np.complex128)]
    for points, closed in _polylines(path):
        if len(points) == 1:  # A dot is drawn as its caps.
            corners = {"round": directions, "square": np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])}
            found.append(points[0] + half * corners.get(cap, np.empty(0)))
            continue
        chords = np.diff(points)
        headings = chords / abs(chords)
        found += [ends + side * half * headings for ends in (points[:-1], points[1:]) for side in (1j, -1j)]
        joints = slice(0 if closed else 1, None)
        corner, arriving, leaving = points[:-1][joints], np.roll(headings, 1)[joints], headings[joints]
        if join == "round":
            found.append(_round_tips(corner, arriving, leaving, directions, half))
        elif join == "miter":
            cosine = abs(arriving + leaving) / 2
            is_mitred = (cosine * miter_limit >= 1) & (arriving != leaving)
            outwards = (arriving - leaving)[is_mitred]
            tips = corner[is_mitred] + outwards / abs(outwards) * half / cosine[is_mitred]
            found.append(tips[abs(outwards) > 1e-6])  # Along a straight line, `outwards` is only rounding error.
        ends, facing = points[[0, -1]], np.array([-headings[0], headings[-1]])
        if cap == "round" and not closed:
            found.append(_round_tips(ends, facing, -facing, directions, half))
        elif cap == "square" and not closed:
            found += [ends + facing * half * (1 + side) for side in (1j, -1j)]
    return np.concatenate(found)


def _round_tips(corners: Points, arriving: Points, leaving: Points, directions: Points, radius: float) -> Points:
    """Return the points of round joins that lie in the given directions, where those are on a turn's outer side."""
    towards = directions[:, np.newaxis]
    is_outside = ((towards.conj() * arriving).real > 0) & ((towards.conj() * leaving).real < 0)
    tips: Points = (corners + towards * radius)[is_outside]
    return tips
