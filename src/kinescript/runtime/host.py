"""A script's only way to the outside: the files that it may read, and warnings."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from kinescript.diagnostics import Fault

T = TypeVar("T")


class Host:
    """Reads files inside the script's folder and the `allow`ed ones, each once."""

    def __init__(self, folder: Path | None, allow: Iterable[str | Path] = (), strict: bool = False) -> None:
        self.folder = folder
        self.strict = strict
        self.warnings: list[str] = []
        self.opened: dict[str, Path] = {}
        """Every file that the script has read, by the name that it used."""
        self._roots = [Path(root).resolve() for root in (*([folder] if folder else []), *allow)]
        self._loaded: dict[tuple[str, Callable[[Path], Any]], Any] = {}

    def locate(self, name: str) -> Path:
        if not self._roots:
            raise Fault(f'cannot read "{name}": this script has no folder', "pass `folder=` to `compile`")
        if "://" in name:
            raise Fault("scripts cannot load URLs", "save the file in the script's folder")
        try:
            path = ((self.folder or self._roots[0]) / name).resolve()
            if not any(path.is_relative_to(root) for root in self._roots):
                raise Fault(f'"{name}" is outside the script\'s folder', "allow its folder with `--allow DIR`")
            if not path.is_file():
                raise Fault(f'there is no file "{name}"', "paths start from the script's folder")
        except (OSError, ValueError, RuntimeError) as error:
            raise Fault(f"cannot read {name[:200]!r}: it is not a usable path") from error
        self.opened[name] = path
        return path

    def load(self, name: str, read: Callable[[Path], T]) -> T:
        """What `read` makes of a file. It raises `Fault` if the content is bad."""
        key = (name, read)
        if key not in self._loaded:
            try:
                self._loaded[key] = read(self.locate(name))
            except OSError as error:
                raise Fault(f'cannot read "{name}": {error.strerror or error}') from error
        value: T = self._loaded[key]
        return value

    def warn(self, message: str) -> None:
        if self.strict:
            raise Fault(message)
        if message not in self.warnings:
            self.warnings.append(message)
