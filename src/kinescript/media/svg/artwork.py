"""An SVG file, once it has been read."""

from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, TypeAlias

from kinescript.paths.path import Path
from kinescript.scene.display_list import DisplayList

Rgba: TypeAlias = tuple[float, float, float, float]

CURRENT_COLOR = "#fd02fb"
"""usvg resolves `currentColor`, so it is given this unlikely colour, which is replaced when the artwork is drawn."""


class Shape(NamedTuple):
    """One path of a file, in the file's pixels. A gradient is given as its mean colour."""

    ids: tuple[str, ...]
    """These are the ids of the groups around it and its own, outermost first."""
    path: Path
    fill: Rgba | None
    stroke: Rgba | None
    stroke_width: float
    opacity: float
    fill_rule: str


class Fallback(NamedTuple):
    """A part of a file that must be rasterised, as a document of its own. Its size is in the file's pixels."""

    markup: bytes
    width: float
    height: float
    resource: int
    """This is the place that its bitmap takes among the display list's resources."""


@dataclass
class Palette:
    """Where an artwork's colours are, so that they can be replaced without reading it again."""

    colors: set[str] = field(default_factory=set)
    """All the colours that the file uses, each written `#rrggbb`."""
    by_id: dict[str, list[int]] = field(default_factory=dict)
    """The commands that an id colours: each shape's fill, or its stroke if it has none. Outer ids come first."""
    commands: dict[str, list[int]] = field(default_factory=dict)
    """The commands that have each colour."""
    stops: dict[str, list[int]] = field(default_factory=dict)
    """The places in `numbers` of the stops that have each colour."""


@dataclass(frozen=True, eq=False)
class Artwork:
    kind_name: ClassVar[str] = "vector"

    width: float
    height: float
    display_list: DisplayList
    """It draws with its longer side as the unit, so that a morph between two files keeps their scale."""
    steps: int
    """This is the cost of drawing it, which is that of its paths."""
    shapes: tuple[Shape, ...]
    palette: Palette
    fallbacks: tuple[Fallback, ...]
    overflows: bool
    """Whether it may draw outside its size, and so needs a clip."""
    warnings: tuple[str, ...] = ()


def rgb_of(color: str) -> tuple[float, float, float]:
    """Read a colour as usvg writes it."""
    red, green, blue = bytes.fromhex(color[1:])
    return red / 255, green / 255, blue / 255


def hex_of(color: tuple[float, ...]) -> str:
    return "#" + bytes(round(255 * min(max(channel, 0.0), 1.0)) for channel in color[:3]).hex()
