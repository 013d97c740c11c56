"""Takes the export of a page from its options to one file, or to a folder."""

import glob
import os
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from typing import Any

import cloudpickle

from kinescript.base.diagnostics import Fault
from kinescript.export.errors import ExportError
from kinescript.export.output import StagedOutput
from kinescript.export.page import downloads, fonts, markup, runtime, survey
from kinescript.export.page.contents import Contents, builtins_called
from kinescript.export.page.licenses import license_text
from kinescript.export.page.packs import Pack, pack_script
from kinescript.export.progress import Progress
from kinescript.export.spec import OutputSpec
from kinescript.export.workers.processes import LocalProcesses
from kinescript.playback.controls import has_own_length
from kinescript.playback.player import Player

FRAMES_PER_REPORT = 30
POSTER_QUALITY = 90
SETS_TEXT = re.compile("text|multiline|span|code|formula|subtitles")
"""This matches the name of every built-in that needs a font."""
RUNTIME_FOLDER = "kinescript"
"""The part of a site that does not depend on its piece."""


class Page:
    """All that goes into a page. Making one plays the piece through, and writes nothing."""

    def __init__(
        self,
        player: Player,
        options: dict[str, Any],
        spec: OutputSpec,
        include: Iterable[str | os.PathLike[str]],
        poster_frame: int,
        advance: Progress,
    ) -> None:
        downloads.require_extra()
        self._player, self._title = player, Path(player.sketch.source.name).stem
        self._size = player.settings.width, player.settings.height
        is_timed = has_own_length(player, options)
        options = options | {
            "params": {name: param.value for name, param in player.params.items() if param.is_set},
            "events": player.events,
        }
        job = survey.Job(player.sketch, _included(player, include), options, len(spec.frames), is_timed)
        findings = run_survey(job, advance)
        is_timed |= bool(findings.video_sounds)
        self.warnings = findings.warnings
        self.listing = [*sorted(findings.files), *(f"part of the font {font.name}" for font in findings.fonts)]
        """The names of what the page holds of the author's, besides the script."""
        if options.get("audio"):
            self.listing.append(Path(options["audio"]).name)
        self.inputs = list(findings.files.values())
        """The files that must not be overwritten."""

        self._poster = _webp(player, poster_frame)
        self._licenses = license_text(findings.fonts, any("formula" in name for name in builtins_called(player)))
        self._shared = list(_shared_packs(player, findings))
        contents = Contents(player, spec, findings, is_timed)
        contents.add_piece({name: value for name, value in options.items() if value is not None})
        description = contents.description(options.get("scale") is not None or findings.is_tied_to_scale)
        description["packs"] = [f"{RUNTIME_FOLDER}/{pack.name}" for pack in self._shared]
        self._piece = pack_script(contents.files, description=description)

    def write_file(self, path: Path) -> None:
        poster = f"data:image/webp;base64,{b64encode(self._poster).decode()}"
        scripts = [
            markup.inline_script(self._piece, "piece.js"),
            *(markup.inline_script(pack.script, f"{RUNTIME_FOLDER}/{pack.name}") for pack in self._shared),
            markup.inline_script((runtime.STATIC / "player.js").read_bytes(), "player.js"),
        ]
        self._write({path: self._document(poster, [markup.licenses_element(self._licenses), *scripts], True)})

    def write_site(self, folder: Path) -> None:
        """Write the page's files into a folder. Its other files stay, so that pieces can share it."""
        footer = '<details><summary>Licences</summary><p><a href="licenses.txt">licenses.txt</a></details>'
        files = {f"{RUNTIME_FOLDER}/{pack.name}": pack.script for pack in self._shared} | {
            f"{RUNTIME_FOLDER}/player.js": (runtime.STATIC / "player.js").read_bytes(),
            "licenses.txt": self._licenses.encode(),
            "poster.webp": self._poster,
            "piece.js": self._piece,
            "index.html": self._document(
                "poster.webp", [footer, f'<script src="{RUNTIME_FOLDER}/player.js"></script>'], False
            ),
        }
        index = folder / "index.html"
        if not (index.is_file() and b'<kine-player src="piece.js" autofocus>' in index.read_bytes()):
            for path in (folder / name for name in files if "/" not in name):
                if path.exists():
                    raise ExportError(f"cannot write {path}: it is no part of an exported site, so use another folder")
        try:
            (folder / RUNTIME_FOLDER).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ExportError(f"cannot make the folder {folder}: {(error.strerror or '').lower()}") from error
        self._write({folder / name: content for name, content in files.items()})

    def _document(self, poster: str, rest: list[str], is_sealed: bool) -> bytes:
        element = markup.player_element("piece.js", poster, self._title, self._size)
        ratio, has_params = self._size[0] / self._size[1], bool(self._player.params)
        return markup.document(self._title, ratio, has_params, element, rest, is_sealed).encode()

    def _write(self, files: dict[Path, bytes]) -> None:
        """Stage every file, and only then publish them, in order."""
        with ExitStack() as stack:
            for path, content in reversed(files.items()):
                output = StagedOutput(path, range(1), numbered=False)
                output.protect_inputs(self.inputs)
                stack.enter_context(output.staging())
                with output.writing():
                    output.staged().write_bytes(content)


