"""A shape's paint and stroke, read from its command and its modifiers, and clamped as the rasteriser clamps them."""

import math
from typing import Literal, NamedTuple

import numpy as np
from fontTools.misc.transform import Identity, Transform
from numpy.typing import NDArray

from kinescript.scene import commands
from kinescript.scene.commands import Spread
from kinescript.scene.display_list import Command
from kinescript.scene.fields import Affine, Dash, LinearGradient, RadialGradient, Stop

Rgb = tuple[float, float, float]


class Gradient(NamedTuple):
    """A gradient whose offset is 0 at `start` and 1 at `end`. A radial one runs between circles about those points."""

    start: complex
    end: complex
    radii: tuple[float, float] | None
    """These are the circles' radii, or None if the gradient is linear."""
    stops: NDArray[np.float64]
    """Each line has the columns of `fields.Stop`. Colours are interpolated premultiplied."""
    spread: Spread
    matrix: Transform
    """This maps the gradient's coordinates to those of the shape's `path`."""


class Paint(NamedTuple):
    """A colour or a gradient. `alpha` has the colour's own alpha and the shape's opacity, but not its groups'."""

    source: Rgb | Gradient
    alpha: float


class Stroke(NamedTuple):
    width: float
    cap: Literal["butt", "round", "square"]
    join: Literal["bevel", "round", "miter"]
    miter_limit: float
    dashes: tuple[float, ...]
    """These are the lengths on and off. A solid stroke has none."""
    dash_offset: float


def unit(value: float) -> float:
    return min(max(value, 0.0), 1.0)


def read_paint(command: Command, gradient: Command | None = None, matrix: Command | None = None) -> Paint:
    """Return the paint of a shape or a SHADOW. The modifiers count only if the flags ask for them."""
    opacity = unit(command.values[commands.OPACITY])
    if gradient and command.flags & commands.HAS_GRADIENT:
        return Paint(_read_gradient(gradient, matrix), opacity)
    red, green, blue, alpha = map(unit, command.values[commands.RED : commands.ALPHA + 1])
    return Paint((red, green, blue), opacity if command.kind == commands.IMAGE else opacity * alpha)


def _read_gradient(command: Command, matrix: Command | None) -> Gradient:
    stops, spread = command.numbers.reshape(-1, len(Stop)).clip(0, 1), Spread(command.option)
    stops[:, Stop.OFFSET] = np.maximum.accumulate(stops[:, Stop.OFFSET])
    own = Transform(*matrix.values[: len(Affine)]) if matrix and command.flags & commands.HAS_MATRIX else Identity
    if command.kind == commands.LINEAR_GRADIENT:
        x0, y0, x1, y1 = command.values[: len(LinearGradient)]
        return Gradient(complex(x0, y0), complex(x1, y1), None, stops, spread, own)
    x, y, radius, focus_x, focus_y, focus_radius = command.values[: len(RadialGradient)]
    radius = max(radius, 0.0)
    focus_radius = min(max(focus_radius, 0.0), radius * commands.FARTHEST_FOCUS)
    room, away = (radius - focus_radius) * commands.FARTHEST_FOCUS, math.hypot(focus_x, focus_y)
    focus = complex(focus_x, focus_y) * (room / away if away > room else 1.0)
    return Gradient(complex(x, y) + focus, complex(x, y), (focus_radius, radius), stops, spread, own)


def read_stroke(command: Command, dash: Command | None) -> Stroke | None:
    """Return a shape's stroke, or None if it is filled."""
    flags, is_rect = command.flags, command.kind == commands.RECT
    if not flags & commands.STROKED:
        return None
    limit = commands.DEFAULT_MITER_LIMIT if is_rect else command.values[commands.MITER_LIMIT]
    dash = dash if flags & commands.DASHED else None
    return Stroke(
        max(command.values[commands.STROKE_WIDTH], 0.0),
        "round" if flags & commands.ROUND_CAP else "square" if flags & commands.SQUARE_CAP else "butt",
        "round" if flags & commands.ROUND_JOIN else "miter" if flags & commands.MITER_JOIN or is_rect else "bevel",
        min(max(limit, 1.0), commands.LARGEST_MITER_LIMIT),
        tuple(dash.numbers.clip(0).tolist()) if dash else (),
        dash.values[Dash.OFFSET] if dash else 0.0,
    )
