"""Sends the page its pictures and the panels' contents: only what has changed, and only as fast as the page paints."""

import math
from collections import deque
from time import perf_counter

from kinescript.playback.frame import Frame
from kinescript.playback.player import Player
from kinescript.runtime.settings import Settings
from kinescript.studio.channel import Message, Parent
from kinescript.studio.worker.pictures import Pixels, changed_rows, patch, same_picture
from kinescript.studio.worker.video_sounds import VideoSounds

MOST_UNPAINTED = 2
"""One picture may travel while another is painted. More would only add to the delay after a keystroke."""

REPORT_SECONDS = 0.1
REPORT_SHARE = 0.05
"""Reports take at most this share of the worker's time, however much state the script has."""
MOST_ROWS = 200
LONGEST_LINE = 1000


class Presenter:
    def __init__(self, parent: Parent) -> None:
        self._parent = parent
        self.video_sounds = VideoSounds()
        self._unpainted = 0
        self._frame: Frame | None = None
        self._settings: Settings | None = None
        self._pixels: Pixels | None = None
        self._script_seconds = 0.0
        self._last_lines: list[str] | None = None
        self._output: deque[Message] = deque(maxlen=MOST_ROWS + 1)
        self._timings: list[tuple[float, float]] = []
        self._state: Message | None = None
        self._next_report = 0.0
        self._report_is_due = False

    def resend_all(self) -> None:
        """Forgets what has been sent, for a page that has just connected."""
        self._unpainted = 0
        self._frame = self._pixels = self._last_lines = self._state = None

    def note_painted(self) -> None:
        self._unpainted = max(0, self._unpainted - 1)

    def note_played(self, frame: Frame, seconds: float) -> None:
        """Notes a frame that play has reached, and the time that the script took for it."""
        self._script_seconds, self._report_is_due = seconds, True
        self.note_passed(frame)

    def note_passed(self, frame: Frame) -> None:
        """Sends the sounds and logs the output of a frame that has been played, whether or not it is shown."""
        self.video_sounds.note(frame)
        for clip in frame.sounds:
            self._parent.send({"type": "sound", "clip": clip.as_json()})
        self.log_new_output(frame)

    def log_new_output(self, frame: Frame) -> None:
        """Logs what a frame has shown, unless the frame before it showed the same."""
        if frame.shown != self._last_lines:
            self.log_output(frame)

    def log_output(self, frame: Frame) -> None:
        """Logs what a frame has shown. The page then drops what it has for this frame and for later ones."""
        self._last_lines, self._report_is_due = frame.shown, True
        lines = [line[:LONGEST_LINE] for line in frame.shown[:MOST_ROWS]]
        if len(frame.shown) > MOST_ROWS:
            lines.append(f"and {len(frame.shown) - MOST_ROWS:,} more")
        self._output.append({"frame": frame.index, "lines": lines})

    def present(self, frame: Frame, settings: Settings, is_edit: bool = False) -> None:
        """Sends a frame's picture. That of an edit may exceed the backlog, as the page painted during the compile."""
        if frame is self._frame or self._unpainted >= MOST_UNPAINTED + is_edit:
            return
        if self._last_lines is None:
            self.log_output(frame)
        unchanged = (
            self._frame
            and settings == self._settings
            and same_picture(self._frame.display_list, frame.display_list, settings.keep)
        )
        self._frame, self._settings = frame, settings
        if unchanged and self._pixels is not None:
            return
        began, before, self._pixels = perf_counter(), self._pixels, None
        self._pixels = frame.pixels
        seconds = perf_counter() - began
        if rows := changed_rows(before, self._pixels):
            self._unpainted += 1
            self._parent.send({"type": "picture"}, *patch(frame.index, self._pixels, rows))
            self._timings.append((round(self._script_seconds * 1000, 2), round(seconds * 1000, 2)))
            self._report_is_due = True

    @property
    def next_report(self) -> float:
        """The moment, by `perf_counter`, at which `report` will have something to do."""
        return self._next_report if self._report_is_due else math.inf

    def report(self, frame: Frame, player: Player, seeking: bool) -> None:
        """Sends the output, the state and the timings that have gathered since the last report."""
        began = perf_counter()
        if began < self.next_report:
            return
        rows = player.state(as_drawn=True)
        state = {"rows": rows[:MOST_ROWS], "omitted": max(0, len(rows) - MOST_ROWS)}
        if self._output or self._timings or state != self._state:
            news = {"shown": list(self._output), "timings": self._timings, "state": state}
            self._parent.send({"type": "report", "frame": frame.index, "seeking": seeking, **news})
        self._output.clear()
        self._timings, self._state, self._report_is_due = [], state, False
        self._next_report = began + max(REPORT_SECONDS, (perf_counter() - began) / REPORT_SHARE)
