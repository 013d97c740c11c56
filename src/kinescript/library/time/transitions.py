"""Transitions.

A transition says how something enters or leaves. It serves `add`, `remove`, a scene's `enter`, and `revealed`.
"""

from typing import Annotated, Any

from kinescript.base.diagnostics import Fault
from kinescript.curves.curve import NEARLY_SETTLED, Curve
from kinescript.library.drawing.names import draw_cued
from kinescript.library.registry import OR_SECONDS, CalledWith, Range, Role, builtin, memoised
from kinescript.library.time.curves import curve_lasting
from kinescript.runtime.run import LEAVE_COMMAND, Run
from kinescript.runtime.values.conversions import to_float
from kinescript.runtime.values.model import Array, Callee, Drawable, Identity, Size
from kinescript.scene import commands
from kinescript.scene.parts import Unit
from kinescript.scene.transitions.cues import CUT, Cue, Effect, Side, Transition

HALF_A_SECOND: Any = 0.5
A_SECOND: Any = 1

Timing = Annotated[Callee, "A curve, or a duration. All of the pieces together take this long.", OR_SECONDS]
Shift = Annotated[Array | None, "An `[x, y]`: how far from its place it is when it is out of sight."]
By = Annotated[Unit | None, "The pieces that take turns. A shape that is no text is a piece by itself."]
Stagger = Annotated[
    float | None,
    "How long after the one before each piece starts, as a share of its own time: 0 is together, and 1 in turn.",
    Range(least=0, most=1000),
]
Edge = Annotated[Side, "The side that it enters by, and that `remove` takes it out by."]


def _transition(
    effect: Effect,
    curve: Callee | Curve | float,
    shift: Array | None = None,
    by: Unit | None = None,
    stagger: float | None = None,
    side: Side = "left",
    function: Callee | None = None,
) -> Transition:
    if isinstance(curve, int | float):
        return _transition(effect, curve_lasting(curve, "`curve`"), shift, by, stagger, side, function)
    if not isinstance(curve, Curve):
        hint = "a function does not say how long it lasts; `transition::custom` can shape the amount"
        raise Fault("a transition's curve must be a duration or a curve, not a function", hint, "curve")
    curve.settle_time(NEARLY_SETTLED)
    if shift is not None and len(shift) != 2:
        raise Fault(f"`shift` must be an `[x, y]`, and this has {len(shift)} elements", argument="shift")
    x, y = (to_float(distance, "each element of `shift`") for distance in shift or (0, 0))
    return Transition(effect, curve, side, (x, y), by, stagger, function)


@builtin("transition::fade")
@memoised()
def fade(curve: Timing = HALF_A_SECOND, shift: Shift = None, by: By = None, stagger: Stagger = None) -> Transition:
    """Fades in or out.

    Example:
        let rise = transition::fade(1, shift: [0, 20], by: #word)
        draw revealed(rise, $TIME_SEC, centered(text("One word at a time", size: 48)))
    """
    return _transition("fade", curve, shift, by, stagger)


@builtin("transition::slide")
@memoised()
def slide(
    side: Edge = "left", curve: Timing = HALF_A_SECOND, shift: Shift = None, by: By = None, stagger: Stagger = None
) -> Transition:
    """Slides out from behind one side of the box of its ink. A scene pushes the one before it away.

    Example:
        draw revealed(transition::slide(#bottom, by: #word), $TIME_SEC, centered(text("Up we come", size: 48)))
    """
    return _transition("slide", curve, shift, by, stagger, side)


@builtin("transition::wipe")
@memoised()
def wipe(
    side: Edge = "left", curve: Timing = HALF_A_SECOND, shift: Shift = None, by: By = None, stagger: Stagger = None
) -> Transition:
    """Uncovers it where it stands, from one side to the other.

    Example:
        draw revealed(transition::wipe(#left, 1), $TIME_SEC, inset(40, fill("teal")))
    """
    return _transition("wipe", curve, shift, by, stagger, side)


@builtin("transition::grow")
@memoised()
def grow(curve: Timing = HALF_A_SECOND, shift: Shift = None, by: By = None, stagger: Stagger = None) -> Transition:
    """Grows it from the middle of its ink.

    Example:
        draw revealed(transition::grow(spring(bounce: 0.4)), $TIME_SEC, inset(40, fill("teal")))
    """
    return _transition("grow", curve, shift, by, stagger)


@builtin("transition::write")
@memoised()
def write(curve: Timing = A_SECOND, shift: Shift = None, by: By = None, stagger: Stagger = None) -> Transition:
    """Traces the outline of each letter or shape in turn, and then fills it. A line draws itself on.

    Example:
        draw revealed(transition::write(2), $TIME_SEC, centered(text("Ink", size: 120)))
    """
    return _transition("write", curve, shift, by, stagger)


@builtin("transition::cut")
@memoised()
def cut(
    curve: Annotated[Callee | None, "With `by`, how long all of the pieces take.", OR_SECONDS] = None,
    shift: Shift = None,
    by: By = None,
    stagger: Stagger = None,
) -> Transition:
    """Appears or goes at once. With `by`, the pieces do so in turn, as on a typewriter.

    Example:
        draw revealed(transition::cut(2, by: #letter), $TIME_SEC, centered(text("Typed out", size: 48)))
    """
    if by is None and shift is None and curve is None:
        return CUT
    return _transition("cut", curve or A_SECOND, shift, by, 1.0 if by else stagger)


@builtin("transition::morph", traits=("animate",))
@memoised()
def morph(curve: Timing = A_SECOND) -> Transition:
    """As a scene's `enter`, carries `named` things over from the scene before, and fades the rest. Elsewhere it fades.

    Example:
        draw revealed(transition::morph(), $TIME_SEC, centered(named("title", text("Title", size: 48))))
    """
    return _transition("morph", curve)


@builtin("transition::custom")
@memoised()
def custom(
    curve: Timing,
    f: Annotated[Callee, "Returns a drawable. `amount` runs from 0, gone, to 1, there.", CalledWith("d", "amount")],
) -> Transition:
    """A transition of the script's own.

    Example:
        let spin = transition::custom(1, (d, amount) => rotated(90 - 90 * amount, opacity(amount, d)))
        draw revealed(spin, $TIME_SEC, inset(40, fill("teal")))
    """
    return _transition("custom", curve, function=f)


@builtin("revealed", role=Role.DRAWABLE)
def revealed(
    run: Run,
    identity: Identity,
    transition: Annotated[Transition, "How it enters or leaves."],
    seconds: Annotated[float, "The time since the transition began."],
    d: Annotated[Drawable, "What enters or leaves."],
    leaving: Annotated[bool, "Whether it leaves instead of entering."] = False,
) -> Size | None:
    """Draws something part of the way through a transition, for scripts that keep their own time.

    Example:
        draw revealed(transition::write(), $TIME_SEC - 0.5, centered(text("Hello", size: 72)))
    """
    if run.measuring:
        return run.measure(d, run.width, run.height)
    draw_transition(run, identity, d, _cue(transition, seconds, leaving))
    return None


@memoised()
def _cue(transition: Transition, age: float, leaving: bool) -> Cue:
    return Cue(transition, age, leaving)


def draw_transition(run: Run, identity: int, d: Drawable, cue: Cue) -> None:
    """Draw in the current bounds, as a cue says. What is hidden is still run, so it keeps its states and its bounds."""
    run.budget.charge(3)
    run.recorder.add(commands.ENTER, identity)
    draw_cued(run, identity, d, cue)
    run.recorder.emit(LEAVE_COMMAND)
