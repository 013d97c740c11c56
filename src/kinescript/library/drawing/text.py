"""Text."""

from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias, get_args

from kinescript.base.diagnostics import Fault
from kinescript.library.drawing.shape_commands import add_shape
from kinescript.library.parameters import Opacity, PaintColor, PaintGradient
from kinescript.library.registry import STOPS_AT_ZERO, Range, Role, builtin, memoised
from kinescript.media.text.style import TextStyle, make_style
from kinescript.paths.path import Path
from kinescript.runtime.host import Host
from kinescript.runtime.run import Run
from kinescript.runtime.values.conversions import to_choice
from kinescript.runtime.values.model import Array, Identity, Paint, Record, Size, Tag, a_kind
from kinescript.scene.commands import TEXT
from kinescript.scene.resources import GlyphRun

if TYPE_CHECKING:
    from kinescript.media.text.typesetter import LabelCache, Typesetter

SIZE, WEIGHT = 16.0, 400.0
MAX_FONTS = 32
MAX_OUTLINE_SIZE = 1_000_000
STEPS_PER_SPACING = 16
"""Tracking or a line height costs this many steps, since it may differ in every call and so miss the caches."""
STEPS_PER_OUTLINE = 25
"""A character costs this many steps when it is made into a path, and one step when it is only drawn."""

Alignment: TypeAlias = Literal["left", "center", "right"]
_ALIGNMENTS = get_args(Alignment)
_LEFT = Tag("left")
_LETTER = {"text": str, "x": float, "y": float, "width": float, "word": int, "line": int, "path": Path}

_FONT = "A family, the path of a font file, or an array of those to try in turn."
_WEIGHT = "From 100, thin, through 400, regular, to 900, black."
_SIZE = "The height of an em, in pixels."

Content = Annotated[str, "What to write. A line break starts a new line."]
Font = Annotated[str | Array, _FONT]
Weight = Annotated[float, _WEIGHT]
Align = Annotated[Alignment, "Which point of each line lies at the origin."]
OutlineSize = Annotated[float, _SIZE, STOPS_AT_ZERO, Range(most=MAX_OUTLINE_SIZE)]
Tracking = Annotated[float, "Pixels added between letters; below 0 is tighter."]
Tabular = Annotated[bool, "Whether all digits are equally wide, so that a changing number stays still."]
Ligatures = Annotated[
    bool | None, "If left out, only letters merge. `true` lets the font make an arrow of `->` too; `false` stops all."
]
LineHeight = Annotated[
    float | None, "From baseline to baseline, in sizes. The font's own if left out.", STOPS_AT_ZERO, Range(most=100)
]
FontOrDynamic = Annotated[str | Array | None, f"{_FONT} `__fontName` if left out."]
SizeOrDynamic = Annotated[float | None, f"{_SIZE} `__fontSize` if left out.", STOPS_AT_ZERO]
WeightOrDynamic = Annotated[float | None, f"{_WEIGHT} `__fontWeight` if left out."]
ColorOrDynamic = Annotated[Paint | None, "A colour or gradient. `__textColor` if left out."]
AlignOrDynamic = Annotated[Alignment | None, "Where each line lies in the bounds. `__textAlignment` if left out."]


@builtin("__fontName", role=Role.DYNAMIC)
def font_name() -> str | Array:
    """The font of `text` and `multiline`: a family, the path of a font file, or an array of those to try in turn.

    Example:
        __fontName = "monospace"
        draw centered(text("x = 1"))
    """
    return "sans-serif"


@builtin("__fontSize", role=Role.DYNAMIC)
def font_size() -> float:
    """The size of `text` and `multiline`, in pixels to the em.

    Example:
        __fontSize = 64
        draw centered(text("Large"))
    """
    return SIZE


@builtin("__fontWeight", role=Role.DYNAMIC)
def font_weight() -> float:
    """The weight of `text` and `multiline`, from 100 to 900.

    Example:
        __fontWeight = 700
        draw centered(text("Bold"))
    """
    return WEIGHT


