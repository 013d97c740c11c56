"""The canvas and output."""

from typing import Annotated

from kinescript.base.diagnostics import Fault
from kinescript.library.registry import Role, builtin, constant, refuse
from kinescript.runtime.run import TIMELINE, Run
from kinescript.runtime.values.model import Color, Value, kind_of_class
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


@builtin("$BACKGROUND", role=Role.VALUE)
def background(run: Run) -> Color:
    """The background colour of the canvas, even if an export leaves it out.

    Example:
        canvas { background: "navy" }
        show($BACKGROUND)  // expect: #000080
    """
    return run.background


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


@builtin("error", constant=True, traits=("acts",))
def error(
    run: Run,
    message: Annotated[str, "What is wrong."],
    hint: Annotated[str, "What to do about it."] = "",
) -> None:
    """Stops the script with an error of your own.

    Example:
        if $WIDTH < 100 { error("the canvas is too narrow", hint: "make it 100 wide or more") }
    """
    raise Fault(message, hint)


@builtin("kind")
def kind(value: Annotated[Value, "Any value."]) -> str:
    """The kind of a value, such as "number", "string", "bool", "array", "record", "tag", "color" or "function".

    Example:
        show([kind(1), kind(1.5), kind(#null), kind(text("a"))])  // expect: ["number", "number", "tag", "drawable"]
    """
    if type(value) is int or type(value) is float:
        return "number"
    if value is None:
        return "unit"
    return "color" if type(value) is Color else kind_of_class(type(value))
