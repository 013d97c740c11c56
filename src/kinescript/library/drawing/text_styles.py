"""The parameters that the text built-ins share, and the way from a style to its cache of laid-out text."""

from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

from kinescript.base.diagnostics import Fault
from kinescript.library.registry import STOPS_AT_ZERO, Range
from kinescript.media.text.style import TextStyle
from kinescript.runtime.host import Host
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import Array, Paint, Size, a_kind

if TYPE_CHECKING:
    from kinescript.media.text.typesetter import LabelCache, Typesetter

MAX_FONTS = 32
MAX_OUTLINE_SIZE = 1_000_000
STEPS_PER_SPACING = 16
"""Tracking or a line height costs this many steps, since it may differ in every call and so miss the caches."""

Alignment: TypeAlias = Literal["left", "center", "right", "justify"]

_FONT = "A family, the path of a font file, or an array of those to try in turn."
_WEIGHT = "From 100, thin, through 400, regular, to 900, black."
SIZE_DOC = "The height of an em, in pixels."

Font = Annotated[str | Array, _FONT]
Weight = Annotated[float, _WEIGHT]
Align = Annotated[Alignment, "Which point of each line lies at the origin. Only wrapped lines can be justified."]
OutlineSize = Annotated[float, SIZE_DOC, STOPS_AT_ZERO, Range(most=MAX_OUTLINE_SIZE)]
Italic = Annotated[bool, "Whether to use the font's italic."]
Tracking = Annotated[float, "Pixels added between letters; below 0 is tighter."]
Tabular = Annotated[bool, "Whether all digits are equally wide, so that a changing number stays still."]
Ligatures = Annotated[
    bool | None, "If left out, only letters merge. `true` lets the font make an arrow of `->` too; `false` stops all."
]
LineHeight = Annotated[
    float | None, "From baseline to baseline, in sizes. The font's own if left out.", STOPS_AT_ZERO, Range(most=100)
]
FontOrDynamic = Annotated[str | Array | None, f"{_FONT} `__fontName` if left out."]
SizeOrDynamic = Annotated[float | None, f"{SIZE_DOC} `__fontSize` if left out.", STOPS_AT_ZERO]
WeightOrDynamic = Annotated[float | None, f"{_WEIGHT} `__fontWeight` if left out."]
ColorOrDynamic = Annotated[Paint | None, "A colour or gradient. `__textColor` if left out."]
AlignOrDynamic = Annotated[Alignment | None, "Where each line lies in the bounds. `__textAlignment` if left out."]


def labels_of(run: Run, style: TextStyle) -> "LabelCache":
    font, weight = style.font, style.weight
    if style.tracking or style.line_height is not None:
        run.budget.charge(STEPS_PER_SPACING)
    if type(font) is not str or weight % 1.0:
        # Steps of one in weight cannot be seen, and let text with an animated weight hit the caches.
        style = TextStyle(font if type(font) is str else font_names(font), weight // 1, *style[2:])
    typesetter = run.host.typesetter
    if typesetter is None:
        typesetter = run.host.typesetter = _new_typesetter(run.host)
    labels: LabelCache = typesetter[style]
    return labels


def _new_typesetter(host: Host) -> "Typesetter":
    from kinescript.media.text.fonts import read_font_file
    from kinescript.media.text.typesetter import Typesetter

    return Typesetter(lambda name: host.load(name, read_font_file, argument="font"), host.warn)


def font_names(fonts: Array) -> tuple[str, ...]:
    if len(fonts) > MAX_FONTS:
        raise Fault(f"a list of fonts may have {MAX_FONTS}, and this has {len(fonts):,}", argument="font")
    for name in fonts:
        if type(name) is not str:
            raise Fault(f"each font must be a string, not {a_kind(name)}", argument="font")
    return tuple(fonts)


def in_ems(pixels: float, size: float) -> float:
    return min(max(pixels / size, -1e9), 1e9) if size > 0 else 0.0


def measured(size: float, width: float, height: float) -> Size:
    size = min(size, 1e100) if size > 0 else 0.0  # So that the product is finite.
    return width * size, height * size
