"""Writes a series of matrices as a layer's position, rotation and scale."""

import numpy as np

from kinescript.export.lottie.keyframes import PERCENT, keyed, rounded, static
from kinescript.export.lottie.model import Json
from kinescript.export.lottie.tracks import Series
from kinescript.paths.cubics import Floats, Points

SMALLEST = 1e-9


def largest_scale(matrices: Series) -> float:
    """Return the most pixels that one unit of the layer ever spans."""
    a, b, c, d = np.array(matrices.values, np.float64)[:, :4].T
    return float(np.clip(max(np.hypot(a, b).max(), np.hypot(c, d).max()), SMALLEST, 1 / SMALLEST))


def opacity(alphas: Series) -> Json:
    return keyed(alphas.having(100 * np.array(alphas.values)), 0.4, PERCENT)


def transforms(matrices: Series, radius: float, tolerance: float) -> list[Json]:
    """Return a layer's transform, and its parent's if it needs one. `radius` bounds its content in its own units.

    rlottie has no skew, so a skewed layer is turned inside a parent that scales and turns it again.
    """
    a, b, c, d, x, y = np.array(matrices.values, np.float64).T
    across, down, radius = a + 1j * b, c + 1j * d, min(max(radius, SMALLEST), 1 / SMALLEST)
    inner = np.zeros(len(a))
    outer = _direction(across**2 - down**2)
    turned_across, turned_down = across * np.exp(-1j * outer), down * np.exp(-1j * outer)
    scales = np.column_stack([turned_across.real, turned_down.imag])
    if max(abs(turned_across.imag).max(), abs(turned_down.real).max()) * radius > tolerance:
        # This is the singular value decomposition: the matrix is a rotation plus a reflection, each with a scale.
        rotation, reflection = (across - 1j * down) / 2, (across + 1j * down) / 2
        turn, mirror = _direction(rotation**2), _direction(reflection**2)
        even, odd = (rotation * np.exp(-1j * turn)).real, (reflection * np.exp(-1j * mirror)).real
        inner, outer, scales = (turn - mirror) / 2, (turn + mirror) / 2, np.column_stack([even + odd, even - odd])

    degrees = min(np.degrees(tolerance / radius / largest_scale(matrices)), 1.0)
    percent = 100 * min(tolerance / radius, largest_scale(matrices) / 100)
    parts = {
        "p": (_position(matrices, x, y, tolerance), [0, 0]),
        "r": (keyed(matrices.having(np.degrees(outer)), degrees), 0),
        "s": (keyed(matrices.having(100 * scales), percent, encode=lambda s, n: rounded(s, n + 1)), [100, 100]),
    }
    transform = {name: part for name, (part, default) in parts.items() if part != static(default)}
    return [{"r": keyed(matrices.having(np.degrees(inner)), degrees)}, transform] if inner.any() else [transform]


def _direction(squares: Points) -> Floats:
    """Return continuous angles for numbers of which only the squares are given, so that a scale may pass through 0."""
    known = np.flatnonzero(abs(squares) > 1e-12 * abs(squares).max())
    if not len(known):
        return np.zeros(len(squares))
    angles: Floats = np.interp(np.arange(len(squares)), known, np.unwrap(np.angle(squares[known])) / 2)
    return angles


def _position(series: Series, x: Floats, y: Floats, tolerance: float) -> Json:
    """A move along a line has one easing. On any other path, x and y each get their own."""
    offsets = x - x[0] + 1j * (y - y[0])
    farthest = offsets[abs(offsets).argmax()]
    if abs((offsets * farthest.conjugate()).imag).max() <= tolerance * abs(farthest):
        return keyed(series.having(np.column_stack([x, y])), tolerance)
    return {"s": True, "x": keyed(series.having(x), tolerance), "y": keyed(series.having(y), tolerance)}
