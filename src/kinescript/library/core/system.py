"""The canvas and output."""

from typing import Annotated

from kinescript.library.registry import Role, builtin, constant, refuse
from kinescript.runtime.run import TIMELINE, Run
from kinescript.runtime.values.model import Value
from kinescript.runtime.values.printing import to_text

refuse(
    "there are no hosted assets: save the file beside the script, and give `image`, `font:` or `audio:` its name",
    "asset::*",
)

constant(
    None, "What a function that returns nothing gives.", "show(__unit)  // expect: __unit", "__unit", module=__name__
)


@builtin("$WIDTH", role=Role.VALUE)
def width(run: Run) -> float:
    """The width of the canvas. `@width` is that of the current bounds.

    Example:
        canvas { width: 640 }
        show($WIDTH)  // expect: 640
    """
    return run.canvas_width


@builtin("$HEIGHT", role=Role.VALUE)
def height(run: Run) -> float:
    """The height of the canvas. `@height` is that of the current bounds.

    Example:
        canvas { height: 360 }
        show($HEIGHT)  // expect: 360
    """
    return run.canvas_height


@builtin("$SEED", role=Role.VALUE)
def seed(run: Run) -> int:
    """The host's seed (`--seed`).

    Example:
        show($SEED)  // expect: 0
    """
    return run.seed


@builtin("show")
def show(run: Run, value: Annotated[Value, "Any value."]) -> None:
    """Reports a value with the frame: to `kine trace`, the studio's output, and `Frame.shown`.

    Example:
        show([1.0, "a", #left])  // expect: [1, "a", #left]
    """
    text = to_text(run.budget, value)
    run.budget.charge(1)
    run.budget.charge_string(len(text))
    if not (run.rehearsing or run.measuring):
        run.shown.append(text)
    elif run.restricted == TIMELINE:
        run.timeline.show(text)
