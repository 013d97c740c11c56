"""Turns the arguments that shapes share into commands."""

import math

from kinescript.base.diagnostics import Fault
from kinescript.runtime.run import Run
from kinescript.runtime.values.conversions import to_float
from kinescript.runtime.values.model import BLACK, Array, Color, Gradient, Paint
from kinescript.scene import commands
from kinescript.scene.commands import STROKED, pack_command


def radians(degrees: float | None, rad: float | None) -> float:
    """Return in radians an angle that may be given in either unit, or left out."""
    if degrees is None:
        return 0.0 if rad is None else rad
    if rad is not None:
        raise Fault("an angle is given both in degrees and in radians", "leave out one of them")
    return degrees * (math.pi / 180)


def add_ends(run: Run, identity: int, cap: str, join: str, dash: Array | None, dash_offset: float) -> int:
    """Return the flags for a stroke's caps, joins and dashes, and record the dash pattern if there is one."""
    flags = 0 if cap == "butt" else commands.ROUND_CAP if cap == "round" else commands.SQUARE_CAP
    flags |= 0 if join == "bevel" else commands.ROUND_JOIN if join == "round" else commands.MITER_JOIN
    if dash is None or len(dash) == 0:
        return flags
    run.budget.charge(len(dash))
    lengths = _dash_lengths(dash)
    run.recorder.add(
        commands.DASH, identity + 2, dash_offset, start=run.recorder.add_numbers(lengths), count=len(lengths)
    )
    return flags | commands.DASHED


def _dash_lengths(dash: Array) -> tuple[float, ...]:
    lengths = tuple(max(to_float(length, "the length of a dash"), 0.0) for length in dash)
    return lengths * 2 if len(lengths) % 2 else lengths


def add_shape(
    run: Run,
    identity: int,
    kind: int,
    geometry: tuple[float, float, float, float, float, float],
    color: Paint | None,
    gradient: Gradient | None,
    opacity: float,
    stroke: bool = False,
    stroke_width: float = 0.0,
    stroke_color: Paint | None = None,
    flags: int = 0,
    start: int = 0,
    count: int = 0,
    resource: int = 0,
) -> None:
    """Record a shape. A line passes STROKED in `flags` instead of `stroke`, so that its default colour is a fill's."""
    paint = color if gradient is None else gradient
    if stroke:
        flags |= STROKED
        paint = stroke_color if stroke_color is not None else BLACK if paint is None else paint
    elif paint is None:
        paint = run.foreground
    if type(paint) is not Color:
        paint, gradient_flag = run.add_paint(identity, paint)
        flags |= gradient_flag
    a, b, c, d, e, f = geometry
    red, green, blue, alpha = paint
    run.recorder.emit(
        pack_command(
            identity, kind, flags, start, count, resource, 0,
            a, b, c, d, e, f, stroke_width, red, green, blue, alpha, opacity,
        )
    )  # fmt: skip
