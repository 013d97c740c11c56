"""Timelines.

A timeline runs once, when the script is loaded, on a clock of its own. Its steps say what happens when, so a film's
length and every beat are known before the first frame.
"""

from typing import TYPE_CHECKING, Annotated

from kinescript.base.diagnostics import Fault
from kinescript.library.registry import REQUIRED, CalledWith, Range, builtin
from kinescript.library.time.animation import Progress
from kinescript.library.time.curves import curve_lasting
from kinescript.library.time.transitions import HALF_A_SECOND, fade
from kinescript.runtime.run import TIMELINE, Run
from kinescript.runtime.values.model import Callee, Drawable, Identity, Value, a_kind, is_array
from kinescript.scene.transitions.cues import Transition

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


@builtin("play", traits=("step", "animate", "later"))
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


@builtin("add", traits=("step",))
def add(
    run: Run,
    identity: Identity,
    names: Annotated[Value, "A name or an array of them. With a block, it is optional and names that."] = None,
    enter: Annotated[Transition | float | None, "A transition, or the seconds of a fade. By default it fades."] = None,
    d: Annotated[Drawable | None, "What to draw from now on, in every frame, where the timeline stands."] = None,
) -> None:
    """Reveals what the picture has `named`, or adds a block to the picture, and waits for the transition.

    Until its `add`, a named thing is hidden, but keeps its room and its bounds. A block's states and clocks start with
    its `add`.

    Example:
        draw centered(named("title", text("Slopes", size: 64)))
        timeline {
            add("title", transition::write())
            add("rule", transition::wipe()) { draw::rect(40, 160, 200, 4) }
        }
    """
    timeline = current_timeline(run, "add")
    if type(names) in (Transition, int, float) and enter is None and d is not None:
        names, enter = None, names
    if type(names) is tuple and d is None:
        names, d = None, names
    if d is None:
        timeline.reveal(_names(run, names), as_transition(enter), is_leaving=False)
    elif names is None or type(names) is str:
        timeline.add_block(names, as_transition(enter), d, identity)
    else:
        raise Fault(f"a block's name must be a string, not {a_kind(names)}", argument="names")


@builtin("remove", traits=("step",))
def remove(
    run: Run,
    names: Annotated[Value, "A name that `named` or `add` has given, or an array of them."],
    leave: Annotated[Transition | float | None, "A transition, or the seconds of a fade. By default it fades."] = None,
) -> None:
    """Hides things, and waits for the transition. A named thing keeps its room, and `add` can bring it back.

    Example:
        draw centered(named("title", text("Slopes", size: 64)))
        timeline { wait(1)  remove("title", transition::slide(#bottom)) }
    """
    current_timeline(run, "remove").reveal(_names(run, names), as_transition(leave), is_leaving=True)


def as_transition(given: Transition | float | None) -> Transition:
    if isinstance(given, Transition):
        return given
    curve: Value = curve_lasting(HALF_A_SECOND if given is None else given, "a fade's seconds")
    return fade(curve)


def _names(run: Run, given: Value) -> list[str]:
    names = list(given) if is_array(given) else [given]
    run.budget.charge(len(names))
    for name in names:
        if type(name) is not str:
            hint = 'name a thing with `named("title", …)`, or give `add` a block that draws it'
            problem = "there is nothing to add" if name is None else f"a name must be a string, not {a_kind(name)}"
            raise Fault(problem, hint, "names")
    return list(dict.fromkeys(names))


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
