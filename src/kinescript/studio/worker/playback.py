"""Time in the worker: playing, seeking and looping.

A frame is due by the wall clock, so slow pictures are dropped and never slow the piece down. The frames of a script
with state or output cannot be skipped, though: if running them takes longer than they last, the clock waits.

`advance` does a bounded slice of work. A long seek is a `target` that many slices approach, so the worker can handle
commands in between, and the page can show how far the seek has got.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter

from kinescript.base.diagnostics import ScriptError
from kinescript.playback.controls import inputs_used
from kinescript.studio.channel import Message
from kinescript.studio.state import SessionState
from kinescript.studio.worker.inbox import Inbox
from kinescript.studio.worker.piece import Piece
from kinescript.studio.worker.presenter import Presenter

PLAY_SLICE_SECONDS = 0.05
"""Play that has fallen behind runs frames for this long before it checks for commands."""
SEEK_SLICE_SECONDS = 0.15
"""A seek runs frames for this long before it shows its progress."""
RECOVERED_LOAD = 0.7
"""A script that has held the clock back releases it once a frame takes less than this share of its period."""

RELEASES = ("up", "key_up", "cancel")


class Playback:
    def __init__(self, piece: Piece, state: SessionState, presenter: Presenter, inbox: Inbox) -> None:
        self.piece = piece
        self.error: ScriptError | None = None
        """The error of a later frame, which holds play at the current one."""
        self.target: int | None = None
        """The frame that a seek is on its way to."""
        self._state = state
        self._presenter = presenter
        self._inbox = inbox
        self._lagging = False
        self._missed_release = bool(piece.input.events)
        """Whether a key or a button may have been released while input could not be taken."""
        self._origin = piece.frame.index, perf_counter()
        """A frame and the moment at which it was due, from which later frames are timed."""
        presenter.log_output(piece.frame)

    @property
    def is_endless(self) -> bool:
        """Whether the piece is interactive and has no length. Looping it would wipe what the user has done."""
        return any(inputs_used(self.piece.program).values()) and not self._has_end

    @property
    def loops(self) -> bool:
        return self._state.loop and not self.is_endless and not self._pauses

    @property
    def ends(self) -> bool:
        """Whether play stops or wraps at the piece's last frame, rather than running on."""
        return self._has_end or (self.loops and self._state.input != "recording")

    @property
    def next_work(self) -> float:
        """The moment, by `perf_counter`, at which `advance` will have something to do."""
        if self.target is not None:
            return 0.0
        return self._due_at(self.piece.frame.index + 1) if self._is_running else math.inf

    @property
    def is_moving(self) -> bool:
        return self._is_running or self.target is not None

    @property
    def _pauses(self) -> list[int]:
        return self.piece.pauses if self._state.presenting else []

    @property
    def _range(self) -> range:
        """The frames that one pass plays."""
        whole, chosen = range(self.piece.frames), self._state.loop_range
        is_chosen = chosen and self.loops and self._state.input != "recording"
        return (chosen and is_chosen and whole[chosen[0] : chosen[1]]) or whole

    @property
    def _has_end(self) -> bool:
        return self.piece.has_fixed_length or self._state.input == "replay"

    @property
    def _is_running(self) -> bool:
        return self._state.playing and self._state.attached and not self.error and self.target is None

    @property
    def _has_input_ahead(self) -> bool:
        return self._state.input != "replay" and self.piece.input.has_events_after(self.piece.frame.time)

    def clock(self) -> Message:
        """Returns the transport's status, which stays the same for as long as play simply runs on."""
        running = self._is_running and not self._lagging
        frame, since = self._origin if running else (self.piece.frame.index, None)
        return {
            "frame": frame,
            "since": since,
            "target": self.target,
            "running": running,
            "playing": self._state.playing,
            "loop": None if self.is_endless else self._state.loop,
            "input": self._state.input,
            "input_ahead": self._has_input_ahead,
        }

    def restart_clock(self) -> None:
        self._origin = self.piece.frame.index, perf_counter()

    def play(self, on: bool) -> None:
        if on == self._state.playing:
            return
        self._state.playing = on
        self.restart_clock()
        if on and self.target is None and self.ends and self.piece.frame.index >= self._range[-1]:
            self._rewind()

    def seek(self, index: int) -> None:
        self.target, self.error = index, None

    def change(self, action: Callable[[], object]) -> None:
        """Runs an action that recomputes the current frame, such as an edit, and keeps the time."""
        fps, time, was_held = self.piece.fps, self.piece.frame.time, self.error
        try:
            action()
            self.error = None
            self._presenter.log_output(self.piece.frame)
        finally:
            if time and self.piece.frame.index == 0 and self.target is None:
                self.seek(round(time * self.piece.fps))
        if was_held or self.piece.fps != fps:
            self.restart_clock()

    def send(self, event: Message, takes_over: bool) -> None:
        """Gives live input to the script. Only an event that `takes_over` starts play or replaces earlier input."""
        if takes_over:
            self.play(True)
        if self.target is not None or self.error or (self._has_input_ahead and not takes_over):
            self._missed_release |= event["type"] in RELEASES
        elif self._is_running or event["type"] != "move":
            frame, since = self._origin
            time = frame / self.piece.fps + (perf_counter() - since if self._is_running else 0)
            self.piece.input.send(event, time, self.piece.frame.time)

    def release_input(self) -> None:
        """Releases every key and button, as soon as the script can take input."""
        self._missed_release = True

    def advance(self) -> bool:
        """Moves towards the frame that is wanted now. Returns whether the frame reached is worth showing."""
        if self._missed_release and self._is_running and self._state.input != "replay" and not self._has_input_ahead:
            self._missed_release = False
            self.piece.input.release_all(self.piece.frame.time)
        try:
            if self.target is not None:
                return self._approach(self.target)
            if perf_counter() >= self.next_work:
                return self._play_on()
        except ScriptError as error:
            self.error, self.target = error, None
            with suppress(ScriptError):
                if error.frame:
                    self.piece.seek(error.frame - 1)
            self._presenter.log_output(self.piece.frame)
        return True

    def _due_at(self, index: int) -> float:
        frame, since = self._origin
        return since + (index - frame) / self.piece.fps

    def _approach(self, target: int) -> bool:
        deadline = perf_counter() + SEEK_SLICE_SECONDS
        if target != self.piece.frame.index:
            self.piece.seek(target, lambda: perf_counter() > deadline or bool(self._inbox))
        if self.piece.frame.index == target:
            self.target = None
            self.restart_clock()
            self._presenter.log_output(self.piece.frame)
        return self.target is None or perf_counter() > deadline

    def _play_on(self) -> bool:
        piece, began, (frame, since) = self.piece, perf_counter(), self._origin
        first = piece.frame.index
        due = first + 1 if self._lagging else max(first + 1, frame + int((began - since) * piece.fps))
        if self.ends and first >= self._range[-1]:
            return self._pass_the_end()
        if self.ends:
            due = min(due, self._range[-1])
        pause = next((index for index in self._pauses if index > first), None)
        due = due if pause is None else min(due, pause)
        deadline = began + PLAY_SLICE_SECONDS
        has_output = piece.has_output or piece.player.starts_sounds
        piece.seek(
            due,
            until=lambda: perf_counter() > deadline or self._inbox.has_edit,
            passing=self._presenter.note_passed if has_output else None,
        )
        seconds_per_frame = (perf_counter() - began) / max(1, piece.frame.index - first)
        self._presenter.note_played(piece.frame, seconds_per_frame)
        if piece.frame.index == pause:
            self._state.playing = False
        load = seconds_per_frame * piece.fps
        if self._lagging or (piece.frame.index < due and load > 1 and not self._inbox.has_edit):
            self._lagging = load > RECOVERED_LOAD
            self._origin = piece.frame.index, began
            return True
        return piece.frame.index == due

    def _pass_the_end(self) -> bool:
        piece = self.piece
        if self._state.input == "recording":
            piece.input.events = piece.input.as_take(piece.frames)
            self._state.input = "replay" if piece.input.events else "live"
        if not self.loops:
            self._state.playing = False
            self.seek(piece.frames - 1)
            return False
        frames = self._range
        wrap = self._due_at(frames.stop)
        self._rewind()
        if self.target is None and 0 <= perf_counter() - wrap < len(frames) / piece.fps:
            self._origin = 0, wrap
        return True

    def _rewind(self) -> None:
        """A take is replayed on every pass, but live input belongs to the pass in which it was given."""
        self.error = None
        if self._state.input == "live" and self.piece.input.events:
            self.piece.rewind(keep_input=False)
        elif not self._range.start:
            self.piece.seek(0)
        if self._range.start:
            self.seek(self._range.start)
        self._presenter.log_output(self.piece.frame)
        self.restart_clock()
