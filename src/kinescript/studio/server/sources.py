"""The script and the files that it imports, each of which has a tab in the page."""

import tempfile
from itertools import count
from pathlib import Path

from kinescript.base.diagnostics import ScriptError
from kinescript.studio.channel import Message
from kinescript.studio.problems import in_one_line
from kinescript.studio.project import PACKAGE, Project
from kinescript.studio.server.files import ScriptFile


class Sources:
    """A file is known by the name that the compiler gives it, if it is the kit's or the worker has seen it imported."""

    def __init__(self, project: Project) -> None:
        self.script = ScriptFile(project.script)
        self.files = {project.script.name: self.script}
        self.files |= {f"std/{path.name}": ScriptFile(path) for path in sorted(PACKAGE.glob("std/*.kine"))}
        self.drafts: dict[str, str] = {}
        """For each import with unsaved text, the path of a copy of that text, which is compiled in its place."""
        self._project = project
        self._copies: tempfile.TemporaryDirectory[str] | None = None
        self._numbers = count()

    def add(self, imports: dict[str, str]) -> list[str]:
        """Returns the names that are new."""
        new = {name: ScriptFile(Path(path)) for name, path in imports.items() if name not in self.files}
        self.files |= new
        return list(new)

    @property
    def watched(self) -> set[Path]:
        return {file.path for file in self.files.values() if not file.path.is_relative_to(PACKAGE)}

    def describe(self, name: str) -> Message:
        """Returns the file's text, or the reason why it cannot be read. A deleted file has neither."""
        file = self.files[name]
        described = {"file": name, "path": str(file.path), "editable": self._is_editable(name)}
        try:
            return described | {"text": file.read(), "error": None}
        except (ScriptError, OSError) as error:
            return described | {"text": None, "error": in_one_line(error)}

    def save(self, name: str, text: str, base: str | None) -> None:
        if not self._is_editable(name):
            raise ValueError(f"{name} is outside the script's folder, so the studio does not change it")
        self.files[name].save(text, base)

    def set_draft(self, name: str, text: str | None) -> None:
        """Each text gets a new copy, since the worker or an export may still be reading the one before."""
        self.drafts.pop(name, None)
        if text is not None and self._is_editable(name):
            self._copies = self._copies or tempfile.TemporaryDirectory(prefix="kinescript-drafts-")
            copy = Path(self._copies.name, f"{next(self._numbers)}.kine")
            copy.write_bytes(text.encode(errors="replace"))
            self.drafts[name] = str(copy)

    def close(self) -> None:
        if self._copies:
            self._copies.cleanup()

    def _is_editable(self, name: str) -> bool:
        file = self.files.get(name)
        return file is self.script or (file is not None and self._project.owns(file.path))
