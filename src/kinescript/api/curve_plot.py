"""Lays out the plot of an FCurve, for curve_plot.kine to draw."""

import math
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from kinescript.api.sketch import Sketch, compile
from kinescript.curves.fcurve import FCurve
from kinescript.curves.segments import Point, Segment
from kinescript.media.images.encode import encode_png

SIZE = (640, 360)
DENSITY = 2
"""The pixels per unit in a file, so that the plot is sharp on a high-density screen."""

MAX_KEYED_SEGMENTS = 60
"""A curve with more segments is shown without its keys and handles, which would hide it."""
MAX_TRACED_SEGMENTS = 2000
"""A curve with more segments is shown as the range of its values in each column of pixels."""

CHARACTER_WIDTH = 7.8
"""An estimate of a character's width in the title, whose type is larger than that of the labels."""

Placed = tuple[float, Segment]
"""A segment and its start time."""


def save(curve: FCurve, path: str | PathLike[str], title: str | None, size: tuple[int, int] = SIZE) -> None:
    if Path(path).suffix.lower() not in (".png", ".svg"):
        raise ValueError(f"a plot is written as .png or .svg, and {Path(path).name} is neither")
    _sketch().render(path, size=size, scale=DENSITY, params=layout(curve, title, size))


def as_png(curve: FCurve) -> bytes:
    return encode_png(_sketch().play(size=SIZE, params=layout(curve, None, SIZE)).step().pixels)


@cache
def _sketch() -> Sketch:
    return compile(files(__package__).joinpath("curve_plot.kine").read_text("utf-8"), name="curve_plot.kine")


class _Axis(NamedTuple):
    """A linear map that takes the value `low` to the pixel `near`, and `high` to `far`."""

    low: float
    high: float
    near: float
    far: float

    @classmethod
    def around(cls, low: float, high: float, margin: float, near: float, far: float) -> "_Axis":
        # Below this share of their size, numbers have no digits left to tell the ticks apart.
        if high - low <= max(1e-12 * abs(high), 1e-290):
            half = max(1.0, abs(high) / 10)
            low, high = low - half, high + half
        return cls(low - margin * (high - low), high + margin * (high - low), near, far)

    def pixel(self, number: float) -> float:
        return self.near + (number - self.low) / (self.high - self.low) * (self.far - self.near)

    def ticks(self, spacing: float) -> list[dict[str, Any]]:
        """Return ticks at multiples of 1, 2 or 5 times a power of ten, at least `spacing` pixels apart."""
        least = (self.high - self.low) * spacing / abs(self.far - self.near)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= least)
        numbers = [k * step for k in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
        digits = 2 + math.floor(math.log10(max(-self.low, self.high, step) / step))
        # The middle of a pixel keeps a hairline sharp.
        return [{"at": math.floor(self.pixel(n)) + 0.5, "label": f"{n:.{max(digits, 6)}g}"} for n in numbers]


def layout(curve: FCurve, title: str | None, size: tuple[int, int]) -> dict[str, Any]:
    """Return the params of curve_plot.kine, in pixels."""
    if title is None:
        title = str(curve) if curve.segment_count <= MAX_KEYED_SEGMENTS else f"{curve.segment_count:,} segments"
    keyed = list(_placed(curve)) if curve.segment_count <= MAX_KEYED_SEGMENTS else []
    handles = [handle for placed in keyed for handle in _handles(*placed)]
    heights = [curve.min, curve.max, *(control[1] for _, control in handles)]
    top, right, bottom = 32.0, size[0] - 16.0, size[1] - 26.0
    y = _Axis.around(min(heights), max(heights), 0.07, bottom, top)
    values = y.ticks(30)
    left = min(16 + round(CHARACTER_WIDTH * _longest(values)), size[0] / 2)
    x = _Axis.around(curve.start, curve.end, 0.04, left, right)
    times = x.ticks(max(44, CHARACTER_WIDTH * (_longest(x.ticks(44)) + 1)))

    def pixels(*points: Point) -> list[float]:
        return [round(pixel, 2) for time, value in points for pixel in (x.pixel(time), y.pixel(value))]

    def data(command: str, *points: Point) -> str:
        return command + " ".join(map(str, pixels(*points)))

    reached = curve.at(-math.inf)
    outline: list[str] = []
    dashed = [data("M", (x.low, reached), (curve.start, reached))]
    for time, segment in _placed(curve) if curve.segment_count <= MAX_TRACED_SEGMENTS else []:
        start, *rest = _control_points(time, segment)
        if segment.first != reached:
            dashed.append(data("M", (time, reached), start))
        if segment.first != reached or not outline:
            outline.append(data("M", start))
        outline.append(data("C", *rest))
        reached = segment.last
    if curve.segment_count > MAX_TRACED_SEGMENTS:
        outline, reached = [data("M", *_envelope(curve, x))], curve.at(curve.end)
    last = curve.at(math.inf)
    dashed.append(data("M", (curve.end, reached), (curve.end, last), (x.high, last)))

    title, room = " ".join(title.split()), int((right - left) / CHARACTER_WIDTH * 1.25)
    return {
        "title": title if len(title) <= room else title[: room - 1] + "…",
        "box": {"left": left, "top": top, "right": right, "bottom": bottom},
        "times": times,
        "values": values,
        "outline": " ".join(outline) or data("M", (x.low, last), (x.high, last)) * (reached == last),
        "jumps": " ".join(dashed),
        "handles": [pixels(*handle) for handle in handles],
        "keys": [pixels(key) for placed in keyed for key in _control_points(*placed)[::3]],
    }


def _longest(ticks: list[dict[str, Any]]) -> int:
    return max((len(tick["label"]) for tick in ticks), default=0)


def _placed(curve: FCurve) -> Iterator[Placed]:
    """Yield each segment that has a duration, with its start time."""
    time = curve.start
    for segment in curve.segments():
        if time + segment.width > time:
            yield time, segment
        time += segment.width


def _control_points(time: float, s: Segment) -> list[Point]:
    end = time + s.width
    return [(time, s.first), (time + s.out_reach, s.out_value), (end - s.in_reach, s.in_value), (end, s.last)]


def _handles(time: float, segment: Segment) -> list[tuple[Point, Point]]:
    """Return each key with its control point. A quadratic shows the one control that its author wrote."""
    start, first, second, end = _control_points(time, segment)
    from_start, from_end = (
        [k + 1.5 * (c - k) for k, c in zip(*pair, strict=True)] for pair in ((start, first), (end, second))
    )
    sizes = segment.width, abs(segment.out_value - segment.first) + abs(segment.in_value - segment.last)
    if not segment.is_line and all(abs(a - b) <= 1e-9 * s for a, b, s in zip(from_start, from_end, sizes, strict=True)):
        first = second = (from_start[0], from_start[1])
    return [(key, control) for key, control in ((start, first), (end, second)) if key != control]


def _envelope(curve: FCurve, x: _Axis) -> Iterator[Point]:
    """Yield a zigzag through the extremes in each column of pixels. Segments wider than a column are traced."""
    for _, column in groupby(_placed(curve), lambda placed: math.floor(x.pixel(placed[0]) * DENSITY)):
        *narrow, (time, last) = column
        steps = math.ceil(x.pixel(time + last.width) - x.pixel(time))
        values = [value for _, segment in narrow for value in segment.extremes()] + last.extremes() * (steps <= 1)
        if values:
            yield from ((time, min(values)), (time, max(values)))
        for step in range(steps + 1 if steps > 1 else 0):
            moment = time + last.width * step / steps
            yield moment, curve.at(moment) if step < steps else last.last
