"""Streams a sound file's samples. The analysis and the exported soundtrack both come from here, so they agree.

The decoder is a chain of generators: packets, decoded frames, continuous segments (see `timestamps`), resampled blocks,
and last the trimming of the codec's padding. FFmpeg skips much damage silently, so the stages check for it.
"""

from collections.abc import Iterator
from itertools import chain, groupby
from operator import itemgetter
from os import PathLike
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from kinescript.base.diagnostics import Fault
from kinescript.media.audio import RATE
from kinescript.media.audio.timestamps import in_segments, video_start

Block = NDArray[np.float32]

BLOCK = 16_384

LOWEST_RATE = 1000
"""A lower sample rate means a damaged header, and would let a small file resample to gigabytes."""

MAX_CHANNELS = 8
"""This admits 7.1 surround. Files with more channels rarely state their speaker layout."""

MAX_SILENCE = 4 * 3600 * RATE
"""Gaps in the timestamps may add up to this many samples. Otherwise a small file could decode to terabytes."""

NO_OTHER_FILES = {"protocol_whitelist": "none"}
"""A playlist would have FFmpeg open other files and URLs on a script's behalf."""

ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
"""PyAV 18 refuses a file whose tags are not UTF-8 unless it is told otherwise. Later versions have no such option."""

STATES_ITS_LENGTH = ("flac", "mov", "ogg")
"""In other containers the length may be an estimate, so a file that ends early cannot be told."""

PADDING = RATE // 4
"""No codec adds or holds back this many samples at the end of a file."""

STRAY_PACKETS = 2
"""This many packets may fail to decode at either end of a file, where cutting it leaves partial frames."""

TAGS = (b"ID3", b"TAG", b"APETAGEX")
"""Concatenated MP3s have metadata tags in the middle. A packet that starts with one of these is not damage."""

OGG_OVERHEAD = 1024
"""The Ogg page headers between two packets take fewer bytes than this."""


def decode(path: str | PathLike[str]) -> Iterator[Block]:
    """Yield blocks of (2, samples) in -1..1 at `RATE`, without the encoder's delay. A bad file is a `Fault`.

    The sound is placed by its timestamps. Time 0 is the file's first video frame, or else its first sample.
    """
    path = Path(path)
    try:
        # The file is opened here, so that FFmpeg never reads a name as a protocol or a pattern.
        with path.open("rb") as file, av.open(file, "r", container_options=NO_OTHER_FILES, **ANY_TAGS) as container:
            for block in _blocks(container, path):
                # FFmpeg's own mix from mono to stereo would change the loudness by 3 dB.
                yield np.repeat(block, 2, axis=0) if len(block) == 1 else block
    except av.FFmpegError as error:
        raise unreadable(path, "it is damaged, or not a sound file", "use WAV, MP3, FLAC, Ogg or M4A") from error
    except OSError as error:
        raise unreadable(path, error.strerror) from error


def _blocks(container: InputContainer, path: Path) -> Iterator[Block]:
    if not container.streams.audio:
        raise unreadable(path, "it has no sound track")
    stream = container.streams.audio[0]
    if stream.codec_context is None:
        raise unreadable(path, "FFmpeg has no decoder for its sound", "convert it to WAV or FLAC")
    frames = _frames(container, stream, path)
    first, origin = next(frames), video_start(container)
    delay = 0 if origin is None or first.time is None else round((first.time - origin) * RATE)
    _check_silence(delay, path)
    blocks = _joined(in_segments(chain([first], frames), container), path)
    if container.format.name.startswith(STATES_ITS_LENGTH) and stream.duration and stream.time_base:
        length = round(stream.duration * stream.time_base * RATE)
        # The length of an Ogg file is only its last timestamp, so it cannot show that any sound is missing.
        blocks = _held_to(length, blocks if container.format.name == "ogg" else _at_least(length, blocks, path))
    return _delayed(blocks, delay)


def _joined(frames: Iterator[tuple[float, av.AudioFrame]], path: Path) -> Iterator[Block]:
    """Place each segment at its start. A gap becomes silence, and where two segments overlap the earlier one wins."""
    position = silence = 0
    for start, segment in groupby(frames, itemgetter(0)):
        gap = round(start * RATE) - position
        silence += max(gap, 0)
        _check_silence(silence, path)
        for block in _delayed(_resampled(frame for _, frame in segment), gap):
            position += block.shape[1]
            yield block


def _delayed(blocks: Iterator[Block], delay: int) -> Iterator[Block]:
    """Prepend `delay` samples of silence. A negative delay cuts that many from the start instead."""
    for done in range(0, delay, BLOCK):
        yield np.zeros((1, min(BLOCK, delay - done)), np.float32)
    cut = max(-delay, 0)
    for block in blocks:
        if cut < block.shape[1]:
            yield block[:, cut:]
        cut = max(cut - block.shape[1], 0)


