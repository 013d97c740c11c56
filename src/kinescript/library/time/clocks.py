"""Time.

Frame `k` is at exactly `k / fps` seconds. Nothing here reads a wall clock while a script plays.
"""

import math
from bisect import insort
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Annotated

from kinescript.base.diagnostics import Fault
from kinescript.library.registry import CalledWith, Range, Role, builtin, memoised
from kinescript.runtime.callbacks import Timer
from kinescript.runtime.run import CLOCK, TIMELINE, TIMER, Run, moment_at
from kinescript.runtime.values.model import SAME_TIME, Callee, Identity, may_set_timers

WAITING_PER_EVENT = 100
"""This many times `Limits.events` one-shot timers may be waiting."""

Action = Annotated[Callee, "Called with no arguments, as an event.", CalledWith()]
Low = Annotated[float, "The lowest value."]
High = Annotated[float, "The highest value."]
Period = Annotated[float, "The seconds that one cycle takes."]
Phase = Annotated[float, "The fraction of a cycle at which it starts."]


@builtin("$TIME_SEC", role=Role.VALUE)
def time_sec(run: Run) -> float:
    """Seconds since frame 0. In a scene or its timeline, seconds since that scene began.

    Example:
        show($TIME_SEC)  // expect: 0
    """
    return run.local_time


@builtin("$FILM_SEC", role=Role.VALUE)
def film_sec(run: Run) -> float:
    """Seconds since frame 0, even in a scene.

    Example:
        show($FILM_SEC)  // expect: 0
    """
    return run.time


@builtin("$TIME_MS", role=Role.VALUE)
def time_ms(run: Run) -> int:
    """`$TIME_SEC` in whole milliseconds.

    Example:
        show($TIME_MS)  // expect: 0
    """
    return int((run.local_time + SAME_TIME) * 1000)


@builtin("$DELTA_SEC", role=Role.VALUE)
def delta_sec(run: Run) -> float:
    """Seconds since the frame before; 0 in frame 0.

    Example:
        prop x = 0.0
        on_frame { x += 100 * $DELTA_SEC }
    """
    return run.delta if run.local_frame else 0.0


@builtin("$DURATION", role=Role.VALUE)
def duration(run: Run) -> float:
    """The length of the whole piece, or in a scene of that scene, in seconds.

    Example:
        canvas { duration: 8 }
        show($DURATION)  // expect: 8
    """
    if run.restricted == TIMELINE:
        run.film.require_duration()
    return run.duration


@builtin("$FRAME_INDEX", role=Role.VALUE)
def frame_index(run: Run) -> int:
    """The number of this frame in the piece or the scene, from 0. During an event it is that of the coming frame.

    Example:
        show($FRAME_INDEX)  // expect: 0
    """
    return run.local_frame


@builtin("$FRAME_COUNT", role=Role.VALUE)
def frame_count(run: Run) -> int:
    """The number of this frame, from 1.

    Example:
        show($FRAME_COUNT)  // expect: 1
    """
    return run.local_frame + 1


def _declare_calendar_field(name: str, doc: str, part: Callable[[datetime], int]) -> None:
    doc += ", at the host's start time (`--clock`) plus the animation's."

    @builtin(name, role=Role.VALUE, doc=doc, example=f"show({name} >= 0)  // expect: true")
    @memoised(reads_time=True)
    def read(run: Run) -> int:
        return part(run.started + timedelta(seconds=run.time))


_declare_calendar_field("$TIME_YEAR", "The year", lambda moment: moment.year)
_declare_calendar_field("$TIME_MONTH", "The month, from 0 for January", lambda moment: moment.month - 1)
_declare_calendar_field("$TIME_DAY", "The day of the week, from 0 for Sunday", lambda moment: moment.isoweekday() % 7)
_declare_calendar_field("$TIME_HOUR", "The hour, from 0 to 23", lambda moment: moment.hour)
_declare_calendar_field("$TIME_MINUTE", "The minute, from 0 to 59", lambda moment: moment.minute)


@builtin("elapsedSeconds", traits=("slot", "clock", "acts"))
def elapsed_seconds(run: Run, identity: Identity) -> float:
    """Seconds since this call was first reached.

    Example:
        if $TIME_SEC >= 1 { draw::circle(x: 100, y: 100, radius: 40 * elapsedSeconds()) }
    """
    run.require_run("elapsedSeconds")
    return run.since(run.clock(identity, run.origin))


@builtin("tick", traits=("slot",))
def tick(
    run: Run,
    identity: Identity,
    f: Annotated[Callee, "Called with the seconds since its last call; at first 0.", CalledWith("dt")],
) -> None:
    """Calls a function once in each run, where it stands.

    Example:
        state x = 0
        tick(dt => { next x += 100 * dt })
    """
    run.require_run("tick")
    if run.measuring:
        return
    if run.rehearsing:
        run.reached.add(identity)
    elif identity not in run.reached:
        last = run.clock(identity, run.time)
        run.replace_slot(identity, run.time, CLOCK)
        run.call_restricted("a `tick` function", f, identity, run.since(last))


