"""Curves.

A curve is a function of seconds. Call it, as in `c(t)`, or hand it to `animate` or `follow`. Wherever a
curve is wanted, a number `d` will do, and means `ease::in_out(d)`.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any

from kinescript.base.diagnostics import Fault, ScriptError
from kinescript.base.memo import Memo
from kinescript.curves import Curve, FCurve
from kinescript.curves.expansion import Expansion
from kinescript.curves.fcurve import local_time, span_of
from kinescript.curves.progress import Delayed, Ease, Smooth, Spring
from kinescript.library.registry import LITERALS, OR_SECONDS, Range, builtin, shortcut
from kinescript.runtime.run import Run
from kinescript.runtime.values.conversions import finite, out_of_range
from kinescript.runtime.values.model import Callee, Function, Identity, Record, Signature, Value, a_kind

FREE_WORK = 256
"""A literal text up to this long costs no steps unless it has repeats, so `fcurve` can stand in a hot loop."""
STEPS_PER_CURVE, STEPS_PER_CHARACTER = 30, 3

STEPS_PER_SEGMENT = 4

# Scripts make their curves afresh each frame. The budget is in bytes, roughly.
_fcurves: Memo[tuple[FCurve, int]] = Memo(200_000_000)
_spring = lru_cache(maxsize=256)(Spring.tuned)
_ease = lru_cache(maxsize=256)(Ease.bezier)

Seconds = Annotated[float, "How long it takes, in seconds.", Range(least=0)]
Keyframes = Annotated[Curve, "A curve made by `fcurve`."]
Time = Annotated[float, "The time to sample, in seconds."]


@builtin("fcurve", constant=True)
def fcurve(
    run: Run,
    text: Annotated[str, "The curve's commands, which may hold expressions and repeats."],
    constants: Annotated[Record | None, "Numbers that the text's expressions may name."] = None,
    seed: Annotated[int, "The seed of `random()` inside the text."] = 0,
) -> Curve:
    """A keyframe curve of Bézier segments, written much like an SVG path.

    Its fields are `start`, `end`, `duration`, `min` and `max`. To drive an animation it must end at 1.

    Example:
        let c = fcurve("M0 L2,10 h1")
        show(c(0.5))  // expect: 2.5
        show(c.duration)  // expect: 3
    """
    run.budget.charge(STEPS_PER_CURVE + STEPS_PER_CHARACTER * len(text))
    return _cached_fcurve(run, text, constants, seed)


@shortcut("fcurve", LITERALS)
def _cached_fcurve(run: Run, text: str, constants: Record | None = None, seed: int = 0) -> Curve:
    key = (text, seed, *_numbers(run, constants)) if constants else (text, seed)
    if known := _fcurves.get(key):
        curve, steps = known
        run.budget.charge(steps)
        return curve
    try:
        # Reading drops a BOM and shortens CRLF, which would move the offsets of errors.
        expansion = Expansion(text.replace("\r\n", " \n").replace("\ufeff", " "), constants, seed)
        steps = max(0, expansion.work - min(len(text), FREE_WORK))
        run.budget.charge(steps)
        curve = FCurve.from_expansion(expansion)
    except ScriptError as error:
        raise Fault(error.message, error.hint, "text", (error.span.start, error.span.end)) from None
    _fcurves.put(key, (curve, steps), _weight(curve) + 4 * len(text) + 200 * len(key))
    return curve


def _numbers(run: Run, constants: Record) -> list[tuple[str, float]]:
    run.budget.charge(len(constants))
    for name, value in constants.items():
        if type(value) not in (int, float):
            raise Fault(f"the constant `{name}` must be a number, not {a_kind(value)}", argument="constants")
    return list(constants.items())


@builtin("smoothCurve")
def smooth_curve(
    p: Annotated[float, "The fraction of the distance left after each millisecond.", Range(above=0, below=1)],
) -> Curve:
    """A progress curve that starts fast and slows as it nears its target: `1 - p^(1000 t)`.

    Example:
        show(smoothCurve(0.5)(0.001))  // expect: 0.5
    """
    return Smooth.keeping(p)


@builtin("spring", steps=1)
def spring(
    duration: Annotated[float, "About how long the move seems to take, in seconds.", Range(above=0)] = 0.5,
    bounce: Annotated[float, "0 does not overshoot; near 1 it rings for long.", Range(least=0, below=1)] = 0.15,
    velocity: Annotated[float, "The initial velocity, in progress per second."] = 0.0,
) -> Curve:
    """A progress curve that moves like a weight on a damped spring.

    Example:
        show(spring(bounce: 0.5)(0.3) > 1)  // expect: true
    """
    return _spring(duration, bounce, velocity)


@builtin("ease::linear", steps=3)
def ease_linear(duration: Seconds) -> Curve:
    """A progress curve at a steady speed.

    Example:
        show(ease::linear(2)(0.5))  // expect: 0.25
    """
    return _ease(0.0, 0.0, 1.0, 1.0, duration)


def _declare_ease(name: str, x1: float, x2: float, slowly: str, time: float, progress: float) -> None:
    """Declare one of CSS's named easings. Its example samples `progress` at `time`."""
    doc = f"A progress curve that {slowly} slowly, like CSS's `ease-{name.replace('_', '-')}`."
    example = f"show(format(ease::{name}(1)({time}), decimals: 3))  // expect: {progress}"

    @builtin(f"ease::{name}", steps=3, doc=doc, example=example)
    def ease(duration: Seconds) -> Curve:
        return _ease(x1, 0.0, x2, 1.0, duration)


