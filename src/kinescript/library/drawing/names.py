"""Names and bounds."""

from typing import Annotated

from kinescript.library.registry import Role, builtin, memoised
from kinescript.runtime.animation.number_offsets import NumberLog
from kinescript.runtime.identity import hash_text
from kinescript.runtime.run import LEAVE_COMMAND, Run
from kinescript.runtime.values.conversions import NULL, wrong_kind
from kinescript.runtime.values.model import Drawable, Identity, Size, Value
from kinescript.scene import commands
from kinescript.scene.parts import Part
from kinescript.scene.transitions.cues import HIDDEN, Cue, Cues

STEPS_PER_BOUNDS = 100
DECIMALS = 9
"""Bounds are rounded, so that a box of 10 that has been moved still shows as 10 wide."""


@builtin("named", role=Role.DRAWABLE)
def named(
    run: Run,
    identity: Identity,
    name: Annotated[str, "What `bounds`, `add`, `remove` and morphs know it by."],
    d: Annotated[Drawable, "What to draw."],
) -> Size | None:
    """Names a picture. A morph carries it to wherever that name is drawn next, even if it has become another shape.

    Example:
        state left = true
        let dot = named("dot", fill("teal", corner_radius: 20))
        if left { draw at(20, 20, 40, 40, dot) } else { draw at(200, 80, 120, 40, dot) }
        every(1) { animate(spring(), morph: true) { next left = !left } }
    """
    if run.measuring:
        return run.measure(d, run.width, run.height)
    name, key, is_cued, cue = _look_up(run.cues, name)
    run.budget.charge(3)
    run.recorder.add(commands.ENTER, identity)
    run.recorder.add(commands.NAME, key, resource=run.recorder.keep(name))
    if is_cued:
        draw_cued(run, identity, d, cue)
    else:
        run.draw(d)
    run.recorder.emit(LEAVE_COMMAND)
    return None


@memoised()
def _look_up(cues: Cues, name: str) -> tuple[str, int, bool, Cue]:
    """The name comes back too, because native code can keep only a string that Python has handed to it."""
    return name, hash_text(name), name in cues.by_name, cues.by_name.get(name, HIDDEN)


def draw_cued(run: Run, identity: int, d: Drawable, cue: Cue) -> None:
    """Fill a scope that has just been opened with a drawable, as a cue says."""
    if _is_custom(cue):
        d = run.call(cue.transition.function, identity + 1, d, cue.amount)
        if type(d) is not tuple:
            wrong_kind(d, "the result of a custom transition", "a drawable")
    else:
        run.has_transitions = True
        run.recorder.add(commands.TRANSITION, identity, resource=run.recorder.keep(cue))
    run.draw(d)


@memoised()
def _is_custom(cue: Cue) -> bool:
    return cue.transition.effect == "custom" and not cue.is_hidden and not cue.is_over


def begin_parts(run: Run, identity: int, tree: Part, x: float = 0.0, y: float = 0.0) -> None:
    """Describe the shapes that are added from now until `end_parts`, and put their origin at (x, y).

    A scale that they all share should come before this call, so that the pieces of a morph follow it.
    """
    run.budget.charge(3)
    run.recorder.add(commands.ENTER, identity, x, y)
    run.recorder.add(commands.PARTS, identity, resource=run.recorder.keep(tree))


def end_parts(run: Run) -> None:
    run.recorder.emit(LEAVE_COMMAND)


@builtin("bounds", traits=("measure",))
def bounds(
    run: Run,
    identity: Identity,
    name: Annotated[str, "The name that `named` gave it."],
    within: Annotated[Drawable | None, "A drawable to rehearse here, in which to look instead."] = None,
    part: Annotated[
        str | int | None, "Some of its words, a formula's subexpression, an SVG's id, or a line's number from 1."
    ] = None,
) -> Value:
    """The `{x, y, width, height}` of a named thing's ink, in the current coordinates.

    It is `#null` until the thing has been drawn in this run, and if it has no ink or no such part. It moves with the
    thing, so an arrow that is computed from it stays attached in flight.

    Example:
        draw at(20, 30, 100, 50, named("box", fill("teal")))
        show(bounds("box"))  // expect: {x: 20, y: 30, width: 100, height: 50}
    """
    run.require_run("bounds")
    run.budget.charge(STEPS_PER_BOUNDS)
    found = _ink(run, name, part) if within is None else _ink_within(run, within, name, part)
    if found is None:
        return NULL
    left, top, right, bottom = found
    box = {"x": left, "y": top, "width": right - left, "height": bottom - top}
    return run.animatable(identity, {side: round(length, DECIMALS) + 0.0 for side, length in box.items()})


def _ink(run: Run, name: str, part: str | int | None) -> tuple[float, float, float, float] | None:
    from kinescript.scene.names import NameFinder

    if run.name_finder is None or run.name_finder.resources is not run.recorder.resources:
        run.name_finder = NameFinder(run.recorder)
    return run.name_finder.bounds(name, part)


def _ink_within(run: Run, d: Drawable, name: str, part: str | int | None) -> tuple[float, float, float, float] | None:
    """Rehearse a drawable into a list of its own, so that drawing it afterwards finds everything as it was."""
    numbers, visits = run.animator.numbers, run.visits.saved()
    outer = run.rehearsing, run.measuring, run.timers, run.name_finder, numbers.log
    run.rehearsing, run.measuring, run.timers, numbers.log = True, False, {}, NumberLog()
    with run.recorder.aside():
        run.undoing_writes(run.draw, d)
        found = _ink(run, name, part)
    run.rehearsing, run.measuring, run.timers, run.name_finder, numbers.log = outer
    run.visits.restore(visits)
    return found
