"""What the commands say on standard error."""

import sys
from collections.abc import Iterable

from kinescript.base.diagnostics import Fault, ScriptError

FAULT, USAGE, SIGNALLED = 1, 2, 128
"""Exit codes for a fault in a script or file, and for a mistake in the command line. A signal's is 128 plus its number.
"""


def complain(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        complain(f"kine: warning: {warning}")


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, ScriptError) else f"kine: error: {reason(error)}"


def reason(error: BaseException) -> str:
    """Return one line about an error that has no location in a script."""
    match error:
        case Fault(hint=str(hint)):
            return f"{error.message}; {hint}"
        case OSError(strerror=str(cause)):
            return f"{error.filename}: {cause.lower()}" if error.filename else cause.lower()
        case MemoryError():
            return "out of memory"
    return str(error)
