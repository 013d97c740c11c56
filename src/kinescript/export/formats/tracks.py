"""WAV, SRT and WebVTT: a piece's sound or its subtitles, without the picture."""

from collections.abc import Callable, Iterable, Iterator

from kinescript.export.formats.soundtrack import excerpt_of
from kinescript.export.output import StagedOutput
from kinescript.export.writer import Writer
from kinescript.media.audio.mixer import write_wav
from kinescript.media.speech.cues import Cue
from kinescript.media.speech.subtitle_files import to_srt, to_vtt
from kinescript.playback.frame import Frame


class TrackWriter(Writer[None]):
    """A format that writes its whole file in `join`. Only frame 0 is played for it, to find the script's mistakes."""

    def capture(self, frame: Frame) -> None:
        return None

    def encode(self, pictures: Iterable[None]) -> Iterator[bytes]:
        return iter(())


class WavWriter(TrackWriter):
    def notes(self) -> list[str]:
        return [] if self.spec.mix.clips else ["the piece has no sound, so the file is silent"]

    def join(self, segments: Iterable[bytes], output: StagedOutput) -> None:
        with output.staged().open("wb") as file:
            write_wav(file, excerpt_of(self.spec))


class SubtitleWriter(TrackWriter):
    as_text: Callable[[list[Cue]], str]

    def notes(self) -> list[str]:
        return [] if self._cues() else ["no `say` falls in this export, so it has no subtitles"]

    def join(self, segments: Iterable[bytes], output: StagedOutput) -> None:
        output.staged().write_bytes(self.as_text(self._cues()).encode(errors="replace"))

    def _cues(self) -> list[Cue]:
        """Return the cues of the excerpt, timed from its start."""
        first, last = self.spec.interval
        showing = (cue for cue in self.player.cues if cue.end > first and cue.start < last)
        return [Cue(text, max(start, first) - first, min(end, last) - first) for text, start, end in showing]


class SrtWriter(SubtitleWriter):
    as_text = staticmethod(to_srt)


class VttWriter(SubtitleWriter):
    as_text = staticmethod(to_vtt)
