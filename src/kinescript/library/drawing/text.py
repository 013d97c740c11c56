"""Text."""

from typing import Annotated, Literal, get_args

from kinescript.library.drawing.shape_commands import add_shape
from kinescript.library.drawing.spans import ANY_LINES, NO_LIMIT, ONE_LINE, RichText, add_rich, resolve, set_rich
from kinescript.library.drawing.text_styles import (
    SIZE_DOC,
    Align,
    Alignment,
    AlignOrDynamic,
    ColorOrDynamic,
    Font,
    FontOrDynamic,
    Italic,
    Ligatures,
    LineHeight,
    OutlineSize,
    SizeOrDynamic,
    Tabular,
    Tracking,
    Weight,
    WeightOrDynamic,
    in_ems,
    labels_of,
    measured,
)
from kinescript.library.parameters import Opacity, PaintColor, PaintGradient
from kinescript.library.registry import RGBA, STOPS_AT_ZERO, Range, Role, builtin, memoised
from kinescript.media.text.style import TextStyle, make_style
from kinescript.paths.path import Path
from kinescript.runtime.run import Run
from kinescript.runtime.values.conversions import to_choice
from kinescript.runtime.values.model import Array, Color, Identity, Paint, Record, Size, Tag
from kinescript.scene.commands import TEXT
from kinescript.scene.resources import GlyphRun

SIZE, WEIGHT = 16.0, 400.0
STEPS_PER_OUTLINE = 25
STEPS_PER_PARAGRAPH = 100
STEPS_TO_ITEMISE = 80
"""Text that is not ASCII may have to be split by direction, script and font."""
"""A character costs this many steps when it is made into a path, and one step when it is only drawn."""

_ALIGNMENTS = get_args(Alignment)
_LEFT = Tag("left")
_LETTER = {"text": str, "x": float, "y": float, "width": float, "word": int, "line": int, "path": Path}
_RICH = "A string, or an array of strings, spans and formulas."

Content = Annotated[RichText, f"{_RICH} A line break starts a new line."]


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
    """Where `text` and `multiline` put each line in their bounds: `#left`, `#center`, `#right` or `#justify`.

    Example:
        __textAlignment = #right
        draw inset(20, multiline("Flush\\nright"))
    """
    return _LEFT


@builtin("text", role=Role.DRAWABLE)
def text(
    run: Run,
    identity: Identity,
    string: Annotated[RichText, f"{_RICH} A line break counts as a space."],
    font: FontOrDynamic = None,
    size: SizeOrDynamic = None,
    weight: WeightOrDynamic = None,
    color: ColorOrDynamic = None,
    align: AlignOrDynamic = None,
    tracking: Tracking = 0.0,
    tabular: Tabular = False,
    ligatures: Ligatures = None,
    italic: Italic = False,
    fit: Annotated[
        Literal["none", "shrink", "ellipsis"], "Text that is wider than the bounds overflows, shrinks or is cut short."
    ] = "none",
) -> Size | None:
    """One line of text, with its baseline on the bottom edge.

    It measures as its width by the height of its capitals, so it centres as the eye expects.

    Example:
        draw centered(text("Hello", size: 72, weight: 700))
    """
    font, size, weight, side = _with_dynamics(run, font, size, weight, align)
    if tracking or run.animator.watching:
        weight, tracking, _ = _animated(run, identity, size, weight, tracking, None)
    style = make_style((font, weight, tracking, tabular, ligatures, side, None, italic))
    if type(string) is not str or fit != "none":
        box = NO_LIMIT if fit == "none" else run.width, NO_LIMIT
        width, _, _, cap_height, parts, boxes, runs = set_rich(run, string, size, style, box, ONE_LINE, fit == "shrink")
        if run.measuring:
            return width, cap_height
        paint = color or run.dynamic.get("__textColor")
        add_rich(run, identity, _origin(run, side), run.height, paint, 1.0, (parts, boxes, runs))
        return None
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
    italic: Italic = False,
    fit: Annotated[
        Literal["none", "shrink"], "Whether the text is made smaller until it fits the bounds with no word broken."
    ] = "none",
    max_lines: Annotated[
        int | None, "Further lines give way to an ellipsis, or shrink the text.", Range(least=1)
    ] = None,
) -> Size | None:
    """Text wrapped to the width of the bounds, from the top.

    It measures as its widest line by its number of lines times the line height.

    Example:
        draw at(40, 40, 300, 200, multiline("The quick brown fox jumps over the lazy dog.", size: 32, line_height: 1.4))
    """
    font, size, weight, side = _with_dynamics(run, font, size, weight, align)
    weight, tracking, line_height = _animated(run, identity, size, weight, tracking, line_height)
    style = make_style((font, weight, tracking, tabular, ligatures, side, line_height, italic))
    if type(string) is not str or fit != "none" or max_lines is not None:
        box, limit = (
            (run.width, run.height if fit == "shrink" else NO_LIMIT),
            ANY_LINES if max_lines is None else max_lines,
        )
        width, height, baseline, _, parts, boxes, runs = set_rich(run, string, size, style, box, limit, fit == "shrink")
        if run.measuring:
            run.descent = height - baseline
            return width, height
        paint = color or run.dynamic.get("__textColor")
        add_rich(run, identity, _origin(run, side), baseline, paint, 1.0, (parts, boxes, runs))
        return None
    label, width, height, baseline, anchor = _paragraph(run, string, in_ems(run.width, size), style)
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
    size: Annotated[float, SIZE_DOC, STOPS_AT_ZERO] = SIZE,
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
    italic: Italic = False,
) -> None:
    """Draw text at a point on its baseline.

    Example:
        draw::text("Hello", x: $WIDTH / 2, y: 200, size: 72, font: "sans-serif", weight: 600, align: "center")
    """
    if tracking or run.animator.watching:
        weight, tracking, line_height = _animated(run, identity, size, weight, tracking, line_height)
    style = make_style((font, weight, tracking, tabular, ligatures, align, line_height, italic))
    if type(content) is not str:
        box = NO_LIMIT if max_width is None else max_width, NO_LIMIT
        _, _, _, _, parts, boxes, runs = set_rich(run, content, size, style, box, ANY_LINES, True)
        add_rich(run, identity, x, y, color if gradient is None else gradient, opacity, (parts, boxes, runs))
        return
    label, width = _lines(run, content, style)
    if max_width is not None and width * size > max_width:
        size = max_width / width if max_width > 0 else 0.0
    add_shape(
        run, identity, TEXT, (x, y, size, 1.0, 0.0, 0.0), color, gradient, opacity, resource=run.recorder.keep(label)
    )


