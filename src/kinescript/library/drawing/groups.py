"""Shadows, masks and layers."""

from typing import Annotated

from kinescript.library.registry import STOPS_AT_ZERO, Role, builtin
from kinescript.runtime.run import END_COMMAND, Run
from kinescript.runtime.values.model import Color, Drawable, Identity, Size
from kinescript.scene import commands
from kinescript.scene.recorder import bare_command

MATTE_COMMAND = bare_command(commands.MATTE)
SHADE = Color((0.0, 0.0, 0.0, 0.35))


@builtin("shadow", role=Role.DRAWABLE)
def shadow(
    run: Run,
    identity: Identity,
    d: Annotated[Drawable, "What casts the shadow."],
    blur: Annotated[float, "The blur radius, as in CSS: twice the Gaussian's σ.", STOPS_AT_ZERO] = 12.0,
    x: Annotated[float, "The shadow's offset to the right."] = 0.0,
    y: Annotated[float, "The shadow's offset downwards."] = 4.0,
    color: Annotated[Color, "The shadow's colour."] = SHADE,
) -> Size | None:
    """Draws a drawable over a drop shadow of its silhouette.

    Example:
        draw at(40, 40, 200, 120, shadow(clip(fill(white), corner_radius: 16), blur: 24, y: 8))
    """
    if run.measuring:
        return run.measure(d, run.width, run.height)
    run.budget.charge(1)
    run.recorder.add(commands.SHADOW, identity, x, y, blur, color=color)
    run.draw(d)
    run.recorder.emit(END_COMMAND)
    return None


@builtin("mask", role=Role.DRAWABLE)
def mask(
    run: Run,
    identity: Identity,
    shape: Annotated[Drawable, "The stencil. Only its alpha counts."],
    d: Annotated[Drawable, "What is seen through it."],
) -> Size | None:
    """Shows a drawable only where another is opaque.

    Example:
        let hole = drawable { draw::circle(x: 120, y: 100, radius: 60) }
        draw mask(hole, fill("tomato"))
    """
    if run.measuring:
        return run.measure(d, run.width, run.height)
    run.budget.charge(1)
    run.recorder.add(commands.MASK, identity)
    run.draw(d)
    run.recorder.emit(MATTE_COMMAND)
    run.draw(shape)
    run.recorder.emit(END_COMMAND)
    return None


@builtin("layer", role=Role.DRAWABLE, traits=("identity", "layer"))
def layer(
    run: Run,
    identity: Identity,
    d: Annotated[Drawable, "What is drawn on the layer."],
    trail: Annotated[float, "The half-life of its old pixels, in seconds; 0 keeps none.", STOPS_AT_ZERO] = 0.0,
) -> Size | None:
    """Draws on an offscreen layer, so that the `effect::` calls inside it apply to it alone.

    Those effects take their positions and their default centre and size from the layer's bounds. With a `trail`,
    each frame is drawn over what the layer held before, which fades away.

    Example:
        draw layer(trail: 0.2) {
            draw::circle(x: 160 + 100 * sin($TIME_SEC * 4), y: 90, radius: 12, color: "orange")
            effect::bloom(threshold: 0.2)
        }
    """
    if run.measuring:
        return run.measure(d, run.width, run.height)
    outer, run.effect_bounds = run.effect_bounds, (run.width, run.height)
    # A layer that is drawn twice has two trails.
    run.budget.charge(1)
    run.recorder.add(commands.LAYER, run.visit_key(identity) or 1, run.width, run.height, trail)
    run.draw(d)
    run.recorder.emit(END_COMMAND)
    run.effect_bounds = outer
    return None
