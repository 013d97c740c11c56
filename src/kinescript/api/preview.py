"""A small export of a sketch, embedded in HTML for a notebook to show."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Unpack, cast

from kinescript.export.frame_range import excerpt
from kinescript.export.options import RenderOptions
from kinescript.export.rendering import render
from kinescript.playback.player import Player
from kinescript.playback.script import CompiledScript
from kinescript.runtime.settings import PlayOptions

# A preview is stored in the notebook's file, so unless it is told otherwise it keeps to these.
LONGEST_SIDE = 1280
LONGEST_SECONDS = 30


@dataclass(frozen=True)
class Preview:
    """A video or a still, as HTML."""

    name: str
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.html


def preview(sketch: CompiledScript, **options: Unpack[RenderOptions]) -> Preview:
    """Return a looping video, or with `at` or `sheet` a picture. The options are those of `Sketch.render`."""
    is_picture = options.get("at") is not None or bool(options.get("sheet"))
    notes = _keep_small(sketch, options, is_picture)
    kind = "png" if is_picture else "webm" if options.get("transparent") else "mp4"
    with TemporaryDirectory() as folder:
        rendered = render(sketch, Path(folder) / f"preview.{kind}", **options)
        data = b64encode(rendered.path.read_bytes()).decode()
    name, style = escape(sketch.source.name), 'style="max-width: 100%"'
    if is_picture:
        html = f'<img alt="{name}" {style} src="data:image/png;base64,{data}">'
    else:
        playing = "controls autoplay loop muted playsinline"
        html = f'<video aria-label="{name}" {playing} {style} src="data:video/{kind};base64,{data}"></video>'
    notes += [f"warning: {warning}" for warning in rendered.warnings]
    return Preview(sketch.source.name, html + "".join(f"<pre>{escape(note)}</pre>" for note in notes))


def _keep_small(sketch: CompiledScript, options: RenderOptions, is_picture: bool) -> list[str]:
    """Change the options to fit the limits above, and return notes on what that leaves out."""
    playing = {name: value for name, value in options.items() if name in PlayOptions.__annotations__}
    if isinstance(playing.get("events"), Iterator):
        playing["events"] = options["events"] = list(cast(Any, playing["events"]))
    player = Player(sketch, cast(PlayOptions, playing))
    settings = player.settings
    if options.get("scale") is None:
        options["scale"] = min(1.0, LONGEST_SIDE / max(settings.width, settings.height))
    if is_picture or options.get("duration") is not None:
        return []
    if excerpt(player, options.get("start"), None, options.get("scene"))[1] <= LONGEST_SECONDS:
        return []
    options["start"], options["duration"] = options.get("start") or 0, LONGEST_SECONDS
    return [f"This is {LONGEST_SECONDS} of {settings.duration:g} seconds; `start` and `duration` choose another part."]
