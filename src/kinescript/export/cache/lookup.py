"""Finds an export's chunks in the store.

A chunk's key needs all of its frames, and on a miss they are needed again for drawing. Seeking back could cost a replay
from frame 0, so a second player, without pixels, runs ahead to make the keys. It plays only the chunks whose first
frame is known to the store, so a cold export plays the script once.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, cast

from kinescript.base.diagnostics import ScriptError
from kinescript.export.cache.digests import HashingPlayer, key_of
from kinescript.export.cache.store import ChunkKey, ChunkStore
from kinescript.export.writer import Writer
from kinescript.machine.cache import source_digest
from kinescript.media.audio.clips import Mix
from kinescript.playback.player import Player
from kinescript.runtime.settings import PlayOptions

PIXEL_PACKAGES = ("raster", "scene", "paths", "media", "playback", "export")
"""The code that turns display lists into segments. What comes before shows in the display lists themselves."""


def chunk_key(digests: list[bytes]) -> ChunkKey:
    return ChunkKey(_opening(digests[0], len(digests)), key_of(digests))


def _opening(first: bytes, count: int) -> str:
    return key_of([first, str(count).encode()])


class ChunkCache:
    """The store, as one export sees it."""

    def __init__(self, writer: Writer[Any], options: dict[str, Any]) -> None:
        self.store = ChunkStore(_settings_key(writer, options))
        self._player, self._options = writer.player, options
        self._was_hit = False

    @cached_property
    def _scout(self) -> HashingPlayer:
        quick = {"pixels": False, "clock": self._player.settings.clock}
        return HashingPlayer(Player(self._player.sketch, cast(PlayOptions, self._options | quick)))

    @property
    def players(self) -> list[Player]:
        """The second player, if there is one. It has met the warnings and files of the chunks that were not drawn."""
        return [self._scout.player] if "_scout" in vars(self) else []

    def find(self, chunk: range, poll: Callable[[], object], drawing: HashingPlayer | None = None) -> bytes | None:
        """Return a chunk's segment, if it is stored. `drawing` is the player that will draw it otherwise."""
        if not self.store.openings:
            return None
        try:
            key = self._key(chunk, poll, self._scout if self._was_hit or drawing is None else drawing)
        except ScriptError:  # Drawing will meet the error too, or an earlier one, and no later chunk matters.
            self.store.openings.clear()
            return None
        segment = self.store.read(key) if key else None
        self._was_hit = segment is not None
        return segment

    def _key(self, chunk: range, poll: Callable[[], object], nearest: HashingPlayer) -> ChunkKey | None:
        """Return a chunk's key, or None if its first frame shows that it is not stored."""
        nearest.poll = poll
        if _opening(nearest.play(chunk.start)[1], len(chunk)) not in self.store.openings:
            return None
        self._scout.poll, digests = poll, []
        for index in chunk:
            digests.append(self._scout.play(index)[1])
            poll()
        return chunk_key(digests)


def _settings_key(writer: Writer[Any], options: dict[str, Any]) -> str:
    """Hash all that shapes a segment besides its display lists. The script's name keeps other films' chunks apart."""
    spec, settings = writer.spec, writer.player.settings
    encoding = replace(spec, frames=range(0), duration=spec.fps, mix=Mix(), threads=0)
    canvas = settings.width, settings.height, settings.scale, settings.background, settings.transparent, settings.keep
    parts = type(writer).__name__, encoding, canvas, options.get("limits"), Path(writer.player.sketch.source.name).name
    return key_of([repr(parts).encode(), _code_version()])[:16]


@cache
def _code_version() -> bytes:
    import av
    from PIL import __version__ as pillow

    root = Path(__file__).parents[2]
    folders = sorted(file.parent for package in PIXEL_PACKAGES for file in (root / package).rglob("__init__.py"))
    return f"{source_digest(*folders)} {pillow} {av.__version__} {av.library_versions}".encode()
