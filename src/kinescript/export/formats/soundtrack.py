"""The sound of a video, encoded in step with its picture."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, repeat
from typing import cast

import av
import numpy as np
from av.container import OutputContainer
from numpy.typing import NDArray

from kinescript.export.spec import OutputSpec
from kinescript.media.audio import RATE
from kinescript.media.audio.decode import decode

BIT_RATES = {"low": 128_000, "medium": 192_000, "high": 320_000}


class Soundtrack:
    """A stereo track that covers the spec's frames exactly, with silence where the file has ended."""

    def __init__(self, file: OutputContainer, codec: str, spec: OutputSpec) -> None:
        assert spec.audio is not None
        self._file = file
        self._stream = cast(av.AudioStream, file.add_stream(codec, RATE))
        self._stream.codec_context.bit_rate = BIT_RATES[spec.quality]
        if codec == "aac" and spec.quality != "high":
            # Workers cannot share the encoding of sound, so it should be quick.
            self._stream.codec_context.options = {"aac_coder": "fast"}
        self._samples_per_frame = RATE / spec.fps
        self._written = 0
        start = round(spec.frames.start * self._samples_per_frame)
        length = round(len(spec.frames) * self._samples_per_frame)
        silence = repeat(np.zeros((2, RATE), np.float32))
        self._blocks = _excerpt(chain(decode(spec.audio, "stereo"), silence), start, start + length)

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


def _excerpt(blocks: Iterator[NDArray[np.float32]], start: int, end: int) -> Iterator[NDArray[np.float32]]:
    position = 0
    for block in blocks:
        part = block[:, max(start - position, 0) : end - position]
        if part.size:
            yield part
        position += block.shape[1]
        if position >= end:
            return
