"""The process that runs the script, so that nothing a script does can freeze the page or take the server down.

Commands only say what is wanted. The work is done once all waiting commands have been heard, so of many
edits, seeks or slider moves only the newest costs anything.
"""

import gc
import math
import os
import signal
import threading
from contextlib import suppress
from importlib import import_module
from time import perf_counter
from typing import Any

from kinescript.diagnostics import Fault, ScriptError
from kinescript.kernel import on_compile
from kinescript.runtime.host import Host
from kinescript.studio.channel import Message, Parent
from kinescript.studio.inbox import Inbox
from kinescript.studio.memory import Memory
from kinescript.studio.piece import Piece, WatchedSketch, files_of
from kinescript.studio.playback import Playback
from kinescript.studio.problems import as_problem, in_one_line
from kinescript.studio.project import Project
from kinescript.studio.screen import Screen

REFUSALS = (ScriptError, Fault, OSError, ValueError, TypeError)
"""What a bad script, file or param raises."""

WARM_UP = 'draw::circle() draw::text("a")'

TYPING_SECONDS = 0.4
"""For this long after an edit, another is likely."""


def main(parent: Parent, project: Project, memory: Memory) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to act on.
    inbox = Inbox()

    def listen() -> None:
        for message in parent.messages():
            inbox.put(message)
        os._exit(0)  # The server has gone, and the script may be stuck.

    threading.Thread(target=listen, daemon=True).start()
    with on_compile(lambda: parent.send({"type": "compiling"})):
        _ = project.compile(WARM_UP).play(size=(16, 16)).step().pixels  # Warm up while the browser starts.
        import_module("kinescript.native.variant")  # The first hot loop would import it between two frames.
        gc.freeze()  # No collection need walk the libraries' objects again.
        gc.set_threshold(20_000, 0, 0)  # Replaced programs are freed a few at a time, not dozens in one long pause.
        Worker(parent, project, memory, inbox).run()