def _check_silence(samples: int, path: Path) -> None:
    if samples > MAX_SILENCE:
        raise unreadable(path, f"its timestamps leave more than {MAX_SILENCE // RATE // 3600} hours of gaps")


def _held_to(length: int, blocks: Iterator[Block]) -> Iterator[Block]:
    """Trim the codec's padding after `length`. If much more follows, the length was wrong, and everything is kept."""
    position, excess = 0, []
    for block in blocks:
        inside, outside = np.split(block, [max(length - position, 0)], axis=1)
        position += block.shape[1]
        if inside.size:
            yield inside
        if outside.size:
            excess.append(outside)
        while excess and position > length + PADDING:
            yield excess.pop(0)


def _at_least(length: int, blocks: Iterator[Block], path: Path) -> Iterator[Block]:
    position = 0
    for block in blocks:
        position += block.shape[1]
        yield block
    if position < length - PADDING:
        raise unreadable(path, f"it is cut short or damaged, with {position / RATE:.1f} s of its {length / RATE:.1f} s")


def _frames(container: InputContainer, stream: av.AudioStream, path: Path) -> Iterator[av.AudioFrame]:
    seconds, bad_packets = 0.0, 0
    for packet in _packets(container, stream, path):
        try:
            frames = stream.decode(packet)
        except av.InvalidDataError:
            if packet is not None and bytes(packet).startswith(TAGS):
                continue
            bad_packets, frames = bad_packets + 1, []
        if bad_packets > STRAY_PACKETS or (bad_packets and frames and seconds):
            raise unreadable(path, f"it is damaged at {seconds:.1f} s")
        for frame in frames:
            if frame.sample_rate < LOWEST_RATE:
                raise unreadable(path, f"its sample rate is only {frame.sample_rate} Hz")
            if frame.layout.nb_channels > MAX_CHANNELS:
                raise unreadable(path, f"it has {frame.layout.nb_channels} channels", "mix it down to stereo")
            seconds, bad_packets = seconds + frame.samples / frame.sample_rate, 0
            frame.time_base = stream.time_base
            yield frame
    if not seconds:
        raise unreadable(path, "it holds no sound")


def _packets(container: InputContainer, stream: av.AudioStream, path: Path) -> Iterator["av.Packet[Any] | None"]:
    """Yield the packets that hold data, and then None to drain the decoder. An empty one would drain it too early."""
    # FFmpeg skips damage in FLAC and Ogg, which leaves a gap. FLAC has no true gaps, and those of Ogg lose no bytes.
    gap_is_damage = container.format.name == "flac"
    counts_bytes = container.format.name == "ogg" and len(container.streams) == 1
    page, end, due = None, 0, None
    for packet in container.demux(stream):
        if not packet.size:
            continue
        if counts_bytes and packet.pos is not None:
            gap_is_damage |= page is not None and packet.pos > end + OGG_OVERHEAD
            page, end = packet.pos, (end if packet.pos == page else packet.pos) + packet.size
        if packet.pts is not None and packet.duration:
            if gap_is_damage and due is not None and (packet.pts - due) * packet.time_base * RATE > PADDING:
                raise unreadable(path, f"it is damaged at {float(due * packet.time_base):.1f} s")
            due = packet.pts + packet.duration
        yield packet
    yield None


def _resampled(frames: Iterator[av.AudioFrame]) -> Iterator[Block]:
    """Resample to mono or stereo. A concatenated file can change format midway, which needs a new resampler."""
    for (_, layout, _), alike in groupby(frames, lambda f: (f.format.name, f.layout, f.sample_rate)):
        # Surround is mixed down as in ITU-R BS.775: the front pair at full level, the centre and the rear at -3 dB.
        resampler = av.AudioResampler("fltp", "mono" if layout.nb_channels == 1 else "stereo", RATE)
        queue = av.AudioFifo()
        for frame in chain(alike, [None]):
            if frame is not None:
                frame.pts = None
                queue.write(frame)
            # A codec's frames are small; taking many at once spares most of the cost of each call.
            if frame is None or queue.samples >= BLOCK:
                pieces = resampler.resample(queue.read()) if queue.samples else []
                for piece in pieces + (resampler.resample(None) if frame is None else []):
                    block = np.clip(piece.to_ndarray(), -1, 1, dtype=np.float32)
                    block[np.isnan(block)] = 0
                    yield block


def unreadable(path: Path, reason: str | None, hint: str | None = None) -> Fault:
    return Fault(f'cannot read the audio file "{path.name}": {reason or "it cannot be opened"}', hint)
