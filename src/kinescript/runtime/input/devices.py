"""The pointer and the keyboard, as scripts see them."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

Button = Literal["primary", "secondary", "auxiliary", "back", "forward"]
BUTTONS = get_args(Button)

END = "end"
"""The type of the event that gives a recording its length. Scripts never see it."""


class Event(NamedTuple):
    t: float
    type: str
    """The type is "down", "up", "move", "cancel", "leave", "key_down", "key_up", "scroll" or "end"."""
    x: float = 0.0
    y: float = 0.0
    """For "scroll", `x` and `y` are the distance scrolled."""
    button: str = "primary"
    key: str = ""
    code: str = ""


@dataclass
class Devices:
    """The state of the pointer and keyboard. Every field is immutable, so a shallow copy is a snapshot."""

    x: float = 0.0
    y: float = 0.0
    inside: bool = False
    buttons: frozenset[str] = frozenset()
    keys: tuple[tuple[str, str], ...] = ()
    """The name and code of each key that is down."""
    event: Event | None = None
    """The event that the running `on_input_*` block is handling, if any."""
    is_repeat: bool = False
