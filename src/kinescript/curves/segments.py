"""The geometry of one curve segment: fitting its handles, and finding its polynomials and its extremes."""

import math
from typing import NamedTuple

from kinescript.curves.solver import EPSILON, coefficients, cubic

Point = tuple[float, float]


class Segment(NamedTuple):
    """A cubic Bézier that is a function of time. With handles of zero length it is a line.

    It stores a width instead of times, and measures each handle from its own end, so reversing it is exact.
    """

    width: float
    first: float
    out_reach: float
    """How far the first handle reaches forwards in time."""
    out_value: float
    in_reach: float
    """How far the second handle reaches back from the end."""
    in_value: float
    last: float

    @classmethod
    def line(cls, width: float, first: float, last: float) -> "Segment":
        return cls(width, first, 0.0, first, 0.0, last, last)

    @classmethod
    def quadratic(cls, width: float, first: float, control: Point, last: float) -> "Segment":
        x, y = control
        return cls(
            width, first, x * 2 / 3, _toward(first, y, 2 / 3), (width - x) * 2 / 3, _toward(last, y, 2 / 3), last
        )

    @property
    def is_line(self) -> bool:
        return not (self.out_reach or self.in_reach) and self.out_value == self.first and self.in_value == self.last

    def reversed(self) -> "Segment":
        return Segment(self.width, self.last, self.in_reach, self.in_value, self.out_reach, self.out_value, self.first)

    def fitted(self) -> "Segment":
        """Apply orx's rule: the handles' extents in x add up to at most the chord, and neither points backwards."""
        factor = self._fitting_scale()
        return self._shortened(factor, factor)

    def as_function(self) -> "Segment":
        """If time runs backwards anywhere along the segment, shorten each handle that passes the other end."""
        width, out, back = self.width, self.out_reach, self.in_reach
        if width == 0:
            return Segment.line(0.0, self.first, self.last)
        # x'(t) is a quadratic with the Bernstein coefficients out, width - out - back, and back.
        if out >= 0 and back >= 0 and out + back - math.sqrt(out) * math.sqrt(back) <= width * (1 + EPSILON):
            return self
        return self._shortened(width / max(out, width), width / max(back, width))

    def split_for_text(self) -> tuple["Segment", ...]:
        """Return the same shape in segments that `fitted` leaves alone, so that it survives being written as text."""
        if self._fitting_scale() >= 1 - EPSILON:
            return (self,)
        # On either side of where time runs slowest, the control points are in order, so the handles cannot overlap.
        a, b, _ = self.time_cubic()
        t = -b / (3 * a)
        x = _split((0.0, self.out_reach, self.width - self.in_reach, self.width), t)
        y = _split((self.first, self.out_value, self.in_value, self.last), t)
        return tuple(
            Segment(x[k + 3] - x[k], y[k], x[k + 1] - x[k], y[k + 1], x[k + 3] - x[k + 2], y[k + 2], y[k + 3])
            for k in (0, 3)
        )

    def time_cubic(self) -> tuple[float, float, float]:
        """Return the coefficients of x(t), as a fraction of the width. The width must not be 0."""
        if self.is_line:
            return 0.0, 0.0, 1.0
        return coefficients(self.out_reach / self.width, 1.0 - self.in_reach / self.width, 1.0)

    def value_cubic(self) -> tuple[float, float, float]:
        """Return the coefficients of y(t), relative to the first value."""
        if self.is_line:
            return 0.0, 0.0, self.last - self.first
        return coefficients(self.out_value - self.first, self.in_value - self.first, self.last - self.first)

    def extremes(self) -> list[float]:
        """Return the values at both ends and at any turning points between them."""
        values = [self.first, self.last]
        low, high = sorted(values)
        if low <= self.out_value <= high and low <= self.in_value <= high:
            return values
        a, b, c = self.value_cubic()
        size = max(abs(a), abs(b), abs(c))
        roots = _quadratic_roots(3 * a / size, 2 * b / size, c / size) if size else []
        return values + [self.first + cubic(a, b, c, t) for t in roots if 0 < t < 1]

    def _fitting_scale(self) -> float:
        distance = math.hypot(self.width, self.last - self.first)
        reach = abs(self.out_reach) + abs(self.in_reach)
        return distance / reach if reach > distance else 1.0

    def _shortened(self, out_scale: float, in_scale: float) -> "Segment":
        """Scale each handle, and make it vertical if it points backwards."""
        return Segment(
            self.width,
            self.first,
            max(self.out_reach * out_scale, 0.0),
            _toward(self.first, self.out_value, out_scale),
            max(self.in_reach * in_scale, 0.0),
            _toward(self.last, self.in_value, in_scale),
            self.last,
        )


def _toward(start: float, end: float, factor: float) -> float:
    return end if factor == 1 else start + (end - start) * factor


def _split(controls: tuple[float, float, float, float], t: float) -> tuple[float, ...]:
    """Split a cubic at t by de Casteljau's algorithm, and return the seven control values of its halves."""
    p0, p1, p2, p3 = controls
    left, middle, right = _toward(p0, p1, t), _toward(p1, p2, t), _toward(p2, p3, t)
    before, after = _toward(left, middle, t), _toward(middle, right, t)
    return p0, left, before, _toward(before, after, t), after, right, p3


def _quadratic_roots(a: float, b: float, c: float) -> list[float]:
    """Solve a quadratic in the form that avoids cancellation, and that stays valid as `a` goes to 0."""
    discriminant = b * b - 4 * a * c
    if discriminant < 0:
        return []
    q = -0.5 * (b + math.copysign(math.sqrt(discriminant), b))
    return [top / bottom for top, bottom in ((q, a), (c, q)) if bottom]