@builtin("__textColor", role=Role.DYNAMIC)
def text_color(run: Run) -> Paint:
    """The colour or gradient of `text` and `multiline`: at first black or white, to suit the background.

    Example:
        __textColor = "tomato"
        draw centered(text("Red"))
    """
    return run.foreground


@builtin("__textAlignment", role=Role.DYNAMIC)
def text_alignment() -> Tag | str:
    """Where `text` and `multiline` put each line in their bounds: `#left`, `#center` or `#right`.

    Example:
        __textAlignment = #right
        draw inset(20, multiline("Flush\\nright"))
    """
    return _LEFT


@builtin("text", role=Role.DRAWABLE)
def text(
    run: Run,
    identity: Identity,
    string: Annotated[str, "What to write. A line break counts as a space."],
    font: FontOrDynamic = None,
    size: SizeOrDynamic = None,
    weight: WeightOrDynamic = None,
    color: ColorOrDynamic = None,
    align: AlignOrDynamic = None,
    tracking: Tracking = 0.0,
    tabular: Tabular = False,
    ligatures: Ligatures = None,
) -> Size | None:
    """One line of text, with its baseline on the bottom edge.

    It measures as its width by the height of its capitals, so it centres as the eye expects.

    Example:
        draw centered(text("Hello", size: 72, weight: 700))
    """
    font, size, weight, side = _with_dynamics(run, font, size, weight, align)
    if tracking or run.animator.watching:
        weight, tracking, _ = _animated(run, identity, size, weight, tracking, None)
    style = make_style((font, weight, tracking, tabular, ligatures, side, None))
    label, width, cap_height, anchor = _line(run, string, style)
    if run.measuring:
        return measured(size, width, cap_height)
    fields = (run.width * anchor, run.height, size, 1.0, 0.0, 0.0)
    paint = color or run.dynamic.get("__textColor")
    add_shape(run, identity, TEXT, fields, paint, None, 1.0, resource=run.recorder.keep(label))
    return None


@builtin("multiline", role=Role.DRAWABLE)
def multiline(
    run: Run,
    identity: Identity,
    string: Content,
    font: FontOrDynamic = None,
    size: SizeOrDynamic = None,
    weight: WeightOrDynamic = None,
    color: ColorOrDynamic = None,
    align: AlignOrDynamic = None,
    tracking: Tracking = 0.0,
    tabular: Tabular = False,
    ligatures: Ligatures = None,
    line_height: LineHeight = None,
) -> Size | None:
    """Text wrapped to the width of the bounds, from the top.

    It measures as its widest line by its number of lines times the line height.

    Example:
        draw at(40, 40, 300, 200, multiline("The quick brown fox jumps over the lazy dog.", size: 32, line_height: 1.4))
    """
    font, size, weight, side = _with_dynamics(run, font, size, weight, align)
    weight, tracking, line_height = _animated(run, identity, size, weight, tracking, line_height)
    style = make_style((font, weight, tracking, tabular, ligatures, side, line_height))
    label, width, height, baseline, anchor = _paragraph(run, string, _in_ems(run.width, size), style)
    if run.measuring:
        run.descent = measured(size, 0.0, height - baseline)[1]
        return measured(size, width, height)
    fields = (run.width * anchor, measured(size, 0.0, baseline)[1], size, 1.0, 0.0, 0.0)
    paint = color or run.dynamic.get("__textColor")
    add_shape(run, identity, TEXT, fields, paint, None, 1.0, resource=run.recorder.keep(label))
    return None


