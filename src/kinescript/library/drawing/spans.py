"""Text.

Rich text is an array of strings, spans and formulas. This module flattens it, and draws it as one TEXT for each piece.
"""

from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple

from kinescript.base.diagnostics import Fault
from kinescript.library.drawing import formulas
from kinescript.library.drawing.names import begin_parts, end_parts
from kinescript.library.drawing.shape_commands import add_shape
from kinescript.library.drawing.text_styles import MAX_OUTLINE_SIZE, font_names, in_ems, labels_of
from kinescript.library.registry import RGBA, STOPS_AT_ZERO, Range, builtin, memoised
from kinescript.media.text.style import TextStyle
from kinescript.runtime.identity import scope_of
from kinescript.runtime.run import Run
from kinescript.runtime.values.model import BLACK, Array, Color, Drawable, Gradient, Paint, Value, a_kind, is_array
from kinescript.scene.commands import RECT, TEXT
from kinescript.scene.parts import Part
from kinescript.scene.resources import GlyphRun

if TYPE_CHECKING:
    from kinescript.media.text.spans import Source

STEPS_PER_PIECE = 20
STEPS_TO_SHRINK = 10
"""A character costs this many steps when its paragraph is shrunk to fit, since it is laid out so many times."""
MAX_NESTING = 32
SMALLEST_SCALE, LARGEST_SCALE = 1e-4, 1e4


class Piece(NamedTuple):
    """A string or a formula, and what the spans around it have set. None leaves a setting to the text."""

    content: str | Drawable
    color: Color | None = None
    weight: float | None = None
    italic: bool | None = None
    size: float | None = None
    font: str | tuple[str, ...] | None = None
    underline: bool | None = None
    highlight: Color | None = None


@dataclass(frozen=True, slots=True)
class TextSpan:
    kind_name: ClassVar[str] = "span"

    pieces: tuple[Piece, ...]


RichText = str | Array | TextSpan
NO_LIMIT = -1.0
"""This stands for a width or height that text need not fit."""
ANY_LINES, ONE_LINE = 0, -1
"""These stand for a `max_lines`. ONE_LINE also turns line breaks into spaces."""

Runs = list[tuple[GlyphRun, int, float, bool, Color]]
"""Each run's glyphs, key and size, whether it has the text's own paint, and else its colour."""
Boxes = list[tuple[float, float, float, float, float, int, bool, Color]]
"""Each highlight's or underline's geometry and key, and its paint as for a run."""


@builtin("span", constant=True)
@memoised()
def span(
    run: Run,
    content: Annotated[Value, "A string, a formula, another span, or an array of those."],
    color: Annotated[Color | None, "Its colour."] = None,
    weight: Annotated[float | None, "From 100, thin, through 400, regular, to 900, black."] = None,
    italic: Annotated[bool | None, "Whether to use the font's italic."] = None,
    size: Annotated[
        float | None, "The height of an em, in pixels.", STOPS_AT_ZERO, Range(most=MAX_OUTLINE_SIZE)
    ] = None,
    font: Annotated[str | Array | None, "A family, the path of a font file, or an array of those."] = None,
    underline: Annotated[bool | None, "Whether to underline it, in its own colour."] = None,
    highlight: Annotated[Color | None, "The colour of a box behind it."] = None,
) -> TextSpan:
    """A stretch of text in a style of its own, for `text`, `multiline`, `draw::text` and `text::layout`.

    What it leaves out is as in the span or the text around it.

    Example:
        draw centered(text(["Make it ", span("bold", weight: 800, color: "tomato"), "."], size: 64))
    """
    names = font if font is None or isinstance(font, str) else font_names(font)
    outer = color, weight, italic, size, names, underline, highlight

    def styled(piece: Piece) -> Piece:
        settings: list[Any] = [given if own is None else own for own, given in zip(piece[1:], outer, strict=True)]
        return Piece(piece.content, *settings)

    return TextSpan(tuple(map(styled, pieces_of(run, content))))


def pieces_of(run: Run, content: Value, depth: int = 0) -> list[Piece]:
    run.budget.charge(STEPS_PER_PIECE * len(content.pieces) if type(content) is TextSpan else STEPS_PER_PIECE)
    if type(content) is TextSpan:
        return list(content.pieces)
    if type(content) is str or (type(content) is tuple and content[0] is formulas.formula):
        return [Piece(content)]
    if not is_array(content):
        hint = 'write it into a string: "\\(value)"' if type(content) in (int, float, bool) else ""
        raise Fault(f"text is made of strings, spans and formulas, not {a_kind(content)}", hint)
    if depth == MAX_NESTING:
        raise Fault(f"the arrays of a text may be nested {MAX_NESTING} deep")
    return [piece for item in content for piece in pieces_of(run, item, depth + 1)]


class Resolved(NamedTuple):
    """A piece with all of its settings."""

    source: "Source"
    color: Color | None
    highlight: Color | None
    own_colors: list[tuple[GlyphRun, int, bool, Color]]
    """A formula's runs of one colour."""