_declare_ease("in", 0.42, 1.0, "starts", 0.5, 0.315)
_declare_ease("out", 0.0, 0.58, "ends", 0.5, 0.685)
_declare_ease("in_out", 0.42, 0.58, "starts and ends", 0.25, 0.129)


def curve_lasting(seconds: float, what: str) -> Curve:
    """Return the curve that a number stands for."""
    if seconds < 0:
        out_of_range(seconds, what, "a curve, or at least 0 seconds")
    return _ease(0.42, 0.0, 0.58, 1.0, finite(float(seconds)))


@builtin("ease::bezier", steps=3)
def ease_bezier(
    x1: Annotated[float, "The first control point's time, from 0 to 1.", Range(least=0, most=1)],
    y1: Annotated[float, "The first control point's progress; below 0 it pulls back first."],
    x2: Annotated[float, "The second control point's time, from 0 to 1.", Range(least=0, most=1)],
    y2: Annotated[float, "The second control point's progress; above 1 it overshoots."],
    duration: Seconds,
) -> Curve:
    """A progress curve given as in CSS's `cubic-bezier`.

    Example:
        show(ease::bezier(0.3, 1.6, 0.6, 1, 2)(1) > 1)  // expect: true
    """
    return _ease(x1, y1, x2, y2, duration)


@builtin("delayed", constant=True)
def delayed(
    run: Run,
    seconds: Annotated[float, "How long to stay at 0.", Range(least=0)],
    curve: Annotated[Callee, "A curve, or a function of seconds.", OR_SECONDS],
) -> Value:
    """A curve that waits at 0 before it starts. Delay each item a little more, to stagger them.

    Example:
        let late = delayed(1, ease::linear(2))
        show([late(0.5), late(2)])  // expect: [0, 0.5]
    """
    if isinstance(curve, Curve):
        return Delayed.by(seconds, curve)
    function: Any = curve
    if function[0] is _call_delayed:  # Delays add up rather than nest, so no chain of them can exhaust the stack.
        _, earlier, curve = function[2]
        seconds += earlier
    return Function((_call_delayed, _DELAYED, (run, seconds, curve)))


_DELAYED = Signature("delayed", ("t",), frozenset({"t"}))


def _call_delayed(captures: tuple[Run, float, Callee], identity: Identity, t: Value) -> Value:
    run, seconds, function = captures
    if type(t) not in (int, float):
        raise Fault(f"a curve takes a number of seconds, not {a_kind(t)}")
    return run.call(function, identity, t - seconds) if t >= seconds else 0.0


