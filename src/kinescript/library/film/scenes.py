"""Scenes.

Scenes play one after another, and a film lasts as long as they do. See [films](films.md).
"""

from typing import TYPE_CHECKING, Annotated

from kinescript.library.drawing.names import named
from kinescript.library.film.steps import Steps, as_transition
from kinescript.library.registry import REQUIRED, CalledWith, Range, builtin
from kinescript.library.time.transitions import draw_transition
from kinescript.runtime.program import Site
from kinescript.runtime.run import LEAVE_COMMAND, Run
from kinescript.runtime.values.model import Callee, Drawable, Identity
from kinescript.scene import commands
from kinescript.scene.transitions.cues import Cue, Transition

if TYPE_CHECKING:
    from kinescript.runtime.film.plan import Scene

NOWHERE = Site(None)


@builtin("scene", traits=("film", "scene"))
def scene(
    run: Run,
    identity: Identity,
    name: Annotated[str, "Its identity, which no other scene may share."],
    duration: Annotated[
        float | None, "Its seconds; by default its `enter`, then its longest timeline.", Range(above=0)
    ] = None,
    enter: Annotated[
        Transition | float | None, "How it replaces the scene before, or the seconds of a fade. By default it cuts."
    ] = None,
    f: Annotated[Callee, "Draws it, and takes no arguments.", CalledWith()] = REQUIRED,
) -> None:
    """A part of a film, which begins when the scene before it ends. After the last one has ended, it stays.

    Inside it, the clocks, `during` and `random()` count from its own start, so it looks the same wherever it is put.
    Its own states end with it. What the script draws outside all scenes lies under or over them.

    Example:
        scene("Title", duration: 2) { draw centered(text("Slopes")) }
        scene("Clock", duration: 3, enter: transition::slide(#right)) { draw centered(text("\\($TIME_MS)")) }
    """
    run.require_run("scene")

    def draw(scene: "Scene", cue: Cue | None) -> None:
        _draw(run, scene.identity, (_call_scene, (run, scene.identity, f), NOWHERE), cue)

    if not run.measuring:
        run.film.scene(name, duration, None if enter is None else as_transition(enter), f, draw)


def _call_scene(run: Run, identity: int, f: Callee) -> None:
    if not run.measuring:
        run.call(f, identity)


def _draw(run: Run, identity: int, d: Drawable, cue: Cue | None) -> None:
    """Draw a scene or an added block in a scope of its own, which is the same with or without a transition."""
    outer, run.pushes = run.pushes, 0
    if cue:
        draw_transition(run, identity, d, cue)
    else:
        run.recorder.add(commands.ENTER, identity)
        run.draw(d)
        run.recorder.emit(LEAVE_COMMAND)
    run.pushes = outer


@builtin("timeline", traits=("film", "later"))
def timeline(run: Run, identity: Identity, f: Steps) -> None:
    """Runs steps once, when the script is loaded. In a scene, they begin when it has entered.

    It may loop, branch, declare states and call functions that hold steps. It reads states as its own earlier steps
    left them. What it adds is drawn where it stands.

    Example:
        state x = 20.0
        draw at(x, 20, 80, 80, fill(red))
        timeline { wait(0.5)  play { next x = 200 } }
    """
    run.require_run("timeline")
    dynamic = run.dynamic
    for addition, cue in () if run.measuring else run.film.timeline(identity, f):
        d = addition.drawable
        if addition.name is not None:
            d = named, (run, addition.identity + 2, addition.name, d), NOWHERE
        run.dynamic = dynamic | addition.dynamic
        _draw(run, addition.identity, d, cue)
    run.dynamic = dynamic
