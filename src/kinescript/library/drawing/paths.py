"""Paths.

Wherever a path is wanted, a string of SVG path data will do.
"""

import cmath
import math
from array import array
from typing import Annotated, Literal

import numpy as np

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
    Stroke,
    StrokeColor,
    StrokeWidth,
    TrimEnd,
    TrimStart,
)
from kinescript.library.registry import STOPS_AT_ZERO, Role, builtin, memoised
from kinescript.paths import booleans, build, data, measure, morph
from kinescript.paths.path import MOVE, Path
from kinescript.runtime.identity import hash_text, scope_of
from kinescript.runtime.run import Run
from kinescript.runtime.values.arguments import pack_points
from kinescript.runtime.values.conversions import finite
from kinescript.runtime.values.model import Array, Identity, Record
from kinescript.scene import commands

AnyPath = Annotated[Path | str, "A path, or SVG path data."]
FillRule = Annotated[Literal["nonzero", "evenodd"], "What counts as inside, as in SVG."]
Fraction = Annotated[float, "A fraction of the length, from 0 to 1. Outside that, it wraps on a closed path."]

# Steps, in rough proportion to time. Making a path also pays for measuring it, which happens at most once.
STEPS_PER_PATH = 200
STEPS_PER_MEASURE = 3
STEPS_PER_MORPHED_CONTOUR = 200
SEGMENT_PAIRS_PER_STEP = 16
STEPS_PER_CROSSING = 200
DECIMALS = 9
"""Measurements are rounded, so that half of a line of length 100 shows as 50."""


