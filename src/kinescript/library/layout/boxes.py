"""Drawables and layout.

A drawable is a piece of drawing that fills whatever bounds it is drawn in. Wrappers measure as what they wrap.
"""

import math
from typing import Annotated, Literal, get_args

from kinescript.library.drawing.paths import FillRule, path_to_draw
from kinescript.library.drawing.shape_commands import add_shape
from kinescript.library.registry import STOPS_AT_ZERO, Role, builtin, overload, shortcut
from kinescript.paths.path import Path
from kinescript.runtime.run import END_COMMAND, LEAVE_COMMAND, Run
from kinescript.runtime.values.arguments import to_point
from kinescript.runtime.values.conversions import finite, wrong_kind
from kinescript.runtime.values.model import Array, Drawable, Gradient, Identity, Paint, Record, Size, Value, identity_of
from kinescript.scene import commands

Content = Annotated[Drawable, "What to draw."]
CornerRadius = Annotated[float, "The radius of the corners.", STOPS_AT_ZERO]
Items = Annotated[Array, "An array of drawables."]
Gap = Annotated[float, "The space between neighbours; below 0 they overlap."]
CrossAlignment = Annotated[Literal["start", "center", "end"], "The alignment of each item on the cross axis."]
Anchor = Literal["top_left", "top", "top_right", "left", "center", "right", "bottom_left", "bottom", "bottom_right"]
ANCHORS = {name: (position % 3 / 2, position // 3 / 2) for position, name in enumerate(get_args(Anchor))}
"""Where each anchor lies in a box, as shares of its width and height."""
RowAlignment = Annotated[
    Literal["start", "center", "end", "baseline"],
    "The vertical alignment. An item with no text has its bottom edge for a baseline.",
]

PLACEMENT = 16
"""A child's placement has its identity plus this, which is clear of the numbers that built-ins add."""


@builtin("fill", role=Role.DRAWABLE)
def fill(
    run: Run, identity: Identity, color: Annotated[Paint, "A colour or a gradient."], corner_radius: CornerRadius = 0.0
) -> Size | None:
    """Covers its bounds.

    Example:
        draw inset(20, fill("teal", corner_radius: 12))
    """
    if not run.measuring:
        box = 0.0, 0.0, run.width, run.height, corner_radius, 0.0
        add_shape(run, identity, commands.RECT, box, color, None, 1.0, flags=commands.LAYOUT_BOX)
    return None


@builtin("at", role=Role.DRAWABLE)
def at(
    run: Run,
    identity: Identity,
    x: Annotated[float, "The box's left edge."],
    y: Annotated[float, "The box's top edge."],
    width: Annotated[float, "The box's width.", STOPS_AT_ZERO],
    height: Annotated[float, "The box's height.", STOPS_AT_ZERO],
    d: Content,
) -> Size | None:
    """Draws in a box of the current bounds. Nothing is clipped.

    Example:
        draw at(5, 5, 30, 20) { show(@) }  // expect: {width: 30, height: 20}
    """
    if run.measuring:
        return run.measure(d, width, height)
    run.draw_in(identity, x, y, width, height, d)
    return None


@overload("at")
def at_point(
    run: Run,
    identity: Identity,
    point: Annotated[Array | Record, "An `[x, y]` or an `{x, y}`."],
    d: Content,
    anchor: Annotated[Anchor, "The part of the drawable that lies on the point."] = "center",
) -> Size | None:
    """Draws at its measured size, at a point of the current bounds.

    Example:
        draw at([200, 80], text("Peak"), anchor: #bottom)
    """
    x, y = to_point(point, "`point`")
    width, height = run.measure(d, run.width, run.height)
    if not run.measuring:
        across, down = ANCHORS[anchor]
        run.draw_in(identity, finite(x - across * width), finite(y - down * height), width, height, d)
    return width, height


@shortcut("at", around="fill")
def _filled_box(run: Run, identity: int, x: float, y: float, width: float, height: float, d: Drawable) -> Size | None:
    """Draw a filled box as one command. No script code sees its size, so that animates in the display list."""
    if not run.measuring:
        arguments = d[1]
        paint, corner_radius = arguments[2], arguments[3] if len(arguments) > 3 else 0.0
        if type(paint) is Gradient:
            x0, y0, x1, y1 = paint.geometry
            end = (finite(x1 + x), finite(y1 + y)) if paint.kind == commands.LINEAR_GRADIENT else (x1, y1)
            paint = Gradient(paint.kind, (finite(x0 + x), finite(y0 + y), *end), paint.stops)
        box = x, y, width, height, corner_radius, 0.0
        add_shape(run, identity, commands.RECT, box, paint, None, 1.0, flags=commands.LAYOUT_BOX)
    return width, height


@builtin("sized", role=Role.DRAWABLE)
def sized(
    run: Run,
    identity: Identity,
    width: Annotated[float, "The width that it measures as.", STOPS_AT_ZERO],
    height: Annotated[float, "The height that it measures as.", STOPS_AT_ZERO],
    d: Content,
) -> Size | None:
    """Gives a drawable a size of its own, for `centered`, `row` and `column` to lay out.

    Example:
        draw centered(sized(120, 40, fill(red)))
    """
    if not run.measuring:
        run.draw(d)
    return width, height


@builtin("centered", role=Role.DRAWABLE)
def centered(run: Run, identity: Identity, d: Content) -> Size | None:
    """Draws at its measured size, in the middle of the bounds.

    Example:
        draw centered(text("Hello"))
    """
    width, height = run.measure(d, run.width, run.height)
    if not run.measuring:
        run.draw_in(identity, run.width / 2 - width / 2, run.height / 2 - height / 2, width, height, d)
    return width, height


@builtin("inset", role=Role.DRAWABLE)
def inset(
    run: Run, identity: Identity, amount: Annotated[float, "The margin on each side."], d: Content
) -> Size | None:
    """Draws with a margin. It measures as its content plus twice the amount.

    Example:
        draw at(0, 0, 100, 50, inset(10) { show(@) })  // expect: {width: 80, height: 30}
    """
    width, height = _grown(run.width, run.height, -amount)
    if run.measuring:
        width, height = run.measure(d, width, height)
        run.descent += amount
        return _grown(width, height, amount)
    run.draw_in(identity, amount, amount, width, height, d)
    return None


def _grown(width: float, height: float, margin: float) -> Size:
    return max(finite(width + 2 * margin), 0.0), max(finite(height + 2 * margin), 0.0)


@builtin("row", role=Role.DRAWABLE, traits=("many",))
def row(run: Run, identity: Identity, items: Items, gap: Gap = 0.0, align: RowAlignment = "start") -> Size | None:
    """Lays drawables out from left to right, each at its measured size. One that is reordered slides.

    Example:
        draw row([sized(40, 40, fill(red)), text("Label")], gap: 8, align: "center")
    """
    if align == "baseline":
        return _line_up_baselines(run, items, gap)
    return _line_up(run, items, gap, align, downwards=False)


@builtin("column", role=Role.DRAWABLE, traits=("many",))
def column(run: Run, identity: Identity, items: Items, gap: Gap = 0.0, align: CrossAlignment = "start") -> Size | None:
    """Lays drawables out from top to bottom, each at its measured size. One that is reordered slides.

    Example:
        draw column([text("One"), text("Two")], gap: 12)
    """
    return _line_up(run, items, gap, align, downwards=True)


def _line_up(run: Run, items: Array, gap: float, align: str, downwards: bool) -> Size:
    sizes = [run.measure(_drawable(item), run.width, run.height) for item in items]
    breadth = max([size[not downwards] for size in sizes], default=0.0)
    fraction = 0.0 if align == "start" else 0.5 if align == "center" else 1.0
    along = 0.0
    for position, item in enumerate(items):
        size = sizes[position]
        if not run.measuring:
            across = finite((breadth - size[not downwards]) * fraction)
            x, y = (across, along) if downwards else (along, across)
            run.draw_in(identity_of(item) + PLACEMENT, x, y, size[0], size[1], item)
        along = finite(along + size[downwards] + gap)
    length = max(along - gap, 0.0) if sizes else 0.0
    run.descent = 0.0
    return (breadth, length) if downwards else (length, breadth)


def _line_up_baselines(run: Run, items: Array, gap: float) -> Size:
    boxes = [_measure_with_descent(run, _drawable(item)) for item in items]
    ascent = max([box[1] - box[2] for box in boxes], default=0.0)
    x = 0.0
    for position, item in enumerate(items):
        width, height, descent = boxes[position]
        if not run.measuring:
            run.draw_in(identity_of(item) + PLACEMENT, x, finite(ascent - height + descent), width, height, item)
        x = finite(x + width + gap)
    run.descent = max([box[2] for box in boxes], default=0.0)
    return max(x - gap, 0.0) if boxes else 0.0, finite(ascent + run.descent)


def _measure_with_descent(run: Run, d: Drawable) -> tuple[float, float, float]:
    run.descent = 0.0
    width, height = run.measure(d, run.width, run.height)
    return width, height, finite(run.descent)


def _drawable(item: Value) -> Drawable:
    if type(item) is not tuple:
        wrong_kind(item, "each item", "a drawable")
    return item


@builtin("stack", role=Role.DRAWABLE, traits=("many",))
def stack(run: Run, identity: Identity, items: Items) -> Size | None:
    """Overlays drawables in the same bounds. It measures as the last, so the others can be its background.

    Example:
        draw centered(stack([fill("gold", corner_radius: 8), inset(12, text("Button"))]))
    """
    if run.measuring:
        return run.measure(_drawable(items[len(items) - 1]), run.width, run.height) if len(items) > 0 else None
    for item in items:
        run.draw(_drawable(item))
    return None


@builtin("clip", role=Role.DRAWABLE)
def clip(
    run: Run,
    identity: Identity,
    d: Content,
    corner_radius: CornerRadius = 0.0,
    path: Annotated[Path | str | None, "A path, or SVG path data, to clip to instead of the bounds."] = None,
    fill_rule: FillRule = "nonzero",
) -> Size | None:
    """Hides whatever falls outside the bounds, or outside a path. Handlers do not listen there either.

    Example:
        draw at(20, 20, 100, 100, clip(corner_radius: 16) { draw::circle(radius: 90) })
    """
    if run.measuring:
        return run.measure(d, run.width, run.height)
    run.budget.charge(1)
    if path is None:
        run.recorder.add(commands.CLIP, identity, 0.0, 0.0, run.width, run.height, corner_radius)
    else:
        resource = run.recorder.keep(path_to_draw(run, identity, path))
        flags = commands.EVEN_ODD if fill_rule == "evenodd" else 0
        run.recorder.add(commands.CLIP_PATH, identity, flags=flags, resource=resource)
    run.draw(d)
    run.recorder.emit(END_COMMAND)
    return None


@builtin("opacity", role=Role.DRAWABLE)
def opacity(
    run: Run, identity: Identity, amount: Annotated[float, "From 0, invisible, to 1."], d: Content
) -> Size | None:
    """Fades a drawable as one group, so that its parts do not show through each other.

    Example:
        draw opacity(0.5) { draw::circle(x: 80, y: 80) draw::circle(x: 120, y: 80) }
    """
    if run.measuring:
        return run.measure(d, run.width, run.height)
    run.budget.charge(1)
    run.recorder.add(commands.GROUP, identity, opacity=amount)
    run.draw(d)
    run.recorder.emit(END_COMMAND)
    return None


@builtin("rotated", role=Role.DRAWABLE)
def rotated(run: Run, identity: Identity, deg: Annotated[float, "Clockwise, in degrees."], d: Content) -> Size | None:
    """Rotates a drawable about the centre of the bounds.

    Example:
        draw at(50, 50, 100, 100, rotated($TIME_SEC * 90, fill(red)))
    """
    return _about_centre(run, identity, commands.ROTATE, deg * (math.pi / 180), 0.0, d)


@builtin("scaled", role=Role.DRAWABLE)
def scaled(
    run: Run, identity: Identity, factor: Annotated[float, "The scale factor; a negative one flips it."], d: Content
) -> Size | None:
    """Scales a drawable about the centre of the bounds.

    Example:
        draw at(50, 50, 100, 100, scaled(0.5, fill(red)))
    """
    return _about_centre(run, identity, commands.SCALE, factor, factor, d)


def _about_centre(run: Run, identity: int, kind: int, a: float, b: float, d: Drawable) -> Size | None:
    if run.measuring:
        return run.measure(d, run.width, run.height)
    run.budget.charge(4)
    run.recorder.add(commands.ENTER, identity + 1, run.width / 2, run.height / 2)
    run.recorder.add(kind, identity, a, b)
    run.recorder.add(commands.ENTER, identity + 2, -run.width / 2, -run.height / 2)
    run.draw(d)
    run.recorder.emit(LEAVE_COMMAND)
    run.recorder.emit(LEAVE_COMMAND)
    return None


@builtin("measure", traits=("measure",))
def measure(
    run: Run,
    width: Annotated[float, "The available width.", STOPS_AT_ZERO],
    height: Annotated[float, "The available height.", STOPS_AT_ZERO],
    d: Annotated[Drawable, "What to measure."],
) -> Record:
    """The `{width, height}` that a drawable asks for with `measurement`, or else the available size.

    Example:
        show(measure(40, 0) { measurement @width / 2, 7 })  // expect: {width: 20, height: 7}
    """
    width, height = run.measure(d, width, height)
    return {"width": width, "height": height}


@builtin("ready")
def ready(d: Annotated[Value, "Anything."]) -> bool:
    """Always true, because files load at once. It is here for programs written for DisplayScript.

    Example:
        show(ready(fill(red)))  // expect: true
    """
    return True
