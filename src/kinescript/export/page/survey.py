"""Plays a piece through, to learn what its page must carry: files, fonts, recorded conversions and compiled loops.

This runs in a fresh process, where no cache can hide a conversion and the JIT starts as it will in the page. After the
piece as written come *probes*, which play it with made-up input and params, and record what a viewer can easily reach.
If the last and longest still keeps finding new arguments for a conversion, no recording could hold them all.
"""

import pickle
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any, cast

import numpy as np

from kinescript.base import replay
from kinescript.base.diagnostics import Fault, ScriptError, ScriptWarning
from kinescript.browser.piece import limit_jit
from kinescript.export.page import probes, wasm
from kinescript.export.page.fonts import CarriedFont, installed_fonts_in_use
from kinescript.export.page.limits import IN_A_PAGE, refuse_other_libraries
from kinescript.export.page.recorder import Recorder
from kinescript.export.page.videos import UsedVideo, refusal
from kinescript.jit.llvm import engine
from kinescript.jit.llvm.relocation import relocatable
from kinescript.jit.types import symbols
from kinescript.media.audio.clips import Clip, duration_of
from kinescript.media.audio.held import HeldSounds
from kinescript.media.svg.fallbacks import Rendition
from kinescript.media.text.glyphs import GLYPHS
from kinescript.media.video.sources import VideoSource
from kinescript.playback.frame import Frame
from kinescript.playback.player import Player
from kinescript.playback.script import CompiledScript
from kinescript.raster.history import needs_history
from kinescript.runtime.settings import PlayOptions
from kinescript.scene.resources import GLYPH, GlyphRun, VideoFrame

MOST_REGIONS = 24
HEAVY_STEPS = 2_000
"""A piece whose frames take fewer steps than this on average is quick enough, so it is spared the JIT's stalls."""
_FILE_NAME = re.compile(r'"([^"\n]+\.\w+)"')
_NOT_AT_HAND = re.compile('cannot read (".*"): this script has no folder')


@dataclass(frozen=True)
class Job:
    script: CompiledScript
    included: dict[str, Path]
    options: dict[str, Any]
    frames: int
    is_timed: bool


@dataclass
class Findings:
    files: dict[str, Path]
    warnings: list[str]
    samples: set[Path]
    """The sound files that a handler or a timer may start."""
    videos: dict[Path, UsedVideo]
    """Each video that was drawn, by its first file."""
    video_sounds: list[Clip]
    """What is heard of them when the piece plays as written."""
    uses_italics: bool = False
    is_tied_to_scale: bool = False
    """Whether a picture was rasterised at the size that it is shown, so that the page must keep to this scale."""
    tape: dict[bytes, bytes] = field(default_factory=dict)
    fonts: list[CarriedFont] = field(default_factory=list)
    regions: dict[str, bytes] = field(default_factory=dict)
    symbols: list[Any] = field(default_factory=list)