@builtin("during", traits=("slot",))
def during(
    run: Run,
    identity: Identity,
    start: Annotated[float, "When it begins, in seconds; inside another `during`, in that one's time."],
    end: Annotated[float, "When it is over."],
    f: Annotated[Callee, "Called with the seconds since `start` and until `end`.", CalledWith("t", "left")],
) -> None:
    """Calls a function while `start <= time < end`. The clocks and timers in it start at exactly `start`.

    Its timers fire even if the whole interval falls between two frames.

    Example:
        during(0, 2, (t, left) => { draw opacity(min(t, left) * 4, centered(text("Title"))) })
    """
    time = run.local_time - run.interval_start
    if not start <= time + SAME_TIME < end:
        if time + SAME_TIME < start and may_set_timers(f):
            run.next_interval = min(run.next_interval, run.scene_start + run.interval_start + start)
        return
    outer = run.interval_start, run.origin, run.moment
    run.interval_start += start
    if run.clock(identity, float(run.executions)) == run.executions:  # It is reached for the first time.
        run.origin = min(run.scene_start + run.interval_start, run.time)
        if time - start < run.delta:  # Its states' first values must not depend on which frame comes first.
            run.moment = moment_at(min(run.interval_start, run.local_time))
    run.call(f, identity, max(time - start, 0.0), end - time)
    run.interval_start, run.origin, run.moment = outer


@builtin("after", traits=("slot", "clock", "timer", "later"))
def after(run: Run, identity: Identity, seconds: Annotated[float, "How long to wait."], f: Action) -> None:
    """Calls a function once, some time after this call was first reached.

    It is cancelled if the call is no longer reached. One that a handler or timer starts is never cancelled.

    Example:
        state shown = false
        after(0.5) { animate(ease::out(1)) { next shown = true } }
    """
    if not run.restricted:
        _keep_timer(run, identity, seconds, f, repeats=False)
    elif not run.rehearsing:
        if len(run.one_shots) >= (most := WAITING_PER_EVENT * run.limits.events):
            raise Fault(f"more than {most:,} timers are waiting")
        insort(run.one_shots, (run.time + seconds, run.callback(f, identity)), key=lambda shot: shot[0])


@builtin("every", traits=("slot", "clock", "timer", "later"))
def every(
    run: Run, identity: Identity, seconds: Annotated[float, "The time between calls.", Range(above=0)], f: Action
) -> None:
    """Calls a function repeatedly, for as long as this call is reached.

    Example:
        state count = 0
        every(1) { next count += 1 }
    """
    run.require_run("every")
    _keep_timer(run, identity, seconds, f, repeats=True)


def _keep_timer(run: Run, identity: int, seconds: float, f: Callee, repeats: bool) -> None:
    if run.measuring:
        return
    timer = run.slot(identity, TIMER)
    if timer is None:
        timer = Timer(run.origin, seconds, 0, repeats)
        run.create_state(identity, timer, TIMER)
    elif timer.interval != seconds:
        # The new interval counts from the last call, but owes no calls for the time that has passed.
        anchor, fired = (
            (max(timer.due - timer.interval, run.time - seconds), 0) if repeats else (timer.anchor, timer.fired)
        )
        run.replace_slot(identity, Timer(anchor, seconds, fired, repeats), TIMER)
    run.reached.add(identity)
    if repeats or not timer.fired:
        position = 0
        if run.rehearsing:  # A timer finds its function in a rehearsal, as an event does.
            run.timer_callbacks.append(run.callback(f, identity))
            position = len(run.timer_callbacks) - 1
        run.timers[identity] = position


def _cycle(run: Run, period: float, phase: float) -> float:
    """Return the phase from 0 to 1. A frame that is within rounding error of a cycle's end begins the next cycle."""
    fraction = (run.local_time / period + phase) % 1.0
    return 0.0 if fraction > 1.0 - SAME_TIME else fraction


@builtin("oscillator::sin")
def oscillate_sin(run: Run, min: Low = 0.0, max: High = 1.0, period: Period = 1.0, phase: Phase = 0.0) -> float:
    """A sine wave that starts in the middle, going up.

    Example:
        show(oscillator::sin(min: 0, max: 10))  // expect: 5
    """
    return min + (max - min) * ((1 + math.sin(math.tau * _cycle(run, period, phase))) / 2)


@builtin("oscillator::cos")
def oscillate_cos(run: Run, min: Low = 0.0, max: High = 1.0, period: Period = 1.0, phase: Phase = 0.0) -> float:
    """A sine wave that starts at the top.

    Example:
        show(oscillator::cos(min: 0, max: 10))  // expect: 10
    """
    return min + (max - min) * ((1 + math.cos(math.tau * _cycle(run, period, phase))) / 2)


@builtin("oscillator::saw")
def oscillate_saw(run: Run, min: Low = 0.0, max: High = 1.0, period: Period = 1.0, phase: Phase = 0.0) -> float:
    """A sawtooth wave, which rises linearly and then drops back.

    Example:
        show(oscillator::saw(phase: 0.25))  // expect: 0.25
    """
    return min + (max - min) * _cycle(run, period, phase)


@builtin("oscillator::triangle")
def oscillate_triangle(run: Run, min: Low = 0.0, max: High = 1.0, period: Period = 1.0, phase: Phase = 0.0) -> float:
    """A triangle wave, which rises and falls linearly.

    Example:
        show(oscillator::triangle(phase: 0.25))  // expect: 0.5
    """
    return min + (max - min) * (1 - abs(2 * _cycle(run, period, phase) - 1))


@builtin("oscillator::square")
def oscillate_square(
    run: Run,
    min: Low = 0.0,
    max: High = 1.0,
    period: Period = 1.0,
    phase: Phase = 0.0,
    duty: Annotated[float, "The fraction of a cycle spent at `max`."] = 0.5,
) -> float:
    """A square wave, which starts at `max`.

    Example:
        show(oscillator::square(phase: 0.75))  // expect: 0
    """
    return max if _cycle(run, period, phase) + SAME_TIME < duty else min