@builtin("draw::text", role=Role.DRAWING)
def draw_text(
    run: Run,
    identity: Identity,
    content: Content = "",
    x: Annotated[float, "Where the line starts, or its middle or end, as `align` says."] = 0.0,
    y: Annotated[float, "The first baseline."] = 0.0,
    size: Annotated[float, _SIZE, STOPS_AT_ZERO] = SIZE,
    color: PaintColor = None,
    gradient: PaintGradient = None,
    opacity: Opacity = 1.0,
    font: Font = "monospace",
    weight: Weight = WEIGHT,
    align: Align = "left",
    max_width: Annotated[float | None, "Wider text is made smaller, until it fits.", STOPS_AT_ZERO] = None,
    tracking: Tracking = 0.0,
    tabular: Tabular = False,
    ligatures: Ligatures = None,
    line_height: LineHeight = None,
) -> None:
    """Draw text at a point on its baseline.

    Example:
        draw::text("Hello", x: $WIDTH / 2, y: 200, size: 72, font: "sans-serif", weight: 600, align: "center")
    """
    if tracking or run.animator.watching:
        weight, tracking, line_height = _animated(run, identity, size, weight, tracking, line_height)
    style = make_style((font, weight, tracking, tabular, ligatures, align, line_height))
    label, width = _lines(run, content, style)
    if max_width is not None and width * size > max_width:
        size = max_width / width if max_width > 0 else 0.0
    add_shape(
        run, identity, TEXT, (x, y, size, 1.0, 0.0, 0.0), color, gradient, opacity, resource=run.recorder.keep(label)
    )


@builtin("text::layout", constant=True)
@memoised({**dict.fromkeys(("width", "height", "ascent", "descent"), float), "glyphs": [_LETTER]})
def layout(
    run: Run,
    content: Content,
    size: OutlineSize = SIZE,
    font: Font = "monospace",
    weight: Weight = WEIGHT,
    align: Align = "left",
    tracking: Tracking = 0.0,
    tabular: Tabular = False,
    ligatures: Ligatures = None,
    line_height: LineHeight = None,
    width: Annotated[float | None, "Lines are wrapped to this.", STOPS_AT_ZERO] = None,
) -> Record:
    """Set text as `draw::text` would at (0, 0), and give its letters, to animate one by one with their kerning.

    The result is `{width, height, ascent, descent, glyphs}`. Each of `glyphs` is `{text, x, y, width, word, line,
    path}`, in reading order: a letter with its accents, a ligature, an emoji or a space. `x` and `y` are the left
    end of its baseline, and the origin of its `path`. `word` and `line` count from 0.

    Example:
        let title = text::layout("Wave", 120, font: "sans-serif", weight: 800)
        for i, letter in title.glyphs {
            transform::push()
            transform::translate(100 + letter.x, 300 + 20 * sin(4 * $TIME_SEC - i))
            draw::path(letter.path)
            transform::pop()
        }
        show(title.glyphs[1].text)  // expect: a
    """
    run.budget.charge_array(len(content))
    run.budget.charge(len(content) * STEPS_PER_OUTLINE)
    style = TextStyle(font, weight, _in_ems(tracking, size), tabular, ligatures, align, line_height)
    return labels_of(run, style).layout(content, size, None if width is None else _in_ems(width, size))


@builtin("path::text", constant=True)
@memoised()
def outline(
    run: Run,
    string: Content,
    size: OutlineSize = SIZE,
    font: Font = "monospace",
    weight: Weight = WEIGHT,
    align: Align = "left",
    tracking: Tracking = 0.0,
    tabular: Tabular = False,
    ligatures: Ligatures = None,
    line_height: LineHeight = None,
) -> Path:
    """The outline of what `draw::text` would draw at (0, 0), to stroke, trim or morph.

    Example:
        transform::translate(100, 300)
        draw::path(path::text("Ink", 200, font: "sans-serif"), stroke: true, trim_end: min($TIME_SEC / 2, 1))
    """
    run.budget.charge(len(string) * STEPS_PER_OUTLINE)
    style = TextStyle(font, weight, _in_ems(tracking, size), tabular, ligatures, align, line_height)
    return labels_of(run, style).outline(string, size)


def width_in_ems(run: Run, string: str, style: TextStyle) -> float:
    return _lines(run, string, style)[1]


