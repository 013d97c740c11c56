"""The settings of the canvas and the clock. A host's options override the script's `canvas` block and the defaults."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from kinescript.base.diagnostics import Fault
from kinescript.base.limits import Limits
from kinescript.media.audio.clips import Mix, whole_file
from kinescript.runtime.input.devices import END, Event
from kinescript.runtime.values.color_spaces import to_linear
from kinescript.runtime.values.conversions import to_color
from kinescript.runtime.values.model import BLACK, INT_MAX, INT_MIN, WHITE, Color, Value

if TYPE_CHECKING:
    from kinescript.media.speech.utterances import Speech

DEFAULT_DURATION = 5.0
DEFAULT_FPS = Fraction(60)
AFTER_LAST_EVENT = 1.0
HIGHEST_FPS = 1000


class PlayOptions(TypedDict, total=False):
    """The keyword arguments of `Sketch.play`. None is the same as leaving one out."""

    size: tuple[int, int] | None
    """The width and height that the script sees."""
    scale: float | None
    """The number of pixels per unit of the script's coordinates."""
    fps: float | Fraction | str | None
    duration: float | None
    background: str | None
    keep: bool | None
    transparent: bool | None
    params: Mapping[str, Any] | None
    events: Iterable[Mapping[str, Any]] | str | PathLike[str] | None
    """Input events, or the path of a recording."""
    audio: str | PathLike[str] | None
    seed: int | None
    clock: datetime | None
    """The date and time at frame 0, for `$TIME_HOUR` and the like. The default is now."""
    allow: Sequence[str | PathLike[str]] | None
    """More folders that the script may read."""
    limits: Limits | None
    strict: bool | None
    """Whether a warning, such as a missing glyph, is an error."""
    threads: int | None
    native: bool | None
    """False keeps hot loops in the baseline tier. The frames are the same."""
    motion_blur: int | None
    """The number of subframes that are averaged over a 180° shutter."""
    pixels: bool | None
    """False promises that no frame's pixels will be asked for, so that a kept canvas is not drawn."""
    locate: bool | None
    """True gives every command of the display list an identity, even if the script never animates."""
    checkpoint_bytes: int | None
    """How much memory may go to making `seek` quick."""


@dataclass(frozen=True)
class Settings:
    width: int
    height: int
    scale: float
    fps: Fraction
    duration: float
    background: Color
    transparent: bool
    keep: bool
    audio: Path | None
    clock: datetime
    mix: Mix = field(compare=False, repr=False)
    """All the sound that is known before frame 0, of which `audio` is one clip."""
    speech: "Speech | None" = field(default=None, compare=False, repr=False)

    @property
    def pixel_width(self) -> int:
        return max(1, round(self.width * self.scale))

    @property
    def pixel_height(self) -> int:
        return max(1, round(self.height * self.scale))

    @property
    def foreground(self) -> Color:
        """The default colour of shapes and text: whichever of black and white has more contrast."""
        red, green, blue = map(to_linear, self.background[:3])
        return BLACK if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 else WHITE

    def time_of(self, frame: int) -> float:
        return frame * self.fps.denominator / self.fps.numerator


def positive(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"`{name}` must be a number")
    if not 0 < float(value) < 1e15:
        raise ValueError(f"`{name}` must be a finite number above 0, not {value}")
    return float(value)


def whole(value: Any, name: str) -> int:
    if not positive(value, name).is_integer():
        raise ValueError(f"`{name}` must be a whole number, not {value}")
    return int(value)


def frame_rate(value: Any, name: str = "fps") -> Fraction:
    """Return an exact frame rate. Rates such as 29.97 stand for the NTSC ratios."""
    try:
        rate = positive(Fraction(value) if isinstance(value, str) else value, name)
    except (ValueError, ZeroDivisionError):
        raise ValueError(f"`{name}` must be above 0, like 30 or 30000/1001, not {value}") from None
    if not 1 / HIGHEST_FPS <= rate <= HIGHEST_FPS:
        raise ValueError(f"`{name}` must be from 0.001 to {HIGHEST_FPS:,}, not {value}")
    if isinstance(value, Fraction):
        return value
    ntsc = Fraction(math.ceil(rate) * 1000, 1001)
    return ntsc if math.ceil(rate) % 6 == 0 and abs(rate - ntsc) < 0.005 else Fraction(rate).limit_denominator(1001)


