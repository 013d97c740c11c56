"""Streams a sound file's samples. The analysis and the exported soundtrack both come from here, so they agree."""

from collections.abc import Iterator
from itertools import chain, groupby
from os import PathLike
from pathlib import Path
from typing import Literal

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from kinescript.audio import RATE
from kinescript.diagnostics import Fault

Block = NDArray[np.float32]

BLOCK = 16_384

LOWEST_RATE = 1000
"""A lower one comes from a damaged header, and a small file would resample to gigabytes."""

MOST_CHANNELS = 8
"""7.1 surround. Beyond it, files rarely say where their speakers stand."""

CONTAINERS = "wav,w64,aiff,caf,mp3,aac,flac,ogg,mov,matroska"
"""Playlists are left out: they would have FFmpeg open other files and URLs on a script's behalf."""

STATES_ITS_LENGTH = ("flac", "mov", "ogg")
"""In other containers the length may be an estimate, so a file that ends early cannot be told."""

PADDING = RATE // 4
"""More than a codec adds or holds back at the end."""

STRAY_PACKETS = 2
"""Cut frames at either end of a file do not decode, and are no damage to its sound."""

TAGS = (b"ID3", b"TAG", b"APETAGEX")
"""Nor are these, which MP3s that were joined have in the middle."""


def decode(path: str | PathLike[str], layout: Literal["mono", "stereo"] = "stereo") -> Iterator[Block]:
    """Blocks of (channels, samples) in -1..1 at `RATE`, without the encoder's lead-in. A bad file is a `Fault`."""
    path = Path(path)
    try:
        # Opened here, so that FFmpeg never reads a name as a protocol or a pattern.
        with (
            path.open("rb") as file,
            av.open(
                file, "r", container_options={"format_whitelist": CONTAINERS}, metadata_errors="ignore"
            ) as container,
        ):
            for block in _blocks(container, path):
                # FFmpeg's own mix between mono and stereo would change the loudness by 3 dB.
                if len(block) == 2 and layout == "mono":
                    block = (block[:1] + block[1:]) * np.float32(0.5)
                elif len(block) == 1 and layout == "stereo":
                    block = np.repeat(block, 2, axis=0)
                yield block
    except av.FFmpegError as error:
        raise unreadable(path, "it is damaged, or not a sound file", "use WAV, MP3, FLAC, Ogg or M4A") from error
    except OSError as error:
        raise unreadable(path, error.strerror) from error


def _blocks(container: InputContainer, path: Path) -> Iterator[Block]:
    if not container.streams.audio:
        raise unreadable(path, "it has no sound track")
    stream = container.streams.audio[0]
    blocks = _resampled(_frames(container, stream, path))
    if container.format.name.startswith(STATES_ITS_LENGTH) and stream.duration and stream.time_base:
        return _held_to(round(stream.duration * stream.time_base * RATE), blocks, path)
    return blocks


def _held_to(length: int, blocks: Iterator[Block], path: Path) -> Iterator[Block]:
    """Without the padding of the codec's last frame. If much more follows, the length was wrong, and all is kept."""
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
    if position < length - PADDING:
        raise unreadable(path, f"it is cut short or damaged, with {position / RATE:.1f} s of its {length / RATE:.1f} s")


def _frames(container: InputContainer, stream: av.AudioStream, path: Path) -> Iterator[av.AudioFrame]:
    seconds, bad_packets = 0.0, 0
    for packet in container.demux(stream):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            if bytes(packet).startswith(TAGS):
                continue
            bad_packets, frames = bad_packets + 1, []
        if bad_packets > STRAY_PACKETS or (bad_packets and frames and seconds):
            raise unreadable(path, f"it is damaged at {seconds:.1f} s")
        for frame in frames:
            if frame.sample_rate < LOWEST_RATE:
                raise unreadable(path, f"its sample rate is only {frame.sample_rate} Hz")
            if frame.layout.nb_channels > MOST_CHANNELS:
                raise unreadable(path, f"it has {frame.layout.nb_channels} channels", "mix it down to stereo")
            seconds, bad_packets = seconds + frame.samples / frame.sample_rate, 0
            yield frame
    if not seconds:
        raise unreadable(path, "it holds no sound")


def _resampled(frames: Iterator[av.AudioFrame]) -> Iterator[Block]:
    """In one or two channels. Joined files can change their format midway, and a resampler takes only one."""
    for (_, channels, _), alike in groupby(frames, lambda f: (f.format.name, f.layout.nb_channels, f.sample_rate)):
        # Surround sound is mixed down at a gain that cannot clip.
        resampler = av.AudioResampler(
            "fltp", "mono" if channels == 1 else "stereo", RATE, options={"rematrix_maxval": "1"}
        )
        queue = av.AudioFifo()
        for frame in chain(alike, [None]):
            if frame is not None:
                frame.pts = None
                queue.write(frame)
            # A codec's frames are small; taking many at once spares most of the cost of each call.
            if frame is None or queue.samples >= BLOCK:
                pieces = resampler.resample(queue.read()) if queue.samples else []
                for piece in pieces + (resampler.resample(None) if frame is None else []):
                    yield np.clip(np.nan_to_num(piece.to_ndarray()), -1, 1)


def unreadable(path: Path, reason: str | None, hint: str | None = None) -> Fault:
    return Fault(f'cannot read the audio file "{path.name}": {reason or "it cannot be opened"}', hint)
