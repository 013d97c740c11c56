"""Writes SVG's elements and values. Nothing here comes from a script but numbers, so nothing needs escaping."""

from base64 import b64encode
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from kinescript.media.images.encode import encode_png
from kinescript.scene.styles import unit


def element(name: str, content: str = "", **attributes: str | float | None) -> str:
    """An attribute that is None is left out, and in a name `__` stands for `:` and `_` for `-`."""
    written = "".join(
        f' {key.replace("__", ":").replace("_", "-")}="{value if isinstance(value, str) else number(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>\n{content}</{name}>\n" if content else f"<{name}{written}/>\n"


def number(value: float) -> str:
    return f"{value + 0.0:.7g}"


def numbers(values: Iterable[float]) -> str:
    return " ".join(map(number, values))


def hex_color(color: Sequence[float]) -> str:
    return "#" + bytes(round(255 * unit(channel)) for channel in color[:3]).hex()


def unless_opaque(opacity: float) -> float | None:
    return None if opacity >= 1 else round(unit(opacity), 4)


def image(pixels: NDArray[np.uint8], x: float, y: float, width: float, height: float) -> str:
    """Return an element that stretches RGBA pixels with straight alpha over a box."""
    address = "data:image/png;base64," + b64encode(encode_png(np.ascontiguousarray(pixels))).decode()
    return element("image", x=x, y=y, width=width, height=height, preserveAspectRatio="none", xlink__href=address)


class Definitions:
    """The gradients, clips, masks, filters and images of one document. Equal ones are written once."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def name(self, markup: str) -> str:
        return "#" + self._names.setdefault(markup, f"k{len(self._names)}")

    def url(self, markup: str) -> str:
        return f"url({self.name(markup)})"

    def markup(self) -> str:
        named = (markup.replace(" ", f' id="{name}" ', 1) for markup, name in self._names.items())
        return element("defs", "".join(named)) if self._names else ""