def _of_type(cls: type, kind: str) -> Callable[[Any, str], Any]:
    def check(value: Any, name: str) -> Any:
        if not isinstance(value, cls):
            raise TypeError(f"`{name}` must be {kind}")
        return value

    return check


def _color(value: Value, name: str) -> Color:
    try:
        return to_color(value, f"`{name}`")
    except Fault as fault:
        raise ValueError(fault.message) from None


CANVAS_SETTINGS: dict[str, Callable[[Any, str], Any]] = {
    "width": whole,
    "height": whole,
    "fps": frame_rate,
    "duration": positive,
    "audio": _of_type(str, "a file's path"),
    "background": _color,
    "keep": _of_type(bool, "a bool"),
}
"""The validator of each setting, which returns the converted value or raises ValueError or TypeError."""


def _up_to(most: int) -> Callable[[Any, str], int]:
    def check(value: Any, name: str) -> int:
        if whole(value, name) > most:
            raise ValueError(f"`{name}` may be at most {most:,}, not {value}")
        return int(value)

    return check


def _seed(value: Any, name: str) -> int:
    if not INT_MIN <= operator.index(value) <= INT_MAX:
        raise ValueError(f"`{name}` must fit in 64 bits")
    return operator.index(value)


OTHER_OPTIONS: dict[str, Callable[[Any, str], Any]] = {
    "seed": _seed,
    "threads": _up_to(1024),
    "motion_blur": _up_to(256),
    "limits": _of_type(Limits, "a `kinescript.Limits`"),
    "clock": _of_type(datetime, "a `datetime`"),
    "params": _of_type(Mapping, "a dict of names and values"),
}


class UnusableFile(OSError, ValueError):
    """The host has named a file that is missing or broken."""


def checked_options(options: PlayOptions) -> PlayOptions:
    if unknown := options.keys() - PlayOptions.__annotations__.keys():
        raise TypeError(f"unknown option `{min(unknown)}`")
    given: Any = {name: value for name, value in options.items() if value is not None}
    checked: PlayOptions = given | {
        name: check(given[name], name) for name, check in OTHER_OPTIONS.items() if name in given
    }
    return checked


def overrides(options: PlayOptions) -> dict[str, Any]:
    """Return the validated canvas settings among a host's options."""
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if "size" in given:
        if isinstance(given["size"], str) or len(given["size"]) != 2:
            raise ValueError("`size` must be a width and a height, like (1280, 720)")
        given["width"], given["height"] = given["size"]
    audio = {"audio": Path(given.pop("audio"))} if "audio" in given else {}
    return audio | {name: check(given[name], name) for name, check in CANVAS_SETTINGS.items() if name in given}


def resolve_settings(
    canvas: Mapping[str, Any], options: PlayOptions, has_render: bool, last_event: Event | None, clock: datetime
) -> Settings:
    """Fill in whatever neither the script nor the host has set."""
    audio = canvas.get("audio")
    try:
        mix = whole_file(audio) if audio else Mix()
    except Fault as fault:
        raise UnusableFile(fault.message) from None
    duration = mix.end or DEFAULT_DURATION
    if last_event and last_event.type == END and last_event.t > 0:
        duration = max(duration, last_event.t) if audio else last_event.t
    elif last_event:
        duration = max(duration, last_event.t + AFTER_LAST_EVENT)
    scale = options.get("scale")
    return Settings(
        width=canvas.get("width", 1280),
        height=canvas.get("height", 720),
        scale=1.0 if scale is None else positive(scale, "scale"),
        fps=canvas.get("fps", DEFAULT_FPS),
        duration=canvas.get("duration", duration),
        background=canvas.get("background", BLACK if has_render else WHITE),
        transparent=bool(options.get("transparent")),
        keep=canvas.get("keep", has_render),
        audio=audio,
        clock=clock,
        mix=mix,
    )
