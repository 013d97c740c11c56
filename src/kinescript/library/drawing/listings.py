"""Listings of code."""

from functools import lru_cache
from itertools import compress
from typing import TYPE_CHECKING, Annotated
from weakref import WeakKeyDictionary

from kinescript.base.diagnostics import Fault
from kinescript.base.memo import Memo
from kinescript.library.drawing.names import begin_parts, end_parts
from kinescript.library.drawing.shape_commands import add_shape
from kinescript.library.drawing.text_styles import Font, labels_of, measured
from kinescript.library.registry import RGBA, STOPS_AT_ZERO, Range, Role, builtin, memoised
from kinescript.media.text.style import TextStyle
from kinescript.runtime.host import Host
from kinescript.runtime.identity import scope_of
from kinescript.runtime.run import Run
from kinescript.runtime.values.conversions import to_int
from kinescript.runtime.values.css import parse_color
from kinescript.runtime.values.model import Array, Color, Identity, Size
from kinescript.scene.commands import TEXT
from kinescript.scene.parts import Part
from kinescript.scene.resources import GlyphRun

if TYPE_CHECKING:
    from kinescript.media.listings.listing import Listing
    from kinescript.media.text.block import Label

LIGHT_THEME, DARK_THEME = "xcode", "github-dark"
NUMBER_OPACITY = 0.45
STEPS_PER_LISTING, STEPS_PER_CHARACTER = 100, 8
CAP_HEIGHT = 0.73
"""Capitals of about this many ems are centred in their line."""

_Options = tuple[str, str, str, bool, int, int]
"""The source, language, theme, whether there are numbers, the first line's number, and the size of a tab."""
_Token = tuple[GlyphRun, float, int, int, Color, float, bool]
"""A token's glyphs, x, line, key, colour and opacity, and whether it is dimmed."""

_listings: "WeakKeyDictionary[Host, Memo[Listing]]" = WeakKeyDictionary()


@builtin("code", role=Role.DRAWABLE)
def code(
    run: Run,
    identity: Identity,
    source: Annotated[str, "The code. `read` gives a file's."],
    language: Annotated[str, 'Any that Pygments knows, by its name or its extension: "python", "rs".'] = "text",
    size: Annotated[float, "The height of an em, in pixels.", STOPS_AT_ZERO] = 28.0,
    theme: Annotated[str | None, "One of Pygments' styles. If left out, one that suits the background."] = None,
    focus: Annotated[
        Array | None, "Lines, by number, and pieces of the source. If there are any, the rest is dimmed."
    ] = None,
    numbers: Annotated[bool, "Whether to number the lines."] = False,
    first_line: Annotated[int, "The number of the first line, for `numbers` and `focus`."] = 1,
    dim: Annotated[float, "The opacity of what is out of focus."] = 0.25,
    tab_size: Annotated[int, "The spaces from one tab stop to the next.", Range(least=1, most=32)] = 4,
    line_height: Annotated[float, "From baseline to baseline, in sizes.", STOPS_AT_ZERO, Range(most=100)] = 1.5,
    font: Font = "monospace",
) -> Size | None:
    """Source code with its syntax coloured, from the top left of the bounds.

    It measures as its widest line by its number of lines times the line height.

    Example:
        draw centered(code("def square(x):\\n    return x * x", "python", numbers: true, focus: [2]))
    """
    if theme is None:
        paint = run.dynamic.get("__textColor", run.foreground)
        red, green, blue, _ = paint if type(paint) is Color else run.foreground
        theme = DARK_THEME if red + green + blue > 1.5 else LIGHT_THEME
    width, lines, parts, tokens = _laid_out(run, (source, language, theme, numbers, first_line, tab_size), font, focus)
    if run.animator.watching:
        line_height = run.animator.size(identity + 4, line_height)
    baseline = (line_height + CAP_HEIGHT) / 2
    if run.measuring:
        run.descent = measured(size, 0.0, lines * line_height - baseline)[1]
        return measured(size, width, lines * line_height)
    size = min(size, 1e100)
    begin_parts(run, identity, parts)
    for glyphs, x, line, key, color, opacity, is_dimmed in tokens:
        fields = (x * size, (baseline + line * line_height) * size, size, 1.0, 0.0, 0.0)
        opacity = opacity * dim if is_dimmed else opacity
        add_shape(run, identity ^ key, TEXT, fields, color, None, opacity, resource=run.recorder.keep(glyphs))
    end_parts(run)
    return None


@memoised((float, int, Part, [(GlyphRun, float, int, int, RGBA, float, bool)]))
def _laid_out(
    run: Run, options: _Options, font: str | Array, focus: Array | None
) -> tuple[float, int, Part, list[_Token]]:
    listing = _listing(run, options, font)
    try:
        wanted = tuple(item if isinstance(item, str) else to_int(item, "a line in `focus`") for item in focus or ())
    except Fault as fault:
        raise Fault(fault.message, fault.hint, "focus") from None
    run.budget.charge(sum(1 + len(listing.source) // 32 * isinstance(item, str) for item in wanted))
    return listing.width, listing.lines, listing.parts, _tokens(listing, wanted)


def _listing(run: Run, options: _Options, font: str | Array) -> "Listing":
    from kinescript.media.listings.listing import lay_out

    def shape(text: str, is_bold: bool) -> "Label":
        label: Label = (bold if is_bold else regular)[text]
        return label

    run.budget.charge(STEPS_PER_LISTING + STEPS_PER_CHARACTER * len(options[0]))
    regular, bold = (labels_of(run, TextStyle(font, weight, 0.0, False, False, "left", None)) for weight in (400, 700))
    cache = _listings.get(run.host) or _listings.setdefault(run.host, Memo(budget=32 << 20))
    key = options, font if isinstance(font, str) else tuple(font)
    return cache.get(key) or cache.put(key, lay_out(*options, shape), 1000 + 200 * len(options[0]))


@lru_cache(maxsize=32)
def _tokens(listing: "Listing", focus: tuple[str | int, ...]) -> list[_Token]:
    """A token's key is its place, so a change of focus fades it. A line's number is in focus if any of the line is."""
    lines = {item - listing.first_line for item in focus if isinstance(item, int)}
    inside = listing.within([place for item in focus if isinstance(item, str) for place in listing.find(item)])
    touched = {token.line for token in compress(listing.tokens, inside)}
    tokens: list[_Token] = []
    for (_, label, look, x, line, start), is_inside in zip(listing.tokens, inside, strict=True):
        is_focused = not focus or is_inside or line in lines or (start < 0 and line in touched)
        key, opacity = scope_of(line << 32 | round(x * 100)), NUMBER_OPACITY if start < 0 else 1.0
        tokens.append((label, x, line, key, parse_color(look.color), opacity, not is_focused))
    return tokens
