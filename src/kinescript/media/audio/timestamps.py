"""Places decoded frames of sound in time, by their timestamps."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import cast

import av
from av.container import InputContainer

TOLERANCE = 0.015
"""Seconds by which sound may stray from its timestamps. Many containers round them to a millisecond or worse."""

LOOKAHEAD = 8
"""A jump counts only if this many frames agree on it, because some formats stamp single frames early or late."""

LONGEST_OVERLAP = 0.5
"""Seconds. A longer step backwards is a clock that starts again, as in files that were joined."""

LONGEST_STREAM_GAP = 60.0
"""Seconds. In a format whose clock may jump, such as MPEG-TS, a longer step forwards is also a new clock."""


def video_start(container: InputContainer) -> float | None:
    """The timestamp of the file's first picture, if it has a video. Cover art is not one."""
    for video in container.streams.video:
        if video.start_time is not None and video.time_base and video.disposition.attached_pic not in video.disposition:
            return float(video.start_time * video.time_base)
    return None


def in_segments(frames: Iterator[av.AudioFrame], container: InputContainer) -> Iterator[tuple[float, av.AudioFrame]]:
    """Each frame, with the start of the unbroken segment that it is part of, in seconds from the first frame."""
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
    """Each frame, after the seconds of sound that precede it and the lead of its timestamp over those."""
    elapsed = drift = 0.0
    for frame in frames:
        if (time := frame.time) is not None:
            drift = time - elapsed
        duration = frame.samples / frame.sample_rate
        yield elapsed, drift, frame
        elapsed += duration
