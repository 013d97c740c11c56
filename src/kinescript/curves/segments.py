"""The geometry of one segment: fitting its handles, and what can be read from it."""

import math
from typing import NamedTuple

from kinescript.curves.solver import FLAT, coefficients, cubic

Point = tuple[float, float]


class Segment(NamedTuple):
    """A cubic Bézier that is a function of time. With handles of no length it is a line.

    It holds a width and no times, and measures each handle from its own end, so reversing it is exact.
    """

    width: float
    first: float
    """The value at its start."""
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
        """By orx's rule: the handles together reach no further in x than the ends lie apart, and neither backwards."""
        share = self._fitting_share()
        return self._shortened(share, share)

    def as_function(self) -> "Segment":
        """Unchanged if time never runs backwards along it; else no handle reaches past the other end."""
        width, out, back = self.width, self.out_reach, self.in_reach
        if width == 0:
            return Segment.line(0.0, self.first, self.last)
        # x'(t) is a quadratic with the Bernstein coefficients out, width - out - back, and back.
        if out >= 0 and back >= 0 and out + back - math.sqrt(out) * math.sqrt(back) <= width * (1 + FLAT):
            return self
        return self._shortened(width / max(out, width), width / max(back, width))

    def proof_against_fitting(self) -> tuple["Segment", ...]:
        """The same shape in segments that `fitted` leaves alone, for writing it as text."""
        if self._fitting_share() >= 1 - FLAT:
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
        """x(t) as a share of the width, which must not be 0."""
        if self.is_line:
            return 0.0, 0.0, 1.0
        return coefficients(self.out_reach / self.width, 1.0 - self.in_reach / self.width, 1.0)

    def value_cubic(self) -> tuple[float, float, float]:
        """y(t) less the first value."""
        if self.is_line:
            return 0.0, 0.0, self.last - self.first
        return coefficients(self.out_value - self.first, self.in_value - self.first, self.last - self.first)

    def extremes(self) -> list[float]:
        """Values that it takes, among which are its least and its greatest."""
        values = [self.first, self.last]
        low, high = sorted(values)
        if low <= self.out_value <= high and low <= self.in_value <= high:
            return values
        a, b, c = self.value_cubic()
        size = max(abs(a), abs(b), abs(c))
        roots = _quadratic_roots(3 * a / size, 2 * b / size, c / size) if size else []
        return values + [self.first + cubic(a, b, c, t) for t in roots if 0 < t < 1]

    def _fitting_share(self) -> float:
        distance = math.hypot(self.width, self.last - self.first)
        reach = abs(self.out_reach) + abs(self.in_reach)
        return distance / reach if reach > distance else 1.0

    def _shortened(self, out_share: float, in_share: float) -> "Segment":
        """With each handle scaled, and upright if it pointed backwards."""
        return Segment(
            self.width,
            self.first,
            max(self.out_reach * out_share, 0.0),
            _toward(self.first, self.out_value, out_share),
            max(self.in_reach * in_share, 0.0),
            _toward(self.last, self.in_value, in_share),
            self.last,
        )


def _toward(start: float, end: float, share: float) -> float:
    return end if share == 1 else start + (end - start) * share


def _split(controls: tuple[float, float, float, float], t: float) -> tuple[float, ...]:
    """The seven control values of a cubic's two halves, by de Casteljau's construction."""
    p0, p1, p2, p3 = controls
    left, middle, right = _toward(p0, p1, t), _toward(p1, p2, t), _toward(p2, p3, t)
    before, after = _toward(left, middle, t), _toward(middle, right, t)
    return p0, left, before, _toward(before, after, t), after, right, p3


def _quadratic_roots(a: float, b: float, c: float) -> list[float]:
    """In the form that cancels no digits, and that holds as `a` goes to 0."""
    discriminant = b * b - 4 * a * c
    if discriminant < 0:
        return []
    q = -0.5 * (b + math.copysign(math.sqrt(discriminant), b))
    return [top / bottom for top, bottom in ((q, a), (c, q)) if bottom]
