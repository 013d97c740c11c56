"""Transforms and blending.

Transforms compose as on an HTML canvas. They and the blend mode end with the drawable or `render` block that set them.
"""

from typing import Annotated, Literal

from kinescript.base.diagnostics import Fault
from kinescript.library.drawing.shape_commands import radians
from kinescript.library.parameters import RotationRad
from kinescript.library.registry import Role, builtin
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import Identity
from kinescript.scene import commands
from kinescript.scene.recorder import bare_command

TRAITS = ("transform",)
PUSH_COMMAND, POP_COMMAND, RESET_COMMAND = map(bare_command, (commands.PUSH, commands.POP, commands.RESET))


@builtin("transform::push", role=Role.DRAWING, traits=TRAITS)
def push(run: Run) -> None:
    """Saves the transform, for `transform::pop` to restore.

    Example:
        transform::push()
        transform::translate(x: 100, y: 100)
        draw::circle()
        transform::pop()
    """
    run.recorder.emit(PUSH_COMMAND)
    run.pushes += 1


@builtin("transform::pop", role=Role.DRAWING, traits=TRAITS)
def pop(run: Run) -> None:
    """Restores the transform that the last `transform::push` saved.

    Example:
        transform::push() transform::scale(2) draw::circle() transform::pop()
    """
    run.recorder.emit(POP_COMMAND)
    if run.pushes == 0:
        raise Fault("there is no saved transform to pop", "each `transform::pop` needs a `transform::push` before it")
    run.pushes -= 1


@builtin("transform::identity", role=Role.DRAWING, traits=TRAITS)
def reset(run: Run) -> None:
    """Undoes every transform of the current drawable or `render` block.

    Example:
        transform::scale(9) transform::identity() draw::circle()
    """
    run.recorder.emit(RESET_COMMAND)


@builtin("transform::translate", role=Role.DRAWING, traits=TRAITS)
def translate(
    run: Run,
    identity: Identity,
    x: Annotated[float, "The distance to the right."] = 0.0,
    y: Annotated[float, "The distance downwards."] = 0.0,
) -> None:
    """Moves the origin.

    Example:
        transform::translate(x: @width / 2, y: @height / 2) draw::circle()
    """
    run.recorder.add(commands.TRANSLATE, identity, x, y)


@builtin("transform::rotate_z", "transform::rotate", role=Role.DRAWING, traits=TRAITS)
def rotate(
    run: Run, identity: Identity, deg: Annotated[float | None, "The angle in degrees."] = None, rad: RotationRad = None
) -> None:
    """Rotates clockwise about the origin.

    Example:
        transform::rotate_z(deg: 30) draw::rect()
    """
    run.recorder.add(commands.ROTATE, identity, radians(deg, rad))


@builtin("transform::scale", role=Role.DRAWING, traits=(*TRAITS, "lone_argument_is_last"))
def scale(
    run: Run,
    identity: Identity,
    x: Annotated[float, "The horizontal factor; a negative one flips it."] = 1.0,
    y: Annotated[float, "The vertical factor; a negative one flips it."] = 1.0,
    all: Annotated[float, "A factor for both; a lone positional argument is this one."] = 1.0,
) -> None:
    """Scales about the origin.

    Example:
        transform::scale(2) draw::rect()
    """
    x, y = x * all, y * all
    if x - x != 0.0 or y - y != 0.0:
        raise Fault("the scale is too large")
    run.recorder.add(commands.SCALE, identity, x, y)


@builtin("transform::matrix", role=Role.DRAWING, traits=TRAITS)
def matrix(
    run: Run,
    identity: Identity,
    a: Annotated[float, "How far right a step along x leads."] = 1.0,
    b: Annotated[float, "How far down a step along x leads."] = 0.0,
    c: Annotated[float, "How far right a step along y leads."] = 0.0,
    d: Annotated[float, "How far down a step along y leads."] = 1.0,
    e: Annotated[float, "How far to the right the origin moves."] = 0.0,
    f: Annotated[float, "How far down the origin moves."] = 0.0,
) -> None:
    """Applies any affine transform, such as a shear. As in SVG, (x, y) goes to (a x + c y + e, b x + d y + f).

    Example:
        transform::matrix(c: -0.5, e: 80) draw::rect()
    """
    run.recorder.add(commands.MATRIX, identity, a, b, c, d, e, f)


@builtin("gfx::blend", role=Role.DRAWING, traits=TRAITS)
def blend(
    run: Run, mode: Annotated[Literal["alpha", "additive", "multiply", "screen"], "How colours combine."] = "alpha"
) -> None:
    """Sets how later shapes combine with what is under them. Visript's `"none"` is not built.

    The canvas's `background` lies behind the picture and takes no part. Draw it with `draw::background` if it should.

    Example:
        gfx::blend("additive")
        draw::circle(x: 80, y: 100, color: red)
        draw::circle(x: 120, y: 100, color: blue)
    """
    for option, name in enumerate(commands.BLEND_MODES):
        if name == mode:
            run.recorder.add(commands.BLEND, 0, option=option)
