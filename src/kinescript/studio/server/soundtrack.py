"""Serves the piece's sound, decoded as for an export, so that the two agree whatever the browser can read."""

import io
import wave
from dataclasses import dataclass
from pathlib import Path

from kinescript.media.audio import RATE
from kinescript.studio.channel import Message

PEAKS = 4000
"""The waveform has more peaks than a timeline has pixels."""


@dataclass(frozen=True)
class Soundtrack:
    path: Path

    def waveform(self) -> Message:
        from kinescript.media.audio.track import open_track

        track = open_track(self.path)
        peaks = abs(track.signal.peaks(PEAKS)).max(axis=1)
        loudest = float(peaks.max()) or 1.0
        return {"seconds": track.duration, "peaks": [round(float(peak) / loudest, 3) for peak in peaks]}

    def wave(self) -> bytes:
        from kinescript.media.audio.decode import decode

        content = io.BytesIO()
        with wave.open(content, "wb") as file:
            file.setnchannels(2)
            file.setsampwidth(2)
            file.setframerate(RATE)
            for block in decode(self.path):
                file.writeframesraw((block.T * 32767).astype("int16").tobytes())
        return content.getvalue()
