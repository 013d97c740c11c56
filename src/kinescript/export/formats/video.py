"""MP4, WebM and ProRes, through FFmpeg's libraries.

A segment is a small silent video in the output's own format. Joining remuxes the segments' packets with new timestamps,
and encodes only the sound.
"""

import io
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any, ClassVar, cast

import av
from av.container import OutputContainer
from av.video.reformatter import ColorRange

from kinescript.export.errors import ExportError
from kinescript.export.formats import x264_trial
from kinescript.export.formats.soundtrack import Soundtrack
from kinescript.export.formats.yuv import bleed_colors, to_ten_bits, to_yuv420
from kinescript.export.output import StagedOutput
from kinescript.export.spec import Quality
from kinescript.export.writer import Writer
from kinescript.playback.frame import Frame
from kinescript.playback.painter import Pixels
from kinescript.runtime.film.schedule import first_frame

BT709 = 1
"""FFmpeg's number for the primaries, the transfer curve and the matrix alike."""


class VideoWriter(Writer[av.VideoFrame]):
    """The muxing that all video formats share. A subclass chooses the container, the codecs and their options."""

    container: ClassVar[str]
    container_options: ClassVar[dict[str, str]] = {}
    codec_options: ClassVar[dict[Quality, dict[str, str]]]
    sound_codec: ClassVar[str]
    convert = staticmethod(to_yuv420)

    @abstractmethod
    def codec(self) -> str: ...

    def size(self) -> tuple[int, int]:
        return self.spec.width, self.spec.height

    def options(self) -> dict[str, str]:
        return self.codec_options[self.spec.quality]

    def pixel_format(self) -> str:
        return "yuva420p" if self.spec.alpha else "yuv420p"

    def pixels_of(self, frame: Frame) -> Pixels:
        return bleed_colors(frame.pixels) if self.spec.alpha else super().pixels_of(frame)

    def capture(self, frame: Frame) -> av.VideoFrame:
        # Converting here, while the pixels are in the cache, also leaves less to queue.
        picture = av.VideoFrame(*self.size(), self.pixel_format())
        self.convert(self.pixels_of(frame), picture)
        return picture

    def encode(self, pictures: Iterable[av.VideoFrame]) -> Iterator[bytes]:
        segment = io.BytesIO()
        with self._open(segment, {}) as file:
            for packet in self._packets(self._add_stream(file, self.options()), pictures):
                file.mux(packet)
        yield segment.getvalue()

    def join(self, segments: Iterable[bytes], output: StagedOutput) -> None:
        segments = iter(segments)
        first = next(segments)
        with self._open(str(output.staged()), self.container_options) as file:
            with av.open(io.BytesIO(first), "r") as segment:
                template = segment.streams.video[0]
                stream = file.add_stream_from_template(template, opaque=True)
                # A template does not pass these on, and they tell a player of the alpha channel.
                stream.codec_tag = template.codec_tag
                stream.metadata.update({k: v for k, v in template.metadata.items() if k == "alpha_mode"})
                lead = template.codec_context.reorder_depth
            stream.time_base, stream.codec_context.framerate = 1 / self.spec.fps, self.spec.fps
            self._mux(file, self._retimed(stream, chain([first], segments), lead))

    @contextmanager
    def _open(self, target: str | io.BytesIO, options: dict[str, str]) -> Iterator[OutputContainer]:
        file = av.open(target, "w", self.container, container_options=options)
        try:
            yield file
            file.close()
        except av.FFmpegError as error:
            if isinstance(error, OSError):
                raise
            what = f"{self.spec.width}x{self.spec.height} at {self.spec.fps} frames a second"
            raise ExportError(f"{self.codec()} cannot encode {what}: {error.strerror}") from error
        finally:
            with suppress(av.FFmpegError):  # It would hide the error that brought us here.
                file.close()

    def _add_stream(self, file: OutputContainer, options: dict[str, str]) -> av.VideoStream:
        stream = cast(av.VideoStream, file.add_stream(self.codec(), self.spec.fps, options))
        stream.width, stream.height = self.size()
        stream.pix_fmt = self.pixel_format()
        codec = stream.codec_context
        stream.time_base = codec.time_base = 1 / self.spec.fps
        codec.colorspace = codec.color_primaries = codec.color_trc = BT709
        codec.color_range = ColorRange.MPEG
        codec.thread_type = "FRAME"
        return stream

    def _packets(self, stream: av.VideoStream, pictures: Iterable[av.VideoFrame]) -> Iterator["av.Packet[Any]"]:
        for index, picture in enumerate(pictures):
            picture.pts = index
            picture.colorspace = picture.color_primaries = picture.color_trc = BT709
            picture.color_range = ColorRange.MPEG
            yield from stream.encode(picture)
        yield from stream.encode(None)

    def _retimed(self, stream: av.VideoStream, segments: Iterable[bytes], lead: int) -> Iterator["av.Packet[Any]"]:
        """Yield the segments' packets as one stream. Timestamps count frames, so that no rounding error builds up.

        With B-frames, each packet is decoded `lead` frames before its turn.
        """
        count = 0
        for segment in segments:
            start = count
            with av.open(io.BytesIO(segment), "r") as file:
                for packet in file.demux(video=0):
                    if packet.pts is None:
                        continue
                    frames_per_tick = packet.time_base * self.spec.fps
                    shown = start + round(packet.pts * frames_per_tick)
                    packet.stream = stream
                    packet.time_base = 1 / self.spec.fps
                    packet.pts, packet.dts = shown, count - lead
                    count += 1
                    yield packet

    def _chapters(self) -> list[Any]:
        """Return a chapter for each scene that the output shows a frame of."""
        frames, fps, chapters = self.spec.frames, self.spec.fps, list[Any]()
        scenes = [beat for beat in self.player.schedule if beat.kind == "scene"]
        bounds = [min(max(first_frame(scene.start, fps) - frames.start, 0), len(frames)) for scene in scenes]
        for scene, (start, end) in zip(scenes, pairwise([*bounds, len(frames)]), strict=True):
            if start < end:
                title = {"title": scene.name}
                chapters.append(
                    {"id": len(chapters) + 1, "start": start, "end": end, "time_base": 1 / fps, "metadata": title}
                )
        return chapters

    def _mux(self, file: OutputContainer, packets: Iterable["av.Packet[Any]"]) -> None:
        file.set_chapters(self._chapters())
        sound = Soundtrack(file, self.sound_codec, self.spec) if self.spec.mix.clips else None
        for count, packet in enumerate(packets, 1):
            packet.duration = 1
            file.mux(packet)
            if sound:
                sound.write_until(count)
        if sound:
            sound.finish()


