"""CSS colour strings."""

import re
from functools import lru_cache

from kinescript.diagnostics import Fault, did_you_mean
from kinescript.runtime.values import TRANSPARENT, Color

_HEX = re.compile(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_NUMBER = r"([+-]?(?:[0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+))(%|deg)?"
_CALL = re.compile(rf"(rgb|hsl)a?\(\s*{_NUMBER}[\s,]+{_NUMBER}[\s,]+{_NUMBER}(?:\s*[,/]\s*{_NUMBER})?\s*\)")
LONGEST = 200


def unit(value: float) -> float:
    """Clamp to 0..1."""
    if value - value != 0.0:
        raise Fault("a colour's channel is not a finite number", "a calculation has overflowed")
    return 0.0 if value < 0.0 else 1.0 if value > 1.0 else value


def rgba(red: float, green: float, blue: float, alpha: float) -> Color:
    return Color((unit(red), unit(green), unit(blue), unit(alpha)))


def hsla(hue: float, saturation: float, lightness: float, alpha: float) -> Color:
    """The hue is in turns."""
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


def to_linear(channel: float) -> float:
    return channel / 12.92 if channel <= 0.04045 else float(((channel + 0.055) / 1.055) ** 2.4)


def from_linear(light: float) -> float:
    light = unit(light)
    return light * 12.92 if light <= 0.0031308 else 1.0 if light == 1.0 else float(1.055 * light ** (1 / 2.4) - 0.055)


def parse_color(text: str) -> Color:
    if len(text) > LONGEST:
        raise Fault("this string is too long to be a colour")
    if color := color_or_none(text):
        return color
    from PIL.ImageColor import colormap

    hint = did_you_mean(text.lower(), colormap) or 'write one like "#ff8800", "tomato" or "rgba(255, 136, 0, 0.5)"'
    raise Fault(f'"{text}" is not a colour', hint)


@lru_cache(maxsize=4096)
def color_or_none(text: str) -> Color | None:
    clean = text.strip().lower()
    if match := _HEX.fullmatch(clean):
        digits = match[1] if len(match[1]) > 4 else "".join(digit * 2 for digit in match[1])
        return rgba(*(byte / 255 for byte in (bytes.fromhex(digits) + b"\xff")[:4]))
    if match := _CALL.fullmatch(clean):
        ranges = (255, 255, 255, 1) if match[1] == "rgb" else (360, 100, 100, 1)
        parts = zip(match.groups()[1::2], match.groups()[2::2], ranges, strict=True)
        channels = [float(number or 1) / (100 if suffix == "%" else whole) for number, suffix, whole in parts]
        return rgba(*channels) if match[1] == "rgb" else hsla(*channels)
    if clean == "transparent":
        return TRANSPARENT
    from PIL.ImageColor import colormap, getrgb

    if clean not in colormap:
        return None
    red, green, blue = getrgb(clean)[:3]
    return rgba(red / 255, green / 255, blue / 255, 1.0)


def format_color(color: Color) -> str:
    channels = bytes(round(unit(channel) * 255) for channel in color)
    return "#" + (channels[:3] if channels[3] == 255 else channels).hex()
