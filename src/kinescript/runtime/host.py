"""A script's only way to the outside: the files that it may read, the Python that it may call, and warnings."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import time_ns
from typing import Any, TypeVar

from kinescript.base.diagnostics import Fault, ScriptError, ScriptWarning, Source, Span
from kinescript.runtime.python_functions import PythonFunctions

T = TypeVar("T")
Stamps = dict[str, tuple[int, int, int] | None]
"""The time of change, the size and the inode of some files, or None for one that is missing."""

MOST_FILES = 250_000
"""This allows an image sequence of an hour at 60 frames a second."""
LONGEST_PATH = 1_000
MOST_WARNINGS = 100
FROM_THE_FOLDER = "paths start from the script's folder"
NO_HOSTED_ASSETS = "give a file's name, with its extension; save a hosted asset beside the script first"


def read_source(path: Path, name: str | None = None) -> Source:
    """Read a UTF-8 file. Any other encoding is a ScriptError at the first bad byte."""
    data, name = path.read_bytes(), name or str(path)
    try:
        return Source(data.decode("utf-8"), name)
    except UnicodeDecodeError as error:
        good = len(Source(data[: error.start].decode("utf-8")).text)
        span = Span(Source(data.decode("utf-8", "replace"), name), good, good + 1)
        raise ScriptError(span, "the file is not UTF-8 text", "save it with the encoding UTF-8") from None


def read_text(path: Path, most_bytes: int) -> str:
    """Read a UTF-8 file that a script names. Any other encoding, or a larger file, is a Fault."""
    if path.stat().st_size > most_bytes:
        raise Fault(f'"{path.name}" is larger than {most_bytes // 10**6} MB')
    try:
        return read_source(path).text
    except ScriptError as error:
        raise Fault(f'"{path.name}" is not UTF-8 text (line {error.line})', error.hint) from None


class MissingFile(Fault):
    """A script names a file that it may read, but that does not exist."""


class Host:
    """Reads files from the script's folder and the allowed ones, and caches what is made of each.

    An export worker may not have that folder. There, `files` maps each name that the script uses to a local copy.
    """

    def __init__(
        self,
        folder: Path | None,
        allow: Iterable[str | Path] = (),
        strict: bool = False,
        files: Mapping[str, Path] | None = None,
        functions: PythonFunctions | None = None,
    ) -> None:
        self.folder = folder
        self.files = files or {}
        self.functions = functions or PythonFunctions({})
        self.strict = strict
        self.warnings: list[ScriptWarning] = []
        self.running_span: Callable[[], Span | None] = lambda: None
        """This finds the script code that is running. The engine sets it."""
        self.opened: dict[str, Path] = {}
        """Every file that the script has read, by the name that it used."""
        self.absent: set[str] = set()
        """The names that the script has used and that are no files: missing ones, and the patterns of sequences."""
        self.typesetter: Any = None
        """The script's fonts and its cache of shaped text, made on first use."""
        self.wanted: set[Path] = set()
        """The missing files that the script has asked for, which a host may watch."""
        self._listed: set[Path] = set()
        self._created = time_ns()
        self._roots = [Path(root).resolve() for root in (*([folder] if folder else []), *allow)]
        self._loaded: dict[tuple[str | Path, Callable[..., Any]], Any] = {}

    def locate(self, name: str) -> Path:
        """Resolve a name from the script to a file that the script is allowed to read."""
        if name in self.files:
            return self.opened.setdefault(name, self.files[name])
        if not self._roots:
            self.absent.add(name)
            raise MissingFile(f'cannot read "{name}": this script has no folder', "pass `folder=` to `compile`")
        if len(self.opened) >= MOST_FILES and name not in self.opened:
            raise Fault(f"a script may read {MOST_FILES:,} files")
        if len(name) > LONGEST_PATH:
            raise Fault(f"a file's path may have {LONGEST_PATH:,} characters")
        if "://" in name:
            raise Fault("scripts cannot load URLs", "save the file in the script's folder")
        try:
            path = ((self.folder or self._roots[0]) / name).resolve()
            self._confine(path, name)
            if not path.is_file():
                self.wanted.add(path)
                self.absent.add(name)
                raise MissingFile(f'there is no file "{name}"', FROM_THE_FOLDER if path.suffix else NO_HOSTED_ASSETS)
        except (OSError, ValueError, RuntimeError) as error:
            raise Fault(f"cannot read {name[:200]!r}: it is not a usable path") from error
        self.opened[name] = path
        return path

    def find(self, names: Sequence[str]) -> str | None:
        """Return the first of some names in one folder that is a file, or None. This is for optional files."""
        if self.folder is None:
            return next((name for name in names if name in self.files), None)
        found = next((name for name in names if name in self.files or os.path.isfile(f"{self.folder}/{name}")), None)
        if found != names[0]:  # Watching their folder costs less than watching several names.
            self.wanted.add(self.folder / (os.path.dirname(names[0]) if len(names) > 1 else names[0]))
        return found

    def refuse_hidden(self, name: str, path: Path) -> None:
        """Refuse a file that is hidden or in a hidden folder, as `.env` and `.git/config` are, or a link to one."""
        routes = [path.relative_to(root).parts for root in self._roots if path.is_relative_to(root)]
        if routes and all(any(part.startswith(".") for part in route) for route in routes):
            raise Fault(
                f'"{name}" is hidden, and hidden files often hold secrets', "copy it to a name with no leading dot"
            )

    def names_beside(self, name: str) -> list[str]:
        """Return the names by which the script could read the files in the same folder as a name."""
        self.absent.add(name)
        folder = name[: name.rfind("/") + 1]
        names = [each for each in self.files if each.startswith(folder)]
        if self._roots:
            with suppress(OSError, ValueError, RuntimeError):
                path = ((self.folder or self._roots[0]) / folder).resolve()
                self._confine(path, name)
                self._listed.add(path)
                names += [folder + each.name for each in path.iterdir()]
        return names

    def _confine(self, path: Path, name: str) -> None:
        if not any(path.is_relative_to(root) for root in self._roots):
            raise Fault(f'"{name}" is outside the script\'s folder', "allow its folder with `--allow DIR`")

    def loaded(self, name: str, read: Callable[..., T]) -> T | None:
        """Return what `load` has given for a file, if it has been called."""
        return self._loaded.get((name, read))

    def load(self, name: str, read: Callable[..., T], *extra: Any, argument: str | None = None) -> T:
        """Return `read(path, *extra)` for a file, calling it only once. A Fault is placed at the call's `argument`."""
        key = (name, read)
        if key not in self._loaded:
            try:
                path = self.locate(name)
                if (path, read) not in self._loaded:  # Several names may lead to one file.
                    self._loaded[path, read] = read(path, *extra)
                self._loaded[key] = self._loaded[path, read]
            except Fault as fault:
                fault.argument = argument
                raise
            except OSError as error:
                raise Fault(f'cannot read "{name}": {error.strerror or error}', argument=argument) from error
        value: T = self._loaded[key]
        return value

    def stamps(self) -> Stamps:
        """Describe every file and folder that the script has depended on so far."""
        by_name = (self.files.get(name) or f"{self.folder or self._roots[0]}/{name}" for name in self.opened)
        return {path: _stamp(path) for path in map(str, (*by_name, *self.wanted, *self._listed))}

    def take_over(self, earlier: "Host", stamps: Stamps) -> bool:
        """If the files are as an earlier host read them, depend on them too, and return True."""
        is_same = (self.folder, self._roots, self.files) == (earlier.folder, earlier._roots, earlier.files) and all(
            _stamp(path) == stamp and (stamp is None or stamp[0] < earlier._created) for path, stamp in stamps.items()
        )
        if is_same:
            self.opened |= earlier.opened
            self.wanted |= earlier.wanted
            self._listed |= earlier._listed
        return is_same

    def warn(self, message: str, span: Span | None = None) -> None:
        """Report a problem at `span`, or at the script code that is running. A strict host raises it there instead."""
        if self.strict:
            raise ScriptError(span, message) if span else Fault(message)
        if len(self.warnings) < MOST_WARNINGS and ScriptWarning(message) not in self.warnings:
            self.warnings.append(ScriptWarning(message, span or self.running_span()))


def _stamp(path: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return max(status.st_mtime_ns, status.st_ctime_ns), status.st_size, status.st_ino
