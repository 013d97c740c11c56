"""The sound of a video, encoded in step with its picture."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, repeat
from typing import cast

import av
import numpy as np
from av.container import OutputContainer
from numpy.typing import NDArray

from kinescript.export.writer import Clip
from kinescript.media.audio import RATE
from kinescript.media.audio.decode import decode

BIT_RATES = {"low": 128_000, "medium": 192_000, "high": 320_000}


class Soundtrack:
    """A stereo track that covers the clip's frames exactly, with silence where the file has ended."""

    def __init__(self, file: OutputContainer, codec: str, clip: Clip) -> None:
        assert clip.audio is not None
        self._file = file
        self._stream = cast(av.AudioStream, file.add_stream(codec, RATE))
        self._stream.codec_context.bit_rate = BIT_RATES[clip.quality]
        if codec == "aac" and clip.quality != "high":
            self._stream.codec_context.options = {
                "aac_coder": "fast"
            }  # Workers cannot share this work, so it should be brief.
        self._samples_a_frame = RATE / clip.fps
        self._written = 0
        start = round(clip.frames.start * self._samples_a_frame)
        length = round(len(clip.frames) * self._samples_a_frame)
        silence = repeat(np.zeros((2, RATE), np.float32))
        self._blocks = _excerpt(chain(decode(clip.audio, "stereo"), silence), start, start + length)

    def write_until(self, frames: int) -> None:
        """Keep up with the picture: the muxer holds whatever one track has ahead of the other."""
        while self._written < frames * self._samples_a_frame and (block := next(self._blocks, None)) is not None:
            sound = av.AudioFrame.from_ndarray(np.ascontiguousarray(block), "fltp", "stereo")
            # Stamped from 0, the encoder's lead-in gets negative times, which players skip.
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
