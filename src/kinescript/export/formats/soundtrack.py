"""The sound of a video, encoded in step with its picture."""

from collections.abc import Iterator
from fractions import Fraction
from typing import cast

import av
import numpy as np
from av.container import OutputContainer

from kinescript.export.spec import OutputSpec
from kinescript.media.audio import RATE
from kinescript.media.audio.mixer import Mixer
from kinescript.media.audio.signal import Floats

BIT_RATES = {"low": 128_000, "medium": 192_000, "high": 320_000}


def excerpt_of(spec: OutputSpec) -> Iterator[Floats]:
    """Return the blocks of the mix that go with the spec's frames."""
    start = round(spec.frames.start * RATE / spec.fps)
    return Mixer(spec.mix).blocks(start, start + round(len(spec.frames) * RATE / spec.fps))


class Soundtrack:
    """A stereo track that covers the spec's frames exactly, with silence where the mix has ended."""

    def __init__(self, file: OutputContainer, codec: str, spec: OutputSpec) -> None:
        self._file = file
        self._stream = cast(av.AudioStream, file.add_stream(codec, RATE))
        self._stream.codec_context.bit_rate = BIT_RATES[spec.quality]
        if codec == "aac" and spec.quality != "high":
            # Workers cannot share the encoding of sound, so it should be quick.
            self._stream.codec_context.options = {"aac_coder": "fast"}
        self._samples_per_frame = RATE / spec.fps
        self._written = 0
        self._blocks = excerpt_of(spec)

    def write_until(self, frames: int) -> None:
        """Encode sound up to the end of `frames` frames. The muxer buffers whichever track is ahead of the other."""
        while self._written < frames * self._samples_per_frame and (block := next(self._blocks, None)) is not None:
            sound = av.AudioFrame.from_ndarray(np.ascontiguousarray(block), "fltp", "stereo")
            # Timestamps start at 0, so the encoder's priming samples get negative ones, which players skip.
            sound.sample_rate, sound.time_base, sound.pts = RATE, Fraction(1, RATE), self._written
            self._written += sound.samples
            self._file.mux(self._stream.encode(sound))

    def finish(self) -> None:
        self._file.mux(self._stream.encode(None))
