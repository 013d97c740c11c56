"""Colours and gradients.

Wherever a colour is wanted, a CSS string such as `"#ff8800"` or `"tomato"` will do, and so will a record `{r, g, b}`
in linear light. A colour's own fields `r`, `g` and `b` are in linear light too, and `a` is its alpha. Shapes blend in
sRGB, as in browsers.
"""

import math
from typing import Annotated

from kinescript.base.diagnostics import Fault
from kinescript.library.registry import STOPS_AT_ZERO, builtin, constant
from kinescript.runtime.run import Run
from kinescript.runtime.values.color_spaces import from_oklab, to_linear
from kinescript.runtime.values.conversions import to_color, to_float
from kinescript.runtime.values.css import from_light, from_linear, hsla, parse_color, rgba, unit
from kinescript.runtime.values.model import Array, Color, Gradient, is_array
from kinescript.scene import commands

Channel = Annotated[float, "The channel's value, from 0 to 1."]
Alpha = Annotated[float, "From 0, transparent, to 1."]
Hue = Annotated[float, "The hue, in turns: 0 and 1 are the same."]
AnyColor = Annotated[Color, "A colour."]
_STOPS = "An array of `[offset, colour]`, with offsets from 0 to 1. A gradient with none is transparent."

NAMED = {
    "BLACK": "000000", "WHITE": "ffffff", "RED": "ff0000", "GREEN": "00ff00", "BLUE": "0000ff",
    "AMBER": "ffbf00", "BEIGE": "f5f5dc", "BROWN": "a52a2a", "CHARTREUSE": "7fff00", "CORAL": "ff7f50",
    "CRIMSON": "dc143c", "CYAN": "00ffff", "DARK_GRAY": "555555", "FOREST_GREEN": "228b22", "GOLD": "ffd700",
    "GRAY": "808080", "INDIGO": "4b0082", "LAVENDER": "e6e6fa", "LIGHT_GRAY": "d3d3d3", "LIME": "c0ff00",
    "MAGENTA": "ff00ff", "MAROON": "800000", "NAVY": "000080", "OLIVE": "808000", "ORANGE": "ffa500",
    "PINK": "ffc0cb", "PURPLE": "800080", "SALMON": "fa8072", "SAND": "f4e4b3", "SILVER": "c0c0c0",
    "SKY_BLUE": "87ceeb", "TAN": "d2b48c", "TEAL": "008080", "TURQUOISE": "40e0d0", "VIOLET": "ee82ee",
    "YELLOW": "ffff00",
}  # fmt: skip

for _name, _hex in NAMED.items():
    _names = [*[_name.lower()] * (_name in ("BLACK", "WHITE", "RED", "GREEN", "BLUE")), f"$COLOR_{_name}"]
    constant(parse_color(f"#{_hex}"), f"The colour `#{_hex}`.", f"draw fill({_names[0]})", *_names, module=__name__)


@builtin("color::rgb", "srgb")
def rgb(r: Channel = 0.0, g: Channel = 0.0, b: Channel = 0.0, a: Alpha = 1.0) -> Color:
    """A colour from its sRGB channels.

    Example:
        show(color::rgb(r: 1, g: 0.6))  // expect: #ff9900
    """
    return rgba(r, g, b, a)


@builtin("gray")
def gray(v: Annotated[float, "The linear intensity, from 0 for black to 1 for white."], a: Alpha = 1.0) -> Color:
    """A grey, given in linear light.

    Example:
        show(gray(0.2))  // expect: #7c7c7c
    """
    channel = from_linear(v)
    return rgba(channel, channel, channel, a)


@builtin("color::hsl")
def hsl(
    h: Hue = 0.0,
    s: Annotated[float, "Saturation, from 0 to 1."] = 0.0,
    l: Annotated[float, "Lightness, from 0 to 1."] = 0.0,  # noqa: E741
    a: Alpha = 1.0,
) -> Color:
    """A colour from its hue, saturation and lightness.

    Example:
        show(color::hsl(h: 0.5, s: 1, l: 0.5))  // expect: #00ffff
    """
    return hsla(h, s, l, a)


@builtin("color::oklch")
def oklch(
    l: Annotated[float, "Perceptual lightness, from 0 to 1."],  # noqa: E741
    c: Annotated[float, "Chroma: 0 is grey, and about 0.3 is as vivid as a screen can be."],
    h: Hue,
    a: Alpha = 1.0,
) -> Color:
    """A colour in OKLCH, where hues of one lightness look equally light. It is clipped to the sRGB gamut.

    Example:
        show(color::oklch(0.628, 0.2577, 29.23 / 360))  // expect: #ff0000
    """
    return from_light(from_oklab(l, c * math.cos(h * math.tau), c * math.sin(h * math.tau)), a)


