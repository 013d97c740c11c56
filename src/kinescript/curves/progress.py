"""Progress curves, which drive animations. Each is 0 up to time 0, and settles at 1."""

import math
from dataclasses import dataclass

from kinescript.curves.curve import Curve
from kinescript.curves.solver import coefficients, cubic, gradient, solve

UNDERFLOW = 700.0
"""Past this exponent the decay underflows, and the phase may be too large to take the sine of."""

SHORTEST_SPRING = 1e-9
"""A spring's period is at least this many seconds. A stiffer one would look the same, and could overflow."""


@dataclass(frozen=True, slots=True)
class Smooth(Curve):
    """Exponential decay towards 1: `1 - exp(-decay t)`."""

    decay: float

    @classmethod
    def keeping(cls, factor: float) -> "Smooth":
        """Return the curve that multiplies the remaining distance by `factor` (between 0 and 1) each millisecond."""
        return cls(-1000.0 * math.log(factor))

    def at(self, time: float) -> float:
        return 1.0 - math.exp(-self.decay * time) if time > 0.0 else 0.0

    def slope_at(self, time: float) -> float:
        return self.decay * math.exp(-self.decay * time) if time >= 0.0 else 0.0

    def settle_time(self, tolerance: float) -> float:
        return max(0.0, -math.log(tolerance) / self.decay)


@dataclass(frozen=True, slots=True)
class Spring(Curve):
    """A damped spring's step response: `1 - exp(-decay t) (cos(frequency t) + lag sin(frequency t) / frequency)`."""

    decay: float
    frequency: float
    lag: float

    @classmethod
    def tuned(cls, duration: float, bounce: float, velocity: float) -> "Spring":
        """Make a spring from its undamped period (> 0), and its bounce (0 up to 1), which is 1 - the damping ratio."""
        natural = math.tau / max(duration, SHORTEST_SPRING)
        decay = natural * (1.0 - bounce)
        return cls(decay, natural * math.sqrt(bounce * (2.0 - bounce)), decay - velocity)

    def at(self, time: float) -> float:
        if time <= 0.0:
            return 0.0
        if self.decay * time > UNDERFLOW:
            return 1.0
        wave = math.cos(self.frequency * time) + self.lag * _swing(self.frequency, time)
        return 1.0 - math.exp(-self.decay * time) * wave

    def slope_at(self, time: float) -> float:
        if time < 0.0 or self.decay * time > UNDERFLOW:
            return 0.0
        pull = self.decay * self.lag + self.frequency * self.frequency
        wave = (self.decay - self.lag) * math.cos(self.frequency * time) + pull * _swing(self.frequency, time)
        return math.exp(-self.decay * time) * wave

    def settle_time(self, tolerance: float) -> float:
        # The wave is at most its amplitude, and at most 1 + |lag| t, which is tighter near critical damping.
        # The first time is safe because t <= (2 / decay) exp(decay t / 2); each pass tightens it and stays safe.
        lag, allowed = abs(self.lag), math.log(tolerance)
        amplitude = math.hypot(1.0, lag / self.frequency) if self.frequency else math.inf
        time = max(0.0, 2.0 * (math.log1p(2.0 * lag / self.decay) - allowed) / self.decay)
        for _ in range(3):
            time = max(0.0, (math.log(min(amplitude, 1.0 + lag * time)) - allowed) / self.decay)
        return time

    @property
    def stated_duration(self) -> float:
        return math.tau / math.hypot(self.decay, self.frequency)


def _swing(frequency: float, time: float) -> float:
    """Return `sin(frequency t) / frequency`, or its limit at critical damping."""
    return math.sin(frequency * time) / frequency if frequency > 0.0 else time


@dataclass(frozen=True, slots=True)
class Ease(Curve):
    """One Bézier segment from (0, 0) to (duration, 1), as the coefficients of its two cubics."""

    duration: float
    xa: float
    xb: float
    xc: float
    ya: float
    yb: float
    yc: float

    @classmethod
    def bezier(cls, x1: float, y1: float, x2: float, y2: float, duration: float) -> "Ease":
        """Make CSS's `cubic-bezier`. Both x lie in 0..1, and a duration of 0 is a jump."""
        if x1 == y1 and x2 == y2:
            return cls(duration, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0)
        return cls(duration, *coefficients(x1, x2, 1.0), *coefficients(y1, y2, 1.0))

    def at(self, time: float) -> float:
        if time <= 0.0:
            return 0.0
        if time >= self.duration:
            return 1.0
        return cubic(self.ya, self.yb, self.yc, solve(self.xa, self.xb, self.xc, time / self.duration))

    def slope_at(self, time: float) -> float:
        if not 0.0 <= time < self.duration:
            return 0.0
        return gradient(self.xa, self.xb, self.xc, self.ya, self.yb, self.yc, time / self.duration) / self.duration

    def settle_time(self, tolerance: float) -> float:
        return self.duration

    @property
    def fields(self) -> dict[str, float]:
        return {"start": 0.0, "end": self.duration, "duration": self.duration}


@dataclass(frozen=True, slots=True)
class Delayed(Curve):
    delay: float
    curve: Curve

    @classmethod
    def by(cls, delay: float, curve: Curve) -> "Delayed":
        """Delays (>= 0) add up rather than nest, so no chain of them can exhaust the stack."""
        return cls(delay + curve.delay, curve.curve) if isinstance(curve, Delayed) else cls(delay, curve)

    def at(self, time: float) -> float:
        return self.curve.at(time - self.delay) if time >= self.delay else 0.0

    def slope_at(self, time: float) -> float:
        return self.curve.slope_at(time - self.delay) if time >= self.delay else 0.0

    def settle_time(self, tolerance: float) -> float:
        return self.delay + self.curve.settle_time(tolerance)

    @property
    def stated_duration(self) -> float:
        return self.delay + self.curve.stated_duration

    @property
    def segment_count(self) -> int:
        return self.curve.segment_count

    @property
    def fields(self) -> dict[str, float]:
        inner = self.curve.fields
        if "end" not in inner:
            return {}
        end = self.delay + max(inner["end"], 0.0)
        return {"start": 0.0, "end": end, "duration": end}
