"""Shapes.

Coordinates are pixels from the top left of the current bounds, with y down. Positive angles turn clockwise.
"""

from typing import Annotated

from kinescript.base.diagnostics import Fault
from kinescript.library.drawing.shape_commands import add_ends, add_shape, radians
from kinescript.library.parameters import (
    Dash,
    DashOffset,
    LineCap,
    LineJoin,
    MiterLimit,
    Opacity,
    PaintColor,
    PaintGradient,
    RotationDeg,
    RotationRad,
    Stroke,
    StrokeColor,
    StrokeWidth,
    TrimEnd,
    TrimStart,
)
from kinescript.library.registry import REQUIRED, STOPS_AT_ZERO, Range, Role, builtin, ignore, refuse
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import BLACK, Array, Identity, Paint
from kinescript.scene import commands

CentreX = Annotated[float, "The x of the centre."]
CentreY = Annotated[float, "The y of the centre."]
Points = Annotated[Array, "An array of `[x, y]`."]

refuse(
    "Kinescript has no 3D",
    *(f"draw::{solid}" for solid in ("box", "cone", "cube", "cylinder", "mesh", "model", "plane", "sphere", "torus")),
    *("asset::model", "camera::*", "light::*", "material::*", "transform::rotate_x", "transform::rotate_y", "z:"),
)
ignore(
    "intensity",
    Annotated[float, "Visript's brightness for HDR screens. It changes nothing here.", Range(least=0, most=6)],
    1.0,
    applies=lambda name: name.startswith("draw::") and name != "draw::clear",
)


@builtin("draw::clear", role=Role.DRAWING)
def clear(run: Run) -> None:
    """Erases everything drawn so far, kept pixels included, so that the canvas's background shows.

    Example:
        render { draw::clear() draw::circle(x: $TIME_SEC * 100, y: 100) }
    """
    run.recorder.add(commands.CLEAR, 0)


@builtin("draw::background", role=Role.DRAWING)
def background(
    run: Run,
    identity: Identity,
    color: Annotated[Paint, "On a kept canvas, a translucent colour leaves trails."] = BLACK,
    gradient: PaintGradient = None,
) -> None:
    """Covers the whole canvas, whatever the transform.

    Example:
        draw::background(color: "#14161f")
    """
    add_shape(run, identity, commands.BACKGROUND, (0.0, 0.0, 0.0, 0.0, 0.0, 0.0), color, gradient, 1.0)


@builtin("draw::circle", role=Role.DRAWING)
def circle(
    run: Run,
    identity: Identity,
    x: CentreX = 0.0,
    y: CentreY = 0.0,
    radius: Annotated[float, "The distance from the centre to the edge.", STOPS_AT_ZERO] = 50.0,
    color: PaintColor = None,
    gradient: PaintGradient = None,
    opacity: Opacity = 1.0,
    stroke: Stroke = False,
    stroke_width: StrokeWidth = 1.0,
    stroke_color: StrokeColor = None,
) -> None:
    """Draws a circle.

    Example:
        draw::circle(x: 100, y: 100, radius: 40, color: "tomato")
    """
    geometry = (x, y, radius, 0.0, 0.0, 0.0)
    add_shape(run, identity, commands.CIRCLE, geometry, color, gradient, opacity, stroke, stroke_width, stroke_color)


@builtin("draw::ellipse", role=Role.DRAWING)
def ellipse(
    run: Run,
    identity: Identity,
    x: CentreX = 0.0,
    y: CentreY = 0.0,
    radius_x: Annotated[float, "Half its width.", STOPS_AT_ZERO] = 50.0,
    radius_y: Annotated[float, "Half its height.", STOPS_AT_ZERO] = 30.0,
    color: PaintColor = None,
    gradient: PaintGradient = None,
    opacity: Opacity = 1.0,
    stroke: Stroke = False,
    stroke_width: StrokeWidth = 1.0,
    stroke_color: StrokeColor = None,
    rotation_deg: RotationDeg = None,
    rotation_rad: RotationRad = None,
) -> None:
    """Draws an ellipse.

    Example:
        draw::ellipse(x: 100, y: 100, radius_x: 80, radius_y: 20, rotation_deg: 30)
    """
    geometry = (x, y, radius_x, radius_y, radians(rotation_deg, rotation_rad), 0.0)
    add_shape(run, identity, commands.ELLIPSE, geometry, color, gradient, opacity, stroke, stroke_width, stroke_color)