@builtin("text::layout", constant=True)
@memoised({**dict.fromkeys(("width", "height", "ascent", "descent"), float), "glyphs": [{**_LETTER, "color": RGBA}]})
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
    italic: Italic = False,
    color: Annotated[Color | None, "The colour of letters that no span colours: black or white if left out."] = None,
) -> Record:
    """Set text as `draw::text` would at (0, 0), and give its letters, to animate one by one with their kerning.

    The result is `{width, height, ascent, descent, glyphs}`. Each of `glyphs` is `{text, x, y, width, word, line,
    path, color}`, in reading order: a letter with its accents, a ligature, an emoji, a formula or a space. `x` and `y`
    are the left end of its baseline, and the origin of its `path`. `word` and `line` count from 0.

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
    style = TextStyle(font, weight, in_ems(tracking, size), tabular, ligatures, align, line_height, italic)
    labels, color = labels_of(run, style), color or run.foreground
    colors: tuple[Color, ...]
    if isinstance(content, str):
        sources, colors, length = labels.plain(content), (color,), len(content)
    else:
        pieces = resolve(run, content, size, style)
        sources, colors = tuple(each.source for each in pieces), tuple(each.color or color for each in pieces)
        length = sum(len(source.text) for source in sources)
    run.budget.charge_array(length)
    run.budget.charge(length * STEPS_PER_OUTLINE)
    return labels.layout(sources, colors, size, None if width is None else in_ems(width, size))


@builtin("path::text", constant=True)
@memoised()
def outline(
    run: Run,
    string: Annotated[str, "What to write. A line break starts a new line."],
    size: OutlineSize = SIZE,
    font: Font = "monospace",
    weight: Weight = WEIGHT,
    align: Align = "left",
    tracking: Tracking = 0.0,
    tabular: Tabular = False,
    ligatures: Ligatures = None,
    line_height: LineHeight = None,
    italic: Italic = False,
) -> Path:
    """The outline of what `draw::text` would draw at (0, 0), to stroke, trim or morph.

    Example:
        transform::translate(100, 300)
        draw::path(path::text("Ink", 200, font: "sans-serif"), stroke: true, trim_end: min($TIME_SEC / 2, 1))
    """
    run.budget.charge(len(string) * STEPS_PER_OUTLINE)
    style = TextStyle(font, weight, in_ems(tracking, size), tabular, ligatures, align, line_height, italic)
    return labels_of(run, style).outline(string, size)


def width_in_ems(run: Run, string: str, style: TextStyle) -> float:
    return _lines(run, string, style)[1]


def _origin(run: Run, align: str) -> float:
    return run.width if align == "right" else run.width / 2 if align == "center" else 0.0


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
        return weight, in_ems(tracking, size), line_height
    animated = run.animator.number
    weight = animated(identity + 2, weight)
    tracking = in_ems(animated(identity + 3, tracking), animated(identity + 5, size))
    return weight, tracking, None if line_height is None else run.animator.size(identity + 4, line_height)


def _steps_to_shape(string: str) -> int:
    return len(string) if string.isascii() else STEPS_TO_ITEMISE + len(string)


@memoised()
def _lines(run: Run, string: str, style: TextStyle) -> tuple[GlyphRun, float]:
    """Return the string's glyphs, and its width in ems."""
    run.budget.charge(_steps_to_shape(string))
    label = labels_of(run, style)[string]
    return label, label.width


@memoised()
def _line(run: Run, string: str, style: TextStyle) -> tuple[GlyphRun, float, float, float]:
    """Return the string's glyphs on one line, its width and cap height in ems, and its anchor."""
    run.budget.charge(_steps_to_shape(string))
    labels = labels_of(run, style)
    label = labels[string]
    if label.lines > 1:
        label = labels[" ".join(string.splitlines())]
    return label, label.width, labels.metrics.cap_height, labels.anchor


@memoised()
def _paragraph(run: Run, string: str, width: float, style: TextStyle) -> tuple[GlyphRun, float, float, float, float]:
    """Return the wrapped string's glyphs, its width, height and first baseline in ems, and its anchor."""
    run.budget.charge(STEPS_PER_PARAGRAPH + _steps_to_shape(string))
    labels = labels_of(run, style)
    label = labels.wrapped(string, width)
    # As in CSS, half of the space between lines lies above the first.
    baseline = (labels.line_height + labels.metrics.ascent - labels.metrics.descent) / 2
    return label, label.width, label.lines * labels.line_height, baseline, labels.anchor