class _Survey:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._recorder = replay.tape = Recorder()
        self._regions = engine.compiled_texts = list[str]()
        self._has_renditions = self._is_heavy = False
        self._videos: dict[Path, UsedVideo] = {}
        self._glyphs: set[int] = set()
        self._samples: set[Path] = set()
        refuse_other_libraries(lambda: self._recorder.is_converting)
        self._player = self._new_player(job.script, {})
        self._held = HeldSounds(self._player.settings.time_of(1))

    def play(self, frames: range) -> None:
        self._try(self._player, frames, None)

    def finish(self) -> Findings:
        job, host = self._job, self._player.host
        files = job.included | job.script.program.imports | host.opened
        findings = Findings(files, [], self._samples, self._videos, list(self._held.clips()))
        within_reach = findings.files | _files_spelt_out(job.script)
        self._probe(findings, within_reach, effort=1)
        if self._recorder.is_needed:
            self._probe(findings, within_reach, effort=2)
            self._recorder.late = Counter()
            self._probe(findings, within_reach, effort=3)
        findings.warnings = list(dict.fromkeys([*map(str, host.warnings), *findings.warnings]))
        for file in job.included.values() if self._player.starts_sounds else ():
            with suppress(Fault):
                duration_of(file)
                self._samples.add(file)
        findings.is_tied_to_scale = self._has_renditions
        findings.uses_italics = any(each.is_built_in and each.is_italic for each in GLYPHS.typefaces())
        findings.tape, findings.fonts = (
            self._recorder.results,
            installed_fonts_in_use(self._job.script.source.text),
        )
        for region in map(relocatable, self._regions if self._is_heavy else ()):
            if region.key not in findings.regions and len(findings.regions) < MOST_REGIONS:
                findings.regions[region.key] = wasm.compile_region(region.text)
        findings.symbols = symbols.symbols if findings.regions else []
        return findings

    def _new_player(self, script: CompiledScript, options: dict[str, Any]) -> Player:
        return Player(script, cast(PlayOptions, self._job.options | options | {"pixels": False}))

    def _probe(self, findings: Findings, files: dict[str, Path], effort: int) -> None:
        """Play as a viewer might, with only some files. Those that are read are added to the findings."""
        script, random = self._job.script.with_only(files), Random(effort)
        for options, moments in probes.trials(self._player, self._job.frames, self._job.is_timed, effort, random):
            try:
                player = self._new_player(script, options | {"allow": None, "strict": False})
                try:
                    self._try(player, moments, random if "events" in options else None)
                finally:
                    findings.files |= player.host.opened
            except ScriptError as error:
                # Any other error is one that the page will show, if a viewer ever gets there.
                if IN_A_PAGE in error.message:
                    raise
                if missing := _NOT_AT_HAND.match(error.message):
                    message = f"input or a param can reach {missing[1]}, which the page lacks: add it with `--include`"
                    findings.warnings.append(str(ScriptWarning(message, error.span)))

    def _try(self, player: Player, frames: range, random: Random | None) -> None:
        """Play some frames, with made-up input if there is a source of it."""
        steps = 0
        for index in frames:
            limit_jit(player, index)
            frame = player.seek(index)
            steps += player.steps_taken
            self._note(frame)
            if player is self._player:
                self._held.add(frame.held_sounds, frame.time)
            for event in probes.made_up_input(player, frame, random) if random else ():
                player.send(event)
        self._is_heavy |= steps >= HEAVY_STEPS * len(frames)

    def _note(self, frame: Frame) -> None:
        """Note a frame's sounds and videos, and ask for each new glyph, since a colour one may take a conversion."""
        self._samples.update(clip.file for clip in frame.sounds)
        self._has_renditions |= Rendition in map(type, frame.display_list.resources)
        for each in frame.display_list.resources:
            if type(each) is VideoFrame:
                self._note_video(cast(VideoSource, each.source), each.index, frame)
        runs = {each.glyphs: each for each in frame.display_list.resources if isinstance(each, GlyphRun)}
        if runs:
            new = set(np.frombuffer(b"".join(runs), GLYPH)["glyph"].tolist()) - self._glyphs
            self._glyphs |= new
            for glyph in new:
                next(iter(runs.values())).source.artwork(glyph)

    def _note_video(self, source: VideoSource, index: int, frame: Frame) -> None:
        if self._player.settings.keep or self._job.options.get("motion_blur") or needs_history(frame.display_list):
            raise refusal(source, "a video with kept pixels or motion blur", "export a video instead")
        self._videos.setdefault(source.footage.files[0], UsedVideo(source)).shown.add(index)


def _files_spelt_out(script: CompiledScript) -> dict[str, Path]:
    """Return the files whose names stand in the script as they are, so that it plainly means to read them."""
    host, found = script.new_host(), {}
    sources = {site.span.source for site in script.program.sites if site.span}
    for name in {name for source in sources for name in _FILE_NAME.findall(source.text)}:
        with suppress(Fault):
            path = host.locate(name)
            host.refuse_hidden(name, path)
            found[name] = path
    return found


_current: _Survey


def begin(job: bytes) -> None:
    global _current
    _current = _Survey(pickle.loads(job))


def play(frames: range) -> None:
    """Play the next frames. Working in steps lets the exporter show progress, and be cancelled."""
    _current.play(frames)


def finish() -> Findings:
    return _current.finish()