@builtin("draw::rect", role=Role.DRAWING)
def rect(
    run: Run,
    identity: Identity,
    x: Annotated[float, "The left edge."] = 0.0,
    y: Annotated[float, "The top edge."] = 0.0,
    width: Annotated[float, "The width; a negative one flips it to the left."] = 100.0,
    height: Annotated[float, "The height; a negative one flips it upwards."] = 100.0,
    color: PaintColor = None,
    gradient: PaintGradient = None,
    opacity: Opacity = 1.0,
    corner_radius: Annotated[float, "The corners' radius, up to half the shorter side.", STOPS_AT_ZERO] = 0.0,
    stroke: Stroke = False,
    stroke_width: StrokeWidth = 1.0,
    stroke_color: StrokeColor = None,
    rotation_deg: RotationDeg = None,
    rotation_rad: RotationRad = None,
) -> None:
    """Draws a rectangle.

    Example:
        draw::rect(x: 20, y: 20, width: 160, height: 90, corner_radius: 12, color: "teal")
    """
    geometry = (x, y, width, height, corner_radius, radians(rotation_deg, rotation_rad))
    add_shape(run, identity, commands.RECT, geometry, color, gradient, opacity, stroke, stroke_width, stroke_color)


@builtin("draw::line", role=Role.DRAWING)
def line(
    run: Run,
    identity: Identity,
    x1: Annotated[float, "The x of the start."] = 0.0,
    y1: Annotated[float, "The y of the start."] = 0.0,
    x2: Annotated[float, "The x of the end."] = 100.0,
    y2: Annotated[float, "The y of the end."] = 100.0,
    color: PaintColor = None,
    gradient: PaintGradient = None,
    opacity: Opacity = 1.0,
    stroke_width: StrokeWidth = 1.0,
    line_cap: LineCap = "butt",
    line_join: LineJoin = "bevel",
    dash: Dash = None,
    dash_offset: DashOffset = 0.0,
    miter_limit: MiterLimit = commands.DEFAULT_MITER_LIMIT,
) -> None:
    """Draws a straight line.

    Example:
        draw::line(x1: 20, y1: 20, x2: 180, y2: 80, stroke_width: 4, line_cap: "round", dash: [12, 8])
    """
    flags = commands.STROKED | add_ends(run, identity, line_cap, line_join, dash, dash_offset)
    geometry = (x1, y1, x2, y2, 0.0, miter_limit)
    add_shape(run, identity, commands.LINE, geometry, color, gradient, opacity, False, stroke_width, None, flags)


@builtin("draw::polygon", role=Role.DRAWING)
def polygon(
    run: Run,
    identity: Identity,
    points: Points = [],  # noqa: B006 (arrays are never changed)
    color: PaintColor = None,
    gradient: PaintGradient = None,
    opacity: Opacity = 1.0,
    stroke: Stroke = False,
    stroke_width: StrokeWidth = 1.0,
    stroke_color: StrokeColor = None,
    line_cap: LineCap = "butt",
    line_join: LineJoin = "bevel",
    dash: Dash = None,
    rotation_deg: RotationDeg = None,
    rotation_rad: RotationRad = None,
    dash_offset: DashOffset = 0.0,
    miter_limit: MiterLimit = commands.DEFAULT_MITER_LIMIT,
) -> None:
    """Draws a closed shape through some points, filled by the non-zero rule. It rotates about their mean.

    Example:
        draw::polygon(points: [[100, 20], [180, 160], [20, 160]], color: "gold")
    """
    run.budget.charge(len(points))
    flags = commands.CLOSED | (add_ends(run, identity, line_cap, line_join, dash, dash_offset) if stroke else 0)
    geometry = (radians(rotation_deg, rotation_rad), 0.0, 1.0, 0.0, 0.0, miter_limit)
    add_shape(
        run, identity, commands.POLYGON, geometry, color, gradient, opacity, stroke, stroke_width, stroke_color,
        flags, run.add_points(points), 2 * len(points),
    )  # fmt: skip


