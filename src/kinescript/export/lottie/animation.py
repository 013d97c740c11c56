"""Gathers an export's frames, and writes them as one Lottie animation."""

from collections.abc import Callable, Iterator

from kinescript.export.lottie.assets import Assets, compact
from kinescript.export.lottie.layers import LayerWriter
from kinescript.export.lottie.model import Json
from kinescript.export.lottie.sampling import Sampler
from kinescript.export.lottie.tracks import Stack
from kinescript.export.spec import OutputSpec
from kinescript.playback.frame import Frame
from kinescript.playback.player import Player
from kinescript.runtime.film.schedule import first_frame

VERSION = "5.7.0"
"""The version of Bodymovin, by which players choose how to read a file."""
TOLERANCES = {"low": 0.25, "medium": 0.05, "high": 0.01}
"""How far a property may stray from the script's value, in pixels."""


class Animation:
    def __init__(self, spec: OutputSpec, player: Player) -> None:
        self._spec, self._player = spec, player
        self._assets, self._root = Assets(), Stack()
        self._sampler = Sampler(player, self._assets, spec.rasterize)

    def add(self, frame: Frame) -> None:
        """Take the next frame, which must be the player's latest."""
        if (samples := self._sampler.samples(frame)) is not None:
            self._root.add(frame.index - self._spec.frames.start, samples)

    def finish(self, poll: Callable[[], object]) -> str:
        """Return the JSON. `poll` is called at intervals, and may raise to cancel."""
        spec, count = self._spec, len(self._spec.frames)
        self._root.add(count, ())
        writer = LayerWriter(self._assets, (spec.width, spec.height), count, TOLERANCES[spec.quality], poll)
        body = {"layers": writer.layers(self._root), "markers": list(self._markers())}
        rate = int(spec.fps) if spec.fps.denominator == 1 else float(spec.fps)
        head = {"v": VERSION, "fr": rate, "ip": 0, "op": count, "w": spec.width, "h": spec.height, "ddd": 0}
        return f'{compact(head)[:-1]},"assets":[{",".join(self._assets.written)}],{compact(body)[1:]}'

    def _markers(self) -> Iterator[Json]:
        """Yield the part of each scene that lies in the export, and each mark."""
        frames = self._spec.frames
        for beat in self._player.schedule:
            start, stop = (first_frame(time, self._spec.fps) for time in (beat.start, beat.end))
            first, last = max(start, frames.start), min(stop, frames.stop)
            if (beat.kind == "scene" and first < last) or (beat.kind == "mark" and first <= last):
                yield {"cm": beat.name, "tm": first - frames.start, "dr": last - first}
