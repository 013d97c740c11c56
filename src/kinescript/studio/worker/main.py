"""The worker's command loop.

Each turn handles all waiting commands, does one slice of work, and announces the status. Commands only record what is
wanted, so of many edits, seeks or slider moves only the newest costs anything. A command with a `serial` is
acknowledged after the status that reflects it; until then the page shows what was asked for.
"""

import gc
import math
import os
import signal
import threading
from contextlib import suppress
from functools import partial
from importlib import import_module
from time import perf_counter
from typing import Any

from kinescript.base.diagnostics import ScriptError
from kinescript.machine.cache import on_compile
from kinescript.runtime.host import Host
from kinescript.studio.channel import Message, Parent
from kinescript.studio.problems import USER_ERRORS, as_problem, as_warning, in_one_line
from kinescript.studio.project import Project
from kinescript.studio.state import SessionState
from kinescript.studio.worker.announcer import Announcer
from kinescript.studio.worker.film import describe_schedule, scene_versions
from kinescript.studio.worker.inbox import Inbox
from kinescript.studio.worker.inspector import Inspector
from kinescript.studio.worker.piece import Piece, WatchedSketch, files_of
from kinescript.studio.worker.playback import Playback
from kinescript.studio.worker.presenter import Presenter
from kinescript.studio.worker.stalls import Aborted, StallMonitor

WARM_UP = 'draw::circle() draw::text("a")'

TYPING_SECONDS = 0.4
"""For this long after an edit another is likely, so the JIT waits."""
REST_SECONDS = 0.1
"""The schedule and the selection wait until edits have rested for this long, so that a drag pays only for pictures."""


def main(parent: Parent, project: Project, state: SessionState) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The server acts on Ctrl-C.
    inbox = Inbox()

    def listen() -> None:
        for message in parent.messages():
            inbox.put(message)
        os._exit(0)  # The server has gone, and the script may be stuck.

    threading.Thread(target=listen, daemon=True).start()
    with on_compile(lambda: parent.send({"type": "compiling"})):
        _ = project.compile(WARM_UP).play(size=(16, 16)).step().pixels  # This runs while the browser starts.
        import_module("kinescript.jit.variant")  # The first hot loop would import it between two frames.
        gc.freeze()  # No collection needs to walk the libraries' objects again.
        gc.set_threshold(20_000, 0, 0)  # Replaced programs are freed a few at a time, not dozens in one long pause.
        Worker(parent, project, state, inbox).run()


