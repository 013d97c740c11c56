"""What the commands say on standard error."""

import sys
from collections.abc import Iterable

from kinescript.base.diagnostics import Fault, ScriptError

FAULT, USAGE, SIGNALLED = 1, 2, 128
"""Exit codes: a fault in a script or file; a mistake in the command line; and what a signal's number is added to."""


def complain(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        complain(f"kine: warning: {warning}")


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, ScriptError) else f"kine: error: {reason(error)}"


def reason(error: BaseException) -> str:
    """One line about an error that has no place in a script."""
    match error:
        case Fault(hint=str(hint)):
            return f"{error.message}; {hint}"
        case OSError(strerror=str(cause)):
            return f"{error.filename}: {cause.lower()}" if error.filename else cause.lower()
        case MemoryError():
            return "out of memory"
    return str(error)
