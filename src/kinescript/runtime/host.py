"""A script's only way to the outside: the files that it may read, and warnings."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from kinescript.base.diagnostics import Fault, ScriptError, Source, Span

T = TypeVar("T")

MOST_FILES = 250_000
"""Enough for an image sequence of an hour, at 60 frames a second."""
LONGEST_PATH = 1_000
MOST_WARNINGS = 100
FROM_THE_FOLDER = "paths start from the script's folder"
NO_HOSTED_ASSETS = "give a file's name, with its extension; save a hosted asset beside the script first"


def read_source(path: Path, name: str | None = None) -> Source:
    """A UTF-8 file's text. Anything else is a ScriptError at the first bad byte."""
    data, name = path.read_bytes(), name or str(path)
    try:
        return Source(data.decode("utf-8"), name)
    except UnicodeDecodeError as error:
        good = len(Source(data[: error.start].decode("utf-8")).text)
        span = Span(Source(data.decode("utf-8", "replace"), name), good, good + 1)
        raise ScriptError(span, "the file is not UTF-8 text", "save it with the encoding UTF-8") from None


class Host:
    """Reads files inside the script's folder and the `allow`ed ones, each once.

    On a machine without that folder, `files` says where each name that the script uses has been put.
    """

    def __init__(
        self,
        folder: Path | None,
        allow: Iterable[str | Path] = (),
        strict: bool = False,
        files: Mapping[str, Path] | None = None,
    ) -> None:
        self.folder = folder
        self.files = files or {}
        self.strict = strict
        self.warnings: list[str] = []
        self.opened: dict[str, Path] = {}
        """Every file that the script has read, by the name that it used."""
        self.typesetter: Any = None
        """The script's fonts and shaped text, once it has any."""
        self.wanted: set[Path] = set()
        """The files that it has asked for in vain."""
        self._roots = [Path(root).resolve() for root in (*([folder] if folder else []), *allow)]
        self._loaded: dict[tuple[str | Path, Callable[..., Any]], Any] = {}

    def locate(self, name: str) -> Path:
        if name in self.files:
            return self.opened.setdefault(name, self.files[name])
        if not self._roots:
            raise Fault(f'cannot read "{name}": this script has no folder', "pass `folder=` to `compile`")
        if len(self.opened) >= MOST_FILES and name not in self.opened:
            raise Fault(f"a script may read {MOST_FILES:,} files")
        if len(name) > LONGEST_PATH:
            raise Fault(f"a file's path may have {LONGEST_PATH:,} characters")
        if "://" in name:
            raise Fault("scripts cannot load URLs", "save the file in the script's folder")
        try:
            path = ((self.folder or self._roots[0]) / name).resolve()
            if not any(path.is_relative_to(root) for root in self._roots):
                raise Fault(f'"{name}" is outside the script\'s folder', "allow its folder with `--allow DIR`")
            if not path.is_file():
                self.wanted.add(path)
                raise Fault(f'there is no file "{name}"', FROM_THE_FOLDER if path.suffix else NO_HOSTED_ASSETS)
        except (OSError, ValueError, RuntimeError) as error:
            raise Fault(f"cannot read {name[:200]!r}: it is not a usable path") from error
        self.opened[name] = path
        return path

    def load(self, name: str, read: Callable[..., T], *arguments: Any) -> T:
        """What `read` makes of a file. It raises `Fault` if the content is bad."""
        key = (name, read)
        if key not in self._loaded:
            try:
                path = self.locate(name)
                if (path, read) not in self._loaded:  # A file has many names.
                    self._loaded[path, read] = read(path, *arguments)
                self._loaded[key] = self._loaded[path, read]
            except OSError as error:
                raise Fault(f'cannot read "{name}": {error.strerror or error}') from error
        value: T = self._loaded[key]
        return value

    def warn(self, message: str) -> None:
        if self.strict:
            raise Fault(message)
        if len(self.warnings) < MOST_WARNINGS and message not in self.warnings:
            self.warnings.append(message)
