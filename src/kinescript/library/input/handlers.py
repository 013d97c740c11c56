"""Handlers.

A handler is a drawable that draws nothing and listens in its bounds. Only the topmost one under the pointer hears an
event, and a gesture stays with the handler that took the press.
"""

from typing import Annotated

from kinescript.library.registry import CalledWith, Role, builtin
from kinescript.runtime.callbacks import Listener
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import Callee, Identity, Size
from kinescript.scene import commands, hit_test


def _listen(run: Run, identity: int, kind: int, functions: tuple[Callee, ...]) -> None:
    """Register a handler and its hit area. Events are hit-tested against rehearsals, so a run records nothing."""
    if run.rehearsing and not run.measuring and run.takes_input:
        callbacks = tuple(run.callback(function, identity + 1 + n) for n, function in enumerate(functions))
        key = run.visit_key(identity)
        run.listeners.append(Listener(kind, key, callbacks))
        run.recorder.add(commands.HIT, key, run.width, run.height, flags=kind, option=len(run.listeners) - 1)


@builtin("clickHandler", role=Role.DRAWABLE, traits=("identity", "click"))
def click_handler(
    run: Run, identity: Identity, f: Annotated[Callee, "Called with no arguments.", CalledWith()]
) -> Size | None:
    """Calls a function when the primary button is pressed.

    Example:
        state count = 0
        draw clickHandler { next count += 1 }
    """
    if run.rehearsing:
        _listen(run, identity, hit_test.CLICK, (f,))
    return None


@builtin("buttonHandler", role=Role.DRAWABLE, traits=("identity", "button"))
def button_handler(
    run: Run,
    identity: Identity,
    pressed: Annotated[Callee, "Called on the press, and when the held pointer comes back in.", CalledWith()],
    unpressed: Annotated[Callee, "Called when the held pointer leaves, and on a release inside.", CalledWith()],
    clicked: Annotated[Callee, "Called after a release inside.", CalledWith()],
) -> Size | None:
    """Behaves as a button does: sliding off it before letting go cancels the click.

    Example:
        state down = false
        draw buttonHandler(() => { next down = true }, () => { next down = false }) { show("clicked") }
    """
    _listen(run, identity, hit_test.BUTTON, (pressed, unpressed, clicked))
    return None


@builtin("dragHandler", role=Role.DRAWABLE, traits=("identity", "drag"))
def drag_handler(
    run: Run,
    identity: Identity,
    f: Annotated[Callee, "Called with `{phase, x, y, dx, dy, vx, vy}`.", CalledWith("drag")],
) -> Size | None:
    """Follows the pointer from a press to its release.

    `phase` is `#start`, `#move` or `#end`, and `x` and `y` are in the handler's bounds. `dx` and `dy` are the move
    since the last event, and `vx` and `vy` the speed over the last tenth of a second, in the canvas's units.

    Example:
        state x = 20
        draw at(x, 20, 80, 80, stack([fill(red), dragHandler(drag => { next x += drag.dx })]))
    """
    _listen(run, identity, hit_test.DRAG, (f,))
    return None


@builtin("hoverHandler", role=Role.DRAWABLE, traits=("identity", "hover"))
def hover_handler(
    run: Run,
    identity: Identity,
    f: Annotated[Callee, "Called with true on the way in, and false on the way out.", CalledWith("inside")],
) -> Size | None:
    """Calls a function when the pointer enters or leaves.

    Example:
        state over = false
        draw hoverHandler(inside => { next over = inside })
    """
    _listen(run, identity, hit_test.HOVER, (f,))
    return None


@builtin("keyHandler", role=Role.DRAWABLE, traits=("identity", "key"))
def key_handler(
    run: Run,
    identity: Identity,
    f: Annotated[Callee, 'Called with the key, spelt as in browsers: "a", "Enter".', CalledWith("key")],
) -> Size | None:
    """Calls a function when a key goes down. The one drawn last hears it, wherever the pointer is.

    Example:
        state page = 0
        draw keyHandler(key => { if key == "ArrowRight" { next page += 1 } })
    """
    _listen(run, identity, hit_test.KEY, (f,))
    return None
