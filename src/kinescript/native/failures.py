"""The ways in which the native tier leaves a loop to the plain one."""

from kinescript.runtime.program import Site

ERROR = "it met an error"
NEW_STATE = "it reaches a state for the first time"


class Unsupported(Exception):
    """The translator cannot follow this path, so the code bails there. The message says why, for `--profile`."""

    @property
    def is_error(self) -> bool:
        return str(self) == ERROR


class Misfit(Exception):
    """A value does not have the layout that the code was compiled for."""


class Refusal(Exception):
    """Why a loop cannot go native, and the piece of script that is to blame."""

    def __init__(self, reason: str, site: object = None) -> None:
        super().__init__(reason)
        self.reason, self.site = reason, site if isinstance(site, Site) else None
