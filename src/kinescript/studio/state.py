"""The state that outlives a worker, and from which the next one carries on."""

from dataclasses import dataclass, field
from typing import Any, Literal

from kinescript.studio.channel import Message


@dataclass
class SessionState:
    """The server updates one from the messages that pass through it, and each worker starts from a copy."""

    text: str | None = None
    revision: int = 0
    good_text: str | None = None
    """The last text that ran, which stays on the stage while `text` is broken."""
    drafts: dict[str, str] = field(default_factory=dict)
    """For each import with unsaved text, the path of a copy of that text."""
    viewport: tuple[int, int] | None = None
    """The width and height, in device pixels, that the picture must fit."""
    params: dict[str, Any] = field(default_factory=dict)
    events: list[Message] = field(default_factory=list)
    attached: bool = False
    """Whether a page is open. Time stands still while none is."""
    frame: int = 0
    playing: bool = True
    loop: bool = True
    loop_range: tuple[int, int] | None = None
    """The first frame that loops and the one after the last, if that is not the whole piece."""
    presenting: bool = False
    """Whether play stops at each `pause`."""
    input: Literal["live", "recording", "replay"] = "live"

    def update(self, message: Message) -> None:
        match message["type"]:
            case "edit":
                self.text, self.revision = message["text"], message["revision"]
            case "drafts":
                self.drafts, self.revision = message["drafts"], message["revision"]
            case "loop_range":
                self.loop_range = message["range"] and (message["range"][0], message["range"][1])
            case "present":
                self.presenting = message["on"]
            case "fit":
                self.viewport = message["width"], message["height"]
            case "attached":
                self.attached = message["on"]
            case "loop":
                self.loop = message["on"]
            case "loaded":
                self.good_text, self.params = message["text"], message["params"]
            case "input":
                self.events[message["keep"] :] = message["events"]
            case "clock":
                self.playing, self.input = message["playing"], message["input"]
                self.frame = message["frame"] if message["target"] is None else message["target"]
            case "report" if not message["seeking"]:
                self.frame = message["frame"]
