"""Places decoded audio frames in time.

A frame's *drift* is its timestamp minus the duration of the sound before it. While the drift stays steady, frames form
one continuous segment. A lasting jump in it is a gap, an overlap, or a restart of the container's clock.
"""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import cast

import av
from av.container import InputContainer

TOLERANCE = 0.015
"""Drift may vary by this many seconds, since many containers round timestamps to a millisecond or worse."""

LOOKAHEAD = 8
"""A jump counts only if this many frames agree on it, because some formats stamp single frames early or late."""

LONGEST_OVERLAP = 0.5
"""A step backwards of more than this many seconds is a clock restart, as in concatenated files."""

LONGEST_STREAM_GAP = 60.0
"""In a format whose clock may jump, such as MPEG-TS, a step forwards of more seconds is also a restart."""


def video_start(container: InputContainer) -> float | None:
    """Return the timestamp of the file's first video frame, if there is one. Cover art does not count."""
    for video in container.streams.video:
        if video.start_time is not None and video.time_base and video.disposition.attached_pic not in video.disposition:
            return float(video.start_time * video.time_base)
    return None


def in_segments(frames: Iterator[av.AudioFrame], container: InputContainer) -> Iterator[tuple[float, av.AudioFrame]]:
    """Yield each frame with the start of its continuous segment, in seconds from the first frame."""
    clock_may_jump = container.format.flags & cast(int, av.format.Flags.ts_discont.value)
    timed = _with_drift(frames)
    ahead = deque(islice(timed, LOOKAHEAD))
    start = inserted = 0.0
    followed = ahead[0][1] if ahead else 0.0
    while ahead:
        elapsed, drift, frame = ahead[0]
        if abs(drift - followed) > TOLERANCE:
            jumps = [later - followed for _, later, _ in ahead]
            if min(jumps) > TOLERANCE or max(jumps) < -TOLERANCE:
                jump = min(jumps, key=abs)
                followed += jump
                if jump > -LONGEST_OVERLAP and not (clock_may_jump and jump > LONGEST_STREAM_GAP):
                    inserted += jump
                    start = elapsed + inserted
        yield start, frame
        ahead.popleft()
        ahead.extend(islice(timed, 1))


def _with_drift(frames: Iterator[av.AudioFrame]) -> Iterator[tuple[float, float, av.AudioFrame]]:
    """Yield the seconds of sound before each frame, its drift, and the frame."""
    elapsed = drift = 0.0
    for frame in frames:
        if (time := frame.time) is not None:
            drift = time - elapsed
        duration = frame.samples / frame.sample_rate
        yield elapsed, drift, frame
        elapsed += duration