def _included(player: Player, patterns: Iterable[str | os.PathLike[str]]) -> dict[str, Path]:
    """Return the files that `include` names, by their names in the script. A folder's hidden files are left out."""
    host, folder = player.sketch.new_host(), player.sketch.folder or Path()
    found: dict[str, Path] = {}
    for pattern in [patterns] if isinstance(patterns, str | os.PathLike) else patterns:
        name = os.fspath(pattern)
        wanted = os.path.join(glob.escape(name), "**") if (folder / name).is_dir() else name
        matches = [name] if (folder / name).is_file() else glob.glob(wanted, root_dir=folder, recursive=True)
        files = [Path(os.path.relpath(folder / each, folder)) for each in matches if (folder / each).is_file()]
        if not files:
            raise ValueError(f'there is no file "{name}" to include: paths start from the script\'s folder')
        try:
            found |= {file.as_posix(): host.locate(file.as_posix()) for file in sorted(files)}
        except Fault as fault:
            raise ValueError(f"cannot include a file: {fault.message}") from None
    return found


def run_survey(job: survey.Job, advance: Progress) -> survey.Findings:
    with LocalProcesses(1) as process:
        process.submit(survey.begin, cloudpickle.dumps(job)).result()
        for start in range(0, job.frames, FRAMES_PER_REPORT):
            played = range(job.frames)[start : start + FRAMES_PER_REPORT]
            process.submit(survey.play, played).result()
            advance(played.stop, job.frames)
        return process.submit(survey.finish).result()


def _shared_packs(player: Player, findings: survey.Findings) -> Iterator[Pack]:
    called = builtins_called(player)
    yield runtime.python_pack()
    yield runtime.routine_pack(effects=False)
    if any(name.startswith("effect::") for name in called):
        yield runtime.routine_pack(effects=True)
    if findings.regions:
        yield runtime.sources_pack()
    data = f"{runtime.SITE_PACKAGES}/{fonts.BUILT_IN.relative_to(runtime.PACKAGE.parent).as_posix()}"
    has_italics = findings.uses_italics or "italic" in player.sketch.source.text
    if any(map(SETS_TEXT.search, called)):
        for label in ("fonts", "italics") if has_italics else ("fonts",):
            files = fonts.built_in_files(italic=label == "italics")
            yield Pack(label, pack_script({f"{data}/{font.name}": font.read_bytes() for font in files}))


def _webp(player: Player, frame: int) -> bytes:
    from PIL import Image

    file = BytesIO()
    Image.fromarray(player.seek(frame).pixels).save(file, "WEBP", quality=POSTER_QUALITY)
    return file.getvalue()
