"""Represents a path as an array of cubic Béziers, of shape (n, 4), in which each point is a complex number."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kinescript.paths.path import CLOSE, CUBIC_TO, LINE_TO, MOVE, Path

Points: TypeAlias = NDArray[np.complex128]
Cubics: TypeAlias = NDArray[np.complex128]
Floats: TypeAlias = NDArray[np.float64]

_POINT_COUNTS = np.zeros(4, np.intp)
_POINT_COUNTS[[MOVE, LINE_TO, CUBIC_TO]] = 1, 1, 3
_THIRDS = np.arange(4) / 3


class Contour(NamedTuple):
    cubics: Cubics
    closed: bool


def complex_points(path: Path) -> Points:
    return np.ascontiguousarray(path.points, np.float64).view(np.complex128).ravel()


def real_points(points: Points) -> Floats:
    return np.ascontiguousarray(points).view(np.float64).reshape(-1, 2)


def lines(starts: Points, ends: Points) -> Cubics:
    """Return straight cubics, whose parameter is proportional to arc length."""
    cubics = starts[:, None] + (ends - starts)[:, None] * _THIRDS
    cubics[:, 3] = ends
    return cubics


def segments(path: Path, with_dots: bool = False) -> tuple[Cubics, NDArray[np.intp]]:
    """Return every segment of nonzero length, closing lines included, and the index of each one's contour.

    A dot is a contour of zero length, which a stroke draws as its caps. `with_dots` keeps the segments of dots too.
    """
    verbs, points = path.verbs, complex_points(path)
    counts = _POINT_COUNTS[verbs]
    last = np.cumsum(counts) - 1
    moves = verbs == MOVE
    contour = np.cumsum(moves) - 1
    ends = np.where(verbs == CLOSE, last[moves][contour], last)
    cubics = lines(points[last - counts], points[ends])
    curved = verbs == CUBIC_TO
    cubics[curved, 1], cubics[curved, 2] = points[last[curved] - 2], points[last[curved] - 1]
    drawn = ~moves & (cubics != cubics[:, :1]).any(axis=1)
    if with_dots:
        drawn |= ~moves & ~np.isin(contour, contour[drawn])
    return cubics[drawn], contour[drawn]


def contours(path: Path, with_dots: bool = False) -> list[Contour]:
    cubics, numbers = segments(path, with_dots)
    closed = set((np.cumsum(path.verbs == MOVE) - 1)[path.verbs == CLOSE].tolist())
    present, starts = np.unique(numbers, return_index=True)
    parts = np.split(cubics, starts)[1:]
    return [Contour(part, number in closed) for number, part in zip(present.tolist(), parts, strict=True)]


def is_closed(path: Path) -> bool:
    """Whether every contour that has a segment is closed."""
    last_verbs = path.verbs[np.roll(path.verbs, -1) == MOVE]
    return bool(((last_verbs == CLOSE) | (last_verbs == MOVE)).all())


def from_contours(parts: list[Contour]) -> Path:
    verbs, points = bytearray(), [np.empty(0, np.complex128)]
    for cubics, closed in parts:
        verbs += bytes([MOVE]) + bytes([CUBIC_TO]) * len(cubics) + bytes([CLOSE]) * closed
        points += cubics[0, :1], cubics[:, 1:].ravel()
    return Path(np.array(verbs, np.uint8), real_points(np.concatenate(points)))


def blossom(cubics: Cubics, r: Floats, s: Floats, t: Floats) -> Points:
    """Evaluate the polar form: de Casteljau's algorithm with a parameter per level. Equal ones give a curve point."""
    points = cubics.T
    for amount in (r, s, t):
        points = points[:-1] * (1 - amount) + points[1:] * amount
    result: Points = points[0]
    return result


def pieces(cubics: Cubics, start: Floats, end: Floats) -> Cubics:
    corners = (start, start, start), (start, start, end), (start, end, end), (end, end, end)
    return np.stack([blossom(cubics, *corner) for corner in corners], axis=1)


def area(cubics: Cubics) -> float:
    """Return a contour's signed area, by Green's theorem. It is positive if the contour runs clockwise on screen."""
    a, b, c, d = (cubics - cubics[0, 0]).T
    swept = a.conj() * (6 * b + 3 * c + d) + 3 * b.conj() * (c + d) + 6 * c.conj() * d
    return float(swept.imag.sum() / 20)


def extent(cubics: Cubics) -> tuple[complex, complex]:
    """Return the top left and bottom right corners of the tight bounding box of one or more cubics."""
    corners = []
    for axis in (cubics.real, cubics.imag):
        # Extremes lie at the ends, or where the derivative, a t² + 2 b t + c, is 0.
        c, middle, last = np.diff(axis).T
        a, b = c - 2 * middle + last, middle - c
        with np.errstate(all="ignore"):
            q = -b - np.copysign(np.sqrt(b * b - a * c), b)
            roots = np.nan_to_num([q / a, c / q]).clip(0, 1)
        values = np.concatenate([axis[:, 0], axis[:, 3], *(blossom(axis, t, t, t) for t in roots)])  # type: ignore[arg-type]
        corners.append((values.min(), values.max()))
    (left, right), (top, bottom) = corners
    return complex(left, top), complex(right, bottom)
