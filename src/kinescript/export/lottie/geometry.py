"""Writes a track's geometry as Lottie's rectangles, ellipses, paths and trims."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from kinescript.export.lottie.keyframes import PERCENT, POSITIVE, keyed, rounded, static
from kinescript.export.lottie.model import Json, Kind, Outline
from kinescript.export.lottie.tracks import Series
from kinescript.paths import measure
from kinescript.paths.build import polyline
from kinescript.paths.cubics import Floats, Points
from kinescript.paths.path import CLOSE, CUBIC_TO, MOVE


def group(items: list[Json], transform: Json | None = None) -> Json:
    return {"ty": "gr", "it": [*items, {"ty": "tr", "o": static(100), **(transform or {})}]}


def radius_of(contents: Series) -> float:
    """Return how far from its origin a box or an outline ever reaches."""
    if isinstance(contents.values[0], Outline):
        return max(float(abs(np.frombuffer(each.points, np.complex128)).max(initial=0)) for each in contents.values)
    return float(np.max(contents.values)) * 0.71


def box(kind: Kind, sizes: Series, tolerance: float) -> Json:
    values = np.array(sizes.values, np.float64)
    shape = {"d": 1, "p": static([0, 0]), "s": keyed(sizes.having(values[:, :2]), tolerance, POSITIVE)}
    if kind is Kind.ELLIPSE:
        return {"ty": "el", **shape}
    return {"ty": "rc", **shape, "r": keyed(sizes.having(values[:, 2]), tolerance, POSITIVE)}


def _spans(verbs: bytes) -> Iterator[tuple[bytes, slice]]:
    """Yield each contour's verbs after its MOVE, and the range of its points."""
    start = 0
    for own in verbs.split(bytes([MOVE]))[1:]:
        stop = start + 1 + len(own) + 2 * own.count(CUBIC_TO) - own.count(CLOSE)
        if own:
            yield own, slice(start, stop)
        start = stop


def contours(outlines: Series, tolerance: float) -> list[Json]:
    """Return a Bézier property for each contour. A polygon with fewer points than the most repeats its last one."""
    longest = max(outlines.values, key=lambda outline: len(outline.points))
    index = np.arange(len(longest.points) // 16)
    points = np.array([np.frombuffer(each.points, np.complex128).take(index, mode="clip") for each in outlines.values])
    found = []
    for verbs, span in _spans(longest.verbs):
        own, is_closed = np.ascontiguousarray(points[:, span]), verbs[-1] == CLOSE
        curved = np.frombuffer(verbs, np.uint8)[: len(verbs) - is_closed] == CUBIC_TO
        vertices = np.r_[0, np.cumsum(1 + 2 * curved)]
        ins, outs = vertices - np.r_[0, curved], vertices + np.r_[curved, 0]
        if is_closed and len(vertices) > 1 and abs(own[:, 0] - own[:, -1]).max() < tolerance / 10:
            vertices, ins, outs = vertices[:-1], np.r_[ins[-1], ins[1:-1]], outs[:-1]
        encode = partial(_bezier, np.array([vertices, ins, outs]), is_closed)
        found.append(keyed(outlines.having(own.view(np.float64)), tolerance, encode=encode))
    return found


def _bezier(indices: np.ndarray, is_closed: bool, coordinates: Floats, digits: int) -> Json:
    vertices, ins, outs = np.round(coordinates, digits).view(np.complex128)[indices]

    def pairs(points: Points) -> list[list[float]]:
        numbers = iter(rounded(points.view(np.float64), digits))
        return [[x, y] for x, y in zip(numbers, numbers, strict=True)]

    return {"c": is_closed, "v": pairs(vertices), "i": pairs(ins - vertices), "o": pairs(outs - vertices)}


def paths(outlines: Series, tolerance: float) -> list[Json]:
    return [{"ty": "sh", "ks": contour} for contour in contours(outlines, tolerance)]


def edges(triangles: Series, chosen: int, tolerance: float) -> list[Json]:
    """Return a path for each edge of a triangle whose bit is set."""
    corners = [np.frombuffer(each.points, np.complex128) for each in triangles.values]
    sides = [[Outline.of(polyline(each[[n, n - 2]], False)) for each in corners] for n in range(3) if chosen >> n & 1]
    return [path for side in sides for path in paths(triangles.having(side), tolerance)]


def trim(trims: Series, tolerance: float) -> Json:
    """Return the trim of one contour, with a tolerance in percent. A part that wraps round is moved by the offset."""
    start, end = 100 * np.array(trims.values, np.float64).T
    shift = start if start.min() < 0 or end.max() > 100 else 0 * start
    return {
        "ty": "tm",
        "s": keyed(trims.having(start - shift), tolerance, PERCENT),
        "e": keyed(trims.having(end - shift), tolerance, PERCENT),
        "o": keyed(trims.having(3.6 * (shift - 100 * np.floor(shift.min() / 100))), 3.6 * tolerance),
        "m": 1,
    }


def contour_trims(outlines: Series, trims: Series, tolerance: float) -> Iterator[Json]:
    """Yield a trim for each contour, since players disagree on how one trim is shared among several."""
    spans = list(_spans(max(outlines.values, key=lambda outline: len(outline.points)).verbs))
    if len(spans) == 1:
        yield trim(trims, min(100 * tolerance / (measure.length(outlines.values[-1].path()) or 1), 0.1))
        return
    lengths = np.array(
        [
            [
                measure.length(Outline(bytes([MOVE]) + verbs, points[16 * span.start : 16 * span.stop]).path())
                for verbs, span in spans
            ]
            for _, points in outlines.values
        ]
    ).clip(1e-9)
    frames = sorted({*outlines.frames, *trims.frames})
    lengths = lengths[np.searchsorted(outlines.frames, frames, "right") - 1]
    distances = (
        np.array(trims.values)[np.searchsorted(trims.frames, frames, "right") - 1] * lengths.sum(axis=1)[:, None]
    )
    for length, end in zip(lengths.T, lengths.cumsum(axis=1).T, strict=True):
        shares = ((distances - (end - length)[:, None]) / length[:, None]).clip(0, 1)
        yield trim(Series(frames, shares, trims.stop), min(100 * tolerance / length.max(), 0.1))