@builtin("color::css")
def css(string: Annotated[Color, 'Such as "#f80", "tomato", "rgb(255 136 0 / 50%)" or "oklch(0.7 0.15 60)".']) -> Color:
    """The colour that a CSS string names. Unlike the string, it moves inside `animatable` and `follow`.

    Example:
        show(color::css("tomato"))  // expect: #ff6347
    """
    return string


@builtin("color::mix")
def mix(a: AnyColor, b: AnyColor, amount: Annotated[float, "From 0, all `a`, to 1, all `b`."]) -> Color:
    """A blend of two colours, mixed in linear light. Each is weighted by its alpha, as in CSS.

    Example:
        show(color::mix(black, white, 0.2))  // expect: #7c7c7c
        show(color::mix("transparent", white, 0.5))  // expect: #ffffff80
    """
    amount = unit(amount)
    if amount == 0.0 or amount == 1.0:
        return a if amount == 0.0 else b
    alpha = a[3] + (b[3] - a[3]) * amount
    weight = amount * (b[3] / alpha) if alpha > 0.0 else amount
    return rgba(_mixed(a[0], b[0], weight), _mixed(a[1], b[1], weight), _mixed(a[2], b[2], weight), alpha)


def _mixed(a: float, b: float, amount: float) -> float:
    light = to_linear(a)
    return from_linear(light + (to_linear(b) - light) * amount)


@builtin("color::alpha")
def with_alpha(c: AnyColor, a: Alpha) -> Color:
    """A colour with its alpha replaced.

    Example:
        show(color::alpha("#ff8800", 0.2))  // expect: #ff880033
    """
    return rgba(c[0], c[1], c[2], a)


@builtin("color::channels")
def channels(c: AnyColor) -> Array:
    """A colour's sRGB `[r, g, b, a]`, each from 0 to 1.

    Example:
        show(color::channels(red))  // expect: [1, 0, 0, 1]
    """
    return [unit(c[0]), unit(c[1]), unit(c[2]), unit(c[3])]


@builtin("color::linear_gradient", constant=True)
def linear_gradient(
    run: Run,
    x0: Annotated[float, "The x where the offset is 0."] = 0.0,
    y0: Annotated[float, "The y where the offset is 0."] = 0.0,
    x1: Annotated[float, "The x where the offset is 1."] = 0.0,
    y1: Annotated[float, "The y where the offset is 1."] = 0.0,
    color_stops: Annotated[Array | None, _STOPS] = None,
) -> Gradient:
    """A gradient along a line, in the coordinates of whatever it paints.

    Example:
        draw fill(color::linear_gradient(0, 0, 0, @height, [[0, "navy"], [1, "coral"]]))
    """
    return Gradient(commands.LINEAR_GRADIENT, (x0, y0, x1, y1), _stops(run, [] if color_stops is None else color_stops))


@builtin("color::radial_gradient", constant=True)
def radial_gradient(
    run: Run,
    x: Annotated[float, "The x of the centre."],
    y: Annotated[float, "The y of the centre."],
    radius: Annotated[float, "The distance at which the offset is 1.", STOPS_AT_ZERO],
    color_stops: Annotated[Array, _STOPS],
) -> Gradient:
    """A gradient outwards from a point, in the coordinates of whatever it paints.

    Example:
        draw fill(color::radial_gradient(100, 100, 90, [[0, "gold"], [1, "black"]]))
    """
    return Gradient(commands.RADIAL_GRADIENT, (x, y, radius, 0.0), _stops(run, color_stops))


def _stops(run: Run, stops: Array) -> tuple[float, ...]:
    run.budget.charge(5 * len(stops))
    numbers: list[float] = []
    in_order = True
    for stop in stops:
        if not is_array(stop) or len(stop) != 2:
            raise Fault("each stop of a gradient must be `[offset, colour]`", argument="color_stops")
        offset = unit(to_float(stop[0], "a stop's offset"))
        red, green, blue, alpha = to_color(stop[1], "a stop's colour")
        in_order = in_order and (len(numbers) == 0 or numbers[-5] <= offset)
        numbers += [offset, red, green, blue, alpha]
    if len(stops) == 0:
        numbers += [0.0, 0.0, 0.0, 0.0, 0.0]  # One transparent stop.
    if not in_order:
        starts = sorted(range(0, len(numbers), 5), key=numbers.__getitem__)
        numbers = [number for start in starts for number in numbers[start : start + 5]]
    return tuple(numbers)
