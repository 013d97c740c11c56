"""Boolean operations on the regions that paths fill, by Skia's PathOps."""

from typing import Any, Literal

import numpy as np

from kinescript.base.diagnostics import Fault
from kinescript.base.replay import replayable
from kinescript.paths.cubics import segments
from kinescript.paths.path import CLOSE, CUBIC_TO, LINE_TO, MOVE, Path
from kinescript.paths.pen import PathPen

Operation = Literal["UNION", "INTERSECTION", "DIFFERENCE", "XOR"]

WORKING_EXPONENT = 10
"""Skia works in float32 with fixed tolerances, so paths are first scaled to a size of about two to this power."""
BLOCK = 64


@replayable("a combination of paths")
def combine(operation: Operation, one: Path, other: Path, even_odd: bool = False) -> Path:
    """Return the outline of the combined region. Its holes run the other way, so either fill rule gives that region."""
    import pathops

    points = np.concatenate([one.points, other.points])
    if not len(points):
        return one
    origin = points.min(axis=0).round()
    scale = 2.0 ** (WORKING_EXPONENT - max(int(np.frexp(abs(points - origin).max())[1]), -100))
    operands = [to_skia(Path(path.verbs, (path.points - origin) * scale), even_odd) for path in (one, other)]
    try:
        result = from_skia(pathops.op(*operands, pathops.PathOp[operation]), (1 / scale, 1 / scale))
    except pathops.PathOpsError as error:
        raise Fault("these paths cannot be combined", "moving one very slightly usually helps") from error
    return Path(result.verbs, result.points + origin)


def crossings(one: Path, other: Path) -> int:
    """Count how often the chords of two paths' segments cross, which is what makes combining them slow."""
    cubics = np.concatenate([segments(one)[0], segments(other)[0]])
    starts, ends, count = cubics[:, 0], cubics[:, 3], 0
    chords = (ends - starts).conj()
    for first in range(0, len(cubics), BLOCK):
        start, end, chord = (each[first : first + BLOCK, np.newaxis] for each in (starts, ends, chords))
        rows, columns = np.nonzero((chord * (starts - start)).imag * (chord * (ends - start)).imag < 0)
        sides = [(chords[columns] * (point[rows, 0] - starts[columns])).imag for point in (start, end)]
        count += int(np.count_nonzero(sides[0] * sides[1] < 0))
    return count // 2


def to_skia(path: Path, even_odd: bool) -> Any:
    import pathops

    shape = pathops.Path(fillType=pathops.FillType.EVEN_ODD if even_odd else pathops.FillType.WINDING)
    steps = {MOVE: (shape.moveTo, 2), LINE_TO: (shape.lineTo, 2), CUBIC_TO: (shape.cubicTo, 6), CLOSE: (shape.close, 0)}
    numbers, start = path.points.ravel().tolist(), 0
    for verb in path.verbs.tolist():
        step, count = steps[verb]
        step(*numbers[start : start + count])
        start += count
    return shape


def from_skia(shape: Any, scale: tuple[float, float]) -> Path:
    """Convert a `pathops.Path`, and multiply its x and y by `scale`."""
    import pathops

    pen, verbs = PathPen(scale), pathops.PathVerb
    steps: dict[Any, Any] = {
        verbs.MOVE: pen.moveTo,
        verbs.LINE: pen.lineTo,
        verbs.QUAD: pen.qCurveTo,
        verbs.CUBIC: pen.curveTo,
        verbs.CLOSE: pen.closePath,
    }
    for verb, points in shape:
        steps[verb](*points)
    return pen.path()
