"""The script that is on the stage: its player, kept through edits, and the params and input that it was given."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from kinescript.diagnostics import Fault, Source
from kinescript.frame import Frame
from kinescript.player import Player
from kinescript.runtime.css import format_color, parse_color
from kinescript.runtime.host import Host
from kinescript.runtime.program import Program
from kinescript.runtime.startup import Param
from kinescript.runtime.values import Color, a_kind
from kinescript.sketch import Folder, Sketch
from kinescript.studio.channel import Message
from kinescript.studio.project import Project

POINTER_TRAITS = frozenset({"click", "button", "drag", "hover", "input"})
SOONER_THAN_ANY_FRAME = 1e-4
"""Seconds, and also the precision of a recording's times."""


class WatchedSketch(Sketch):
    """Adds each of its hosts to a list, from which the files that it wanted can be told even if it fails."""

    def __init__(self, project: Project, text: str, hosts: list[Host], edit_of: Program | None = None) -> None:
        self._hosts = hosts
        super().__init__(Source(text, project.script.name), project.folder, project.allow, edit_of=edit_of)

    def new_host(self, allow: Iterable[Folder] = (), strict: bool = False) -> Host:
        self._hosts.append(super().new_host(allow, strict))
        return self._hosts[-1]


class Piece:
    """It always has a frame: a method that raises leaves the last good one, and the script that made it."""

    def __init__(
        self, project: Project, sketch: Sketch, params: dict[str, Any], events: list[Message], box: tuple[int, int]
    ) -> None:
        self.events = list(events)
        self.box = box
        self._project = project
        self._sent_until = 0.0
        try:
            self.player: Player = sketch.play(**project.options, events=events, params=params)
            self.params = params
        except (ValueError, TypeError):  # The params were set for another text, and do not fit this one.
            self.player, self.params = sketch.play(**project.options, events=events), {}
        self.frame: Frame = self.player.step()
        self.fit(box)

    @property
    def program(self) -> Program:
        return self.player.sketch.program

    @property
    def fps(self) -> float:
        return float(self.player.settings.fps)

    @property
    def frames(self) -> int:
        return max(1, round(self.player.settings.duration * self.fps))

    @property
    def states_its_length(self) -> bool:
        stated = "duration" in self._project.options or "duration" in _canvas_texts(self.program)
        return stated or self.player.settings.audio is not None

    @property
    def listens(self) -> dict[str, bool]:
        """Other input is not sent, so a script that takes none leaves the page its keys and is quick to seek."""
        traits, blocks = self.program.traits, " ".join(routine.event for routine in self.program.routines)
        polls_keys = "input" in traits and ("keyboard::" in self.program.source.text or bool(self.program.imports))
        return {
            "pointer": not traits.isdisjoint(POINTER_TRAITS) or "pointer" in blocks,
            "keys": polls_keys or "key" in traits or "key" in blocks,
            "scroll": "scroll" in blocks,
        }

    @property
    def files(self) -> set[Path]:
        audio = self.player.settings.audio
        return {*self.program.imports.values(), *files_of(self.player.host), *([audio] if audio else [])}

    def edit(self, sketch: Sketch) -> None:
        defaults = {name: param.default for name, param in self.player.params.items()}
        try:
            if self.player.settings.scale > 1 and _canvas_texts(sketch.program) != _canvas_texts(self.program):
                self.frame = self.player.rescale(1)  # A larger canvas at a small one's scale might pass the limit.
            self.frame = self.player.reload(sketch)
        finally:
            self.fit(self.box)
        params = self.player.params
        # Whoever edits a param's value in the text means that value, and no longer the slider's.
        outdated = [
            name
            for name in self.params
            if name not in params
            or params[name].default != defaults[name]
            or params[name].value is params[name].default
        ]
        if outdated:
            self.set_params(dict.fromkeys(outdated))

    def set_params(self, values: dict[str, Any]) -> None:
        """None gives a param back to the script."""
        self.frame = self.player.set_params(values)
        given = {name: value for name, value in (self.params | values).items() if value is not None}
        self.params = {name: value for name, value in given.items() if name in self.player.params}
        self.fit(self.box)

    def fit(self, box: tuple[int, int]) -> None:
        settings, self.box = self.player.settings, box
        scale = min(box[0] / settings.width, box[1] / settings.height)
        if scale != settings.scale:
            self.frame = self.player.rescale(scale)

    def seek(self, index: int, until: Callable[[], bool] | None = None) -> None:
        if index < self.frame.index:
            self._sent_until = 0.0
        self.frame = self.player.seek(index, until)

    def reset(self) -> None:
        self.frame = self.player.reset()
        self.events, self._sent_until = [], 0.0

    @property
    def is_replaying(self) -> bool:
        """Whether there is input ahead from an earlier pass."""
        return bool(self.events) and self.events[-1]["t"] > max(self.frame.time, self._sent_until)

    def send(self, event: Message, time: float) -> None:
        """Live input, which takes the place of any that lay ahead."""
        replaying = self.is_replaying
        self._sent_until = round(max(time, self.frame.time + SOONER_THAN_ANY_FRAME, self._sent_until), 4)
        record = {"t": self._sent_until, **event}
        self.player.send(record)
        if replaying:
            self.events = self.player.events
        else:
            self.events.append(record)

    def describe(self) -> Message:
        settings = self.player.settings
        return {
            "width": settings.width,
            "height": settings.height,
            "fps": self.fps,
            "duration": settings.duration,
            "frames": self.frames,
            "params": [
                _control(param) | {"overridden": name in self.params} for name, param in self.player.params.items()
            ],
            "listens": self.listens,
        }


def files_of(host: Host) -> set[Path]:
    return {*host.opened.values(), *host.wanted}


def _canvas_texts(program: Program) -> dict[str, str]:
    wanted = ("width", "height", "duration")
    return {each.name: each.span.text for each in program.definitions if each.kind == "canvas" and each.name in wanted}


def _control(param: Param) -> Message:
    value, bounds = param.value, None if param.low is None else (param.low, param.high)
    kind = {bool: "bool", int: "int", float: "float", str: "string", Color: "color"}.get(type(value), "other")
    if kind == "color":
        value = format_color(value)
    elif kind == "other":
        value = a_kind(value)
    elif kind == "string":
        with suppress(Fault):
            parse_color(param.default)
            kind = "color"
    return {"name": param.name, "kind": kind, "value": value, "range": bounds}
