"""Adds the sound of videos to the studio's mix as play reaches them, since only playing tells where they are."""

import math

from kinescript.media.audio.clips import Clip, Mix
from kinescript.media.audio.held import continues, trimmed
from kinescript.playback.frame import Frame


class VideoSounds:
    def __init__(self) -> None:
        self._script: object = None
        self._last: Frame | None = None
        self._heard: dict[Clip, tuple[float, float]] = {}
        """Each held clip, and the times between which it is drawn. It is taken to go on until it is seen to stop."""

    def note(self, frame: Frame) -> None:
        before, self._last = self._last, frame
        if before is None or before.index + 1 != frame.index:
            return
        for clip in before.held_sounds:
            known = next((each for each in self._heard if continues(each, clip)), clip)
            start, end = self._heard.get(known, (before.time, math.inf))
            if any(continues(clip, each) for each in frame.held_sounds):
                self._heard[known] = min(start, before.time), end if frame.time < end else math.inf
            elif known in self._heard:
                self._heard[known] = start, frame.time

    def added_to(self, mix: Mix, script: object) -> Mix:
        """Return a mix with what has been heard since `script`, which stands for a version of it, last changed."""
        if script is not self._script:
            self._script, self._last, self._heard = script, None, {}
        clips = (trimmed(clip, *times) for clip, times in self._heard.items())
        return mix._replace(clips=(*mix.clips, *(clip for clip in clips if clip.length > 0)))
