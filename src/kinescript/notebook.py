"""Sketches in notebooks: previews, and the `%%kine` cell magic."""

import ast
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Unpack, cast

from kinescript.api import Sketch, compile
from kinescript.base.diagnostics import Fault
from kinescript.export import RenderOptions
from kinescript.runtime.settings import PlayOptions

# A preview is stored in the notebook's file, so unless it is told otherwise it keeps to these.
LONGEST_SIDE = 1280
LONGEST_SECONDS = 30

USAGE = "write `%%kine`, then perhaps a name for the sketch, then options, as in `%%kine bars, duration=2`"


@dataclass(frozen=True)
class Preview:
    """A video or a still, which a notebook shows."""

    name: str
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.html


def preview(sketch: Sketch, **options: Unpack[RenderOptions]) -> Preview:
    """A looping video, or with `at` or `sheet` a picture. It takes the options of `Sketch.render`."""
    is_picture = options.get("at") is not None or bool(options.get("sheet"))
    notes = _keep_small(sketch, options, is_picture)
    kind = "png" if is_picture else "webm" if options.get("transparent") else "mp4"
    with TemporaryDirectory() as folder:
        rendered = sketch.render(Path(folder) / f"preview.{kind}", **options)
        data = b64encode(rendered.path.read_bytes()).decode()
    name, style = escape(sketch.source.name), 'style="max-width: 100%"'
    if is_picture:
        html = f'<img alt="{name}" {style} src="data:image/png;base64,{data}">'
    else:
        playing = "controls autoplay loop muted playsinline"
        html = f'<video aria-label="{name}" {playing} {style} src="data:video/{kind};base64,{data}"></video>'
    notes += [f"warning: {warning}" for warning in rendered.warnings]
    return Preview(sketch.source.name, html + "".join(f"<pre>{escape(note)}</pre>" for note in notes))


def _keep_small(sketch: Sketch, options: RenderOptions, is_picture: bool) -> list[str]:
    """Change the options to fit the limits above, and say what that leaves out."""
    playing = {name: value for name, value in options.items() if name in PlayOptions.__annotations__}
    if isinstance(playing.get("events"), Iterator):
        playing["events"] = options["events"] = list(cast(Any, playing["events"]))
    settings = sketch.play(**cast(PlayOptions, playing)).settings
    if options.get("scale") is None:
        options["scale"] = min(1.0, LONGEST_SIDE / max(settings.width, settings.height))
    start = options.get("start") or 0
    if is_picture or options.get("duration") is not None or settings.duration - start <= LONGEST_SECONDS:
        return []
    options["start"], options["duration"] = start, LONGEST_SECONDS
    return [f"This is {LONGEST_SECONDS} of {settings.duration:g} seconds; `start` and `duration` choose another part."]


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext kinescript` calls."""
    from IPython.core.error import UsageError
    from IPython.core.magic import no_var_expand

    def kine(line: str, cell: str) -> Preview:
        """Play the cell as a script: `%%kine`, or `%%kine bars, duration=2, params={"values": values}`.

        A name, if one is given, is assigned the compiled sketch. The options are those of `Sketch.render`.
        """
        try:
            name, options = _arguments(line, shell.user_ns)
            # The empty line stands for the magic's own, so that errors count lines as the cell does.
            sketch = compile(f"\n{cell}", Path.cwd(), name=name or "<cell>")
            if name:
                shell.user_ns[name] = sketch
            return preview(sketch, **options)
        except (Fault, NameError, OSError, TypeError, ValueError) as error:
            raise UsageError(str(error)) from None

    shell.register_magic_function(no_var_expand(kine), "cell")


def _arguments(line: str, variables: dict[str, Any]) -> tuple[str | None, dict[str, Any]]:
    """The line is Python, written by the notebook's user, and is read as the arguments of a call."""
    try:
        call = ast.parse(f"dict({line}\n)", mode="eval").body
    except SyntaxError:
        raise ValueError(USAGE) from None
    match call:
        case ast.Call(args=[] | [ast.Name()] as names):
            call.args = []
            return ast.unparse(names[0]) if names else None, eval(ast.unparse(call), variables)
    raise ValueError(USAGE)
