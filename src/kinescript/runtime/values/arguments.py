"""Matches a call's arguments to parameters, and reads points and colours."""

from itertools import chain
from struct import pack
from typing import Any

from kinescript.base.diagnostics import Fault, did_you_mean
from kinescript.runtime.values.conversions import to_color, to_float, wrong_kind
from kinescript.runtime.values.model import Array, Color, Packed, Signature, Size, Value, is_array


def arrange(signature: Signature, positional: list[Any], named: dict[str, Any], gap: Any) -> list[Any]:
    """Put a call's arguments in parameter order, with `gap` for those left out. A Fault names the bad argument."""
    title, parameters = f"`{signature.name}`" if signature.name else "the function", signature.parameters
    if len(positional) > len(parameters):
        listed = ", ".join(parameters[:20])
        takes = "no arguments" if not parameters else f"{len(parameters)} argument{'s' * (len(parameters) > 1)}"
        hint = f"its parameters are ({listed})" if parameters else None
        raise Fault(f"{title} takes {takes}, but is given {len(positional)}", hint, str(len(parameters)))
    positions = {name: position for position, name in enumerate(parameters)} if named else {}
    for name in named:
        if name not in positions:
            hint = did_you_mean(name, parameters) or f"its parameters are ({', '.join(parameters[:20])})"
            raise Fault(f"{title} has no parameter `{name}`", hint, name)
        if positions[name] < len(positional):
            raise Fault(f"`{name}` is given twice", "a positional argument has already filled it", name)
    for name in parameters[len(positional) :]:
        if name in signature.required and name not in named:
            raise Fault(f"{title} needs the argument `{name}`")
    return positional + [named.get(name, gap) for name in parameters[len(positional) :]]


def pack_points(points: Array) -> bytes:
    """Pack an array of `[x, y]` or `{x, y}` as float64s."""
    if isinstance(points, Packed) and (packed := points.as_points()):
        return packed
    if set(map(type, points)) <= {list} and set(map(len, points)) <= {2}:
        flat = list(chain.from_iterable(points))
        if set(map(type, flat)) <= {int, float}:
            return pack(f"{len(flat)}d", *flat)
    return b"".join(pack("2d", *to_point(point, f"point {position}")) for position, point in enumerate(points))


def pack_colors(colors: Array) -> bytes:
    """Pack an array of colours as float64s."""
    if isinstance(colors, Packed) and (packed := colors.as_colors()):
        return packed
    checked = [color if type(color) is Color else to_color(color, "each of `colors`") for color in colors]
    return pack(f"{4 * len(checked)}d", *chain.from_iterable(checked))


def to_point(point: Value, what: str) -> Size:
    if type(point) is list and len(point) == 2 and type(point[0]) is float and type(point[1]) is float:
        return point[0], point[1]
    if type(point) is dict and "x" in point and "y" in point:
        point = [point["x"], point["y"]]
    if not is_array(point):
        wrong_kind(point, what, "an `[x, y]`")
    if len(point) != 2:
        raise Fault(f"{what} must have 2 numbers, not {len(point)}")
    return to_float(point[0], f"the x of {what}"), to_float(point[1], f"the y of {what}")
