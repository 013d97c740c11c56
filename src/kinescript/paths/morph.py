"""Morphs between any two paths.

Both paths are first subdivided, without changing their shapes, until they have the same verbs. That correspondence is
cached, so a frame only interpolates points. Outer contours are paired with outer contours, and their holes with holes,
so that a hole never leaves the shape that it is in.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from kinescript.base.memo import Memo
from kinescript.paths.cubics import Contour, Cubics, Floats, Points, area, contours, from_contours
from kinescript.paths.measure import PathMeasure
from kinescript.paths.path import Path

SAMPLES = 256
"""This many starting points are tried when one closed contour is aligned with another."""


@dataclass(eq=False)
class Shape:
    """A contour with its signed area, the corners of its control box, and the holes in it."""

    contour: Contour
    area: float
    low: complex
    high: complex
    holes: list["Shape"] = field(default_factory=list)

    @property
    def center(self) -> complex:
        return (self.low + self.high) / 2

    @property
    def size(self) -> float:
        return abs(self.high - self.low)


class Correspondence(NamedTuple):
    """The first path, subdivided, and the vector from each of its points to the matching point of the second."""

    start: Path
    change: Floats
    paired: Floats
    """This is 1 for the points of a contour that both paths have, and 0 for those of one that grows or vanishes."""


_correspondences: Memo[Correspondence] = Memo(budget=64 << 20)


def morph(a: Path, b: Path, amount: float) -> Path:
    """Interpolate from a to b. Amounts outside 0..1 overshoot, for springs, but a vanished contour stays vanished."""
    # The key is the content, since scripts make the same paths afresh in every frame.
    key = (a.verbs.tobytes(), a.points.tobytes(), b.verbs.tobytes(), b.points.tobytes())
    match = _correspondences.get(key)
    if match is None:
        match = _correspond(a, b)
        _correspondences.put(key, match, 1000 + sum(map(len, key)) + 3 * match.change.nbytes)
    within = min(max(amount, 0), 1)
    amounts = amount if amount == within else within + (amount - within) * match.paired
    blend = Path(match.start.verbs, match.start.points + match.change * amounts)
    return replace(b if amount else a, twin=blend) if amount in (0, 1) else blend


def _correspond(a: Path, b: Path) -> Correspondence:
    starts, ends = _shapes(a), _shapes(b)
    # All of b is reversed or none of it, since overlapping contours must keep their relative windings.
    opposed = bool(starts and ends) and _winding(starts) * _winding(ends) < 0
    pairs = list(_pairs(starts, ends, opposed))
    start, end = from_contours([pair[0] for pair in pairs]), from_contours([pair[1] for pair in pairs])
    paired = np.repeat(
        [float(pair[2]) for pair in pairs], np.array([3 * len(pair[0].cubics) + 1 for pair in pairs], int)
    )
    return Correspondence(start, end.points - start.points, paired[:, None])


def _winding(shapes: list[Shape]) -> float:
    return max((shape.area for shape in shapes), key=abs)


def _shapes(path: Path) -> list[Shape]:
    """Return the outer contours, each with its holes: the loops inside its box that wind the other way."""
    shapes = []
    for contour in contours(path, with_dots=True):
        xs, ys = contour.cubics.real, contour.cubics.imag
        enclosed = area(contour.cubics) if _is_loop(contour) else 0.0
        shapes.append(Shape(contour, enclosed, complex(xs.min(), ys.min()), complex(xs.max(), ys.max())))
    if len(shapes) < 2:
        return shapes
    winding = _winding(shapes)
    outlines = sorted((shape for shape in shapes if shape.area * winding > 0), key=lambda shape: abs(shape.area))
    lows, highs = np.array([shape.low for shape in outlines]), np.array([shape.high for shape in outlines])
    free = []
    for shape in shapes:
        if shape.area * winding < 0:
            before, after = shape.low - lows, highs - shape.high
            around = np.flatnonzero(np.min([before.real, before.imag, after.real, after.imag], axis=0) >= 0)
            if len(around):
                outlines[around[0]].holes.append(shape)
                continue
        free.append(shape)
    return free


def _pairs(
    starts: list[Shape], ends: list[Shape], opposed: bool, homes: tuple[complex, complex] | None = None
) -> Iterator[tuple[Contour, Contour, bool]]:
    """Yield pairs of contours with equal verbs, and whether both paths have the contour.

    A contour with no partner is paired with a point: its own centre or, for a hole, its parent's, which `homes` gives.
    """
    count = min(len(starts), len(ends))
    (firsts, leaving), (seconds, coming) = _largest(starts, count), _largest(ends, count)
    for first, second in zip(firsts, seconds, strict=True):
        yield *_matched(first.contour, _reversed(second.contour) if opposed else second.contour), True
        yield from _pairs(first.holes, second.holes, opposed, (first.center, second.center))
    for shape in leaving:
        for part in (shape, *shape.holes):
            yield part.contour, _collapsed(part.contour, homes[1] if homes else shape.center), False
    for shape in coming:
        for part in (shape, *shape.holes):
            contour = _reversed(part.contour) if opposed else part.contour
            yield _collapsed(contour, homes[0] if homes else shape.center), contour, False


def _largest(shapes: list[Shape], count: int) -> tuple[list[Shape], list[Shape]]:
    chosen = set(sorted(shapes, key=lambda shape: -shape.size)[:count])
    return [shape for shape in shapes if shape in chosen], [shape for shape in shapes if shape not in chosen]


def _collapsed(contour: Contour, point: complex) -> Contour:
    return Contour(np.full_like(contour.cubics, point), contour.closed)


def _reversed(contour: Contour) -> Contour:
    return Contour(contour.cubics[::-1, ::-1], contour.closed)


def _is_loop(contour: Contour) -> bool:
    return bool(abs(contour.cubics[-1, 3] - contour.cubics[0, 0]) < 1e-9)


def _matched(a: Contour, b: Contour) -> tuple[Contour, Contour]:
    """Give two contours equally many cubics, and choose the start that moves their points least.

    Two open contours keep their directions, so that a graph which is flipped does not turn end over end.
    """
    if _is_loop(a) and not _is_loop(b):
        second, first = _matched(b, a)
        return first, second
    closed = a.closed and b.closed
    # Equal counts usually mean that one was made from the other, so corners go to corners.
    alike = len(a.cubics) == len(b.cubics)
    start, end = (_landmarks(contour.cubics, alike) for contour in (a, b))
    fit, shift = _best_shift(start, end, _is_loop(b))
    if not _is_loop(a) and _is_loop(b):
        backwards = _best_shift(_landmarks(_reversed(a).cubics, alike), end, True)
        if backwards[0] > fit + 1e-9 * abs(fit):
            a, shift = _reversed(a), backwards[1]
    if alike:
        return Contour(a.cubics, closed), Contour(np.roll(b.cubics, -shift, axis=0), closed)
    first_measure, second_measure = PathMeasure(a.cubics), PathMeasure(_started_at(b.cubics, shift / SAMPLES))
    fractions = np.unique(np.concatenate([r.nodes / (r.length or 1) for r in (first_measure, second_measure)]))
    fractions = np.r_[0, fractions[1:-1][np.diff(fractions)[1:] > 1e-9], 1]
    first, second = (
        Contour(measure.cut(fractions * measure.length), closed) for measure in (first_measure, second_measure)
    )
    return first, second


def _landmarks(cubics: Cubics, alike: bool) -> Points:
    """Return the cubics' midpoints if `alike`, or else evenly spaced points, relative to their mean."""
    if alike:
        points = cubics.mean(axis=1) if len(cubics) > 1 else cubics[0]
    else:
        points = PathMeasure(cubics).points((np.arange(SAMPLES) + 0.5) / SAMPLES)
    centered: Points = points - points.mean()
    return centered


def _best_shift(start: Points, end: Points, loop: bool) -> tuple[float, int]:
    """Return the peak of the circular cross-correlation of two point sequences, and the first shift that reaches it."""
    fits = np.fft.ifft(np.fft.fft(end) * np.fft.fft(start).conj()).real[: len(end) if loop else 1]
    shift = int(np.argmax(fits >= fits.max() - 1e-9 * abs(fits).max()))
    return float(fits[shift]), shift


def _started_at(cubics: Cubics, fraction: float) -> Cubics:
    if not fraction:
        return cubics
    measure = PathMeasure(cubics)
    distances = np.unique(np.r_[measure.nodes, fraction * measure.length])
    return np.roll(measure.cut(distances), -int(np.searchsorted(distances, fraction * measure.length)), axis=0)
