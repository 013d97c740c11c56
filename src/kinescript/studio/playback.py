"""Time in the worker: playing, seeking, looping and recording.

A frame is due by the wall clock, so slow pictures are dropped and never slow the piece down. Frames of a
script with state cannot be skipped, though: if running them takes longer than they last, the clock waits.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter

from kinescript.diagnostics import ScriptError
from kinescript.studio.channel import Message
from kinescript.studio.inbox import Inbox
from kinescript.studio.memory import Memory
from kinescript.studio.piece import Piece
from kinescript.studio.screen import Screen

CATCH_UP_SECONDS = 0.05
"""How long frames may be run unseen before the worker looks up."""
SEEK_SECONDS = 0.15
"""The same for a seek, after which the page is shown how far it has got."""
KEEPING_UP = 0.7
"""A script that has held the clock back lets it go once a frame takes less than this share of its time."""

DELIBERATE = ("down", "key_down", "scroll")
"""Input that starts a paused piece and overrides an earlier pass's. A pointer that strays over the stage does not."""


class Playback:
    def __init__(self, piece: Piece, memory: Memory, screen: Screen, inbox: Inbox) -> None:
        self.piece = piece
        self.error: ScriptError | None = None
        """From the frame after the current one, at which play is held."""
        self._memory = memory
        self._screen = screen
        self._inbox = inbox
        self._target: int | None = None
        self._lagging = False
        self._origin = piece.frame.index, perf_counter()
        """A frame, and when it was due."""

    @property
    def loops(self) -> bool:
        """Unless the user has chosen, a piece loops if it is not a toy that could be played with for ever."""
        endless = any(self.piece.listens.values()) and not self._has_end
        return not endless if self._memory.loop is None else self._memory.loop

    @property
    def ends(self) -> bool:
        return self._has_end or (self.loops and self._memory.input != "recording")

    @property
    def _has_end(self) -> bool:
        return self.piece.states_its_length or self._memory.input == "replay"

    @property
    def _running(self) -> bool:
        return self._memory.playing and self._memory.watched and not self.error and self._target is None

    @property
    def is_seeking(self) -> bool:
        return self._target is not None

    @property
    def next_frame(self) -> float:
        """When `advance` will have something to do, by `perf_counter`."""
        if self._target is not None:
            return 0.0
        return self._due_at(self.piece.frame.index + 1) if self._running else math.inf

    def clock(self) -> Message:
        """Two of these are equal unless time has jumped, started or stopped between them."""
        running = self._running and not self._lagging
        frame, since = self._origin if running else (self.piece.frame.index, None)
        return {
            "frame": frame if self._target is None else self._target,
            "since": since,
            "running": running,
            "playing": self._memory.playing,
            "loop": self.loops,
            "input": self._memory.input,
        }

    def restart_clock(self) -> None:
        self._origin = self.piece.frame.index, perf_counter()

    def play(self, on: bool) -> None:
        if on == self._memory.playing:
            return
        self._memory.playing = on
        self.restart_clock()
        if on and self._target is None and self.ends and self.piece.frame.index >= self.piece.frames - 1:
            self._rewind()

    def seek(self, index: int) -> None:
        self._target, self.error = index, None

    def change(self, action: Callable[[], object]) -> None:
        """Do something that gives the current frame anew, such as an edit."""
        fps, held = self.piece.fps, self.error
        action()
        self.error = None
        self._screen.note(self.piece.frame)
        if held or self.piece.fps != fps:
            self.restart_clock()

    def send(self, event: Message) -> None:
        if event["type"] in DELIBERATE:
            self.play(True)
        elif self.piece.is_replaying or (event["type"] == "move" and not self._running):
            return
        if self._target is None and not self.error:
            frame, since = self._origin
            self.piece.send(event, frame / self.piece.fps + (perf_counter() - since if self._running else 0))

    def advance(self) -> bool:
        """Go towards the frame that is wanted now. False if the frame reached is not worth showing."""
        try:
            if self._target is not None:
                return self._approach(self._target)
            if perf_counter() >= self.next_frame:
                return self._play_on()
        except ScriptError as error:
            self.error, self._target = error, None
            with suppress(ScriptError):
                if error.frame:
                    self.piece.seek(error.frame - 1)
            self._screen.note(self.piece.frame)
        return True

    def _due_at(self, index: int) -> float:
        frame, since = self._origin
        return since + (index - frame) / self.piece.fps

    def _approach(self, target: int) -> bool:
        deadline = perf_counter() + SEEK_SECONDS
        if target != self.piece.frame.index:
            self.piece.seek(target, lambda: perf_counter() > deadline or bool(self._inbox))
        self._screen.note(self.piece.frame)
        if self.piece.frame.index == target:
            self._target = None
            self.restart_clock()
        return self._target is None or perf_counter() > deadline

    def _play_on(self) -> bool:
        piece, began, (frame, since) = self.piece, perf_counter(), self._origin
        first = piece.frame.index
        due = first + 1 if self._lagging else max(first + 1, frame + int((began - since) * piece.fps))
        if self.ends and due >= piece.frames:
            return self._pass_the_end()
        self._run_to(due, began + CATCH_UP_SECONDS)
        load = (perf_counter() - began) * piece.fps / (piece.frame.index - first)
        if self._lagging or (piece.frame.index < due and load > 1 and not self._inbox.has_edit):
            self._lagging = load > KEEPING_UP
            self._origin = piece.frame.index, began
            return True
        return piece.frame.index == due

    def _run_to(self, index: int, deadline: float) -> None:
        piece = self.piece
        # What a handler or timer shows comes only once, so those frames are taken singly.
        singly = not piece.player.settings.keep and (piece.events or "slot" in piece.program.traits)

        def must_look_up() -> bool:
            return perf_counter() > deadline or self._inbox.has_edit

        while True:
            began, first = perf_counter(), piece.frame.index
            piece.seek(first + 1 if singly else index, must_look_up)
            self._screen.note_played(piece.frame, (perf_counter() - began) / (piece.frame.index - first))
            if piece.frame.index == index or must_look_up():
                return

    def _pass_the_end(self) -> bool:
        if self._memory.input == "recording":
            self._memory.input = "replay" if self.piece.events else "live"
        if not self.loops:
            self._memory.playing = False
            self.seek(self.piece.frames - 1)
            return False
        seam = self._due_at(self.piece.frames)
        self._rewind()
        if perf_counter() - seam < self.piece.frames / self.piece.fps:
            self._origin = 0, seam
        return True

    def _rewind(self) -> None:
        """A take is replayed on every pass, but live input belongs to the pass that it was given in."""
        self.error = None
        if self._memory.input == "live" and self.piece.events:
            self.piece.reset()
        else:
            self.piece.seek(0)
        self._screen.note(self.piece.frame)
        self.restart_clock()
