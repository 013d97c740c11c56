"""Colours as CSS Color 4 writes and mixes them.

Scripts build colour strings in their hot loops, so one regular expression reads them: the libraries that know the
whole syntax take several times as long for each, and longer to import than a script takes to start. Tests compare
the results with ColorAide's.
"""

import math
import re
from functools import cache, lru_cache

from kinescript.base.diagnostics import Fault, did_you_mean
from kinescript.runtime.values.color_spaces import Triple, from_lab, from_oklab, from_rgb_space
from kinescript.runtime.values.model import Color

LONGEST = 200
LARGEST = 1e15
"""Numbers are clamped to this, so that no conversion overflows."""
LEAST_ALPHA = 2.0**-60
"""An alpha of 0 is premultiplied as this, so that `unpremultiplied` can always recover the colour."""

_HEX = re.compile(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_VALUE = r"(?:((?>[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?))(%|[a-z]*+)|none)"
_CALL = re.compile(
    rf"(?:color\(\s*([a-z0-9-]++)|([a-z]+)\()\s*{_VALUE}\s*+,?\s*{_VALUE}\s*+,?\s*{_VALUE}"
    rf"(?:\s*([,/])\s*{_VALUE})?\s*\)"
)

# What a coordinate's number is divided by, for each unit that it may have.
_BYTE = {"": 255.0, "%": 100.0}
_FRACTION = {"": 1.0, "%": 100.0}
_PERCENT = {"": 100.0, "%": 100.0}
_HUE = {"": 360.0, "deg": 360.0, "grad": 400.0, "rad": math.tau, "turn": 1.0}
_LAB_AXIS = {"": 1.0, "%": 100 / 125}
_LAB_CHROMA = {"": 1.0, "%": 100 / 150}
_OKLAB_AXIS = {"": 1.0, "%": 100 / 0.4}


def unit(value: float) -> float:
    """Clamp to 0..1."""
    if value - value != 0.0:
        raise Fault("a colour's channel is not a finite number", "a calculation has overflowed")
    return 0.0 if value < 0.0 else 1.0 if value > 1.0 else value


def rgba(red: float, green: float, blue: float, alpha: float) -> Color:
    return Color((unit(red), unit(green), unit(blue), unit(alpha)))


def hsla(hue: float, saturation: float, lightness: float, alpha: float) -> Color:
    """Convert HSL, with the hue in turns, to a colour."""
    lightness = unit(lightness)
    chroma = unit(saturation) * min(lightness, 1.0 - lightness)
    sector = hue % 1.0 * 12.0
    return rgba(
        lightness - chroma * _hue_ramp(sector),
        lightness - chroma * _hue_ramp(sector + 8.0),
        lightness - chroma * _hue_ramp(sector + 4.0),
        alpha,
    )


def _hue_ramp(sector: float) -> float:
    if sector >= 12.0:
        sector -= 12.0
    return max(min(sector - 3.0, 9.0 - sector, 1.0), -1.0)


def from_linear(light: float) -> float:
    light = unit(light)
    return light * 12.92 if light <= 0.0031308 else 1.0 if light == 1.0 else float(1.055 * light ** (1 / 2.4) - 0.055)


def from_light(light: Triple, alpha: float) -> Color:
    """Convert linear sRGB to a colour. As in browsers, each channel is clipped to the gamut."""
    return Color((from_linear(light[0]), from_linear(light[1]), from_linear(light[2]), unit(alpha)))


def premultiplied(color: Color) -> tuple[float, float, float, float]:
    """Return the channels times the alpha. Colours mix in this form, so a transparent one tints nothing."""
    scale = color[3] if color[3] != 0.0 else LEAST_ALPHA
    return color[0] * scale, color[1] * scale, color[2] * scale, color[3]


def unpremultiplied(red: float, green: float, blue: float, alpha: float) -> Color:
    scale = alpha if alpha != 0.0 else LEAST_ALPHA
    return Color((red / scale, green / scale, blue / scale, alpha))


def _hwb(hue: float, white: float, black: float, alpha: float) -> Color:
    white, black = max(white, 0.0), max(black, 0.0)
    total = max(white + black, 1.0)
    red, green, blue = [(pure * (total - white - black) + white) / total for pure in hsla(hue, 1.0, 0.5, 1.0)[:3]]
    return rgba(red, green, blue, alpha)


def _lab(lightness: float, green_red: float, blue_yellow: float, alpha: float) -> Color:
    return from_light(from_lab(100 * unit(lightness), green_red, blue_yellow), alpha)


def _oklab(lightness: float, green_red: float, blue_yellow: float, alpha: float) -> Color:
    return from_light(from_oklab(unit(lightness), green_red, blue_yellow), alpha)


def _axes(chroma: float, hue: float) -> tuple[float, float]:
    return max(chroma, 0.0) * math.cos(hue * math.tau), max(chroma, 0.0) * math.sin(hue * math.tau)


def _lch(lightness: float, chroma: float, hue: float, alpha: float) -> Color:
    return _lab(lightness, *_axes(chroma, hue), alpha)


def _oklch(lightness: float, chroma: float, hue: float, alpha: float) -> Color:
    return _oklab(lightness, *_axes(chroma, hue), alpha)


_FUNCTIONS = {
    **dict.fromkeys(("rgb", "rgba"), (rgba, _BYTE, _BYTE, _BYTE)),
    **dict.fromkeys(("hsl", "hsla"), (hsla, _HUE, _PERCENT, _PERCENT)),
    "hwb": (_hwb, _HUE, _PERCENT, _PERCENT),
    "lab": (_lab, _PERCENT, _LAB_AXIS, _LAB_AXIS),
    "lch": (_lch, _PERCENT, _LAB_CHROMA, _HUE),
    "oklab": (_oklab, _FRACTION, _OKLAB_AXIS, _OKLAB_AXIS),
    "oklch": (_oklch, _FRACTION, _OKLAB_AXIS, _HUE),
}


def parse_color(text: str) -> Color:
    if len(text) > LONGEST:
        raise Fault("this string is too long to be a colour")
    if color := color_or_none(text):
        return color
    hint = did_you_mean(text.lower(), color_names()) or 'write one like "#ff8800", "tomato" or "rgba(255, 136, 0, 0.5)"'
    raise Fault(f'"{text}" is not a colour', hint)


@lru_cache(maxsize=4096)
def color_or_none(text: str) -> Color | None:
    clean = text.strip().lower()
    if match := _CALL.fullmatch(clean):
        try:
            return _call(match)
        except KeyError:  # CSS has no such function, space or unit.
            return None
    if match := _HEX.fullmatch(color_names().get(clean, "") if clean.isalpha() else clean):
        digits = match[1] if len(match[1]) > 4 else "".join(digit * 2 for digit in match[1])
        return rgba(*(byte / 255 for byte in (bytes.fromhex(digits) + b"\xff")[:4]))
    return None


def _call(match: re.Match[str]) -> Color:
    space, name, x, x_unit, y, y_unit, z, z_unit, has_alpha, opacity, opacity_unit = match.groups()
    alpha = _value(opacity, opacity_unit, _FRACTION) if has_alpha else 1.0
    if space:
        coordinates = _value(x, x_unit, _FRACTION), _value(y, y_unit, _FRACTION), _value(z, z_unit, _FRACTION)
        return from_light(from_rgb_space(space, coordinates), alpha)
    make, first, second, third = _FUNCTIONS[name]
    return make(_value(x, x_unit, first), _value(y, y_unit, second), _value(z, z_unit, third), alpha)


def _value(number: str | None, suffix: str, divisors: dict[str, float]) -> float:
    """Scale a coordinate by its unit. The keyword `none` has no number, and counts as 0."""
    value = float(number) / divisors[suffix] if number else 0.0
    return value if -LARGEST < value < LARGEST else math.copysign(LARGEST, value)


@cache
def color_names() -> dict[str, str]:
    import webcolors

    return {name: webcolors.name_to_hex(name) for name in webcolors.names()} | {"transparent": "#0000"}


def format_color(color: Color) -> str:
    channels = bytes(round(unit(channel) * 255) for channel in color)
    return "#" + (channels[:3] if channels[3] == 255 else channels).hex()
