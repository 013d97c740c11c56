"""Mixes clips into stereo samples.

A sample depends only on its position: fades and ducking are functions of it, clips are summed in a fixed order, and the
limiter sees a fixed distance each way. So any stretch can be mixed alone, and has the same bits as in the whole.
"""

import wave
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from kinescript.media.audio import RATE, limiter
from kinescript.media.audio.clips import Clip, Mix
from kinescript.media.audio.signal import Doubles, Floats, SampleStore, to_pcm
from kinescript.media.audio.sources import open_source

BLOCK = 1 << 17
"""This many samples are mixed at a time, so that the limiter's context adds little."""

DUCK_ATTACK, DUCK_RELEASE = 0.25, 0.6
"""Ducking is complete when speech begins, and takes these seconds to come and go. It holds through shorter pauses."""


def position_of(seconds: float) -> int:
    return round(seconds * RATE)


class Mixer:
    """Renders a `Mix`. A file that cannot be read is a `Fault`."""

    def __init__(self, mix: Mix) -> None:
        self._clips = mix.clips
        self._starts = np.array([position_of(clip.start) for clip in mix.clips], np.int64)
        self._ends = self._starts + np.array([position_of(clip.length) for clip in mix.clips], np.int64)
        self._ducking = _ducking_envelope(mix.speech)
        self._playing: dict[tuple[Path, float], SampleStore] = {}
        """The sources of the latest read. Holding them keeps the cache from evicting one that is in use."""
        self.length = int(self._ends.max(initial=0))

    def blocks(self, start: int, stop: int) -> Iterator[Floats]:
        for first in range(start, stop, BLOCK):
            yield self.read(first, min(BLOCK, stop - first))

    def read(self, start: int, count: int) -> Floats:
        """Return `count` samples in -1..1 from a position, with shape (2, count)."""
        first = start - start % limiter.CELL - limiter.BEFORE
        stop = start + count + -(start + count) % limiter.CELL + limiter.AFTER
        total = np.zeros((2, stop - first), np.float32)
        earlier, self._playing = self._playing, {}
        for index in np.flatnonzero((self._starts < stop) & (self._ends > first)):
            clip = self._clips[index]
            key = clip.file, clip.speed
            self._playing[key] = self._playing.get(key) or earlier.get(key) or open_source(*key)
            self._add(total, first, clip, self._playing[key])
        limiter.limit(total)
        return total[:, start - first : start - first + count]

    def _add(self, total: Floats, origin: int, clip: Clip, source: SampleStore) -> None:
        """Add a clip to `total`, whose first sample is at the position `origin`."""
        start, length, offset = position_of(clip.start), position_of(clip.length), position_of(clip.offset / clip.speed)
        if not clip.loop:
            length = min(length, source.length - offset)
        first, stop = max(origin - start, 0), min(origin + total.shape[1] - start, length)
        if first >= stop:
            return
        read = _read_looping if clip.loop else SampleStore.read_channels
        samples = read(source, offset + first, stop - first)
        if clip.gain:
            samples *= np.float32(_amplitude(clip.gain))
        if first < (fade := position_of(clip.fade_in)):
            samples *= np.minimum(np.arange(first, stop) / fade, 1).astype(np.float32)
        if stop > length - (fade := position_of(clip.fade_out)):
            samples *= np.minimum((length - np.arange(first, stop)) / fade, 1).astype(np.float32)
        if clip.duck:
            depth = np.interp(np.arange(start + first, start + stop, dtype=np.float64), *self._ducking)
            samples *= (1 + (_amplitude(clip.duck) - 1) * depth * depth * (3 - 2 * depth)).astype(np.float32)
        total[:, start + first - origin : start + stop - origin] += samples


def write_wav(file: BinaryIO, blocks: Iterable[Floats], channels: int = 2, rate: int = RATE) -> None:
    """Write blocks of (channels, samples) as a 16-bit WAV file."""
    with wave.open(file, "wb") as sound:
        sound.setparams((channels, 2, rate, 0, "NONE", ""))
        for block in blocks:
            sound.writeframesraw(to_pcm(block))


def _amplitude(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def _read_looping(source: SampleStore, start: int, count: int) -> Floats:
    start %= source.length
    head = source.read_channels(start, min(count, source.length - start))
    rest = count - head.shape[1]
    repeats = np.tile(source.read_channels(0, min(rest, source.length)), rest // source.length + 1)
    return np.concatenate([head, repeats[:, :rest]], axis=1)


def _ducking_envelope(speech: Iterable[tuple[float, float]]) -> tuple[Doubles, Doubles]:
    """Return the positions and the depths of the corners of a line that is 1 during speech, and 0 away from it."""
    passages: list[list[float]] = []
    for start, end in sorted(speech):
        if passages and start - DUCK_ATTACK <= passages[-1][1] + DUCK_RELEASE:
            passages[-1][1] = max(passages[-1][1], end)
        else:
            passages.append([start, end])
    corners = [time for start, end in passages for time in (start - DUCK_ATTACK, start, end, end + DUCK_RELEASE)]
    return np.array(corners or [0.0]) * RATE, np.array([0.0, 1.0, 1.0, 0.0] * len(passages) or [0.0])
