"""The three ways in which the JIT leaves a region to the baseline tier. Their reasons appear in `--profile`."""

from kinescript.runtime.program import Site

ERROR = "it met an error"
"""The reason wherever the script would raise an error. The baseline tier then raises it, with its place."""
NEW_STATE = "it reaches a state for the first time"
TOO_LONG, UNSETTLED = "it is too long", "the kinds of its variables keep changing"
"""A compile that fails for these reasons is slow, and would fail again."""

VISITS_ARE_FULL = "it counts too many identities"
UNKNOWN_CALL = "it calls a built-in that the JIT does not know"


class Unsupported(Exception):
    """Raised in translation: the current path cannot be translated, so the code will bail out if it takes it."""

    @property
    def is_error(self) -> bool:
        return str(self) == ERROR


class GuardFailure(Exception):
    """Raised on entry: a value does not have the layout that a variant was compiled for, so the next is tried."""


class Bailout(Exception):
    """Raised when a region could not be compiled or its code did not finish. `site` is the script that caused it."""

    def __init__(self, reason: str, site: Site | None = None) -> None:
        super().__init__(reason)
        self.reason, self.site = reason, site
