"""Scenes.

Scenes play one after another, and a film lasts as long as they do. See [films](films.md).
"""

from typing import TYPE_CHECKING, Annotated

from kinescript.library.film.steps import Steps
from kinescript.library.registry import REQUIRED, CalledWith, Range, builtin
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import Callee, Identity

if TYPE_CHECKING:
    from kinescript.runtime.film.plan import Scene


@builtin("scene", traits=("film", "scene"))
def scene(
    run: Run,
    identity: Identity,
    name: Annotated[str, "Its identity, which no other scene may share."],
    duration: Annotated[
        float | None, "Its seconds; by default its `enter`, then its longest timeline.", Range(above=0)
    ] = None,
    f: Annotated[Callee, "Draws it, and takes no arguments.", CalledWith()] = REQUIRED,
) -> None:
    """A part of a film, which begins when the scene before it ends. After the last one has ended, it stays.

    Inside it, the clocks, `during` and `random()` count from its own start, so it looks the same wherever it is put.
    Its own states end with it. What the script draws outside all scenes lies under or over them.

    Example:
        scene("Title", duration: 2) { draw centered(text("Slopes")) }
        scene("Clock", duration: 3) { draw centered(text(format($TIME_SEC, decimals: 1))) }
    """
    run.require_run("scene")

    def draw(scene: "Scene") -> None:
        pushes = run.enter_scope()
        run.call(f, scene.identity)
        run.leave_scope(pushes)

    if not run.measuring:
        run.film.scene(name, duration, None, draw)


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
    if not run.measuring:
        run.film.timeline(identity, f)
