"""Turns times into ranges of frames, with exact arithmetic, and seeks to them."""

import math
from collections.abc import Callable
from fractions import Fraction
from numbers import Real
from time import monotonic

from kinescript.playback.frame import Frame
from kinescript.playback.player import Player

MAX_FRAMES = 2**31 - 1
"""Video containers count frames in 32 bits."""

POLL_SECONDS = 0.2


def seconds(name: str, value: float) -> Fraction:
    """Check a time, and return it as it was written: 0.35 is 35/100, not the float just below it."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"`{name}` must be a number of seconds, not {value!r}")
    if not math.isfinite(value) or value < 0:
        raise ValueError(f"`{name}` must be 0 seconds or more, not {value}")
    return Fraction(str(value))


def excerpt(player: Player, start: float | None, duration: float | None) -> tuple[range, Fraction]:
    """Return the frames from `start`, for `duration` or else to the end, and their length in seconds."""
    fps, whole = player.settings.fps, seconds("duration", player.settings.duration)
    first = round(seconds("start", start or 0) * fps)
    if duration is None:
        length, count = whole - first / fps, round(whole * fps) - first
        if first and count < 1:
            raise ValueError(f"the piece ends at {float(whole):g} s, so nothing is left after a start at {start:g} s")
    else:
        length = seconds("duration", duration)
        count = round(length * fps)
    if count < 1:
        raise ValueError(f"{float(length):g} s is less than one frame at {float(fps):g} frames a second")
    return _frames(first, count), length


def still(player: Player, at: float) -> tuple[range, Fraction]:
    """Return the one frame nearest to a time, in the form that `excerpt` does."""
    fps = player.settings.fps
    return _frames(round(seconds("at", at) * fps), 1), 1 / fps


def _frames(first: int, count: int) -> range:
    if first + count > MAX_FRAMES:
        raise ValueError(f"an export cannot reach past frame {MAX_FRAMES:,}")
    return range(first, first + count)


def seek_cancellably(
    player: Player, frame: int, poll: Callable[[], object], passing: Callable[[Frame], None] | None = None
) -> Frame:
    """Seek to a frame, calling `poll` at intervals if that takes long. It can cancel the seek by raising."""
    due = monotonic() + POLL_SECONDS

    def tick() -> bool:
        nonlocal due
        if monotonic() > due:
            poll()
            due = monotonic() + POLL_SECONDS
        return False

    return player.seek(frame, until=tick, passing=passing)
