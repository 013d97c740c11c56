"""Decodes each kind of footage, from any frame on. All kinds give FFmpeg's frames, so that one converter serves."""

from bisect import bisect_left, bisect_right
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias, cast

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from kinescript.base.diagnostics import Fault
from kinescript.media.video.footage import Footage

Frames: TypeAlias = Generator[tuple[int, av.VideoFrame], None, None]
"""Frames with their indices, in rising order. They may start before the one that was asked for."""

MAX_PIXELS = 8192 * 4352
"""This admits 8K. FFmpeg checks it before it allocates a frame."""
FORMATS = "mov,matroska,mpegts,avi,flv,mxf,ogg,gif,apng"
"""Only these demuxers may run. Playlists and concat scripts would open other files."""
_LIMITS = {"max_pixels": str(MAX_PIXELS)}
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
"""WebM keeps alpha in a second bitstream, which FFmpeg's own decoders ignore."""


def unreadable(path: Path, reason: str, hint: str = "") -> Fault:
    return Fault(f'cannot play "{path.name}": {reason}', hint)


@contextmanager
def opened(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    """Open a file and its video track. Any damage that is found inside the `with` block becomes a `Fault`."""
    options = {"format_whitelist": FORMATS, "protocol_whitelist": "none", **_LIMITS}
    try:
        # The file is opened here, so that FFmpeg never reads a name as a protocol or a pattern.
        with path.open("rb") as file, av.open(file, "r", options=options, metadata_errors="ignore") as container:
            stream = container.streams.best("video")
            if not isinstance(stream, VideoStream) or stream.disposition & av.stream.Disposition.attached_pic:
                raise unreadable(path, "it has no video track")
            if stream.codec_context is None:
                raise unreadable(path, "FFmpeg has no decoder for it", "convert it to H.264 or VP9")
            yield container, stream
    except av.FFmpegError as error:
        hint = "use MP4, MOV, WebM, MKV, GIF or WebP, of at most 8K"
        raise unreadable(path, "it is damaged, or not a video", hint) from error
    except OSError as error:
        raise unreadable(path, error.strerror or "it is damaged") from error


def decoded(container: InputContainer, stream: VideoStream, threads: bool = True) -> Iterator[av.VideoFrame]:
    """Yield a track's frames from where the container stands."""
    decoder = stream.codec_context
    has_alpha = any(key.lower() == "alpha_mode" and value == "1" for key, value in stream.metadata.items())
    if has_alpha and decoder.name in _ALPHA_DECODERS:
        decoder = cast(av.VideoCodecContext, av.CodecContext.create(_ALPHA_DECODERS[decoder.name], "r"))
    if not decoder.is_open:
        decoder.options = dict(_LIMITS)
        decoder.thread_type = "AUTO" if threads else "SLICE"
    for packet in container.demux(stream):
        yield from decoder.decode(packet)


def frames_from(footage: Footage, index: int) -> Frames:
    return {"video": _video, "webp": _webp, "sequence": _sequence}[footage.kind](footage, index)


def _video(footage: Footage, index: int) -> Frames:
    path, stamps = footage.files[0], footage.stamps
    key, step = bisect_right(footage.keyframes, index) - 1, 1
    while True:
        with opened(path) as (container, stream):
            if key > 0:
                container.seek(stamps[footage.keyframes[key]], stream=stream)
            has_begun = key <= 0
            for frame in decoded(container, stream):
                found = bisect_left(stamps, frame.pts or 0)
                if found > index and not has_begun:
                    break
                if frame.is_corrupt:
                    raise unreadable(path, f"it is damaged at {footage.starts[min(found, len(stamps) - 1)]:.2f} s")
                has_begun = True
                yield found, frame
            if has_begun:
                return
        key, step = key - step, 2 * step  # Some containers seek too far, so an earlier keyframe is tried.


def _webp(footage: Footage, index: int) -> Frames:
    from kinescript.media.images.decode import read_frames

    for found, bitmap in enumerate(read_frames(footage.files[0])):
        yield found, av.VideoFrame.from_numpy_buffer(bitmap.pixels, "rgba")


def _sequence(footage: Footage, index: int) -> Frames:
    from kinescript.media.images.decode import read_bitmap

    for found in range(index, len(footage.files)):
        try:
            pixels = read_bitmap(footage.files[found]).pixels
        except OSError as error:
            raise unreadable(footage.files[found], error.strerror or "it is damaged") from error
        yield found, av.VideoFrame.from_numpy_buffer(pixels, "rgba")