FAST_MOTION_SEARCH = "me=dia:subme=1:partitions=i4x4,i8x8"
"""A shorter motion search. Our examples look as good, and encode a third sooner to a file a quarter larger."""


class Mp4Writer(VideoWriter):
    container = "mp4"
    container_options: ClassVar = {"movflags": "+faststart"}
    codec_options: ClassVar = {
        "low": {"preset": "veryfast", "crf": "26", "x264-params": FAST_MOTION_SEARCH},
        "medium": {"preset": "veryfast", "crf": "18", "x264-params": FAST_MOTION_SEARCH},
        # The preset's five reference frames would make 1080p level 5.0, which many hardware decoders refuse.
        "high": {"preset": "slow", "crf": "14", "x264-params": "ref=4"},
    }
    sound_codec = "aac"

    def codec(self) -> str:
        return "libx264"

    def options(self) -> dict[str, str]:
        options = super().options() | {"chroma_sample_location": "center"}
        return x264_trial.with_fast_coding(options) if self.spec.fast_coding else options

    def tune(self, look_ahead: Callable[[range], Iterable[Frame]]) -> None:
        spec = self.spec
        if spec.quality != "high" and len(spec.frames) * spec.width * spec.height >= x264_trial.MIN_PIXELS:
            opening = [self.capture(frame) for frame in look_ahead(spec.frames[: x264_trial.TRIAL_FRAMES])]
            self.spec = replace(spec, fast_coding=x264_trial.suits_fast_coding(opening, self.options(), spec.fps))

    def size(self) -> tuple[int, int]:
        width, height = super().size()
        return width + width % 2, height + height % 2

    def notes(self) -> list[str]:
        if self.size() == super().size():
            return []
        return ["MP4 needs even sides, so {}x{} is padded to {}x{}".format(*super().size(), *self.size())]


class WebmWriter(VideoWriter):
    container = "webm"
    codec_options: ClassVar = {
        "low": {"deadline": "realtime", "cpu-used": "8", "crf": "36"},
        # With the default tuning, this speed leaves ghosting in flat colour behind moving shapes.
        "medium": {"deadline": "realtime", "cpu-used": "8", "crf": "22", "tune-content": "screen"},
        "high": {"deadline": "good", "cpu-used": "3", "crf": "14"},
    }
    sound_codec = "libopus"

    def codec(self) -> str:
        return "libvpx-vp9"

    def options(self) -> dict[str, str]:
        return super().options() | {"row-mt": "1", "g": "240"}


class ProresWriter(VideoWriter):
    """ProRes 422 LT, 422 HQ or 4444, by quality. Only 4444 can hold alpha or an odd width."""

    container = "mov"
    codec_options: ClassVar = {"low": {"profile": "1"}, "medium": {"profile": "3"}, "high": {"profile": "4"}}
    sound_codec = "pcm_s16le"
    convert = staticmethod(to_ten_bits)

    def codec(self) -> str:
        return "prores_ks" if self.spec.width % 2 else "prores_aw"  # The quicker one takes only even widths.

    def options(self) -> dict[str, str]:
        return self.codec_options["high" if self._full_chroma() else self.spec.quality] | {"vendor": "apl0"}

    def pixel_format(self) -> str:
        return "yuva444p10le" if self.spec.alpha else "yuv444p10le" if self._full_chroma() else "yuv422p10le"

    def _full_chroma(self) -> bool:
        return self.spec.alpha or self.spec.quality == "high" or self.spec.width % 2 == 1
