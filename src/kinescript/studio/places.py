"""Describes places in a script, and the numbers there that a drag may rewrite, as the page reads them."""

import math
import re

from kinescript.base.diagnostics import Span
from kinescript.runtime.film.schedule import Beat
from kinescript.studio.channel import Message

NUMBER = re.compile(r"(?<![\w.])-?(?:\d+(?:_\d+)*(?:\.\d+)?|\.\d+)(?![\w.])")
PLAIN_CALL = re.compile(r"[\w:]+\((?:[\w#:.,\s]|\([\d.]*\))*\)")
"""A call with no operator in its arguments, such as `spring(0.7)`."""


def place(span: Span) -> Message:
    return {"file": span.source.name, "from": span.start, "to": span.end, "line": span.source.position(span.start)[0]}


def literal(span: Span) -> Message | None:
    """Returns the number that a span holds, or None if it holds any other expression."""
    return place(span) | {"value": float(span.text), "before": "", "after": ""} if NUMBER.fullmatch(span.text) else None


def omitted(span: Span, offset: int, value: float, before: str = "", after: str = "") -> Message:
    """Returns a number that the script leaves to its default. A drag writes it at `offset`, between the two texts."""
    return place(span._replace(start=offset, end=offset)) | {"value": value, "before": before, "after": after}


def numbers_in(span: Span) -> list[Span]:
    return [Span(span.source, *found.span()) for found in NUMBER.finditer(span.source.text, span.start, span.end)]


def length_literal(beat: Beat) -> Message | None:
    """Returns the number that states a beat's length: alone, as in `wait(2)`, or in a curve, as in `spring(2)`."""
    span, length = beat.duration_span, beat.end - beat.start
    if span is None:
        if bare := re.match(r"play(?=\s*\{)", beat.span.text):
            return omitted(beat.span, beat.span.start + bare.end(), length, "(", ")")
        return omitted(beat.span, beat.span.end - 1, length) if beat.span.text in ("wait()", "pause()") else None
    if not PLAIN_CALL.fullmatch(span.text):
        return literal(span)
    stating = [each for each in numbers_in(span) if math.isclose(float(each.text), length, abs_tol=1e-6)]
    return literal(stating[-1]) if stating else None
