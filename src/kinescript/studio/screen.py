"""What the page is shown of the frames that go by. It is sent only what has changed, and only as fast as it paints."""

import math
from time import perf_counter

from kinescript.frame import Frame
from kinescript.player import Player
from kinescript.runtime.settings import Settings
from kinescript.studio.channel import Message, Parent
from kinescript.studio.pictures import Pixels, changed_rows, patch, same_picture

MOST_UNPAINTED = 2
"""One picture may travel while another is painted. More would only add to the delay after a keystroke."""

REPORT_SECONDS = 0.1
REPORT_SHARE = 0.05
"""Of the worker's time, at most, for a script with a great deal of state."""
MOST_ROWS = 200
LONGEST_LINE = 1000


class Screen:
    def __init__(self, parent: Parent) -> None:
        self._parent = parent
        self._unpainted = 0
        self._frame: Frame | None = None
        self._settings: Settings | None = None
        self._pixels: Pixels | None = None
        self._script_seconds = 0.0
        self._lines: list[str] | None = None
        self._shown: list[Message] = []
        self._timings: list[tuple[float, float]] = []
        self._state: list[Message] | None = None
        self._next_report = 0.0
        self._report_is_due = False

    def start_afresh(self) -> None:
        """For a page that has been shown nothing."""
        self._unpainted = 0
        self._frame = self._pixels = self._lines = self._state = None

    def note_painted(self) -> None:
        self._unpainted = max(0, self._unpainted - 1)

    def note_played(self, frame: Frame, seconds: float) -> None:
        """A frame that came in its turn, whether or not its picture will be dropped, and the script's time for it."""
        self._script_seconds, self._report_is_due = seconds, True
        if frame.shown != self._lines:
            self.note(frame)

    def note(self, frame: Frame) -> None:
        """A frame that came from a seek or an edit."""
        self._lines, self._report_is_due = frame.shown, True
        lines = [line[:LONGEST_LINE] for line in frame.shown[:MOST_ROWS]]
        if len(frame.shown) > MOST_ROWS:
            lines.append(f"and {len(frame.shown) - MOST_ROWS:,} more")
        self._shown = [*self._shown[-MOST_ROWS:], {"frame": frame.index, "lines": lines}]

    def show(self, frame: Frame, settings: Settings, is_edit: bool = False) -> None:
        """An edit's picture may be one too many: the page has had the compile's time to paint, though unheard."""
        if frame is self._frame or self._unpainted >= MOST_UNPAINTED + is_edit:
            return
        if self._lines is None:
            self.note(frame)
        unchanged = (
            self._frame and settings == self._settings and same_picture(self._frame.scene, frame.scene, settings.keep)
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
        """When `report` will have something to do, by `perf_counter`."""
        return self._next_report if self._report_is_due else math.inf

    def report(self, frame: Frame, player: Player) -> None:
        began = perf_counter()
        if began < self.next_report:
            return
        state = player.state()[:MOST_ROWS]
        if self._shown or self._timings or state != self._state:
            news = {"shown": self._shown, "timings": self._timings, "state": state}
            self._parent.send({"type": "report", "frame": frame.index, **news})
        self._shown, self._timings, self._state, self._report_is_due = [], [], state, False
        self._next_report = began + max(REPORT_SECONDS, (perf_counter() - began) / REPORT_SHARE)