@builtin("curve::sample", constant=True)
def sample(
    run: Run,
    curves: Annotated[Curve | Record, "A curve, or a record of curves.", OR_SECONDS],
    time: Time,
    loop: Annotated[bool, "Whether to repeat from `start` after `end`."] = False,
    mirror: Annotated[bool, "Whether to repeat there and back."] = False,
    normalized: Annotated[bool, "Whether `time` counts from 0 at `start` to 1 at `end`."] = False,
) -> Value:
    """The value of a curve, or a record of the values of named curves.

    Named curves loop together, over the time that they cover between them.

    Example:
        let move = {x: fcurve("M0 L2,100"), y: fcurve("M5 L1,10")}
        show(curve::sample(move, 2.5, loop: true))  // expect: {x: 25, y: 7.5}
    """
    named = {"": curves} if isinstance(curves, Curve) else curves
    run.budget.charge(len(named))
    for name, curve in named.items():
        if not isinstance(curve, Curve):
            raise Fault(f"the field `{name}` must be a curve, not {a_kind(curve)}", argument="curves")
    if loop or mirror or normalized:
        if any("end" not in curve.fields for curve in named.values()):
            hint = "springs and `smoothCurve` never quite arrive; wrap the time yourself, as in `c(t % 2)`"
            raise Fault("only a curve with an end can be looped or normalised", hint, "curves")
        time = local_time(time, *span_of(named.values()), loop, mirror, normalized)
    values = {name: _finite(curve.at(time), "value") for name, curve in named.items()}
    return values[""] if isinstance(curves, Curve) else values


@builtin("curve::derivative", steps=2)
def derivative(curve: Annotated[Curve, "Any curve.", OR_SECONDS], time: Time) -> float:
    """The slope of a curve just after a time, in units per second.

    Example:
        show(curve::derivative(fcurve("M0 L2,10"), 1))  // expect: 5
    """
    return _finite(curve.slope_at(time), "slope")


def _finite(value: float, what: str) -> float:
    if not math.isfinite(value):
        raise Fault(f"the curve has no finite {what} at this time", argument="time")
    return value


@builtin("curve::reverse", constant=True)
def reverse(run: Run, curve: Keyframes) -> Curve:
    """An FCurve played backwards, over the same stretch of time.

    Example:
        show(curve::reverse(fcurve("M0 L2,10"))(0.5))  // expect: 7.5
    """
    return _transformed(run, FCurve.reverse, curve)


@builtin("curve::shift", constant=True)
def shift(run: Run, curve: Keyframes, seconds: Annotated[float, "How much later; negative is earlier."]) -> Curve:
    """An FCurve moved in time.

    Example:
        show(curve::shift(fcurve("M0 L2,10"), 1).end)  // expect: 3
    """
    return _transformed(run, FCurve.shift, curve, seconds)


@builtin("curve::offset", constant=True)
def offset(run: Run, curve: Keyframes, amount: Annotated[float, "The number to add."]) -> Curve:
    """An FCurve with a number added to every value.

    Example:
        show(curve::offset(fcurve("M0 L2,10"), 5).max)  // expect: 15
    """
    return _transformed(run, FCurve.offset, curve, amount)


@builtin("curve::scale", constant=True)
def scale(run: Run, curve: Keyframes, factor: Annotated[float, "The number to multiply by."]) -> Curve:
    """An FCurve with every value multiplied by a number.

    Example:
        show(curve::scale(fcurve("M0 L2,10"), 0.1)(2))  // expect: 1
    """
    return _transformed(run, FCurve.scale, curve, factor)


@builtin("curve::change_speed", constant=True)
def change_speed(
    run: Run, curve: Keyframes, speed: Annotated[float, "The factor by which to speed it up.", Range(above=0)]
) -> Curve:
    """An FCurve played faster or slower.

    Example:
        show(curve::change_speed(fcurve("M0 L2,10"), 4).duration)  // expect: 0.5
    """
    return _transformed(run, FCurve.change_speed, curve, speed)


def _transformed(run: Run, transform: Callable[..., FCurve], curve: Curve, *arguments: Any) -> FCurve:
    if not isinstance(curve, FCurve):
        raise Fault("only a curve made by `fcurve` can be transformed", "`delayed` works on any curve", "curve")
    steps = STEPS_PER_CURVE + STEPS_PER_SEGMENT * curve.segment_count
    run.budget.charge(steps)
    key = (transform, curve, *arguments)
    if known := _fcurves.get(key):
        return known[0]
    try:
        return _fcurves.put(key, (transform(curve, *arguments), steps), _weight(curve) * 2)[0]
    except ValueError as error:
        raise Fault(str(error)) from None


def _weight(curve: FCurve) -> int:
    return 10_000 + 140 * curve.segment_count
