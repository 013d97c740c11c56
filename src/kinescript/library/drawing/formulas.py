"""Formulas."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

from kinescript.base.diagnostics import Fault
from kinescript.library.drawing.names import begin_parts, end_parts
from kinescript.library.drawing.shape_commands import add_shape
from kinescript.library.drawing.text_styles import MAX_OUTLINE_SIZE, ColorOrDynamic, labels_of, measured
from kinescript.library.registry import RGBA, STOPS_AT_ZERO, Range, Role, builtin, memoised
from kinescript.media.text.style import TextStyle
from kinescript.paths.path import Path
from kinescript.runtime.identity import hash_text, scope_of
from kinescript.runtime.run import Run
from kinescript.runtime.values.conversions import to_color
from kinescript.runtime.values.css import parse_color
from kinescript.runtime.values.model import BLACK, Array, Color, Drawable, Identity, Record, Size
from kinescript.scene.commands import TEXT
from kinescript.scene.parts import Part
from kinescript.scene.resources import GlyphRun

if TYPE_CHECKING:
    from kinescript.media.formulas.formula import Formula
    from kinescript.media.formulas.setting import OwnText
    from kinescript.media.text.block import Label

SIZE = 48.0
STEPS_PER_FORMULA, STEPS_PER_CHARACTER = 1000, 10
"""Steps may not depend on what is cached, so a formula always pays a share of what it costs to typeset."""
STEPS_PER_OUTLINE = 25

Tex = Annotated[str, 'LaTeX, as it would stand between `\\[` and `\\]`. Write it as a raw string: `r"…"`.']
_INLINE = "Whether to use the compact style of a formula in a line of text, as between `$` and `$`."
Inline = Annotated[bool, _INLINE]
TextFont = Annotated[str | Array | None, "The font of what `\\text` holds, in place of the formula's own."]


@builtin("formula", role=Role.DRAWABLE)
def formula(
    run: Run,
    identity: Identity,
    tex: Tex,
    size: Annotated[float | None, "Pixels to the em: 48, or the size of a text that it is in.", STOPS_AT_ZERO] = None,
    color: ColorOrDynamic = None,
    colors: Annotated[Record | None, "Colours for parts, each named by its LaTeX or by a name from `\\class`."] = None,
    inline: Annotated[bool | None, f"{_INLINE} If left out, it is true only inside a text."] = None,
    font: TextFont = None,
) -> Size | None:
    """Mathematics or chemistry, typeset from LaTeX, at the top left of the bounds.

    It measures as TeX's box, and has a baseline for `row(align: "baseline")`.

    Example:
        draw centered(formula(r"x = \\frac{-b \\pm \\sqrt{b^2 - 4ac}}{2a}", colors: {b: "tomato", "4ac": "teal"}))
    """
    size, inline = SIZE if size is None else size, False if inline is None else inline
    if run.measuring:
        width, height, depth = _extent(run, tex, inline, font)
        run.descent = measured(size, 0.0, depth)[1]
        return measured(size, width, height + depth)
    height, parts, runs = _runs(run, tex, inline, font, colors)
    begin_parts(run, identity, parts, 0.0, measured(size, 0.0, height)[1])
    fields = (0.0, 0.0, size, 1.0, 0.0, 0.0)
    paint = color or run.dynamic.get("__textColor")
    for glyphs, key, is_plain, own_color in runs:
        own_paint = paint if is_plain else own_color
        add_shape(run, identity ^ key, TEXT, fields, own_paint, None, 1.0, resource=run.recorder.keep(glyphs))
    end_parts(run)
    return None


@builtin("path::formula", constant=True)
@memoised()
def outline(
    run: Run,
    tex: Tex,
    size: Annotated[float, "The height of an em.", STOPS_AT_ZERO, Range(most=MAX_OUTLINE_SIZE)] = SIZE,
    inline: Inline = False,
    font: TextFont = None,
) -> Path:
    """The outline of a formula, with the left end of its baseline at (0, 0), to stroke, trim or morph.

    Example:
        draw::path(path::formula(r"e^{i\\pi} = -1", 120), x: 60, y: 240, stroke: true, trim_end: min($TIME_SEC / 2, 1))
    """
    result = typeset(run, tex, inline, font)
    run.budget.charge(len(result.glyphs) * STEPS_PER_OUTLINE)
    return result.outline(size)


def typeset(run: Run, tex: str, inline: bool = False, font: str | Array | None = None) -> "Formula":
    """Return a formula, and charge for it. A mistake is placed in the argument `tex`."""
    from kinescript.media.formulas.formula import typeset_formula

    def shape(own: "OwnText") -> "Label":
        style = TextStyle(font or "sans-serif", 700.0 if own.is_bold else 400.0, 0.0, False, None, "left", None)
        label: Label = labels_of(run, style)[own.text]
        return label

    run.budget.charge(STEPS_PER_FORMULA + STEPS_PER_CHARACTER * len(tex))
    try:
        result = typeset_formula(tex, inline, font is not None, shape)
    except Fault as fault:
        fault.argument = fault.argument or "tex"
        raise
    run.budget.charge(len(result.glyphs))
    return result


def within_text(
    run: Run, drawable: Drawable
) -> tuple["Formula", float | None, Color | None, list[tuple[GlyphRun, int, bool, Color]]]:
    """Return the formula that a call of `formula` made, with any size and colour that it was given, and its runs."""
    _, _, tex, *given = drawable[1]
    size, color, colors, inline, font = (given + [None] * 5)[:5]  # Each default is None.
    try:
        runs = _runs(run, tex, inline is not False, font, colors)[2]
    except Fault:
        run.draw(drawable)  # This meets the same mistake, and places it in the call of `formula`.
        raise
    return typeset(run, tex, inline is not False, font), size, color if type(color) is Color else None, runs


@memoised()
def _extent(run: Run, tex: str, inline: bool, font: str | Array | None) -> tuple[float, float, float]:
    result = typeset(run, tex, inline, font)
    return result.width, result.height, result.depth


@memoised((float, Part, [(GlyphRun, int, bool, RGBA)]))
def _runs(
    run: Run, tex: str, inline: bool, font: str | Array | None, colors: Record | None
) -> tuple[float, Part, list[tuple[GlyphRun, int, bool, Color]]]:
    """Return a formula's height, its parts, and each run's glyphs, key, whether it is plain, and else its colour."""
    result, colors = typeset(run, tex, inline, font), colors or {}
    run.budget.charge(sum(STEPS_PER_FORMULA // 4 + STEPS_PER_CHARACTER * len(part) for part in colors))
    try:
        chosen = {part: to_color(color, "each of `colors`") for part, color in colors.items()}
        runs = result.runs(tuple(colors))
    except Fault as fault:
        raise Fault(fault.message, fault.hint, "colors") from None
    seen, painted = Counter[str](), []
    for glyphs, part, css in runs:
        name = part or css or ""
        seen[name] += 1
        color = chosen[part] if part else _tex_color(tex, css) if css else BLACK
        painted.append((glyphs, scope_of(hash_text(name) ^ seen[name]), not name, color))
    return result.height, result.parts, painted


def _tex_color(tex: str, css: str) -> Color:
    try:
        return parse_color(css)
    except Fault as fault:
        at = tex.find(css)
        raise Fault(fault.message, fault.hint, "tex", (at, at + len(css)) if at >= 0 else None) from None
