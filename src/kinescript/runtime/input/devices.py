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
    """"down", "up", "move", "cancel", "leave", "key_down", "key_up", "scroll" or "end"."""
    x: float = 0.0
    y: float = 0.0
    """For "scroll", how far."""
    button: str = "primary"
    key: str = ""
    code: str = ""


@dataclass
class Devices:
    """Every field is immutable, so a shallow copy is a snapshot."""

    x: float = 0.0
    y: float = 0.0
    inside: bool = False
    buttons: frozenset[str] = frozenset()
    keys: tuple[tuple[str, str], ...] = ()
    """Key and code of each key that is down."""
    event: Event | None = None
    """Set while an `on_input_*` block runs."""
    is_repeat: bool = False
