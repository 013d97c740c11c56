"""Splits source code into coloured spans, with Pygments' lexers and styles."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from kinescript.base.diagnostics import Fault, did_you_mean
from kinescript.base.replay import replayable

if TYPE_CHECKING:
    from pygments.lexer import Lexer
    from pygments.style import Style


class Look(NamedTuple):
    color: str
    """The colour, in CSS."""
    is_bold: bool


@replayable("a listing")
def highlight(source: str, language: str, theme: str) -> tuple[Look, list[tuple[str, Look]]]:
    """Return the look of plain text, and the spans that make up the source, with a line break at its end."""
    from pygments.token import Error, Text

    style = _style(theme)
    is_light = int(style.background_color[1:2] or "f", 16) >= 8
    plain = Look(f"#{style.style_for_token(Text)['color'] or ('000' if is_light else 'fff')}", False)
    looks = {kind: Look(f"#{own['color']}", own["bold"]) if own["color"] else plain for kind, own in style}
    looks[Error] = plain  # Code on a slide is often a fragment, or half typed.
    spans = []
    for kind, text in _lexer(language, "<?" in source).get_tokens(source):
        spans.append((text, next(looks[each] for each in reversed(kind.split()) if each in looks)))
    return plain, spans


@lru_cache(maxsize=64)
def _lexer(language: str, has_php_tag: bool) -> "Lexer":
    from pygments import lexers
    from pygments.util import ClassNotFound

    options = {"stripnl": False, "startinline": not has_php_tag}
    try:
        return lexers.get_lexer_by_name(language, **options)
    except ClassNotFound:
        pass
    try:
        return lexers.get_lexer_for_filename(language if "." in language else f"a.{language}", None, **options)
    except ClassNotFound:
        names = (name for _, aliases, _, _ in lexers.get_all_lexers() for name in aliases)
        hint = did_you_mean(language.lower(), names) or 'give its name or its extension, or "text" for no colours'
        raise Fault(f'there is no language "{language[:40]}"', hint, "language") from None


@lru_cache(maxsize=64)
def _style(theme: str) -> "type[Style]":
    from pygments import styles

    # Pygments would import any other name as a module.
    if theme in styles.STYLE_MAP or theme in (names := sorted(styles.get_all_styles())):
        return styles.get_style_by_name(theme)
    hint = did_you_mean(theme, names) or f"the themes are {', '.join(names)}"
    raise Fault(f'there is no theme "{theme[:40]}"', hint, "theme")
