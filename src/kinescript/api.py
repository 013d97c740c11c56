"""A compiled script."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from kinescript.base.diagnostics import Source
from kinescript.compiler import compile_program
from kinescript.runtime.host import Host, read_source
from kinescript.runtime.program import Program
from kinescript.runtime.settings import PlayOptions

if TYPE_CHECKING:
    from kinescript.export import Rendered, RenderOptions
    from kinescript.playback.player import Player

Folder = str | PathLike[str]


class Sketch:
    """A compiled script. It holds no state, so it can be played and rendered any number of times."""

    def __init__(
        self,
        source: Source,
        folder: Folder | None = None,
        allow: Iterable[Folder] = (),
        files: Mapping[str, Path] | None = None,
        edit_of: Program | None = None,
    ) -> None:
        """`edit_of` spares `Player.reload` a second compile, if that is the program that it is playing."""
        self.source = source
        self.folder = None if folder is None else Path(folder).absolute()
        self._allow = _folders(allow)
        self._files = files
        self._previous_sites = edit_of.keyed_sites if edit_of else ()
        self.program = compile_program(source, self.new_host(), self._previous_sites)

    def play(self, **options: Unpack[PlayOptions]) -> "Player":
        """A player that stands before frame 0."""
        from kinescript.playback.player import Player

        return Player(self, options)

    def render(self, path: str | PathLike[str], **options: Unpack["RenderOptions"]) -> "Rendered":
        """Export to a file, in the format that its extension names."""
        from kinescript.export import render

        return render(self, path, **options)

    def new_host(self, allow: Iterable[Folder] = (), strict: bool = False) -> Host:
        return Host(self.folder, self._allow + _folders(allow), strict, self._files)

    def as_edit_of(self, previous: Program) -> Program:
        """This script, compiled so that what it shares with another program keeps its identity."""
        if previous.keyed_sites is self._previous_sites:
            return self.program
        return compile_program(self.source, self.new_host(), previous.keyed_sites)

    def __repr__(self) -> str:
        return f"<Sketch {self.source.name}>"

    def _repr_html_(self) -> str:
        from kinescript.notebook import preview

        return preview(self).html


def _folders(allow: Iterable[Folder]) -> list[Path]:
    # A lone string would be read letter by letter, and its "/" would allow everything.
    return [Path(folder).absolute() for folder in ([allow] if isinstance(allow, str | PathLike) else allow)]


def load(path: str | PathLike[str], *, allow: Iterable[Folder] = ()) -> Sketch:
    """Compile a script's file. It may read the files in its own folder and in the `allow`ed ones."""
    return Sketch(read_source(Path(path)), Path(path).parent, allow)


def compile(
    source: str,
    folder: Folder | None = None,
    *,
    name: str = "<script>",
    allow: Iterable[Folder] = (),
    files: Mapping[str, Path] | None = None,
) -> Sketch:
    """Compile a script's text. With no `folder` it can read no files, except for those that `files` names."""
    if not isinstance(source, str):
        raise TypeError(f"`source` must be a script's text, not {type(source).__name__}; for a file, use `load`")
    return Sketch(Source(source, name), folder, allow, files)
