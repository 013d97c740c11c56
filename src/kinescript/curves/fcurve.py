"""FCurves: keyframe curves of Bézier segments, written as text."""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias, overload

from kinescript.base.diagnostics import Fault
from kinescript.curves.builder import SegmentBuilder
from kinescript.curves.curve import Curve
from kinescript.curves.expansion import Expansion, finite, shortest
from kinescript.curves.segments import Segment
from kinescript.curves.table import clamp, slope_in_row, tabulate, value_in_row

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Floats: TypeAlias = "NDArray[np.float64]"
Times: TypeAlias = "NDArray[Any] | list[Any] | tuple[Any, ...]"

END_TOLERANCE = 1e-6
"""A progress curve must end this near to 1. Relative commands leave rounding errors."""

LARGEST_TRANSFORMED = 1e300
"""This bound on a transformed curve's numbers keeps the solver's sums finite."""


class FCurve(Curve):
    """A function of time made of Bézier segments: `FCurve("M0 L2,1")(0.5)` is 0.25.

    `constants` are names for the text's expressions, and `seed` chooses what their `random()` gives.
    Bad text raises `ScriptError`. A curve never changes; each transformation gives a new one.
    """

    __slots__ = ("_edges", "_end", "_first", "_high", "_low", "_rows", "_segments", "_start")

    def __init__(self, text: str, constants: Mapping[str, float] | None = None, seed: int = 0) -> None:
        self._build(Expansion(text, constants, seed))

    @classmethod
    def from_expansion(cls, expansion: Expansion) -> Self:
        """Build a curve in a second step, so that the caller can charge for `expansion.work` first."""
        curve = cls.__new__(cls)
        curve._build(expansion)
        return curve

    def _build(self, expansion: Expansion) -> None:
        segments = array("d")
        builder = SegmentBuilder(expansion, segments.extend)
        builder.build()
        self._lay_out(builder.start, builder.value, segments)

    def _lay_out(self, start: float, constant: float, segments: "array[float]") -> None:
        self._start = start
        self._segments = segments
        self._first = next((segment.first for segment in self.segments()), constant)
        self._edges, self._rows, self._end, self._low, self._high = tabulate(start, self._first, self.segments())

    def segments(self) -> Iterator[Segment]:
        """Yield the segments, which lie end to end from `start`."""
        return map(Segment, *[iter(self._segments)] * len(Segment._fields))

    @property
    def segment_count(self) -> int:
        return len(self._segments) // len(Segment._fields)

    @property
    def start(self) -> float:
        return self._start

    @property
    def end(self) -> float:
        return self._end

    @property
    def duration(self) -> float:
        return self._end - self._start

    @property
    def min(self) -> float:
        """The least value, overshoots between the keys included."""
        return self._low

    @property
    def max(self) -> float:
        """The greatest value, overshoots between the keys included."""
        return self._high

    @property
    def fields(self) -> dict[str, float]:
        return {"start": self.start, "end": self.end, "duration": self.duration, "min": self.min, "max": self.max}

    def at(self, time: float) -> float:
        value = value_in_row(self._rows, bisect_right(self._edges, time), time)
        return value if self._low <= value <= self._high else clamp(value, self._low, self._high)

    def slope_at(self, time: float) -> float:
        return slope_in_row(self._rows, bisect_right(self._edges, time), time)

    def settle_time(self, tolerance: float) -> float:
        last = self.at(self._end)
        if abs(1.0 - last) > END_TOLERANCE:
            raise Fault(
                f"a curve that drives an animation must end at 1, and this one ends at {last:.12g}",
                "its value is the progress: 0 at the old value, and 1 at the new",
            )
        return max(self._end, 0.0)

    @overload
    def __call__(self, time: float, *, loop: bool = ..., mirror: bool = ..., normalized: bool = ...) -> float: ...

    @overload
    def __call__(self, time: Times, *, loop: bool = ..., mirror: bool = ..., normalized: bool = ...) -> Floats: ...

    def __call__(self, time: Any, *, loop: bool = False, mirror: bool = False, normalized: bool = False) -> Any:
        """The value at a time, or an array of the values at an array of times.

        `loop` repeats the curve, `mirror` plays it there and back, and `normalized` counts time from 0 at
        `start` to 1 at `end`.
        """
        if type(time) is not float:
            time = _as_times(time)
        if loop or mirror or normalized:
            time = local_time(time, self._start, self._end, loop, mirror, normalized)
        if type(time) is float:
            return self.at(time)
        from kinescript.curves import arrays

        return arrays.values(self._edges, self._rows, self._low, self._high, time)

    @overload
    def derivative(self, time: float) -> float: ...

    @overload
    def derivative(self, time: Times) -> Floats: ...

    def derivative(self, time: Any) -> Any:
        """The rate of change just after a time, or an array of times. It is infinite at a vertical tangent."""
        time = _as_times(time)
        if type(time) is float:
            return self.slope_at(time)
        from kinescript.curves import arrays

        return arrays.slopes(self._edges, self._rows, time)

    def reverse(self) -> Self:
        """Return the curve played backwards over the same interval."""
        return self._rebuilt(self._start, self._first, (s.reversed() for s in reversed(list(self.segments()))))

    def shift(self, seconds: float) -> Self:
        """Return the curve delayed by `seconds`."""
        return self._rebuilt(self._start + finite(seconds, "the shift"), self._first, self.segments())

    def offset(self, amount: float) -> Self:
        """Return the curve with `amount` added to every value."""
        amount = finite(amount, "the offset")
        return self._mapped(lambda time: time, lambda value: value + amount)

    def scale(self, factor: float) -> Self:
        """Return the curve with every value multiplied by `factor`."""
        factor = finite(factor, "the factor")
        return self._mapped(lambda time: time, lambda value: value * factor)

    def change_speed(self, speed: float) -> Self:
        """Return the curve played `speed` times as fast: every time is divided by it."""
        speed = finite(speed, "the speed")
        if speed <= 0:
            raise ValueError(f"the speed must be above 0, not {shortest(speed)}; `reverse` plays a curve backwards")
        return self._mapped(lambda time: time / speed, lambda value: value)

    def _mapped(self, x: Callable[[float], float], y: Callable[[float], float]) -> Self:
        segments = (
            Segment(x(s.width), y(s.first), x(s.out_reach), y(s.out_value), x(s.in_reach), y(s.in_value), y(s.last))
            for s in self.segments()
        )
        return self._rebuilt(x(self._start), y(self._first), segments)

    @classmethod
    def _rebuilt(cls, start: float, constant: float, segments: Iterable[Segment]) -> Self:
        numbers = array("d", chain.from_iterable(segments))
        if max(map(abs, chain(numbers, (start, constant)))) > LARGEST_TRANSFORMED:
            raise ValueError("the transformed curve's numbers are too large")
        curve = cls.__new__(cls)
        curve._lay_out(start, constant, numbers)
        return curve

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, FCurve):
            return NotImplemented
        return self is other or (
            self._start == other._start and self._first == other._first and self._segments == other._segments
        )

    def __hash__(self) -> int:
        return hash((self._start, self._first, self._end, self._low, self._high))

    def __str__(self) -> str:
        """Write the curve as plain commands that give the same values."""
        value = self._first
        commands = [f"M{shortest(value)}"] + [f"H{shortest(self._start)}"] * (self._start != 0)
        for segment in self.segments():
            if segment.first != value:
                commands.append(f"M{shortest(segment.first)}")
            commands += map(_command, segment.split_for_text())
            value = segment.last
        return " ".join(commands)

    def __repr__(self) -> str:
        return f"FCurve({str(self)!r})"


