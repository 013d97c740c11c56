"""Timelines.

A timeline runs once, when the script is loaded, on a clock of its own. Its steps say what happens when, so a film's
length and every beat are known before the first frame.
"""

from typing import TYPE_CHECKING, Annotated

from kinescript.base.diagnostics import Fault
from kinescript.library.registry import REQUIRED, CalledWith, Range, builtin
from kinescript.library.time.animation import Progress
from kinescript.runtime.run import TIMELINE, Run
from kinescript.runtime.values.model import Callee, Identity

if TYPE_CHECKING:
    from kinescript.runtime.film.timeline import Timeline

Steps = Annotated[Callee, "Holds the steps, and takes no arguments.", CalledWith()]


def current_timeline(run: Run, step: str) -> "Timeline":
    """Return the timeline that is running, for a step that cannot stand anywhere else."""
    if run.restricted != TIMELINE:
        hint = "put it in `timeline { … }`, or in a function that one calls; the block of an `add` only draws"
        raise Fault(f"`{step}` is a step, and can only be used in a timeline", hint)
    timeline: Timeline = run.timeline
    timeline.require_step(step)
    return timeline


@builtin("wait", traits=("step",))
def wait(
    run: Run,
    seconds: Annotated[
        float | None, "How long; by default, until all that has been begun ends.", Range(least=0)
    ] = None,
) -> None:
    """Lets time pass.

    With no argument it waits for all that this timeline, or this `start` block, has begun. Each ends with such a wait.

    Example:
        state shown = false
        if shown { draw fill(red) }
        timeline { wait(1)  next shown = true  wait(1) }
    """
    timeline = current_timeline(run, "wait")
    if seconds is None and not timeline.seconds_pending:
        run.host.warn("there is nothing to wait for here: give `wait` a number of seconds")
    timeline.take("wait", "", timeline.seconds_pending if seconds is None else seconds, timed_by="seconds")


@builtin("play", traits=("step", "animate", "later", "lone_argument_is_last"))
def play(
    run: Run,
    identity: Identity,
    curve: Progress = 1,  # type: ignore[assignment]
    f: Annotated[Callee, "Writes states, and takes no arguments.", CalledWith()] = REQUIRED,
) -> None:
    """Makes a change, animates it, and waits for the curve's duration.

    A number travels: the script reads it on its way, so whatever is computed from it follows its true path. A count,
    whose first value is an int and which goes from one whole number to another, changes at once like any other value,
    and the picture morphs. Inside `f`, reads see the values from before it.

    Example:
        state x = -1.0
        draw::circle(x: 200 + 150 * x, y: 180 - 150 * x * x, radius: 10)
        timeline { play(2) { next x = 1 } }
    """
    current_timeline(run, "play").play(curve, f, identity)


@builtin("start", traits=("step", "later"))
def start(run: Run, identity: Identity, f: Steps) -> None:
    """Runs steps on a clock of their own, from this moment, and goes on without waiting for them.

    Example:
        state heights = [10.0, 10.0, 10.0]
        for i, height in heights { draw::rect(20 + 40 * i, 20, 30, height) }
        timeline {
            for i in 0..3 { start { play { next heights[i] = 100 } }  wait(0.2) }
        }
    """
    current_timeline(run, "start").start(f, identity)


@builtin("mark", traits=("step",))
def mark(run: Run, name: Annotated[str, "What `--at`, `--start` and the studio call it."]) -> None:
    """Names this moment.

    Example:
        timeline { wait(1)  mark("result")  wait(1) }
    """
    current_timeline(run, "mark").begin("mark", name, 0.0)


@builtin("pause", traits=("step",))
def pause(run: Run, seconds: Annotated[float, "How long it lasts in a video.", Range(least=0)] = 2.0) -> None:
    """A `wait` in whose last frame a presentation stays until a key is pressed.

    Example:
        draw centered(text("Any questions?"))
        timeline { pause() }
    """
    current_timeline(run, "pause").take("pause", "", seconds, timed_by="seconds")
