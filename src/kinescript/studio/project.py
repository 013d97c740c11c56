"""The script and the options that the studio was started with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import kinescript
from kinescript.base.diagnostics import Source
from kinescript.runtime.python_functions import PythonFunctions, read_python_file

PACKAGE = Path(__file__).resolve().parents[1]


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

    def owns(self, file: Path) -> bool:
        """Whether the studio may change a file, which it may only in the script's folder, and never in the kit."""
        file = file.resolve()
        return file.is_relative_to(self.folder.resolve()) and not file.is_relative_to(PACKAGE)

    def compile(self, text: str, drafts: Mapping[str, str] | None = None) -> "kinescript.Sketch":
        """`drafts` gives, by the name of an import, the path of a text to use in its place."""
        files = {name: Path(path) for name, path in (drafts or {}).items()}
        return kinescript.Sketch(Source(text, self.script.name), self.folder, self.allow, files, None, self.functions())
