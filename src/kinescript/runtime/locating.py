"""Turns an exception from running script code into a ScriptError, by reading its traceback."""

from types import TracebackType

from kinescript.base.diagnostics import Call, Fault, ScriptError, Span
from kinescript.runtime.program import FUNCTION_NAMES, SITES, Site
from kinescript.runtime.run import Run
from kinescript.syntax.expressions import inside_literal

DRAWS = (Run.draw.__code__, Run.measure.__code__)


def located(error: Exception, fallback: Span, frame: int | None) -> ScriptError:
    if isinstance(error, ScriptError):
        return error
    site, stack = _trace(error.__traceback__)
    fault = error if isinstance(error, Fault) else _explained(error, site)
    span = fault.span or site.span or fallback
    if fault.argument in site.arguments:
        span = site.arguments[fault.argument]
        if fault.inside:
            span = inside_literal(span, *fault.inside)
    result = ScriptError(span, fault.message, fault.hint or None, stack[::-1], frame)
    # Only a fault of ours keeps its cause.
    result.__cause__ = error if fault.message.startswith(INTERNAL) else None
    result.__suppress_context__ = True
    return result


def _trace(traceback: TracebackType | None) -> tuple[Site, list[Call]]:
    """The innermost piece of script that was running, and the calls that led there."""
    site, stack = Site(None), []
    while traceback:
        frame = traceback.tb_frame
        inner = None
        if SITES in frame.f_globals:
            inner = frame.f_globals[SITES][traceback.tb_lineno or 0]
            if inner.span and site.span:
                stack.append(Call(frame.f_globals[FUNCTION_NAMES][frame.f_code.co_name], site.span))
        elif frame.f_code in DRAWS:
            inner = frame.f_locals["drawable"][2]  # A built-in drawable is blamed where it was made.
        if inner and inner.span:
            site = inner
        traceback = traceback.tb_next
    return site, stack


INTERNAL = "internal error"


def _explained(error: Exception, site: Site) -> Fault:
    if isinstance(error, RecursionError):
        return Fault("this is nested too deeply")
    if isinstance(error, MemoryError):
        return Fault("the machine has run out of memory")
    if site.builtin and isinstance(error, OverflowError):
        return Fault(f"the result of `{site.builtin}` is too large")
    if site.builtin and isinstance(error, ZeroDivisionError):
        return Fault(f"`{site.builtin}` divides by zero with these arguments")
    if site.builtin and type(error) is ValueError:
        return Fault(f"`{site.builtin}` has no real result for these arguments")
    return Fault(f"{INTERNAL}: {type(error).__name__}: {error}", "this is a bug in Kinescript; please report it")
