"""Finds the place in the script of an error, a warning or a command, by reading Python's call stack.

The line number of an emitted statement indexes the program's table of sites, so running code tracks no position.
"""

from collections.abc import Iterable
from inspect import currentframe
from traceback import walk_stack, walk_tb
from types import FrameType

from kinescript.base.diagnostics import Call, Fault, ScriptError, Span
from kinescript.runtime.program import FUNCTION_NAMES, SITES, Site
from kinescript.runtime.run import Run
from kinescript.syntax.strings import inside_literal

DRAWS = (Run.draw.__code__, Run.measure.__code__)
INTERNAL = "internal error"

Origin = tuple[Site, ...]
"""The calls and draws that led to a command, outermost first. The last one drew it, and every one has a span."""


def current_origin() -> Origin:
    sites: list[Site] = []
    for frame, line in walk_stack(currentframe()):
        site = _site_in(frame, line)
        if site and _is_users(site.span) and not (sites and sites[-1].span == site.span):
            sites.append(site)
    return tuple(reversed(sites))


def _is_users(span: Span | None) -> bool:
    """Say whether there is a span, and it lies outside the standard kit."""
    return span is not None and not span.source.is_kit


def _blamed(span: Span, stack: list[Call]) -> Span:
    """Return a span or, if it lies in the kit, that of the user's innermost call in a stack."""
    return next(filter(_is_users, (span, *(call.span for call in reversed(stack)))), span)


def _site_in(frame: FrameType, line: int | None) -> Site | None:
    """Return the piece of script that a Python frame is running. A built-in drawable is placed where it was made."""
    site: Site | None = None
    if SITES in frame.f_globals:
        site = frame.f_globals[SITES][line or 0]
    elif frame.f_code in DRAWS:
        site = frame.f_locals["drawable"][2]
    return site


def located(error: Exception, fallback: Span, frame: int | None) -> ScriptError:
    """Place an error at the script code that was running, or else at `fallback`."""
    if isinstance(error, ScriptError):
        return error
    site, stack = _trace(walk_tb(error.__traceback__))
    fault = error if isinstance(error, Fault) else _explained(error, site)
    span = fault.span or site.span or fallback
    if fault.argument in site.arguments:
        span = site.arguments[fault.argument]
        if fault.inside:
            span = inside_literal(span, *fault.inside)
    if (blamed := _blamed(span, stack)) is not span:
        stack.append(Call(f"`{site.builtin}`" if site.builtin else "an expression", span))
    result = ScriptError(blamed, fault.message, fault.hint or None, stack[::-1], frame)
    # Only an internal error keeps its Python traceback, for the bug report.
    result.__cause__ = error if fault.message.startswith(INTERNAL) else None
    result.__suppress_context__ = True
    return result


def running_span() -> Span | None:
    """Return the place of the script code that is running on this thread. In native code, that is the whole region."""
    site, stack = _trace(reversed(list(walk_stack(None))))
    return site.span and _blamed(site.span, stack)


def running_site() -> Site:
    """Return the innermost piece of the user's script that is running: for a built-in, its call."""
    frame = currentframe()
    while frame and not ((site := _site_in(frame, frame.f_lineno)) and _is_users(site.span)):
        frame = frame.f_back
    return site if frame and site else Site(None)


def _trace(frames: Iterable[tuple[FrameType, int]]) -> tuple[Site, list[Call]]:
    """Return the innermost site among Python frames, given outermost first, and the script's calls that led there."""
    site, stack = Site(None), []
    for frame, line in frames:
        inner = _site_in(frame, line)
        if inner and inner.span:
            if site.span and SITES in frame.f_globals:
                stack.append(Call(frame.f_globals[FUNCTION_NAMES][frame.f_code.co_name], site.span))
            site = inner
    return site, stack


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
