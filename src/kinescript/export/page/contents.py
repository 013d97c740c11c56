"""Turns a piece, and what its survey found, into the files and the description that its own pack holds."""

import pickle
from dataclasses import replace
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any

from kinescript.base import replay
from kinescript.base.diagnostics import Fault
from kinescript.browser.piece import FOLDER, PIECE_FILE, Piece, video_frame_path
from kinescript.browser.timeline import describe_timeline
from kinescript.export.errors import ExportError
from kinescript.export.page import sound, videos
from kinescript.export.page.survey import Findings
from kinescript.export.spec import OutputSpec
from kinescript.playback.controls import describe, inputs_used
from kinescript.playback.player import Player

MAX_FILE_BYTES = 300_000_000
"""A browser holds a pack as one string, of at most about 500 million characters."""
MAX_IMAGE_PIXELS = 250_000_000
"""A page decodes all its images before it starts."""
BROWSERS_READ = (b"\x89PNG", b"\xff\xd8", b"RIFF", b"GIF8")
"""The signatures of the image formats that every browser decodes."""


class Contents:
    def __init__(self, player: Player, spec: OutputSpec, findings: Findings, is_timed: bool) -> None:
        self._player, self._spec, self._findings, self._is_timed = player, spec, findings, is_timed
        self._mix = player.mix._replace(clips=(*player.mix.clips, *findings.video_sounds))
        self._converted = {*findings.samples, *self._mix.files}
        """The files that the page has in another form, and so holds empty."""
        for video in findings.videos.values():
            footage = video.source.footage  # The first picture of a sequence gives it its size.
            self._converted.update(footage.files[footage.kind == "sequence" :])
        self._samples: dict[str, str] = {}
        self.files: dict[str, bytes] = {}
        """The pack's files, by their paths in the page."""
        self._places: dict[Path, str] = {}
        self._images: list[str] = []
        self._pixels = 0

    def add_piece(self, options: dict[str, Any]) -> None:
        findings, source = self._findings, self._player.sketch.source
        files = {name: self._add_file(path) for name, path in findings.files.items()}
        options = options | {"native": bool(findings.regions), "strict": False, "allow": None}
        if options.get("audio"):
            options["audio"] = self._add_file(Path(options["audio"]))
        name = Path(source.name).name
        digests = {place: replay.Tape().digest_of(path) for path, place in self._places.items()}
        piece = Piece(source.text, name, options, files, self._is_timed, findings.tape, digests, findings.symbols)
        self.files[PIECE_FILE] = pickle.dumps(piece, protocol=5)
        self.files |= {f"/regions/{key}": code for key, code in findings.regions.items()}
        self.files |= {f"/usr/share/fonts/{n:03}.ttf": font.content for n, font in enumerate(findings.fonts)}
        player = self._player
        may_differ = not self._is_timed or bool(player.params) or any(inputs_used(player.sketch.program).values())
        for file, video in findings.videos.items():
            for index, picture in videos.pictures(video, may_differ, self._spec.quality):
                self.files[video_frame_path(self._places[file], index)] = picture
        if sum(map(len, self.files.values())) > MAX_FILE_BYTES:
            raise ExportError(f"a page may hold {MAX_FILE_BYTES // 10**6} MB of files, and this piece needs more")

    def description(self, has_fixed_scale: bool) -> dict[str, Any]:
        """Return what the shell needs to know, as `Description` in `page/player/protocol.ts`."""
        player, settings = self._player, self._player.settings
        return {
            "width": settings.width,
            "height": settings.height,
            "scale": settings.scale if has_fixed_scale else None,
            "fps": float(settings.fps),
            **describe_timeline(player, self._is_timed),
            "listens": inputs_used(player.sketch.program),
            "params": [describe(param) for param in player.params.values()],
            "images": self._images,
            "images_are_data": "effect::displace" in builtins_called(player),
            "shows_cues": not player.mix.clips and "subtitles" not in builtins_called(player),
            "sound": sound.soundtrack(replace(self._spec, mix=self._mix)) if self._mix.clips else None,
            "samples": self._samples,
        }

    def _add_file(self, path: Path) -> str:
        """Add a file, once, and return its path in the page. That tells nothing of where it is here."""
        if path not in self._places:
            folder, real = self._player.sketch.folder, path.resolve()
            inside = folder and real.is_relative_to(folder.resolve()) and real.relative_to(folder.resolve())
            place = PurePosixPath(FOLDER, *(inside.parts if inside else (f".{len(self._places)}", path.name)))
            self._places[path] = str(place)
            self.files[str(place)] = self._content(path, str(place))
        return self._places[path]

    def _content(self, path: Path, place: str) -> bytes:
        if path in self._findings.samples:
            self._samples[place] = sound.sample(path, self._spec)
        if path in self._converted:
            return b""
        from kinescript.media.images.decode import read_size

        try:
            width, height = read_size(path)
        except Fault:
            return path.read_bytes()
        self._images.append(place)
        self._pixels += width * height
        if self._pixels > MAX_IMAGE_PIXELS:
            raise ExportError(f'with "{path.name}", the images exceed the {MAX_IMAGE_PIXELS:,} pixels of a page')
        content = path.read_bytes()
        return content if content.startswith(BROWSERS_READ) else _as_png(path)


def builtins_called(player: Player) -> set[str]:
    return set(player.sketch.program.builtins)


def _as_png(path: Path) -> bytes:
    from PIL import Image

    from kinescript.media.images.decode import read_bitmap

    file, pixels = BytesIO(), read_bitmap(path).pixels
    Image.frombuffer("RGBa", pixels.shape[1::-1], pixels).convert("RGBA").save(file, "PNG")
    return file.getvalue()
