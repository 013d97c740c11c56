"""Colour scales.

Viridis, magma, inferno and plasma are by Nathaniel Smith, Stéfan van der Walt and Eric Firing (CC0). The others are
from ColorBrewer, by Cynthia Brewer, Mark Harrower and The Pennsylvania State University (Apache 2.0).
"""

from itertools import accumulate
from typing import Annotated, Literal

from kinescript.base.diagnostics import Fault
from kinescript.library.core.colors import mix
from kinescript.library.registry import builtin
from kinescript.runtime.values.conversions import to_color
from kinescript.runtime.values.css import unit
from kinescript.runtime.values.model import Array, Color

ScaleName = Literal["viridis", "magma", "inferno", "plasma", "blues", "greens", "reds", "red_blue", "spectral"]
Amount = Annotated[float, "The place on the scale, from 0 to 1. Beyond those it stays at the end."]

STOPS = {
    "viridis": (
        "440154 46085c 471063 481769 481d6f 482475 472a7a 46307e 453781 433d84 414287 3f4889 3d4e8a 3a538b 38598c "
        "355e8d 33638d 31688e 2e6d8e 2c718e 2a768e 297b8e 27808e 25848e 23898e 218e8d 20928c 1f978b 1e9c89 1fa188 "
        "21a585 24aa83 28ae80 2eb37c 35b779 3dbc74 46c06f 50c46a 5ac864 65cb5e 70cf57 7cd250 89d548 95d840 a2da37 "
        "b0dd2f bddf26 cae11f d8e219 e5e419 f1e51d fde725"
    ),
    "magma": (
        "000004 02020b 050416 090720 0e0b2b 140e36 1a1042 21114e 29115a 311165 390f6e 420f75 4a1079 52137c 5a167e "
        "621980 6a1c81 721f81 792282 812581 892881 912b81 992d80 a1307e aa337d b2357b ba3878 c23b75 ca3e72 d2426f "
        "d9466b e04c67 e75263 ec5860 f1605d f4695c f7725c f97b5d fb8560 fc8e64 fd9869 fea16e feaa74 feb47b febd82 "
        "fec68a fecf92 fed89a fde2a3 fdebac fcf4b6 fcfdbf"
    ),
    "inferno": (
        "000004 02020c 050417 0a0722 10092d 160b39 1e0c45 260c51 2f0a5b 380962 400a67 490b6a 510e6c 59106e 61136e "
        "69166e 71196e 781c6d 801f6c 88226a 902568 982766 a02a63 a82e5f b0315b b73557 bf3952 c63d4d cc4248 d34743 "
        "d94d3d df5337 e45a31 e9612b ed6925 f1711f f47918 f78212 f98b0b fa9407 fb9d07 fca60c fcb014 fbba1f fac42a "
        "f8cd37 f6d746 f4e156 f2ea69 f2f27d f5f992 fcffa4"
    ),
    "plasma": (
        "0d0887 1b068d 260591 2f0596 38049a 41049d 4903a0 5102a3 5901a5 6100a7 6900a8 7100a8 7801a8 8004a8 8707a6 "
        "8e0ca4 9511a1 9c179e a21d9a a82296 ae2892 b42e8d ba3388 bf3984 c43e7f c9447a cd4a76 d24f71 d6556d da5b69 "
        "de6164 e26660 e66c5c e97257 ed7953 f07f4f f3854b f58c46 f79342 f99a3e fba139 fca835 fdaf31 feb72d febe2a "
        "fdc627 fcce25 fbd724 f8df25 f6e826 f3f027 f0f921"
    ),
    "blues": "f7fbff deebf7 c6dbef 9ecae1 6baed6 4292c6 2171b5 08519c 08306b",
    "greens": "f7fcf5 e5f5e0 c7e9c0 a1d99b 74c476 41ab5d 238b45 006d2c 00441b",
    "reds": "fff5f0 fee0d2 fcbba1 fc9272 fb6a4a ef3b2c cb181d a50f15 67000d",
    "red_blue": "67001f b2182b d6604d f4a582 fddbc7 f7f7f7 d1e5f0 92c5de 4393c3 2166ac 053061",
    "spectral": "9e0142 d53e4f f46d43 fdae61 fee08b ffffbf e6f598 abdda4 66c2a5 3288bd 5e4fa2",
}
"""Evenly spaced sRGB colours. The first four scales have every fifth of their 256 published colours."""

_BYTES = [bytes.fromhex(stops) for stops in STOPS.values()]
CHANNELS = [byte / 255 for stops in _BYTES for byte in stops]
"""The channels of all stops, end to end, as one array that native code can index."""
EXTENTS = {
    name: (end - len(stops), len(stops) // 3)
    for name, stops, end in zip(STOPS, _BYTES, accumulate(map(len, _BYTES)), strict=True)
}
"""Where each scale starts in `CHANNELS`, and how many stops it has."""


@builtin("color::scale")
def scale(name: Annotated[ScaleName, "The scale."], amount: Amount) -> Color:
    """The colour for a value, on a scale made for data.

    The first four grow evenly lighter, also in grey and to colour-blind eyes. The last two diverge from their middle.

    Example:
        show(color::scale("viridis", 1))  // expect: #fde725
    """
    start, count = EXTENTS[name]
    stop, share = _place(amount, count)
    red = start + 3 * stop
    return Color((_channel(red, share), _channel(red + 1, share), _channel(red + 2, share), 1.0))


def _channel(position: int, share: float) -> float:
    return CHANNELS[position] + (CHANNELS[position + 3] - CHANNELS[position]) * share


@builtin("color::ramp", steps=1)
def ramp(colors: Annotated[Array, "Two or more colours, which are evenly spaced."], amount: Amount) -> Color:
    """The colour for a value, on a scale of your own. Neighbours are mixed as by `color::mix`.

    Example:
        show(color::ramp([red, black, white], 0.6))  // expect: #7c7c7c
    """
    if len(colors) < 2:
        raise Fault("a ramp needs at least two colours", argument="colors")
    stop, share = _place(amount, len(colors))
    return mix(to_color(colors[stop], "each colour"), to_color(colors[stop + 1], "each colour"), share)


def _place(amount: float, count: int) -> tuple[int, float]:
    """Return the stop before an amount, and the share of the way from it to the next."""
    along = unit(amount) * (count - 1)
    stop = min(int(along), count - 2)
    return stop, along - stop