def resolve(run: Run, content: RichText, size: float, style: TextStyle) -> list[Resolved]:
    from kinescript.media.text.spans import Source

    resolved, pieces = [], pieces_of(run, content)
    groups = (number for number, (_, group) in enumerate(groupby(pieces, lambda each: each.highlight)) for _ in group)
    for piece, group in zip(pieces, groups, strict=True):
        text, own_size, color = piece.content, piece.size, piece.color
        own_colors: list[tuple[GlyphRun, int, bool, Color]] = []
        if isinstance(text, str):
            shown: Any = text
            run.budget.charge(len(text))
        else:
            shown, given_size, given_color, own_colors = formulas.within_text(run, text)
            own_size, color = own_size if given_size is None else given_size, given_color or color
        scale = 1.0 if own_size is None else min(max(in_ems(own_size, size), SMALLEST_SCALE), LARGEST_SCALE)
        own = style._replace(
            font=style.font if piece.font is None else piece.font,
            weight=style.weight if piece.weight is None else piece.weight,
            italic=style.italic if piece.italic is None else piece.italic,
            tracking=style.tracking / scale,
        )
        highlight = None if piece.highlight is None else group
        source = Source(shown, labels_of(run, own).shapers, scale, highlight, bool(piece.underline))
        resolved.append(Resolved(source, color, piece.highlight, own_colors))
    return resolved


@memoised((float, float, float, float, Part, [(*[float] * 5, int, bool, RGBA)], [(GlyphRun, int, float, bool, RGBA)]))
def set_rich(
    run: Run, content: RichText, size: float, style: TextStyle, box: tuple[float, float], max_lines: int, shrink: bool
) -> tuple[float, float, float, float, Part, Boxes, Runs]:
    """Lay text out in a box, whose sides may be `NO_LIMIT`. Lengths are in pixels.

    Return its width, height, first baseline and cap height, and what `add_rich` draws. With no limit to its height,
    text that shrinks keeps its lines.
    """
    size = min(size, 1e100)
    pieces, labels = resolve(run, content, size, style), labels_of(run, style)
    sources = tuple(piece.source.on_one_line() if max_lines == ONE_LINE else piece.source for piece in pieces)
    width, height = (None if side == NO_LIMIT else in_ems(side, size) for side in box)
    limit, factor = max_lines if max_lines > 0 else None, 1.0
    if shrink and width is not None and height is not None:
        run.budget.charge(STEPS_TO_SHRINK * sum(len(source.text) for source in sources))
        factor = labels.shrink_factor(sources, width, height, limit)
        label = labels.rich(sources, width / factor, limit)
    elif shrink and width is not None:
        label = labels.rich(sources, None, None)
        factor = min(width / label.block.width, 1.0) if label.block.width > 0 else 1.0
    else:
        label = labels.rich(sources, width, 1 if max_lines == ONE_LINE else limit)
    size *= factor

    boxes: Boxes = []
    for order, (_, number, is_highlight, (x, y, wide, tall, radius)) in enumerate(label.boxes):
        color = pieces[number].highlight if is_highlight else pieces[number].color
        geometry = x * size, y * size, wide * size, tall * size, radius * size
        boxes.append((*geometry, scope_of(-1 - order), color is None, color or BLACK))
    runs: Runs = []
    for number, glyphs in label.runs.items():
        source, color, _, own_colors = pieces[number]
        key, stop = scope_of(number + 1), 0
        for own, own_key, is_plain, own_color in own_colors or [(glyphs, 0, True, BLACK)]:
            start, stop = stop, stop + len(own.glyphs)
            part = glyphs if len(own_colors) < 2 else GlyphRun(glyphs.glyphs[start:stop], glyphs.source)
            paint = color if is_plain else own_color
            runs.append((part, key ^ own_key, size * source.scale, paint is None, paint or BLACK))
        if len(own_colors) > 1 and (ellipsis := glyphs.glyphs[stop:]):
            runs.append(
                (GlyphRun(ellipsis, glyphs.source), scope_of(key), size * source.scale, not color, color or BLACK)
            )
    block = label.block
    cap_height = labels.metrics.cap_height * max((source.scale for source in sources), default=1.0)
    return block.width * size, block.height * size, block.top * size, cap_height * size, label.parts, boxes, runs


def add_rich(
    run: Run, identity: int, x: float, y: float, paint: Paint | None, opacity: float, drawn: tuple[Part, Boxes, Runs]
) -> None:
    """Draw what `set_rich` gave, with its origin at (x, y)."""
    parts, boxes, runs = drawn
    # A gradient is given in the coordinates of the call, so those must not move.
    left, top = (x, y) if type(paint) is Gradient else (0.0, 0.0)
    begin_parts(run, identity, parts, x - left, y - top)
    for box_x, box_y, width, height, radius, key, is_plain, color in boxes:
        fields = (left + box_x, top + box_y, width, height, radius, 0.0)
        add_shape(run, identity ^ key, RECT, fields, paint if is_plain else color, None, opacity)
    for glyphs, key, size, is_plain, color in runs:
        fields, resource = (left, top, size, 1.0, 0.0, 0.0), run.recorder.keep(glyphs)
        add_shape(run, identity ^ key, TEXT, fields, paint if is_plain else color, None, opacity, resource=resource)
    end_parts(run)