def _path(run: Run, path: Path | str, argument: str) -> Path:
    if isinstance(path, Path):
        return path
    run.budget.charge(len(path) // 4)
    try:
        return data.parse(path)
    except Fault as fault:
        fault.argument = argument
        raise


@memoised()
def _drawn_path(run: Run, path: Path | str) -> Path:
    path = _path(run, path, "path")
    run.budget.charge(len(path.verbs) // 4)
    return path


@memoised(measure.ArcLengthTable(float, bool, int, array("d"), array("d"), array("d")))  # type: ignore[arg-type]
def _arc_lengths(run: Run, path: Path | str) -> measure.ArcLengthTable:
    run.budget.charge(STEPS_PER_MEASURE if isinstance(path, Path) else STEPS_PER_PATH // 4)
    return measure.arc_length_table(_path(run, path, "p"))


def _checked(run: Run, path: Path) -> Path:
    run.budget.charge(STEPS_PER_PATH + len(path.verbs))
    if not abs(path.points).max(initial=0) <= data.LARGEST:
        raise Fault("this path's coordinates are too large")
    return path


def path_to_draw(run: Run, identity: int, path: Path | str) -> Path:
    drawn = _drawn_path(run, path)
    return _animated(run, identity, drawn) if run.animator.watching else drawn


def _animated(run: Run, identity: int, path: Path) -> Path:
    """Return a path as `animate` has moved it. Its points are not in its command, so they animate as numbers."""
    if run.measuring:
        return path
    key = run.visit_key(identity + 3)
    path_id, shape, count = _outline_of(path)
    first = scope_of(key ^ shape)  # A path with other segments counts as a value of another shape.
    return path if run.animator.numbers.path_is_still(key, first, count, path_id) else _displaced(run, key, first, path)


@memoised()
def _outline_of(path: Path) -> tuple[float, int, int]:
    movable = path.twin or path
    return float(id(path)), hash_text(movable.verbs.tobytes().decode()), movable.points.size


def _displaced(run: Run, key: int, first: int, path: Path) -> Path:
    movable = path.twin or path
    points = run.animator.numbers.moved_points(key, first, movable)
    return path if np.array_equal(points, movable.points) else _checked(run, Path(movable.verbs, points))


def _rounded(number: float) -> float:
    """Round as `round` does, but faster. Scaling can move a number onto a tie, but not across one."""
    scaled = number * 10.0**DECIMALS
    if abs(scaled) < 1e15:
        whole = math.floor(scaled + 0.5)
        if abs(scaled - whole) < 0.5:
            return whole / 10.0**DECIMALS
    return _rounded_exactly(number)


@memoised()
def _rounded_exactly(number: float) -> float:
    return round(number, DECIMALS) + 0.0


@builtin("draw::path", role=Role.DRAWING)
def draw_path(
    run: Run,
    identity: Identity,
    path: AnyPath,
    color: PaintColor = None,
    gradient: PaintGradient = None,
    opacity: Opacity = 1.0,
    stroke: Stroke = False,
    stroke_width: StrokeWidth = 1.0,
    stroke_color: StrokeColor = None,
    line_cap: LineCap = "butt",
    line_join: LineJoin = "bevel",
    dash: Dash = None,
    fill_rule: FillRule = "nonzero",
    trim_start: TrimStart = 0.0,
    trim_end: TrimEnd = 1.0,
    dash_offset: DashOffset = 0.0,
    x: Annotated[float, "The offset to the right."] = 0.0,
    y: Annotated[float, "The offset downwards."] = 0.0,
    miter_limit: MiterLimit = commands.DEFAULT_MITER_LIMIT,
) -> None:
    """Draws a path. Raising `trim_end` from 0 to 1 makes it draw itself on.

    Example:
        draw::path("M20 120 C80 0 140 200 200 60", stroke: true, stroke_width: 4, trim_end: $TIME_SEC)
    """
    path = path_to_draw(run, identity, path)
    flags = add_ends(run, identity, line_cap, line_join, dash, dash_offset) if stroke else 0
    flags |= commands.EVEN_ODD if fill_rule == "evenodd" else 0
    add_shape(
        run, identity, commands.PATH, (0.0, trim_start, trim_end, x, y, miter_limit), color, gradient, opacity,
        stroke, stroke_width, stroke_color, flags, resource=run.recorder.keep(path),
    )  # fmt: skip


@builtin("path::parse", constant=True)
@memoised()
def parse(run: Run, data: Annotated[str, "The text of an SVG path's `d` attribute."]) -> Path:
    """Reads SVG path data.

    Example:
        show(path::length(path::parse("M0 0 h30 v40 z")))  // expect: 120
    """
    return _path(run, data, "data")


@builtin("path::data", constant=True)
@memoised()
def path_data(run: Run, p: AnyPath) -> str:
    """Writes a path as SVG path data, to three decimals.

    Example:
        show(path::data("m10 10 h20"))  // expect: M10 10 L30 10
    """
    path = _path(run, p, "p")
    run.budget.charge(4 * len(path.points))
    text = data.unparse(path)
    if len(text) > run.limits.elements:
        raise Fault(f"this path's data would have more than {run.limits.elements:,} characters")
    return text


@builtin("path::from_points", constant=True)
@memoised()
def from_points(
    run: Run,
    points: Annotated[Array, "An array of `[x, y]`."],
    closed: Annotated[bool, "Whether to join the last point to the first."] = False,
    smooth: Annotated[bool, "Whether to curve through the points instead of making corners."] = False,
) -> Path:
    """Makes a path through some points.

    Example:
        let line = path::from_points([[20, 120], [80, 40], [140, 90], [200, 20]], smooth: true)
        draw::path(line, stroke: true, stroke_width: 3)
    """
    run.budget.charge(len(points))
    with np.errstate(all="ignore"):
        through = build.spline if smooth else build.polyline
        return _checked(run, through(np.frombuffer(pack_points(points), np.complex128), closed))


@builtin("path::circle", constant=True)
@memoised()
def circle(
    run: Run,
    x: Annotated[float, "The x of the centre."] = 0.0,
    y: Annotated[float, "The y of the centre."] = 0.0,
    radius: Annotated[float, "The distance from the centre to the edge.", STOPS_AT_ZERO] = 50.0,
) -> Path:
    """Makes a circle, which starts at the top and runs clockwise.

    Example:
        show(path::point(path::circle(100, 100, 50), 0))  // expect: [100, 50]
    """
    with np.errstate(all="ignore"):
        return _checked(run, build.arc(complex(x, y), radius, -math.pi / 2, math.tau, closed=True))


@builtin("path::length", constant=True)
def length(run: Run, p: AnyPath) -> float:
    """The length of all of a path's lines and curves.

    Example:
        show(path::length("M0 0 L30 40"))  // expect: 50
    """
    return _rounded(_arc_lengths(run, p).length)


@builtin("path::point", constant=True)
def point(run: Run, p: AnyPath, fraction: Fraction) -> Array:
    """The `[x, y]` at a fraction of a path's length. Even steps of the fraction give an even speed.

    Example:
        show(path::point("M0 0 H100 V100", 0.75))  // expect: [100, 50]
    """
    x, y = _arc_lengths(run, p).point(finite(fraction))
    return [_rounded(x), _rounded(y)]


@builtin("path::angle", constant=True)
def angle(run: Run, p: AnyPath, fraction: Fraction) -> float:
    """The direction of a path's tangent at a fraction of its length, in radians clockwise from the right.

    Example:
        show(path::angle("M0 0 H100 V100", 0.75) / $PI)  // expect: 0.5
    """
    return _arc_lengths(run, p).angle(finite(fraction))


@builtin("path::bounds", constant=True)
@memoised(dict.fromkeys(("x", "y", "width", "height"), float))
def bounds(run: Run, p: AnyPath) -> Record:
    """The tight bounding box of a path, as `{x, y, width, height}`.

    Example:
        show(path::bounds("M10 0 Q60 100 110 0"))  // expect: {x: 10, y: 0, width: 100, height: 50}
    """
    path = _path(run, p, "p")
    run.budget.charge(STEPS_PER_PATH + len(path.verbs))
    low, high = measure.bounds(path)
    size = high - low
    return {
        "x": _rounded(low.real),
        "y": _rounded(low.imag),
        "width": _rounded(size.real),
        "height": _rounded(size.imag),
    }


@builtin("path::transform", constant=True)
@memoised()
def transform(
    run: Run,
    p: AnyPath,
    x: Annotated[float, "The translation to the right."] = 0.0,
    y: Annotated[float, "The translation downwards."] = 0.0,
    scale: Annotated[float, "The scale factor; a negative one flips it."] = 1.0,
    deg: Annotated[float | None, "The clockwise rotation, in degrees."] = None,
    rad: Annotated[float | None, "The angle in radians, as an alternative to degrees."] = None,
) -> Path:
    """Scales and rotates a path about (0, 0), then translates it. Unlike `transform::scale`, it keeps stroke widths.

    Example:
        show(path::data(path::transform("M0 0 H10", x: 5, scale: 2, deg: 90)))  // expect: M5 0 L5 20
    """
    return _checked(run, build.transformed(_path(run, p, "p"), cmath.rect(scale, radians(deg, rad)), complex(x, y)))


@builtin("path::fit", constant=True)
@memoised()
def fit(
    run: Run,
    p: AnyPath,
    x: Annotated[float, "The left edge of the box."],
    y: Annotated[float, "Its top edge."],
    width: Annotated[float, "Its width.", STOPS_AT_ZERO],
    height: Annotated[float, "Its height.", STOPS_AT_ZERO],
) -> Path:
    """Scales a path uniformly to fit a box, and centres it there. This suits icons and logos.

    Example:
        show(path::data(path::fit("M0 0 L2 1", 0, 0, 100, 100)))  // expect: M0 25 L100 75
    """
    path = _path(run, p, "p")
    low, high = measure.bounds(path)
    sides = (width, (high - low).real), (height, (high - low).imag)
    scale = min((room / side for room, side in sides if side), default=1.0)
    return _checked(
        run, build.transformed(path, scale, complex(x + width / 2, y + height / 2) - scale * (low + high) / 2)
    )


@builtin("path::morph", constant=True)
@memoised()
def morph_paths(
    run: Run,
    a: Annotated[Path | str, "The path at 0."],
    b: Annotated[Path | str, "The path at 1."],
    amount: Annotated[float, "The fraction of the way from `a` to `b`. Outside 0 to 1, it overshoots."],
) -> Path:
    """Interpolates between any two paths.

    Outlines are paired in the order in which they are drawn, and holes with holes. If one path has more of them,
    its smallest shrink away. Outlines with equally many segments move corner to corner.

    Example:
        let amount = oscillator::sin(period: 2)
        draw::path(path::morph("M40 40 H160 V160 H40 Z", path::circle(100, 100, 70), amount))
    """
    start, end = _path(run, a, "a"), _path(run, b, "b")
    for path in (start, end):
        run.budget.charge(len(path.verbs) + STEPS_PER_MORPHED_CONTOUR * int(np.count_nonzero(path.verbs == MOVE)))
    with np.errstate(all="ignore"):
        return _checked(run, morph.morph(start, end, amount))


def _declare_boolean(name: str, operation: booleans.Operation, doc: str) -> None:
    @builtin(
        f"path::{name}",
        constant=True,
        doc=f"{doc} An open contour counts as closed.",
        example=f"draw::path(path::{name}(path::circle(80, 100, 50), path::circle(130, 100, 50)))",
    )
    @memoised()
    def combine(run: Run, a: AnyPath, b: AnyPath, fill_rule: FillRule = "nonzero") -> Path:
        return _combined(run, operation, _path(run, a, "a"), _path(run, b, "b"), fill_rule == "evenodd")


def _combined(run: Run, operation: booleans.Operation, one: Path, other: Path, even_odd: bool) -> Path:
    count = len(one.verbs) + len(other.verbs)
    run.budget.charge(STEPS_PER_PATH + count * count // SEGMENT_PAIRS_PER_STEP)
    run.budget.charge(STEPS_PER_CROSSING * booleans.crossings(one, other))
    return _checked(run, booleans.combine(operation, one, other, even_odd))


_declare_boolean("union", "UNION", "The outline of all that is inside either of two paths.")
_declare_boolean("intersect", "INTERSECTION", "The outline of what is inside both of two paths.")
_declare_boolean("subtract", "DIFFERENCE", "The outline of what is inside `a` but not inside `b`.")
_declare_boolean("exclude", "XOR", "The outline of what is inside just one of two paths.")
