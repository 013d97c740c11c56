"""What the studio was started with."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import kinescript


@dataclass(frozen=True)
class Project:
    script: Path
    """Absolute."""
    allow: tuple[Path, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    """For `Sketch.play` and `Sketch.render`, without the params and the events, which the page can change."""
    params: dict[str, Any] = field(default_factory=dict)
    events: list[dict[str, Any]] = field(default_factory=list)

    @property
    def folder(self) -> Path:
        return self.script.parent

    def compile(self, text: str) -> "kinescript.Sketch":
        return kinescript.compile(text, folder=self.folder, name=self.script.name, allow=self.allow)
