"""The script and the options that the studio was started with."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import kinescript
from kinescript.runtime.python_functions import PythonFunctions, read_python_file


@dataclass(frozen=True)
class Project:
    script: Path
    """The absolute path of the script's file."""
    allow: tuple[Path, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    """The options of `Sketch.play` and `Sketch.render`, except for the params and events, which the page changes."""
    params: dict[str, Any] = field(default_factory=dict)
    """The initial params, in the form that `params.encode` gives."""
    events: list[dict[str, Any]] = field(default_factory=list)
    python: Path | None = None
    """The file whose functions the script may call."""

    @property
    def folder(self) -> Path:
        return self.script.parent

    def functions(self) -> PythonFunctions | None:
        return read_python_file(self.python) if self.python else None

    def compile(self, text: str) -> "kinescript.Sketch":
        return kinescript.compile(
            text, folder=self.folder, name=self.script.name, allow=self.allow, functions=self.functions()
        )
