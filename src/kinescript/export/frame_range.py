"""Turns times into ranges of frames, with exact arithmetic, and seeks to them."""

import math
from collections.abc import Callable
from fractions import Fraction
from numbers import Real
from time import monotonic

from kinescript.playback.frame import Frame
from kinescript.playback.player import Player
from kinescript.runtime.film.schedule import find_beat, first_frame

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


def excerpt(
    player: Player, start: float | str | None, duration: float | None, scene: str | None = None
) -> tuple[range, Fraction]:
    """Return the frames from `start`, for `duration` or else to the end of the piece or scene, and their seconds."""
    fps, first = player.settings.fps, frame_at(player, "start", start, scene)
    whole = seconds("duration", player.settings.duration)
    if scene is not None:
        whole = first_frame(find_beat(player.schedule, scene, ["scene"]).end, fps) / fps
    if duration is None:
        length, count = whole - first / fps, round(whole * fps) - first
        if first and count < 1:
            what, when = (
                "piece" if scene is None else "scene",
                f"{float(first / fps) if scene or type(start) is str else start:g}",
            )
            raise ValueError(f"the {what} ends at {float(whole):g} s, so nothing is left after a start at {when} s")
    else:
        length = seconds("duration", duration)
        count = round(length * fps)
    if count < 1:
        raise ValueError(f"{float(length):g} s is less than one frame at {float(fps):g} frames a second")
    return _frames(first, count), length


def still(player: Player, at: float | str | None, scene: str | None = None) -> tuple[range, Fraction]:
    """Return one frame, in the form that `excerpt` does."""
    return _frames(frame_at(player, "at", at, scene), 1), 1 / player.settings.fps


def frame_at(player: Player, option: str, moment: float | str | None, scene: str | None = None) -> int:
    """Return the frame nearest to a time, or the first of a scene or a mark. Given a `scene`, look only in that."""
    fps, schedule = player.settings.fps, player.schedule
    origin = 0 if scene is None else first_frame(find_beat(schedule, scene, ["scene"]).start, fps)
    if isinstance(moment, str):
        return first_frame(find_beat([beat for beat in schedule if scene in (None, beat.scene)], moment).start, fps)
    return origin + round(seconds(option, moment or 0) * fps)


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
