"""`Sketch`, and the two ways to make one."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from kinescript.base.diagnostics import Source
from kinescript.playback.script import CompiledScript, Folder
from kinescript.runtime.host import read_source
from kinescript.runtime.python_functions import Functions, PythonFunctions
from kinescript.runtime.settings import PlayOptions

if TYPE_CHECKING:
    from kinescript.export.batch.rendering import RowResult
    from kinescript.export.batch.rows import Rows
    from kinescript.export.options import Rendered, RenderOptions
    from kinescript.playback.player import Player


class Sketch(CompiledScript):
    """A compiled script. It holds no state, so it can be played and rendered any number of times."""

    def play(self, **options: Unpack[PlayOptions]) -> "Player":
        """Return a new player, whose first `step` gives frame 0."""
        from kinescript.playback.player import Player

        return Player(self, options)

    def render(self, path: str | PathLike[str], **options: Unpack["RenderOptions"]) -> "Rendered":
        """Export to a file, in the format that its extension names."""
        from kinescript.export.rendering import render

        return render(self, path, **options)

    def render_each(
        self, rows: "Rows", pattern: str | PathLike[str], **options: Unpack["RenderOptions"]
    ) -> list["RowResult"]:
        """Export once for each row of a CSV file or each dict, to a name such as `"out/{name}.mp4"`."""
        from kinescript.export.batch.rendering import render_each

        return render_each(self, rows, pattern, **options)

    def __repr__(self) -> str:
        return f"<Sketch {self.source.name}>"

    def _repr_html_(self) -> str:
        from kinescript.api.preview import preview

        return preview(self).html


def load(
    path: str | PathLike[str], *, allow: Iterable[Folder] = (), functions: Functions | PythonFunctions | None = None
) -> Sketch:
    """Compile a script's file. It may read the files in its own folder and in the `allow`ed ones.

    It may call each of `functions` as `py::name(…)`.
    """
    return Sketch(read_source(Path(path)), Path(path).parent, allow, functions=functions)


def compile(
    source: str,
    folder: Folder | None = None,
    *,
    name: str = "<script>",
    allow: Iterable[Folder] = (),
    files: Mapping[str, Path] | None = None,
    functions: Functions | PythonFunctions | None = None,
) -> Sketch:
    """Compile a script's text. With no `folder` it can read no files, except for those that `files` names."""
    if not isinstance(source, str):
        raise TypeError(f"`source` must be a script's text, not {type(source).__name__}; for a file, use `load`")
    return Sketch(Source(source, name), folder, allow, files, functions=functions)
