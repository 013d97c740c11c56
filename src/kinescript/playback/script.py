"""A compiled script, together with the files that it may read."""

from collections.abc import Iterable, Mapping
from copy import copy
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

from kinescript.base.diagnostics import Source
from kinescript.compiler import compile_program
from kinescript.runtime.host import Host
from kinescript.runtime.program import Program
from kinescript.runtime.python_functions import Functions, PythonFunctions

Folder = str | PathLike[str]


class CompiledScript:
    """What a player plays. Users know it as `Sketch`, which adds the methods that need the layers above."""

    def __init__(
        self,
        source: Source,
        folder: Folder | None = None,
        allow: Iterable[Folder] = (),
        files: Mapping[str, Path] | None = None,
        edit_of: Program | None = None,
        functions: Functions | PythonFunctions | None = None,
    ) -> None:
        """If `edit_of` is the program that a player is playing, `Player.reload` need not compile a second time."""
        self.source = source
        self.folder = None if folder is None else Path(folder).absolute()
        self._allow = _folders(allow)
        self._files = files
        self.functions = functions if isinstance(functions, PythonFunctions) else PythonFunctions(functions or {})
        self._previous_sites = edit_of.keyed_sites if edit_of else ()
        self.program = compile_program(source, self.new_host(), self._previous_sites, _locates(edit_of))

    @cached_property
    def locating_program(self) -> Program:
        """The script compiled so that every command has an identity, for `locate=True`."""
        if _locates(self.program):
            return self.program
        return compile_program(self.source, self.new_host(), self._previous_sites, locate=True)

    def new_host(self, allow: Iterable[Folder] = (), strict: bool = False) -> Host:
        """Return the object through which one compile or player reads files and reports warnings."""
        return Host(self.folder, self._allow + _folders(allow), strict, self._files, self.functions)

    def with_only(self, files: Mapping[str, Path]) -> Self:
        """Return this script, able to read no files but these."""
        confined = copy(self)
        confined.folder, confined._allow, confined._files = None, [], files
        return confined

    def __getstate__(self) -> dict[str, Any]:
        """Leave programs out of a pickle. They hold code objects, so another process compiles the script again."""
        return {name: value for name, value in vars(self).items() if not isinstance(value, Program)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.program = compile_program(self.source, self.new_host(), self._previous_sites)

    def as_edit_of(self, previous: Program) -> Program:
        """Return this script compiled so that the sites which it shares with `previous` keep their identities."""
        has_its_keys = self.program.film or previous.keyed_sites is self._previous_sites
        if has_its_keys and _locates(previous):
            return self.locating_program
        if has_its_keys and not _locates(self.program):
            return self.program
        return compile_program(self.source, self.new_host(), previous.keyed_sites, _locates(previous))


def _locates(program: Program | None) -> bool:
    return program is not None and "locate" in program.traits


def _folders(allow: Iterable[Folder]) -> list[Path]:
    # A lone string would be read letter by letter, and its "/" would allow everything.
    return [Path(folder).absolute() for folder in ([allow] if isinstance(allow, str | PathLike) else allow)]
