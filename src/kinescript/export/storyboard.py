"""Chooses the frames of a contact sheet: one for each beat of a film, or else an even spread."""

from collections.abc import Sequence
from fractions import Fraction

from kinescript.base.diagnostics import Span
from kinescript.runtime.film.schedule import Beat, first_frame

EVEN_TILES = 12
MOST_TILES = 120
UNSEEN = ("wait", "sound", "music")
"""These beats leave the picture as it was."""


def storyboard(schedule: Sequence[Beat], frames: range, fps: Fraction) -> dict[int, str]:
    """Return the frames to show, in order, each with its caption. An even spread has none."""
    beats = _without_staggers([beat for beat in schedule if beat.kind not in UNSEEN])
    with_steps = {beat.scene for beat in beats if beat.kind != "scene"}
    captions: dict[int, list[str]] = {}
    for beat in beats:
        first, last = first_frame(beat.start, fps), first_frame(beat.end, fps) - 1
        if beat.kind != "scene":  # A step is shown as it ends.
            frame, caption = max(first, last), f"{beat.kind} {beat.name}".strip()
        elif beat.name not in with_steps:
            frame, caption = (first + last + 1) // 2, ""
        else:
            continue
        if frame in frames:
            captions.setdefault(frame, [f"{beat.scene}:"] if beat.scene else []).append(caption)
    if not captions:
        return dict.fromkeys(_spread(frames, EVEN_TILES), "")
    return {frame: " ".join(captions[frame]).rstrip(": ") for frame in _spread(sorted(captions), MOST_TILES)}


def _without_staggers(beats: list[Beat]) -> list[Beat]:
    """Leave out each beat that is still under way when its own line of the script begins the next."""
    next_start: dict[Span, float] = {}
    kept = []
    for beat in reversed(beats):
        if beat.end <= next_start.get(beat.span, beat.end):
            kept.append(beat)
        next_start[beat.span] = beat.start
    return kept[::-1]


def _spread(frames: Sequence[int], count: int) -> list[int]:
    """Return up to `count` evenly spaced frames, including the first and the last."""
    return sorted({frames[round(k * (len(frames) - 1) / (count - 1))] for k in range(count)})