def _with_dynamics(
    run: Run, font: str | Array | None, size: float | None, weight: float | None, align: str | None
) -> tuple[str | Array, float, float, str]:
    """Fill in the arguments that a drawable's call left out from the dynamic variables."""
    dynamic = run.dynamic
    if align is None:
        align = "left"
        if "__textAlignment" in dynamic:
            align = to_choice(dynamic["__textAlignment"], "`__textAlignment`", _ALIGNMENTS)
    return (
        dynamic.get("__fontName", "sans-serif") if font is None else font,
        dynamic.get("__fontSize", SIZE) if size is None else size,
        dynamic.get("__fontWeight", WEIGHT) if weight is None else weight,
        align,
    )


def _animated(
    run: Run, identity: int, size: float, weight: float, tracking: float, line_height: float | None
) -> tuple[float, float, float | None]:
    """Animate weight, tracking and line height, which are not fields of the command. Tracking comes back in ems."""
    if not run.animator.watching:
        return weight, _in_ems(tracking, size), line_height
    animated = run.animator.number
    weight = animated(identity + 2, weight)
    tracking = _in_ems(animated(identity + 3, tracking), animated(identity + 5, size))
    return weight, tracking, None if line_height is None else run.animator.size(identity + 4, line_height)


@memoised()
def _lines(run: Run, string: str, style: TextStyle) -> tuple[GlyphRun, float]:
    """Return the string's glyphs, and its width in ems."""
    run.budget.charge(len(string))
    label = labels_of(run, style)[string]
    return label, label.width


@memoised()
def _line(run: Run, string: str, style: TextStyle) -> tuple[GlyphRun, float, float, float]:
    """Return the string's glyphs on one line, its width and cap height in ems, and its anchor."""
    run.budget.charge(len(string))
    labels = labels_of(run, style)
    label = labels[string]
    if label.lines > 1:
        label = labels[" ".join(string.splitlines())]
    return label, label.width, labels.metrics.cap_height, labels.anchor


@memoised()
def _paragraph(run: Run, string: str, width: float, style: TextStyle) -> tuple[GlyphRun, float, float, float, float]:
    """Return the wrapped string's glyphs, its width, height and first baseline in ems, and its anchor."""
    run.budget.charge(len(string))
    labels = labels_of(run, style)
    label = labels.wrapped(string, width)
    # As in CSS, half of the space between lines lies above the first.
    baseline = (labels.line_height + labels.metrics.ascent - labels.metrics.descent) / 2
    return label, label.width, label.lines * labels.line_height, baseline, labels.anchor


def labels_of(run: Run, style: TextStyle) -> "LabelCache":
    font, weight = style.font, style.weight
    if style.tracking or style.line_height is not None:
        run.budget.charge(STEPS_PER_SPACING)
    if type(font) is not str or weight % 1.0:
        # Steps of one in weight cannot be seen, and let text with an animated weight hit the caches.
        style = TextStyle(font if type(font) is str else _font_names(font), weight // 1, *style[2:])
    typesetter = run.host.typesetter
    if typesetter is None:
        typesetter = run.host.typesetter = _new_typesetter(run.host)
    labels: LabelCache = typesetter[style]
    return labels


def _new_typesetter(host: Host) -> "Typesetter":
    from kinescript.media.text.fonts import read_font_file
    from kinescript.media.text.typesetter import Typesetter

    return Typesetter(lambda name: host.load(name, read_font_file, argument="font"), host.warn)


def _font_names(fonts: Array) -> tuple[str, ...]:
    if len(fonts) > MAX_FONTS:
        raise Fault(f"a list of fonts may have {MAX_FONTS}, and this has {len(fonts):,}", argument="font")
    for name in fonts:
        if type(name) is not str:
            raise Fault(f"each font must be a string, not {a_kind(name)}", argument="font")
    return tuple(fonts)


def _in_ems(pixels: float, size: float) -> float:
    return min(max(pixels / size, -1e9), 1e9) if size > 0 else 0.0


def measured(size: float, width: float, height: float) -> Size:
    size = min(size, 1e100) if size > 0 else 0.0  # So that the product is finite.
    return width * size, height * size