class Worker:
    def __init__(self, parent: Parent, project: Project, state: SessionState, inbox: Inbox) -> None:
        self._parent = parent
        self._project = project
        self._state = state
        self._inbox = inbox
        self._presenter = Presenter(parent)
        self._announcer = Announcer(parent)
        self._inspector = Inspector(self._announcer.announce)
        self._playback: Playback | None = None
        self._text_is_new = state.text is not None
        self._load_error: Exception | None = None
        """The reason why the newest text is not the one on the stage."""
        self._pending_params: dict[str, Any] = {}
        self._param_errors: dict[str, str] = {}
        self._controls: tuple[object, list[Message]] = None, []
        """The player's params and their description, which is too slow to make for every frame."""
        self._hosts: list[Host] = []
        self._rest_ends = math.inf
        """When the places in an edited script are due to be sent, by `perf_counter`."""
        self._described: tuple[Piece, int] | None = None
        """The piece whose schedule the page has, and its count of changes then."""
        self._versions: dict[str, str] = {}
        self._serial = 0
        self._file_changes = 0

    def run(self) -> None:
        monitor = StallMonitor(self._inbox, self._report_stall)
        self._parent.send({"type": "received"})  # The state that a worker starts from has every edit so far.
        while True:
            self._inbox.wait(self._idle_seconds())
            with suppress(Aborted), monitor.step():
                self._turn()

    def _idle_seconds(self) -> float | None:
        if self._text_is_new and self._state.viewport:
            return 0.0
        wake = (
            min(self._playback.next_work, self._presenter.next_report, self._rest_ends) if self._playback else math.inf
        )
        return None if wake == math.inf else max(0.0, wake - perf_counter())

    def _turn(self) -> None:
        for command in self._inbox.take():
            self._handle(command)
        if self._text_is_new:
            self._load_text()
        if playback := self._playback:
            self._apply_changes(playback)
            if self._load_error:
                self._announce()  # The next frame of the last good script may be the one that never ends.
            if playback.advance():
                self._present(playback)
            self._inspect(playback)
        self._announce()

    def _handle(self, command: Message) -> None:
        state, playback, previous_text = self._state, self._playback, self._state.text
        state.update(command)
        self._serial = command.get("serial", self._serial)
        match command["type"]:
            case "edit":
                self._text_is_new |= state.text != previous_text
                self._parent.send({"type": "received"})
            case "drafts":
                self._text_is_new = state.text is not None
                self._parent.send({"type": "received"})
            case "pick" | "select" | "inspect":
                self._inspector.handle(command)
            case "reread":
                self._text_is_new = state.text is not None
                self._file_changes += 1
            case "param":
                self._pending_params[command["name"]] = command["value"]
            case "drawn":
                self._presenter.note_painted()
            case "repaint":
                self._presenter.resend_all()
            case "attached":
                self._serial = 0
                self._announcer.resend_all()
                self._described = None
                if playback:
                    playback.restart_clock()
                    playback.release_input()
            case _ if playback:
                try:
                    self._control(playback, command)
                except USER_ERRORS as error:
                    self._notify(in_one_line(error))
            case "play":
                state.playing = command["on"]
            case "seek":
                state.frame = command["frame"]

    def _control(self, playback: Playback, command: Message) -> None:
        """Handles a command of the transport, or one about input."""
        state, piece = self._state, playback.piece
        now = piece.frame.index if playback.target is None else playback.target
        match command["type"]:
            case "play":
                playback.play(command["on"])
            case "seek" if state.input == "recording" and command["frame"] < now:
                self._replace_input(piece.input.as_take(now), command["frame"])  # New input would cut the take.
            case "seek":
                playback.seek(command["frame"])
            case "event" if state.input != "replay":
                playback.send(command["event"], command["takes_over"])
            case "event" if command["takes_over"]:
                self._notify("A take is replaying. Discard it under Input to make the stage live.")
            case "record" if command["on"]:
                self._replace_input([], 0)
                state.input, state.playing = "recording", True
            case "record" if state.input == "recording":
                self._replace_input(piece.input.as_take(now), 0)
            case "load_take":
                self._replace_input(command["events"], 0)
            case "discard_take":
                self._replace_input([], now)
            case "reset":
                self._text_is_new |= self._load_error is not None  # It may have failed only on inherited state.
                self._replace_input(piece.input.events if state.input == "replay" else [], 0)
            case "replay":
                self._start(piece.program.source.text, piece.input.events, now)

    def _replace_input(self, events: list[Message], frame: int) -> None:
        self._start(self._state.good_text or "", events, frame)
        self._state.input = "replay" if events else "live"

    def _start(self, text: str, events: list[Message], frame: int) -> None:
        """Plays a text from scratch, as an export would, and seeks to `frame`."""
        assert self._state.viewport
        sketch = WatchedSketch(self._project, text, self._state.drafts, self._hosts)
        piece = Piece(self._project, sketch, self._state.params, events, self._state.viewport)
        self._playback = Playback(piece, self._state, self._presenter, self._inbox)
        self._playback.seek(frame)

    def _load_text(self) -> None:
        state, playback = self._state, self._playback
        if state.text is None or state.viewport is None:
            return
        self._hosts = []
        gc.disable()  # Collecting would double an edit's delay, so it waits until the picture is out.
        try:
            if playback:
                playback.piece.player.jit.postpone(TYPING_SECONDS)
                sketch = WatchedSketch(self._project, state.text, state.drafts, self._hosts, playback.piece.program)
                playback.change(lambda: playback.piece.edit(sketch))
                self._rest_ends = perf_counter() + REST_SECONDS
                self._present(playback, is_edit=True)  # This comes before the frames that the compile has delayed.
            else:
                self._start(state.text, state.events, state.frame)
            state.good_text, self._load_error, self._param_errors = state.text, None, {}
        except USER_ERRORS as error:
            self._load_error = error
            if not playback and state.good_text is not None:  # An earlier worker had this text on the stage.
                with suppress(*USER_ERRORS):
                    self._start(state.good_text, state.events, state.frame)
        finally:
            gc.enable()
        self._text_is_new = False

    def _apply_changes(self, playback: Playback) -> None:
        """Applies a new viewport and new params. Each param is tried alone, so that a bad one spoils no other."""
        piece, viewport = playback.piece, self._state.viewport
        if viewport and viewport != piece.viewport:
            try:
                playback.change(partial(piece.fit, viewport))
            except USER_ERRORS as error:
                self._notify(in_one_line(error))
        for name, value in list(self._pending_params.items()):
            piece.player.jit.postpone(TYPING_SECONDS)
            try:
                playback.change(partial(piece.set_params, {name: value}))
                self._param_errors.pop(name, None)
            except USER_ERRORS as error:
                self._param_errors[name] = in_one_line(error).removeprefix(f"cannot set the param `{name}`: ")
            del self._pending_params[name]
        self._state.params = piece.params

    def _present(self, playback: Playback, is_edit: bool = False) -> None:
        piece = playback.piece
        try:
            self._presenter.present(piece.frame, piece.player.settings, is_edit)
        except ScriptError as error:
            playback.error = error
        self._presenter.report(piece.frame, piece.player, seeking=playback.target is not None)

    def _inspect(self, playback: Playback) -> None:
        """Tells the page where in the text the things on the stage and the timeline are."""
        piece, state, announce = playback.piece, self._state, self._announcer.announce
        if perf_counter() < self._rest_ends < math.inf and not self._inspector.has_press:
            return
        self._rest_ends = math.inf
        if self._described != (piece, piece.changes):
            self._described = piece, piece.changes
            announce("schedule", beats=describe_schedule(piece.player), pauses=piece.pauses)
            shared = repr((state.drafts, piece.params, self._file_changes))
            self._versions = scene_versions(piece.player, shared)
        try:
            if self._inspector.pick(piece):
                playback.play(False)
            self._inspector.answer(piece, is_moving=playback.is_moving)
        except USER_ERRORS as error:
            self._notify(in_one_line(error))
        announce("staged", revision=None if self._load_error else state.revision)

    def _notify(self, text: str) -> None:
        self._parent.send({"type": "notice", "text": text})

    def _report_stall(self, stalled: bool) -> None:
        frame = self._playback.piece.frame.index if self._playback else 0
        self._parent.send({"type": "stall", "frame": frame if stalled else None})

    def _announce(self) -> None:
        state, playback, announce = self._state, self._playback, self._announcer.announce
        piece = playback.piece if playback else None
        error = self._load_error or (playback.error if playback else None)
        paths = set().union(piece.files if piece else (), *map(files_of, self._hosts))
        imports = piece.program.imports if piece else {}
        if self._load_error and self._hosts:  # The error may be in an import, which then needs its tab.
            imports = imports | self._hosts[0].opened
        imported = {name: str(path) for name, path in imports.items()}
        announce("files", paths=sorted(map(str, paths)), imports=imported)
        problem = error and as_problem(error, state.text)
        warnings = [as_warning(each, state.text) for each in piece.player.host.warnings] if piece else []
        announce("problems", revision=state.revision, problem=problem, warnings=warnings)
        if playback and piece:
            if self._controls[0] is not piece.player.params:
                self._controls = piece.player.params, piece.describe_params()
            announce("loaded", text=state.good_text, params=piece.params)
            mix = self._presenter.video_sounds.added_to(piece.player.mix, piece.player.params)
            version = self._announcer.announce_mix(mix)
            audio = version and f"{self._file_changes} {version}"
            announce("piece", **piece.describe(), ends=playback.ends, audio=audio)
            announce("params", params=self._controls[1], errors=dict(self._param_errors))
            announce("scenes", versions=self._versions)
            self._announcer.announce_events(piece.input.events)
            self._announcer.announce_clock(playback.clock())
            announce("ack", serial=self._serial)
