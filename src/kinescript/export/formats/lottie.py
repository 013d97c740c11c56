"""Lottie, as JSON and as a dotLottie archive. `export.lottie` builds the animation."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from kinescript.export.errors import ExportError
from kinescript.export.lottie.animation import Animation
from kinescript.export.output import StagedOutput
from kinescript.export.spec import OutputSpec
from kinescript.export.writer import Writer
from kinescript.playback.frame import Frame
from kinescript.playback.player import Player

MANIFEST = {"version": "2", "generator": "Kinescript", "animations": [{"id": "main"}]}


class LottieWriter(Writer[str]):
    """The last frame's picture is the whole animation, so that fitting it can be cancelled as drawing can."""

    def __init__(self, spec: OutputSpec, player: Player) -> None:
        super().__init__(spec, player)
        self._animation = Animation(spec, player)

    def capture(self, frame: Frame) -> str:
        self._animation.add(frame)
        return self._animation.finish(self.poll) if frame.index == self.spec.frames[-1] else ""

    def encode(self, pictures: Iterable[str]) -> Iterator[bytes]:
        return (picture.encode() for picture in pictures if picture)

    def join(self, segments: Iterable[bytes], output: StagedOutput) -> None:
        # A script may read a file in a frame or a branch that this export never reaches.
        if _holds_other_data(output.path):
            raise ExportError(f"cannot write {output.path}: it holds data that is no animation, so choose another name")
        output.staged().write_bytes(b"".join(segments))


class DotLottieWriter(LottieWriter):
    def join(self, segments: Iterable[bytes], output: StagedOutput) -> None:
        files = {"manifest.json": json.dumps(MANIFEST).encode(), "a/main.json": b"".join(segments)}
        with ZipFile(output.staged(), "w") as archive:
            for name, content in files.items():
                entry = ZipInfo(name)  # Its date is fixed, so that equal exports are equal files.
                entry.external_attr = 0o644 << 16
                archive.writestr(entry, content, ZIP_DEFLATED, 9)


def _holds_other_data(path: Path) -> bool:
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError, RecursionError):
        return False
    return not (isinstance(content, dict) and content.keys() >= {"fr", "layers"})
