"""Serves the piece's sound, mixed as for an export, so that the two agree whatever the browser can read."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kinescript.media.audio.clips import Clip, Mix
from kinescript.studio.channel import Message

PEAKS = 4000
"""The waveform has more peaks than a timeline has pixels."""


@dataclass(frozen=True)
class Soundtrack:
    mix: Mix

    @staticmethod
    def from_json(clips: list[list[Any]], speech: list[tuple[float, float]]) -> "Soundtrack":
        return Soundtrack(
            Mix(tuple(Clip(Path(file), *rest) for file, *rest in clips), tuple((a, b) for a, b in speech))
        )

    def waveform(self) -> Message:
        from kinescript.media.audio.track import open_track

        track = open_track(self.mix)
        peaks = abs(track.signal.peaks(PEAKS)).max(axis=1)
        loudest = float(peaks.max()) or 1.0
        return {"seconds": track.duration, "peaks": [round(float(peak) / loudest, 3) for peak in peaks]}

    def wave(self) -> bytes:
        from kinescript.media.audio.mixer import Mixer, write_wav

        content, mixer = io.BytesIO(), Mixer(self.mix)
        write_wav(content, mixer.blocks(0, mixer.length))
        return content.getvalue()
