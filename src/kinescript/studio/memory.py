"""What a new worker must be told to carry on where the last one stopped."""

from dataclasses import dataclass, field
from typing import Any, Literal

from kinescript.studio.channel import Message


@dataclass
class Memory:
    """The server keeps one up to date from the messages that pass it, and a worker starts from a copy."""

    text: str | None = None
    revision: int = 0
    good_text: str | None = None
    """The last text that ran, which stays on the stage while `text` is broken."""
    box: tuple[int, int] | None = None
    """The screen pixels that the picture has to fit."""
    params: dict[str, Any] = field(default_factory=dict)
    events: list[dict[str, Any]] = field(default_factory=list)
    watched: bool = False
    """Whether a page is open. Time stands still while none is."""
    frame: int = 0
    playing: bool = True
    loop: bool | None = None
    """None until the user has chosen."""
    input: Literal["live", "recording", "replay"] = "live"

    def note(self, message: Message) -> None:
        match message["type"]:
            case "edit":
                self.text, self.revision = message["text"], message["revision"]
            case "fit":
                self.box = message["width"], message["height"]
            case "watched":
                self.watched = message["on"]
            case "loop":
                self.loop = message["on"]
            case "accepted":
                self.good_text, self.params = message["text"], message["params"]
            case "input":
                self.events[message["keep"] :] = message["events"]
            case "clock":
                self.frame, self.playing, self.input = message["frame"], message["playing"], message["input"]
            case "report":
                self.frame = message["frame"]
