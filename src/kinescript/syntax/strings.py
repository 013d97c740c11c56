"""The values of string literals, and the way back from a value's characters to the source."""

from kinescript.base.diagnostics import ScriptError, Span
from kinescript.syntax.lexer import ESCAPE, LONG_RAW_QUOTE, QUOTE, TEXT, Token, tokenize

ESCAPES = {'\\"': '"', "\\\\": "\\", "\\n": "\n", "\\t": "\t"}


def value_of(token: Token, opener: Token, span: Span) -> str:
    """Return what a TEXT or ESCAPE token adds to the string that `opener` began."""
    if token.kind == TEXT:
        return "".join(token.text[part.start : part.stop] for part in _kept(token.text, opener))
    if token.text in ESCAPES:
        return ESCAPES[token.text]
    if not token.text.startswith("\\u{"):
        hint = 'the escapes are `\\"`, `\\\\`, `\\n`, `\\t`, `\\u{1F600}` and `\\(expression)`; `r"…"` has none'
        raise ScriptError(span, f"unknown escape `{token.text.strip()}`", hint)
    code = int(token.text[3:-1][:8] or "d800", 16)
    if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF or len(token.text) > 12:
        raise ScriptError(span, "there is no such Unicode character")
    return chr(code)


def inside_literal(literal: Span, start: int, end: int) -> Span:
    """Map characters `start` to `end` of a string's value to their span in the source, up to any interpolation."""
    opener, *tokens = tokenize(literal.text)
    offsets: list[int] = []
    for token in tokens if opener.kind == QUOTE else ():
        if token.kind == TEXT:
            offsets += (token.start + offset for part in _kept(token.text, opener) for offset in part)
        elif token.kind in (ESCAPE, QUOTE):
            offsets.append(token.start)
        if token.kind not in (TEXT, ESCAPE):
            break
    if start >= len(offsets):
        return literal
    last = min(max(end, start + 1), len(offsets) - 1)
    # The indent that follows a range is no part of it, but the rest of an escape is.
    stop = offsets[last - 1] + 1 if opener.text == LONG_RAW_QUOTE and last > start else offsets[last]
    return Span(literal.source, literal.start + offsets[start], literal.start + stop)


def _kept(text: str, opener: Token) -> list[range]:
    """Return the parts of a TEXT token that count. A long raw string loses its indent and its outer line breaks."""
    if opener.text != LONG_RAW_QUOTE or "\n" not in text:
        return [range(len(text))]
    first, *lines = text.split("\n")
    if not lines[-1].strip():
        lines.pop()
    # Text on the opening line has no indent, so none is common, and the body of a function there keeps its own.
    indent = min((len(line) - len(line.lstrip(" \t")) for line in (first, *lines) if line.strip()), default=0)
    parts, start = [range(indent, len(first) + 1)] if first.strip() else [], len(first) + 1
    for line in lines:
        parts.append(range(start + min(indent, len(line)), start + len(line) + 1))
        start += len(line) + 1
    return [*parts[:-1], parts[-1][:-1]] if parts else []
