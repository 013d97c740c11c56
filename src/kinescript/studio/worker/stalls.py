"""Deals with one step of the worker that takes too long, such as a frame with a runaway loop.

A background thread times each step. It tells the page when the worker is stuck, so that the page stops counting frames
that nobody has computed. If an edit is waiting, it also aborts the script, as Ctrl-C would: the player restores the
state from before the aborted frame.
"""

import _thread
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from kinescript.studio.worker.inbox import Inbox

POLL_SECONDS = 0.1
ABORT_SECONDS = 0.5
"""A step that has run for this long gives way to an edit. With less, a drag would abort every edit of a long film."""
REPORT_SECONDS = 1.0
"""A step that has run for this long is reported. Shorter ones only drop pictures, and the sound plays on."""

SCRIPT_FILENAME = "<kinescript>"


class Aborted(KeyboardInterrupt):
    """Unwinds script code whose result is no longer wanted."""


class StallMonitor:
    """Must be made on the main thread. `report` is called with True when a stall begins, and False when it ends."""

    def __init__(self, inbox: Inbox, report: Callable[[bool], None]) -> None:
        self._inbox = inbox
        self._report = report
        self._lock = threading.Lock()
        self._is_working = threading.Event()
        self._began = 0.0
        self._is_reported = self._should_abort = False
        signal.signal(signal.SIGINT, self._on_signal)
        threading.Thread(target=self._watch, daemon=True).start()

    @contextmanager
    def step(self) -> Iterator[None]:
        """Times the block, which may raise `Aborted`."""
        self._began = time.perf_counter()
        self._is_working.set()
        try:
            yield
        finally:
            with self._lock:
                if self._is_reported:
                    self._report(False)
                self._is_reported = self._should_abort = False
                self._is_working.clear()

    def _watch(self) -> None:
        while self._is_working.wait():
            time.sleep(POLL_SECONDS)
            with self._lock:
                elapsed = time.perf_counter() - self._began if self._is_working.is_set() else 0.0
                if elapsed > REPORT_SECONDS and not self._is_reported:
                    self._is_reported = True
                    self._report(True)
                if elapsed > ABORT_SECONDS and self._inbox.has_edit:
                    self._should_abort = True
                    _thread.interrupt_main()

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        """A Ctrl-C from the terminal also comes here, and is ignored because the server acts on it."""
        if self._should_abort and _is_in_script(frame):
            self._should_abort = False
            raise Aborted


def _is_in_script(frame: FrameType | None) -> bool:
    """Whether script code or a built-in is running. An import or another library might not survive an abort."""
    while frame and frame.f_code.co_filename != SCRIPT_FILENAME:
        if not frame.f_globals.get("__name__", "").startswith("kinescript.") or frame.f_code.co_name == "<module>":
            return False
        frame = frame.f_back
    return frame is not None
