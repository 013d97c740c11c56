"""The curve of a `play`, which ends at a time that is known in advance."""

from dataclasses import dataclass

from kinescript.base.diagnostics import Fault
from kinescript.curves.curve import NEARLY_SETTLED, Curve
from kinescript.runtime.animation.animator import QUIET_SECONDS
from kinescript.runtime.run import Run
from kinescript.runtime.values.conversions import finite, to_float
from kinescript.runtime.values.model import SAME_TIME, Value, snapped

SETTLED = 1e-5
"""A curve that never quite arrives is cut off within this of 1, which is a fiftieth of a pixel across a wide canvas."""
SAMPLES_PER_SECOND = 100
LONGEST_FUNCTION = 600
"""A script's own curve must settle within this many seconds."""


@dataclass(frozen=True, slots=True)
class StepCurve(Curve):
    """A curve that is exactly 1 from `end` on, and gives the same values wherever in the film it starts."""

    run: Run
    curve: Value
    """A curve, or a function of the script's."""
    wait: float
    """How long the timeline waits for it. A spring goes on settling after that."""
    end: float

    @classmethod
    def of(cls, run: Run, curve: Value) -> "StepCurve":
        if isinstance(curve, Curve):
            end = snapped(curve.settle_time(SETTLED))
            return cls(run, curve, snapped(curve.stated_duration), end)
        arrival = _arrival_of(run, curve)
        return cls(run, curve, arrival, arrival + QUIET_SECONDS)

    def at(self, time: float) -> float:
        time = snapped(time)
        if time >= self.end:
            return 1.0
        return self.curve.at(time) if isinstance(self.curve, Curve) else _sample(self.run, self.curve, time)

    def slope_at(self, time: float) -> float:
        return (self.at(time + 1 / SAMPLES_PER_SECOND) - self.at(time)) * SAMPLES_PER_SECOND

    def settle_time(self, tolerance: float) -> float:
        return self.end - SAME_TIME  # A frame that falls on the end is at rest, however the times have been rounded.


def _sample(run: Run, function: Value, time: float) -> float:
    progress: float = finite(to_float(run.sample_curve(function, time), "a curve's result"))
    return progress


def _arrival_of(run: Run, function: Value) -> float:
    """Return when a script's own curve comes near 1, to stay there for as long as `animate` would ask."""
    arrival = 0
    for sample in range(LONGEST_FUNCTION * SAMPLES_PER_SECOND):
        if abs(_sample(run, function, sample / SAMPLES_PER_SECOND) - 1.0) > NEARLY_SETTLED:
            arrival = sample + 1
        elif sample - arrival >= QUIET_SECONDS * SAMPLES_PER_SECOND:
            return arrival / SAMPLES_PER_SECOND
    hint = "it must reach 1 and stay there, as `t => min(t, 1)` does"
    raise Fault(f"this curve has not settled at 1 after {LONGEST_FUNCTION} seconds", hint, "curve")
