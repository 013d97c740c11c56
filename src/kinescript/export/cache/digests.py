"""Hashes what frames draw, in a form that is the same in every process.

Identities, the order of the resources and the numbers of glyphs all vary between runs without changing a pixel, so a
command is hashed with the content that it refers to instead.
"""

import dataclasses
import hashlib
import os
import pathlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from numbers import Number
from typing import Any

import numpy as np
from xxhash import xxh3_128, xxh3_128_digest

from kinescript.base.files import file_version
from kinescript.export.frame_range import seek_cancellably
from kinescript.playback.frame import Frame
from kinescript.playback.player import Player
from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList
from kinescript.scene.resources import GLYPH, GlyphRun, GlyphSource, VideoFrame

DIGEST_SIZE = 16
MAX_KNOWN_RUNS = 50_000
DESCRIPTIONS = commands.kind_set(commands.NAME, commands.PARTS)
"""These kinds have resources that change no pixel."""
DRAW_RESOURCES = commands.kind_set(*(n for n, kind in enumerate(commands.KINDS) if kind.has_resource)) & ~DESCRIPTIONS


class HashingPlayer:
    """Plays frames in rising order, and gives each a digest that only frames with the same pixels share."""

    def __init__(self, player: Player) -> None:
        self.player = player
        self.poll: Callable[[], object] = lambda: None
        """It is called now and then during a long seek, and may raise to cancel."""
        self._resources = ResourceHasher()
        self._latest: tuple[Frame, bytes] | None = None
        self._ahead: dict[int, tuple[Frame, bytes]] = {}

    def look_ahead(self, indices: range) -> Iterator[Frame]:
        """Play some frames, and keep them so that `play` need not seek back."""
        for index in indices:
            self._ahead[index] = self.play(index, forget=False)
            yield self._ahead[index][0]

    def play(self, index: int, forget: bool = True) -> tuple[Frame, bytes]:
        if forget and self._ahead:
            self._ahead = {later: played for later, played in self._ahead.items() if later >= index}
        if index in self._ahead:
            return self._ahead[index]
        if self._latest and self._latest[0].index == index:
            return self._latest
        if self._latest and self._latest[0].index > index and self.player.retains_pixels:
            self._latest = None
            self._hash(self.player.seek(0))  # The chain of digests cannot be taken up at a checkpoint.
            return self.play(index)
        passing = self._hash if self.player.retains_pixels else None
        self._hash(seek_cancellably(self.player, index, self.poll, passing))
        assert self._latest is not None
        return self._latest

    def _hash(self, frame: Frame) -> None:
        """A frame that is drawn over earlier pixels takes in the digest of the frame before it."""
        state = xxh3_128()
        if not self.player.is_self_contained(frame):
            state.update(self._latest[1] if self._latest else b"first")
        for display_list in frame.samples:
            self._add_list(state, display_list)
        self._latest = frame, state.digest()

    def _add_list(self, state: xxh3_128, display_list: DisplayList) -> None:
        listed = display_list.commands.view(np.uint8).copy().view(commands.COMMAND)
        kinds, starts, counts = listed["kind"], listed["start"], listed["count"]
        state.update(repr((len(listed), display_list.scramble)).encode())
        if counts.any():
            places = np.repeat(starts - (np.cumsum(counts) - counts), counts)
            state.update(display_list.numbers[places + np.arange(len(places))].data)
        if display_list.resources:
            used = listed["resource"][commands.each_among(kinds, DRAW_RESOURCES)].tolist()
            state.update(self._resources.digests([display_list.resources[index] for index in used]))
        if self.player.retains_pixels:
            state.update(listed["identity"][kinds == commands.LAYER].data)  # A trail is found again by its identity.
        listed["identity"] = listed["resource"] = listed["start"] = 0
        state.update(listed.view(np.uint8).data)


class ResourceHasher:
    """Hashes resources by content. Most are drawn in frame after frame, so their digests are remembered."""

    def __init__(self) -> None:
        self._previous: dict[int, tuple[Any, bytes]] = {}
        """The previous list's resources by `id`. Holding them keeps those ids from being used again."""
        self._runs: dict[tuple[int, bytes], bytes] = {}
        self._glyphs: dict[tuple[GlyphSource, int], bytes] = {}
        self._files: dict[pathlib.Path, tuple[object, bytes]] = {}

    def digests(self, resources: list[Any]) -> bytes:
        known, current = self._previous, dict[int, tuple[Any, bytes]]()
        for resource in resources:
            if id(resource) not in current:
                current[id(resource)] = known.get(id(resource)) or (resource, self._digest(resource))
        self._previous = current
        return b"".join([current[id(resource)][1] for resource in resources])

    def _digest(self, value: Any) -> bytes:
        if isinstance(value, GlyphRun):
            return self._run_digest(value)
        if isinstance(value, np.ndarray):
            return xxh3_128_digest(repr(value.shape).encode() + xxh3_128_digest(np.ascontiguousarray(value).data))
        if isinstance(value, VideoFrame):  # The pictures of a sequence are all shown at the size of its first.
            return self._digest((self._file_digest(value.file), value.index, value.source.width, value.source.height))
        if value is None or isinstance(value, Number | str | bytes):
            return xxh3_128_digest(repr(value).encode())
        if isinstance(value, tuple):
            return xxh3_128_digest(b"".join(map(self._digest, value)))
        if dataclasses.is_dataclass(value):
            names = [field.name for field in dataclasses.fields(value) if field.compare]
            return self._digest((type(value).__name__, *(getattr(value, name) for name in names)))
        return os.urandom(DIGEST_SIZE)  # What cannot be hashed must never be taken for something else.

    def _run_digest(self, run: GlyphRun) -> bytes:
        key = id(run.source), run.glyphs
        if key not in self._runs:
            if len(self._runs) > MAX_KNOWN_RUNS:
                self._runs.clear()
            glyphs = np.frombuffer(run.glyphs, GLYPH)
            looks = b"".join([self._glyph_digest(run.source, number) for number in glyphs["glyph"].tolist()])
            self._runs[key] = xxh3_128_digest(looks + glyphs["x"].tobytes() + glyphs["y"].tobytes())
        return self._runs[key]

    def _glyph_digest(self, source: GlyphSource, number: int) -> bytes:
        if (source, number) not in self._glyphs:
            self._glyphs[source, number] = self._digest((source.artwork(number), source.is_steady(number)))
        return self._glyphs[source, number]

    def _file_digest(self, path: pathlib.Path) -> bytes:
        """A file that is replaced during the export has no digest, since a decoder may be reading either content."""
        with suppress(OSError):  # Drawing it will say what is wrong.
            if path not in self._files:
                with path.open("rb") as file:
                    self._files[path] = file_version(path), hashlib.file_digest(file, xxh3_128).digest()
            version, digest = self._files[path]
            if version == file_version(path):
                return digest
        return os.urandom(DIGEST_SIZE)


def key_of(digests: list[bytes]) -> str:
    """Return the name for a series of frames."""
    return xxh3_128(b"".join(digests)).hexdigest()