@builtin("draw::polyline", role=Role.DRAWING)
def polyline(
    run: Run,
    identity: Identity,
    points: Points,
    color: PaintColor = None,
    gradient: PaintGradient = None,
    opacity: Opacity = 1.0,
    stroke_width: StrokeWidth = 1.0,
    line_cap: LineCap = "butt",
    line_join: LineJoin = "bevel",
    dash: Dash = None,
    closed: Annotated[bool, "Whether to join the last point to the first."] = False,
    dash_offset: DashOffset = 0.0,
    trim_start: TrimStart = 0.0,
    trim_end: TrimEnd = 1.0,
    miter_limit: MiterLimit = commands.DEFAULT_MITER_LIMIT,
) -> None:
    """Draws a line through some points.

    Example:
        draw::polyline(points: [[20, 120], [80, 40], [120, 90], [180, 20]], stroke_width: 4, line_join: "round")
    """
    flags = add_ends(run, identity, line_cap, line_join, dash, dash_offset) | (commands.CLOSED if closed else 0)
    geometry = (0.0, trim_start, trim_end, 0.0, 0.0, miter_limit)
    _add_line(run, identity, commands.POLYGON, points, geometry, color, gradient, opacity, stroke_width, flags)


@builtin("draw::bezier", role=Role.DRAWING)
def bezier(
    run: Run,
    identity: Identity,
    points: Annotated[Array, "Four `[x, y]`: the start, two control points and the end."],
    color: PaintColor = None,
    gradient: PaintGradient = None,
    opacity: Opacity = 1.0,
    stroke_width: StrokeWidth = 1.0,
    line_cap: LineCap = "butt",
    line_join: LineJoin = "bevel",
    dash: Dash = None,
    dash_offset: DashOffset = 0.0,
    trim_start: TrimStart = 0.0,
    trim_end: TrimEnd = 1.0,
    miter_limit: MiterLimit = commands.DEFAULT_MITER_LIMIT,
) -> None:
    """Draws a cubic Bézier curve.

    Example:
        draw::bezier(points: [[20, 120], [100, 120], [100, 20], [180, 20]], stroke_width: 4)
    """
    if len(points) != 4:
        raise Fault(f"a Bézier curve has exactly 4 points, not {len(points)}", argument="points")
    flags = add_ends(run, identity, line_cap, line_join, dash, dash_offset)
    geometry = (0.0, trim_start, trim_end, 0.0, 0.0, miter_limit)
    _add_line(run, identity, commands.BEZIER, points, geometry, color, gradient, opacity, stroke_width, flags)


def _add_line(
    run: Run,
    identity: int,
    kind: int,
    points: Array,
    geometry: tuple[float, float, float, float, float, float],
    color: PaintColor,
    gradient: PaintGradient,
    opacity: float,
    width: float,
    flags: int,
) -> None:
    run.budget.charge(len(points))
    add_shape(
        run, identity, kind, geometry, color, gradient, opacity, False, width, None,
        flags | commands.STROKED, run.add_points(points), 2 * len(points),
    )  # fmt: skip


@builtin("draw::arc", role=Role.DRAWING)
def arc(
    run: Run,
    identity: Identity,
    x: CentreX = 0.0,
    y: CentreY = 0.0,
    radius: Annotated[float, "The distance from the centre to the edge.", STOPS_AT_ZERO] = REQUIRED,
    color: PaintColor = None,
    gradient: PaintGradient = None,
    opacity: Opacity = 1.0,
    start_deg: Annotated[float | None, "The starting angle, in degrees; 0 points to the right."] = None,
    start_rad: RotationRad = None,
    sweep_deg: Annotated[float | None, "The angle that it spans, in degrees; negative is anticlockwise."] = None,
    sweep_rad: RotationRad = None,
    stroke_width: StrokeWidth = 1.0,
    line_cap: LineCap = "butt",
    line_join: LineJoin = "bevel",
    dash: Dash = None,
    dash_offset: DashOffset = 0.0,
    miter_limit: MiterLimit = commands.DEFAULT_MITER_LIMIT,
) -> None:
    """Draws part of a circle's outline. It needs `sweep_deg` or `sweep_rad`.

    Example:
        draw::arc(x: 100, y: 100, radius: 60, start_deg: -90, sweep_deg: 270, stroke_width: 12, line_cap: "round")
    """
    if sweep_deg is None and sweep_rad is None:
        raise Fault("`draw::arc` needs the argument `sweep_deg` or `sweep_rad`")
    flags = commands.STROKED | add_ends(run, identity, line_cap, line_join, dash, dash_offset)
    geometry = (x, y, radius, radians(start_deg, start_rad), radians(sweep_deg, sweep_rad), miter_limit)
    add_shape(run, identity, commands.ARC, geometry, color, gradient, opacity, False, stroke_width, None, flags)
