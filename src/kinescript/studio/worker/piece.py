"""The script that is on the stage: its player, which is kept through edits, with its params and its input.

An export always plays from frame 0, while a live edit carries state and pixels over from the old script. `Piece`
therefore also tracks whether the stage may differ from an export; see `Piece.staleness`.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import Any, Literal

from kinescript.api.sketch import Sketch
from kinescript.base.diagnostics import ScriptError, Source, Span
from kinescript.playback.controls import describe, has_own_length, inputs_used
from kinescript.playback.frame import Frame
from kinescript.playback.player import Player
from kinescript.playback.script import Folder
from kinescript.raster.history import covers_canvas, needs_history
from kinescript.runtime.host import Host
from kinescript.runtime.program import Program
from kinescript.studio import params as stored_params
from kinescript.studio.channel import Message
from kinescript.studio.project import Project
from kinescript.studio.worker.film import pause_frames
from kinescript.studio.worker.input_log import InputLog

STATEFUL_TRAITS = frozenset({"slot", "write", "animate"})

RESCALE_SECONDS = 0.3
"""Kept pixels are redrawn at a new size by replaying from frame 0, but only if that should take less than this."""


class WatchedSketch(Sketch):
    """A sketch that adds each of its hosts to a list, so that the files it asked for are known even if it fails."""

    def __init__(
        self, project: Project, text: str, drafts: dict[str, str], hosts: list[Host], edit_of: Program | None = None
    ) -> None:
        self._hosts = hosts
        super().__init__(
            Source(text, project.script.name),
            project.folder,
            project.allow,
            {name: Path(path) for name, path in drafts.items()},
            edit_of=edit_of,
            functions=project.functions(),
        )

    def new_host(self, allow: Iterable[Folder] = (), strict: bool = False) -> Host:
        self._hosts.append(super().new_host(allow, strict))
        return self._hosts[-1]


class Piece:
    """A piece always has a frame: a method that raises leaves the last good one, and the script that made it."""

    def __init__(
        self, project: Project, sketch: Sketch, params: dict[str, Any], events: list[Message], viewport: tuple[int, int]
    ) -> None:
        self._project = project
        try:
            self.player: Player = sketch.play(**project.options, events=events, params=stored_params.decode(params))
            self.params = params
        except (ValueError, TypeError):  # The params were set for another text, and do not fit this one.
            self.player, self.params = sketch.play(**project.options, events=events), {}
        self.input = InputLog(self.player, events)
        self.frame: Frame = self.player.step()
        self._edited_at: int | None = None
        """The frame at which an edit last inherited state or pixels."""
        self._fresh_sites = self.program.keyed_sites
        """The call sites' identities, as a compile from scratch last gave them."""
        self._play_seconds, self._frames_played = 0.0, 1
        self._pauses: list[int] | None = None
        self.changes = 0
        """The number of edits and changes of params so far."""
        self.fit(viewport)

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
    def has_fixed_length(self) -> bool:
        return has_own_length(self.player, self._project.options)

    @property
    def has_output(self) -> bool:
        """Whether the script calls `show`."""
        return "show" in self.program.builtins

    @property
    def files(self) -> set[Path]:
        audio = self.player.settings.audio
        return {*self.program.imports.values(), *files_of(self.player.host), *([audio] if audio else [])}

    @property
    def pauses(self) -> list[int]:
        if self._pauses is None:
            self._pauses = pause_frames(self.player)
        return self._pauses

    @property
    def uses_earlier_pixels(self) -> bool:
        scene = self.frame.display_list
        return needs_history(scene) or (self.player.settings.keep and not covers_canvas(scene))

    def is_editable(self, span: Span) -> bool:
        name = span.source.name
        path = self.program.imports.get(name)
        is_draft = name in self.player.host.files
        return span.source is self.program.source or is_draft or (path is not None and self._project.owns(path))

    def staleness(self) -> Literal["edit", "size"] | None:
        """Returns why the stage may not be what a replay from frame 0 would draw."""
        if self._edited_at is not None or self._has_inherited_random_numbers():
            return "edit"
        return "size" if self._is_rescale_deferred else None

    def edit(self, sketch: Sketch) -> None:
        """Swaps in a new script. If the canvas has a new size, the piece may be left at frame 0."""
        defaults = {name: param.default for name, param in self.player.params.items()}
        was_stateful = self._is_stateful()
        try:
            if _canvas_texts(sketch.program, "width", "height") != _canvas_texts(self.program, "width", "height"):
                if self.uses_earlier_pixels:
                    self.rewind()
                # A larger canvas at a small one's scale might pass the limit on pixels.
                self.frame = self.player.rescale(min(1, self.player.settings.scale))
            self.frame = self.player.reload(sketch)
            self._note_edit(was_stateful)
        finally:
            self.fit(self.viewport)
        params = self.player.params
        # Whoever edits a param's value in the text means that value, and no longer the slider's.
        outdated = [
            name
            for name in self.params
            if name not in params or params[name].default != defaults[name] or not params[name].is_set
        ]
        if outdated:
            self.set_params(dict.fromkeys(outdated))

    def set_params(self, values: dict[str, Any]) -> None:
        """Overrides some params. A value of None gives a param back to the script."""
        was_stateful = self._is_stateful()
        self.frame = self.player.set_params(stored_params.decode(values))
        given = {name: value for name, value in (self.params | values).items() if value is not None}
        self.params = {name: value for name, value in given.items() if name in self.player.params}
        self._note_edit(was_stateful)
        self.fit(self.viewport)

    def fit(self, viewport: tuple[int, int]) -> None:
        """Draws at the viewport's size, unless that needs a long replay. The page then scales the picture."""
        settings, self.viewport, self._is_rescale_deferred = self.player.settings, viewport, False
        scale = min(viewport[0] / settings.width, viewport[1] / settings.height)
        if scale == settings.scale:
            return
        seconds_per_frame = self._play_seconds / self._frames_played * max(1, scale / settings.scale) ** 2
        if self.frame.index * seconds_per_frame > RESCALE_SECONDS and self.uses_earlier_pixels:
            self._is_rescale_deferred = True
        else:
            self.frame = self.player.rescale(scale)

    def seek(
        self, index: int, until: Callable[[], bool] | None = None, passing: Callable[[Frame], None] | None = None
    ) -> None:
        """Goes to a frame, or as far as it gets before `until` turns true. The arguments are `Player.seek`'s."""
        began, first = perf_counter(), self.frame.index
        if index <= first:
            self.input.note_rewind()
        if (index == 0 and self._is_rescale_deferred) or (index < first and index < (self._edited_at or 0)):
            self.rewind()  # Either seek must start from frame 0 anyway.
            first = 0
        self.frame = self.player.seek(index, until, passing)
        if self.frame.index > first:
            self._play_seconds += perf_counter() - began
            self._frames_played += self.frame.index - first

    def rewind(self, keep_input: bool = True) -> None:
        """Goes to frame 0, and forgets the checkpoints that hold state from before an edit."""
        self.frame, self._edited_at = self.player.reset(keep_input), None
        self.input = InputLog(self.player, self.input.events if keep_input else [])
        self.fit(self.viewport)

    def describe(self) -> Message:
        settings = self.player.settings
        return {
            "width": settings.width,
            "height": settings.height,
            "fps": self.fps,
            "duration": settings.duration,
            "frames": self.frames,
            "starts_sounds": self.player.starts_sounds,
            "listens": inputs_used(self.program),
            "stale": self.staleness(),
        }

    def describe_params(self) -> list[Message]:
        params = self.player.params.values()
        return [describe(param) | {"overridden": param.name in self.params} for param in params]

    def _is_stateful(self) -> bool:
        return not self.program.traits.isdisjoint(STATEFUL_TRAITS) or self.uses_earlier_pixels

    def _note_edit(self, was_stateful: bool) -> None:
        self._pauses, self.changes = None, self.changes + 1
        inherits = (
            self.frame.index > 0 and not self.program.film and (was_stateful or self._edited_at) and self._is_stateful()
        )
        self._edited_at = self.frame.index if inherits else None

    def _has_inherited_random_numbers(self) -> bool:
        """`random()` depends on its call site's identity, which an edit keeps even if the site has moved."""
        if "random" not in self.program.traits:
            return False
        keyed_sites = self.program.keyed_sites
        if [site.label for site in keyed_sites] != [site.label for site in self._fresh_sites]:
            drafts = {name: str(path) for name, path in self.player.host.files.items()}
            with suppress(ScriptError):  # An imported file may have broken since.
                self._fresh_sites = self._project.compile(self.program.source.text, drafts).program.keyed_sites
        return [site.key for site in keyed_sites] != [site.key for site in self._fresh_sites]


def files_of(host: Host) -> set[Path]:
    return {*host.opened.values(), *host.wanted, *filter(None, [host.functions.path])}


def _canvas_texts(program: Program, *names: str) -> dict[str, str]:
    return {each.name: each.span.text for each in program.definitions if each.kind == "canvas" and each.name in names}
