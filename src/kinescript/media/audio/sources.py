"""Keeps decoded files for the mixer. A file is decoded again only if it has changed, or to keep memory bounded."""

import os
import wave
from collections.abc import Hashable, Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from kinescript.base.files import file_version
from kinescript.base.memo import Memo
from kinescript.media.audio import RATE
from kinescript.media.audio.decode import BLOCK, Block, decode, unreadable
from kinescript.media.audio.signal import IN_MEMORY, SampleStore

SLOWEST_TEMPO = 0.5
"""FFmpeg's `atempo` filter goes no slower, so a lower speed takes several in a row."""

USUAL_RATES, SHORTEST_EXACT = (8000, 11_025, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000, 96_000), 1000
"""For these rates, and at least this many samples, the resampler's output has a length that is known in advance."""

_sources: Memo[SampleStore] = Memo(4 * IN_MEMORY)
_lengths: Memo[int] = Memo(100_000)


def version_of(file: Path) -> Hashable:
    """Return a key that changes whenever a file does. A missing file is a `Fault`."""
    try:
        version = file_version(file)
    except OSError as error:
        raise unreadable(file, error.strerror) from error
    # A forked child would share its parent's position in a temporary file, so the process is part of the key.
    return file.absolute(), version, os.getpid()


def open_source(file: Path, speed: float = 1.0) -> SampleStore:
    """Return a file's samples, in stereo. A bad file is a `Fault`."""
    key = version_of(file), speed
    if (source := _sources.get(key)) is None:
        source = SampleStore(decode(file) if speed == 1 else _stretched(open_source(file), speed), channels=2)
        _sources.put(key, source, min(source.nbytes, IN_MEMORY))
    return source


def length_of(file: Path) -> int:
    """Count a file's samples. The count outlives the samples in the cache, so an edit need not decode again."""
    key = version_of(file)
    return _lengths.get(key) or _lengths.put(key, _pcm_length(file) or open_source(file).length, 1)


def _pcm_length(file: Path) -> int | None:
    """Return the length that a whole, plain WAV file would decode to, or None for any other file.

    A long narration is hundreds of these, and decoding them would take most of the time to load it.
    """
    with suppress(wave.Error, EOFError, OSError, RuntimeError), wave.open(str(file)) as sound:
        channels, width, rate, frames, *_ = sound.getparams()
        if channels <= 2 and width <= 4 and rate in USUAL_RATES and frames >= SHORTEST_EXACT:
            sound.setpos(frames - 1)
            if len(sound.readframes(1)) == channels * width:
                return int(-(-frames * RATE // rate))
    return None


def _stretched(source: SampleStore, speed: float) -> Iterator[Block]:
    """Yield a source at another speed and the same pitch, with exactly the length that the speed implies."""
    graph, tempos = av.filter.Graph(), [speed]
    while tempos[-1] < SLOWEST_TEMPO:
        tempos[-1:] = SLOWEST_TEMPO, tempos[-1] / SLOWEST_TEMPO
    graph.link_nodes(
        graph.add_abuffer(sample_rate=RATE, format="fltp", layout="stereo", time_base=Fraction(1, RATE)),
        *(graph.add("atempo", str(tempo)) for tempo in tempos),
        graph.add("aformat", "fltp"),
        graph.add("abuffersink"),
    ).configure()
    remaining, position = max(1, round(source.length / speed)), 0
    while remaining > 0:  # The silence that follows the source flushes the filters.
        try:
            block = graph.pull().to_ndarray()[:, :remaining]
        except BlockingIOError:
            frame = av.AudioFrame.from_ndarray(source.read_channels(position, BLOCK), "fltp", "stereo")
            frame.sample_rate, frame.pts = RATE, position
            graph.push(frame)
            position += BLOCK
        else:
            remaining -= block.shape[1]
            yield np.clip(block, -1, 1, dtype=np.float32)
