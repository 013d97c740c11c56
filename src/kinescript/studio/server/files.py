"""Reads and writes the only files that the studio may change: its scripts, and new files beside them."""

import os
import shutil
from codecs import BOM_UTF8
from collections.abc import Collection
from itertools import count
from pathlib import Path, PureWindowsPath

from kinescript.base.diagnostics import ScriptError
from kinescript.export.output import FRAME_NUMBER, StagedOutput
from kinescript.runtime.host import read_source


class ScriptFile:
    """The script on disk. The page sees its text with `\\n` and no BOM, and a save puts back what the file had."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._bom = b""
        self._line_end = b"\n"

    def read(self) -> str | None:
        """Returns the text, or None if the file has been deleted."""
        try:
            content = self.path.read_bytes()
        except FileNotFoundError:
            return None
        self._bom = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
        both = content.count(b"\r\n")
        counts = {b"\n": content.count(b"\n") - both, b"\r\n": both, b"\r": content.count(b"\r") - both}
        self._line_end = max(counts, key=counts.__getitem__)
        return read_source(self.path).text

    def save(self, text: str, base: str | None) -> bool:
        """Writes `text`, unless the file no longer holds the `base` that the user has seen.

        A file that is not text is replaced only if `base` is None.
        """
        try:
            is_as_seen = self.read() in (base, text, None)
        except ScriptError:
            is_as_seen, self._bom, self._line_end = base is None, b"", b"\n"
        if not is_as_seen:
            return False
        write_whole(self.path, self._bom + text.encode().replace(b"\n", self._line_end))
        return True

    def neighbour(self, name: str, suffixes: Collection[str] | None) -> Path:
        """Returns the path of a file in the script's folder, and refuses any name that would lead elsewhere."""
        # Windows has the most ways to spell a way out of a folder.
        if PureWindowsPath(name).name != name or name[:1] in ("", ".") or not name.isprintable():
            raise ValueError("give a plain file name; the file goes in the script's folder")
        if FRAME_NUMBER.search(name):
            raise ValueError("the studio writes one file at a time; `kine render` writes numbered sequences")
        path = self.path.with_name(name)
        if suffixes is not None and path.suffix.lower() not in suffixes:
            raise ValueError(f"end the name in {' or '.join(suffixes)}")
        if path.exists() and self.path.exists() and path.samefile(self.path):
            raise ValueError(f"{name} is the script itself")
        return path


def unused_name(path: Path) -> Path:
    """Returns `path` if nothing is there, and otherwise the first free one of `name-2.ext`, `name-3.ext` and so on."""
    candidates = (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in count(1))
    return next(candidate for candidate in candidates if not os.path.lexists(candidate))


def write_whole(path: Path, content: bytes) -> None:
    """Replaces a file's content atomically, and keeps its permissions."""
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(f"{path.name} is read-only")
    output = StagedOutput(path, range(1), numbered=False)
    with output.staging(), output.writing(), output.staged().open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, output.staged())
