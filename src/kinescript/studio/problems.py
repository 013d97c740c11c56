"""Errors as the page shows them."""

from pathlib import Path

from kinescript.diagnostics import Fault, ScriptError
from kinescript.studio.channel import Message


def unplaced(message: str, hint: str | None = None) -> Message:
    return {"message": message, "hint": hint, "elsewhere": None, "span": None, "frame": None}


def as_problem(error: Exception, text: str | None) -> Message:
    """An error with its place in `text`. One in an imported file is placed at the call that led there."""
    if not isinstance(error, ScriptError):
        return unplaced(str(error), error.hint if isinstance(error, Fault) else None)
    spans = (error.span, *(call.span for call in error.stack))
    here = next((span for span in spans if span.source.text == text), None)
    return unplaced(error.message, error.hint) | {
        "elsewhere": None if here is error.span else str(error.span),
        "span": here and (here.start, here.end),
        "frame": error.frame,
    }


def in_one_line(error: Exception) -> str:
    if isinstance(error, ScriptError):
        return f"{error.message} ({Path(error.file).name}, line {error.line})"
    return str(error)
