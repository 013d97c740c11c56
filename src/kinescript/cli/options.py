"""The options that say how a script is played, for every command that plays one."""

import inspect
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import datetime
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from kinescript.base.limits import Limits
from kinescript.runtime.values.from_text import read_like

if TYPE_CHECKING:
    from kinescript.api.sketch import Sketch

Script = Annotated[Path, Argument(metavar="FILE", help="The script.", show_default=False)]
Start = Annotated[
    str | None, Option(metavar="WHEN", help="Begin at these seconds, scene or mark. --duration is then the excerpt's.")
]
Scene = Annotated[str | None, Option(metavar="NAME", help="Take only this scene, and count times from its start.")]
Allow = Annotated[
    list[Path] | None,
    Option(metavar="DIR", exists=True, file_okay=False, help="Let the script read this folder too. Repeatable."),
]


@dataclass(frozen=True)
class Playing:
    """The shared options. `with_playing` gathers them into a command's `playing` parameter."""

    size: Annotated[str | None, Option(metavar="WxH", help="The canvas that the script sees.")] = None
    scale: Annotated[float | None, Option(metavar="K", help="Pixels per unit of the canvas.")] = None
    fps: Annotated[str | None, Option(metavar="RATE", help="Frames a second: 30, 29.97 or 30000/1001.")] = None
    duration: Annotated[float | None, Option(metavar="SECONDS", help="How long it lasts.")] = None
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Give a param a value. Repeatable.")
    ] = None
    recording: Annotated[Path | None, Option("--input", metavar="FILE", help="Replay an input recording.")] = None
    clicks: Annotated[
        list[str] | None, Option("--click", metavar="T:X,Y", help="Click at X,Y after T seconds. Repeatable.")
    ] = None
    audio: Annotated[Path | None, Option(metavar="FILE", help="The sound that the script hears.")] = None
    seed: Annotated[int | None, Option(metavar="N", help="Pick other random numbers.")] = None
    clock: Annotated[
        str | None, Option(metavar="TIME", help="The date and time at frame 0, as in 2030-01-31T09:30. Default: now.")
    ] = None
    strict: Annotated[bool, Option("--strict", help="Make warnings, such as a missing glyph, errors.")] = False
    allow: Allow = None
    python: Annotated[
        Path | None,
        Option(metavar="FILE", exists=True, dir_okay=False, help="Let the script call this Python file."),
    ] = None
    max_loop: Annotated[int, Option(metavar="N", help="Iterations of one loop.")] = Limits().loop
    max_steps: Annotated[int, Option(metavar="N", help="Steps that one run may take.")] = Limits().steps
    max_depth: Annotated[int, Option(metavar="N", help="Depth of nested calls and draws.")] = Limits().depth
    max_elements: Annotated[int, Option(metavar="N", help="Length of one array or string.")] = Limits().elements
    max_stored: Annotated[int, Option(metavar="N", help="Elements kept from frame to frame.")] = Limits().stored
    max_events: Annotated[int, Option(metavar="N", help="Events, timers and animations in a frame.")] = Limits().events
    max_coverage: Annotated[int, Option(metavar="N", help="Canvases that a frame may cover.")] = Limits().coverage
    max_canvas: Annotated[int, Option(metavar="N", help="Pixels along a side of the canvas.")] = Limits().canvas

    def load(self, script: Path) -> tuple["Sketch", dict[str, Any]]:
        """Return the compiled script, and the options to play it with."""
        from kinescript.api.sketch import load
        from kinescript.runtime.python_functions import read_python_file

        options = self.options()
        return load(
            script, allow=self.allow or (), functions=read_python_file(self.python) if self.python else None
        ), options

    def options(self) -> dict[str, Any]:
        """Return the options for `Sketch.play`. Each param is a function that parses its text, given its default."""
        options = {
            "size": None if self.size is None else _size(self.size),
            "scale": self.scale,
            "fps": self.fps,
            "duration": self.duration,
            "params": dict(map(_assignment, self.assignments or ())),
            "events": self._events(),
            "audio": self.audio,
            "seed": self.seed,
            "clock": None if self.clock is None else _clock(self.clock),
            "strict": self.strict,
            "limits": Limits(**{limit.name: getattr(self, f"max_{limit.name}") for limit in fields(Limits)}),
        }
        return {name: value for name, value in options.items() if value is not None}

    def _events(self) -> Path | list[dict[str, Any]] | None:
        if not self.clicks:
            return self.recording
        from kinescript.runtime.input.recording import read_recording

        events = [*(read_recording(self.recording) if self.recording else ()), *map(_click, self.clicks)]
        return sorted(events, key=lambda event: event["t"])


def with_playing(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of `Playing` in place of a command's `playing` parameter."""

    @wraps(command)
    def spread(**arguments: Any) -> None:
        playing = Playing(**{field.name: arguments.pop(field.name) for field in fields(Playing)})
        with _naming_flags():
            command(playing=playing, **arguments)

    parameters = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for own in inspect.signature(command).parameters.values()
        for parameter in (inspect.signature(Playing).parameters.values() if own.name == "playing" else [own])
    ]
    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spread


@contextmanager
def _naming_flags() -> Iterator[None]:
    """Rewrite the options that a `ValueError` names as flags, so that `motion_blur` becomes `--motion-blur`."""
    try:
        yield
    except ValueError as error:
        if isinstance(error, OSError) or "param" in str(error):  # A script's param may have the name of an option.
            raise
        flags = r"`(at|start|scene|duration|fps|scale|size|seed|motion_blur|threads|workers|cluster)`"
        raise ValueError(re.sub(flags, lambda name: f"`--{name[1].replace('_', '-')}`", str(error))) from error


def moment(text: str | None) -> float | str | None:
    """Read `--at` or `--start`: a number of seconds, or else the name of a scene or a mark."""
    try:
        return None if text is None else float(text)
    except ValueError:
        return text


def _size(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text):
        return int(match[1]), int(match[2])
    raise BadParameter(f"{text!r} is not a width and height, such as 1920x1080", param_hint="--size")


def _clock(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise BadParameter(f"{text!r} is not a date and time, such as 2030-01-31T09:30", param_hint="--clock") from None


def _click(text: str) -> dict[str, Any]:
    time, _, place = text.partition(":")
    try:
        t, x, y = map(float, (time, *place.split(",")))
    except ValueError:
        t = x = y = math.nan
    if not (t >= 0 and math.isfinite(t + x + y)):
        raise BadParameter(f"{text!r} is not a time and a place, such as 1.5:640,360", param_hint="--click")
    return {"t": t, "type": "click", "x": x, "y": y}


def _assignment(text: str) -> tuple[str, Callable[[Any], Any]]:
    name, equals, value = text.partition("=")
    if not equals:
        raise BadParameter(f"{text!r} is not a param and a value, such as bars=30", param_hint="--set")
    return name.strip(), partial(read_like, value)