class MultiFCurve(Mapping[str, FCurve]):
    """Named curves, or their texts, sampled together: `MultiFCurve({"x": "L1,4", "y": "2"})(0.5)` is a dict."""

    _curve_type: ClassVar[type[FCurve]] = FCurve

    def __init__(
        self, curves: Mapping[str, FCurve | str], constants: Mapping[str, float] | None = None, seed: int = 0
    ) -> None:
        self._curves: dict[str, FCurve] = {}
        for name, curve in curves.items():
            if not isinstance(curve, FCurve):
                curve = self._curve_type.from_expansion(Expansion(curve, constants, seed, f"<curve {name}>"))
            self._curves[name] = curve

    @property
    def start(self) -> float:
        return span_of(self.values())[0]

    @property
    def end(self) -> float:
        return span_of(self.values())[1]

    @property
    def duration(self) -> float:
        return self.end - self.start

    def __call__(
        self, time: "float | Times", *, loop: bool = False, mirror: bool = False, normalized: bool = False
    ) -> dict[str, Any]:
        """Each curve's value. The options are FCurve's, over the time that the curves cover together."""
        shared = local_time(_as_times(time), *span_of(self.values()), loop, mirror, normalized)
        return {name: curve(shared) for name, curve in self._curves.items()}

    def __getitem__(self, name: str) -> FCurve:
        return self._curves[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._curves)

    def __len__(self) -> int:
        return len(self._curves)

    def __repr__(self) -> str:
        return f"MultiFCurve({ {name: str(curve) for name, curve in self.items()}!r})"


def efcurve(text: str, constants: Mapping[str, float] | None = None, seed: int = 0) -> str:
    """Expand a curve's text into plain commands, with no comments, expressions or repeats."""
    return str(Expansion(text, constants, seed))


def span_of(curves: Iterable[Curve]) -> tuple[float, float]:
    """Return the interval that the curves cover together, ignoring constant and endless ones."""
    spans = [(fields["start"], fields["end"]) for curve in curves if (fields := curve.fields).get("duration")]
    return min((start for start, _ in spans), default=0.0), max((end for _, end in spans), default=0.0)


def local_time(time: Any, start: float, end: float, loop: bool, mirror: bool, normalized: bool) -> Any:
    """Map a time, or an array of times, to the curve's own time under the sampling options."""
    duration = end - start
    if normalized:
        time = start * (1.0 - time) + end * time
    if mirror and duration:
        return end - abs((time - start) % (2.0 * duration) - duration)
    if loop and duration:
        return start + (time - start) % duration
    return time


def _as_times(time: Any) -> Any:
    """Convert to a float, or else to a float64 array with at least one dimension."""
    if isinstance(time, Real):
        return float(time)
    import numpy as np

    times = np.asarray(time)
    if times.dtype.kind not in "fiub":
        raise TypeError(f"a time must be a number or an array of numbers, not {type(time).__name__} of {times.dtype}")
    return times.astype(np.float64, copy=False) if times.ndim else float(times)


def _command(segment: Segment) -> str:
    width, first, out_reach, out_value, in_reach, in_value, last = segment
    if segment.is_line:
        return f"h{shortest(width)}" if first == last else f"L{shortest(width)},{shortest(last)}"
    # The subtraction leaves noise in the last digit, which the author did not write.
    second = float(f"{width - in_reach:.15g}") if in_reach else width
    return "C" + ",".join(map(shortest, (out_reach, out_value, second, in_value, width, last)))
