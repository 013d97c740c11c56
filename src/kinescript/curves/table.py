"""Lays a curve out for sampling, as one row of coefficients for each segment and the times at which rows change.

The first and last rows hold the constant values before and after the curve, so every time has a row, whose index is
`bisect_right(edges, time)`. A row is nine floats:

    start, width, the a, b, c of x(t), the first value, the a, b, c of y(t)
"""

import math
from array import array
from collections.abc import Iterable
from typing import NamedTuple

from kinescript.curves.segments import Segment
from kinescript.curves.solver import gradient, solve

ROW = 9


class SampleTable(NamedTuple):
    edges: "array[float]"
    rows: "array[float]"
    end: float
    low: float
    high: float


def tabulate(start: float, first: float, segments: Iterable[Segment]) -> SampleTable:
    """Lay segments end to end from `start`, where the value is `first`."""
    edges, rows = array("d"), array("d", _constant(first))
    time, reached, last, low, high = start, first, first, first, first

    def open_row(value: float) -> None:
        # A sum of widths may land just past the time that the author meant: 0.1 + 0.2 > 0.3. A jump would then
        # come a frame late, so it is moved to the nearby round number.
        edge = time if value == reached else min(time, float(f"{time:.13g}"))
        edges.append(max(edge, edges[-1]) if edges else edge)

    for segment in segments:
        end, last = time + segment.width, segment.last
        if end > time:
            open_row(segment.first)
            rows.extend((time, end - time, *segment.time_cubic(), segment.first, *segment.value_cubic()))
            extremes = segment.extremes()
            time, reached, low, high = end, last, min(low, *extremes), max(high, *extremes)
    open_row(last)
    rows.extend(_constant(last))
    return SampleTable(edges, rows, time, min(low, last), max(high, last))


def _constant(value: float) -> tuple[float, ...]:
    return 0.0, 1.0, 0.0, 0.0, 1.0, value, 0.0, 0.0, 0.0


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def value_in_row(rows: "array[float]", row: int, time: float) -> float:
    k = row * ROW
    x = (time - rows[k]) / rows[k + 1]
    t = 0.0 if x < 0.0 else 1.0 if x > 1.0 else solve(rows[k + 2], rows[k + 3], rows[k + 4], x)
    return rows[k + 5] + ((rows[k + 6] * t + rows[k + 7]) * t + rows[k + 8]) * t


def slope_in_row(rows: "array[float]", row: int, time: float) -> float:
    if math.isnan(time):
        return time
    k = row * ROW
    x = clamp((time - rows[k]) / rows[k + 1], 0.0, 1.0)
    return gradient(rows[k + 2], rows[k + 3], rows[k + 4], rows[k + 6], rows[k + 7], rows[k + 8], x) / rows[k + 1]
