"""Turns exceptions into what the page shows."""

from pathlib import Path

from kinescript.base.diagnostics import Fault, ScriptError, ScriptWarning
from kinescript.studio.channel import Message
from kinescript.studio.places import place

USER_ERRORS = (ScriptError, Fault, OSError, ValueError, TypeError)
"""A bad script, file or param raises one of these."""


def unlocated(message: str, hint: str | None = None) -> Message:
    """Returns a problem that has no place in the script."""
    return {"message": message, "hint": hint, "elsewhere": None, "span": None, "place": None, "frame": None}


def as_warning(warning: ScriptWarning, text: str | None) -> str:
    """Words a warning with its line, if it is in `text`, or else with its file too."""
    span = warning.span
    if span and span.source.text == text:
        return f"line {span.source.position(span.start)[0]}: {warning.message}"
    return f"in {warning}" if span else warning.message


def as_problem(error: Exception, text: str | None) -> Message:
    """Locates an error in `text`. An error in an imported file is placed at the call that led there."""
    if not isinstance(error, ScriptError):
        return unlocated(in_one_line(error), error.hint if isinstance(error, Fault) else None)
    spans = (error.span, *(call.span for call in error.stack))
    here = next((span for span in spans if span.source.text == text), None)
    return unlocated(error.message, error.hint) | {
        "elsewhere": None if here is error.span else str(error.span),
        "span": here and (here.start, here.end),
        "place": place(error.span),
        "frame": error.frame,
    }


def in_one_line(error: Exception) -> str:
    if isinstance(error, ScriptError):
        return f"{error.message} ({Path(error.file).name}, line {error.line})"
    if isinstance(error, OSError) and error.strerror:
        reason = error.strerror.lower()
        return f"cannot use {Path(error.filename).name}: {reason}" if error.filename else reason
    return str(error)