class Worker:
    def __init__(self, parent: Parent, project: Project, memory: Memory, inbox: Inbox) -> None:
        self._parent = parent
        self._project = project
        self._memory = memory
        self._inbox = inbox
        self._screen = Screen(parent)
        self._playback: Playback | None = None
        self._text_is_new = memory.text is not None
        self._params: dict[str, Any] = {}
        """Changes that are still to be made."""
        self._rejection: Exception | None = None
        """Why the newest text is not the one on the stage."""
        self._hosts: list[Host] = []
        self._told: dict[str, Message] = {}
        self._told_events: tuple[list[Message] | None, int] = None, 0
        self._rereads = 0

    def run(self) -> None:
        self._parent.send({"type": "heard"})  # It starts with every edit so far in its memory.
        if self._memory.good_text is not None and self._memory.box:
            with suppress(*REFUSALS):
                self._begin(self._memory.good_text, self._memory.events, self._memory.frame)
                while self._playback and self._playback.is_seeking:
                    self._play(self._playback)
        while True:
            for command in self._inbox.take(0.0 if self._text_is_new and self._memory.box else self._patience()):
                self._obey(command)
            if self._text_is_new:
                gc.disable()  # Collecting would double an edit's delay, so it waits until the picture is out.
                self._load_text()
            if self._playback:
                self._adjust(self._playback)
                self._play(self._playback)
            gc.enable()
            self._announce()

    def _patience(self) -> float | None:
        wake = min(self._playback.next_frame, self._screen.next_report) if self._playback else math.inf
        return None if wake == math.inf else max(0.0, wake - perf_counter())

    def _obey(self, command: Message) -> None:
        previous_text = self._memory.text
        self._memory.note(command)
        match command["type"]:
            case "edit":
                self._text_is_new |= self._memory.text != previous_text
                self._parent.send({"type": "heard"})
            case "reread":
                self._text_is_new = self._memory.text is not None
                self._rereads += 1
            case "param":
                self._params[command["name"]] = command["value"]
            case "drawn":
                self._screen.note_painted()
            case "repaint":
                self._screen.start_afresh()
            case "watched":
                self._told, self._told_events = {}, (None, 0)
                if self._playback:
                    self._playback.restart_clock()
            case _ if self._playback:
                try:
                    self._steer(self._playback, command)
                except REFUSALS as error:
                    self._parent.send({"type": "notice", "text": in_one_line(error)})

    def _steer(self, playback: Playback, command: Message) -> None:
        memory, piece = self._memory, playback.piece
        match command["type"]:
            case "play":
                playback.play(command["on"])
            case "seek":
                playback.seek(command["frame"])
            case "event" if memory.input != "replay":
                playback.send(command["event"])
            case "event" if command["event"]["type"] == "down":
                text = "A take is replaying. Discard it under Input to make the stage live."
                self._parent.send({"type": "notice", "text": text})
            case "record" if command["on"]:
                self._replace_input([], 0)
                memory.input, memory.playing = "recording", True
            case "record" if memory.input == "recording":
                self._replace_input(piece.events, 0)
            case "replay":
                self._replace_input(command["events"], piece.frame.index)
            case "discard_input":
                self._replace_input([], piece.frame.index)
            case "reset":
                self._text_is_new |= self._rejection is not None  # It may have failed only on the state it was left.
                self._replace_input(piece.events if memory.input == "replay" else [], 0)

    def _replace_input(self, events: list[Message], frame: int) -> None:
        self._begin(self._memory.good_text or "", events, frame)
        self._memory.input = "replay" if events else "live"

    def _begin(self, text: str, events: list[Message], frame: int) -> None:
        assert self._memory.box
        sketch = WatchedSketch(self._project, text, self._hosts)
        piece = Piece(self._project, sketch, self._memory.params, events, self._memory.box)
        self._playback = Playback(piece, self._memory, self._screen, self._inbox)
        self._playback.seek(frame)

    def _load_text(self) -> None:
        memory, playback = self._memory, self._playback
        if memory.text is None or memory.box is None:
            return
        self._text_is_new, self._hosts = False, []
        try:
            if playback:
                playback.piece.player.native.hold(TYPING_SECONDS)
                sketch = WatchedSketch(self._project, memory.text, self._hosts, playback.piece.program)
                playback.change(lambda: playback.piece.edit(sketch))
                self._show(playback, is_edit=True)  # Before catching up with the frames that the compile has cost.
            else:
                self._begin(memory.text, memory.events, memory.frame)
            memory.good_text, self._rejection = memory.text, None
        except REFUSALS as error:
            self._rejection = error

    def _adjust(self, playback: Playback) -> None:
        params, self._params, box = self._params, {}, self._memory.box
        try:
            if box and box != playback.piece.box:
                playback.change(lambda: playback.piece.fit(box))
            if params:
                playback.piece.player.native.hold(TYPING_SECONDS)
                playback.change(lambda: playback.piece.set_params(params))
        except REFUSALS as error:
            self._parent.send({"type": "notice", "text": in_one_line(error)})
        self._memory.params = playback.piece.params

    def _play(self, playback: Playback) -> None:
        if playback.advance():
            self._show(playback)

    def _show(self, playback: Playback, is_edit: bool = False) -> None:
        piece = playback.piece
        try:
            self._screen.show(piece.frame, piece.player.settings, is_edit)
        except ScriptError as error:
            playback.error = error
        self._screen.report(piece.frame, piece.player)

    def _announce(self) -> None:
        """Tell the server whatever is no longer as it last heard."""
        memory, playback = self._memory, self._playback
        piece = playback.piece if playback else None
        error = self._rejection or (playback.error if playback else None)
        audio = piece.player.settings.audio if piece else None
        paths = set().union(piece.files if piece else (), *map(files_of, self._hosts))
        self._tell("files", paths=sorted(map(str, paths)), audio=audio and str(audio))
        problem, warnings = error and as_problem(error, memory.text), piece.player.host.warnings[:] if piece else []
        self._tell("verdict", revision=memory.revision, problem=problem, warnings=warnings)
        if playback and piece:
            self._tell("accepted", text=memory.good_text, params=piece.params)
            self._tell("piece", **piece.describe(), ends=playback.ends, audio=audio and f"{self._rereads} {audio}")
            self._tell_events(piece.events)
            self._tell("clock", **playback.clock())

    def _tell(self, subject: str, **news: object) -> None:
        if news != self._told.get(subject):
            self._told[subject] = news
            if subject == "clock":  # The processes may not share a zero of time.
                since = news["since"]
                news = news | {"elapsed": perf_counter() - since if isinstance(since, float) else 0.0}
            self._parent.send({"type": subject, **news})

    def _tell_events(self, events: list[Message]) -> None:
        """A log only grows; one that was cut or replaced is another list."""
        told, count = self._told_events
        if events is not told or len(events) > count:
            keep = count if events is told else 0
            self._parent.send({"type": "input", "keep": keep, "events": events[keep:]})
            self._told_events = events, len(events)
