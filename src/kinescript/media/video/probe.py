"""Reads a file's size and the times of all its frames. Only the first frame is decoded."""

import struct
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from kinescript.media.video.convert import has_alpha, orientation
from kinescript.media.video.decoders import MAX_PIXELS, decoded, opened, unreadable
from kinescript.media.video.footage import Footage

MAX_FRAMES = 1_000_000
LARGEST_ROUNDING = 0.0005
SHORTFALL = 1.0
"""A file is cut short if its packets end this many seconds before its header says that they do."""
SHORTEST_DELAY, DEFAULT_DELAY = 10, 100
"""As in browsers, a WebP frame of at most 10 ms lasts 100 ms. FFmpeg does the same for GIF."""


class _Index(NamedTuple):
    stamps: list[int]
    key_stamps: list[int]
    end: int


def probe_file(path: Path) -> Footage:
    with path.open("rb") as file:
        header = file.read(12)
    return _webp(path) if header[:4] + header[8:] == b"RIFFWEBP" else _video(path)


def _video(path: Path) -> Footage:
    with opened(path) as (container, stream):
        first = next(decoded(container, stream, threads=False), None)
        if first is None:
            raise unreadable(path, "it has no frames")
        width, height = max(round(first.width * (stream.sample_aspect_ratio or 1)), 1), first.height
        if width * height > MAX_PIXELS:
            raise unreadable(path, "it is larger than 8K", "scale it down to its size on screen")
        has_sound = any(track.codec_context is not None for track in container.streams.audio[:1])
    with opened(path) as (container, stream):
        stamps, key_stamps, end = _index(container, stream, path)
        tick = float(stream.time_base or 0)
        # A frame of an animated picture is drawn over those before it, whatever its flags say.
        keys = [] if container.format.name in ("gif", "apng") else [bisect_left(stamps, key) for key in key_stamps]
    size = (height, width) if orientation(first).is_on_its_side else (width, height)
    return Footage(
        "video",
        (path,),
        None,
        *size,
        opaque=not has_alpha(first),
        starts=array("d", ((stamp - stamps[0]) * tick for stamp in stamps)),
        duration=(end - stamps[0]) * tick,
        has_sound=has_sound,
        stamps=array("q", stamps),
        keyframes=array("q", sorted({0, *keys})),
        tolerance=min(tick / 2, LARGEST_ROUNDING) + 1e-9,
    )


def _index(container: InputContainer, stream: VideoStream, path: Path) -> _Index:
    """Read through the packets. Headers give no presentation times, and say nothing of what is missing."""
    durations: dict[int, int] = {}
    key_stamps, count, reached = [], 0, 0.0
    for packet in container.demux():
        if packet.pts is not None and packet.time_base:
            reached = max(reached, (packet.pts + (packet.duration or 0)) * float(packet.time_base))
        if packet.stream_index != stream.index or not packet.size:
            continue
        count += 1
        if count > MAX_FRAMES:
            raise unreadable(path, f"it has more than {MAX_FRAMES:,} frames", "trim it to the part that you show")
        if packet.is_corrupt:
            raise unreadable(path, "it is damaged or cut short")
        if packet.pts is None:
            raise unreadable(path, "its frames have no timestamps", "convert it to MP4")
        if not packet.is_discard:  # An edit list keeps frames that only others depend on.
            durations[packet.pts] = packet.duration or 0
            key_stamps += [packet.pts] * packet.is_keyframe
    if not durations or reached + SHORTFALL < (container.duration or 0) / av.time_base:
        raise unreadable(path, "it is cut short")
    stamps = sorted(durations)
    last = durations[stamps[-1]] or (stamps[-1] - stamps[-2] if len(stamps) > 1 else 1)
    return _Index(stamps, key_stamps, stamps[-1] + last)


def _webp(path: Path) -> Footage:
    from kinescript.media.images.decode import read_size

    size = read_size(path)
    delays = [delay if delay > SHORTEST_DELAY else DEFAULT_DELAY for delay in _webp_delays(path.read_bytes())]
    *starts, end = (total / 1000 for total in accumulate(delays or [DEFAULT_DELAY], initial=0))
    return Footage("webp", (path,), None, *size, False, starts, end, tolerance=LARGEST_ROUNDING)


def _webp_delays(content: bytes) -> Iterator[int]:
    """Yield each frame's milliseconds, which Pillow tells only by decoding the frame."""
    start = 12
    while start + 8 <= len(content):
        name, length = struct.unpack_from("<4sI", content, start)
        if name == b"ANMF":
            yield int.from_bytes(content[start + 20 : start + 23], "little")
        start += 8 + length + length % 2
