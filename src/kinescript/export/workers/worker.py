"""The messages between the dispatcher and a worker, and the worker's task: to draw and encode one chunk of frames.

A worker keeps a job's player and files between chunks, so that it plays through the script once, however many chunks it
gets.
"""

import pickle
import shutil
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any, NamedTuple, cast

from kinescript.base.diagnostics import Fault, ScriptError, ScriptWarning, Source
from kinescript.export.cache.digests import HashingPlayer
from kinescript.export.cache.lookup import chunk_key
from kinescript.export.cache.store import ChunkKey
from kinescript.export.errors import ExportError
from kinescript.export.formats import Format
from kinescript.export.pipeline import pipe_to_thread
from kinescript.export.spec import OutputSpec
from kinescript.playback.player import Player
from kinescript.playback.script import CompiledScript
from kinescript.runtime.settings import PlayOptions

IDLE_SECONDS = 60
"""How long a worker keeps a job's player and files after its last chunk."""


@dataclass(frozen=True)
class Job:
    """All that a worker needs to know about an export, apart from its files."""

    key: str
    """The job's unique name. It changes when the assets do, so that workers discard their old copies."""
    version: str
    source: str
    name: str
    options: dict[str, Any]
    format: Format
    spec: OutputSpec


class Attachment(NamedTuple):
    name: str
    content: bytes


class Assets(NamedTuple):
    """The files of a job. Large ones are sent only to workers that lack them."""

    files: dict[str, Attachment | Path]
    """The files that the script imports or reads, by its names for them. A worker on this machine gets their paths."""
    absent: frozenset[str]
    """The names that are known to be no files. For any other, a worker cannot tell what it has not been sent."""
    audio: Attachment | Path | None
    functions: bytes
    """The pickled Python functions that the script may call."""


class Encoded(NamedTuple):
    """A finished chunk."""

    segments: list[bytes]
    warnings: list[ScriptWarning]
    key: ChunkKey | None = None
    """Its name in the cache, if the format is cached."""


class Failed(NamedTuple):
    """A script's error on a worker. The cause may be just a file that the dispatcher did not yet know to send."""

    frame: int
    message: str


def render_chunk(job: Job, frames: range, assets: Assets | None) -> Encoded | Failed | None:
    """Draw and encode some frames. Return None if this worker lacks the assets, to have them sent."""
    if (installed := version("kinescript")) != job.version:
        raise ExportError(f"a worker has Kinescript {installed}, but this is {job.version}")
    if (state := _check_out(job.key)) is None:
        if assets is None:
            return None
        state = _JobState(job, assets)
    try:
        return state.render(frames)
    finally:
        _check_in(state)


class _JobState:
    """A job's files and player, on a worker."""

    def __init__(self, job: Job, assets: Assets) -> None:
        self.job = job
        self._folder = tempfile.mkdtemp(prefix="kine-")
        # Unlike `atexit`, this also runs when a worker of a `ProcessPoolExecutor` ends.
        self.remove_files = Finalize(self, shutil.rmtree, (self._folder, True), exitpriority=0)
        self._files = {name: self._unpack(file) for name, file in assets.files.items()}
        self._audio = assets.audio and self._unpack(assets.audio)
        self._absent = assets.absent
        self._functions = pickle.loads(assets.functions)
        self._player: HashingPlayer | None = None
        self._frame = 0

    def render(self, frames: range) -> Encoded | Failed:
        job = self.job
        try:
            if self._player is None:
                script = CompiledScript(Source(job.source, job.name), files=self._files, functions=self._functions)
                self._player = HashingPlayer(Player(script, cast(PlayOptions, job.options | {"audio": self._audio})))
            hashing, player, digests = self._player, self._player.player, list[bytes]()
            player.jit.expect_end(job.spec.frames.stop)
            writer = job.format.load()(job.spec, player)

            def pictures(indices: range) -> Iterator[Any]:
                for self._frame in indices:
                    frame, digest = hashing.play(self._frame) if job.format.cached else (player.seek(self._frame), b"")
                    digests.append(digest)
                    yield writer.capture(frame)

            if writer.needs_previous_frame and frames.start > job.spec.frames.start:
                next(pictures(range(frames.start - 1, frames.start)))
            segments = pipe_to_thread(pictures(frames), lambda captured: list(writer.encode(captured)))
        except (ScriptError, Fault) as error:
            return Failed(self._frame, error.message)
        if unknown := player.host.absent - self._absent:
            return Failed(self._frame, f'it looks for "{min(unknown)}"')
        return Encoded(segments, list(player.host.warnings), chunk_key(digests) if job.format.cached else None)

    def _unpack(self, file: Attachment | Path) -> Path:
        """Write a file to disk, in a folder of its own since two may have the same name."""
        if isinstance(file, Path):
            return file
        path = Path(tempfile.mkdtemp(dir=self._folder), Path(file.name).name)
        path.write_bytes(file.content)
        return path


_idle: dict[_JobState, threading.Timer] = {}
_idle_lock = threading.Lock()


def release(key: str) -> None:
    """Discard a job's idle states in this process, where there are some if the workers are threads."""
    while state := _check_out(key):
        state.remove_files()


def _check_out(key: str) -> _JobState | None:
    """Remove and return one of a job's idle states, so that no other thread of this worker uses it."""
    with _idle_lock:
        state = next((each for each in _idle if each.job.key == key), None)
        if state is not None:
            _idle.pop(state).cancel()
        return state


def _check_in(state: _JobState) -> None:
    """Keep a state for the job's next chunk, or until `IDLE_SECONDS` have passed."""
    with _idle_lock:
        timer = _idle[state] = threading.Timer(IDLE_SECONDS, _expire, [state])
        timer.daemon = True
        timer.start()


def _expire(state: _JobState) -> None:
    with _idle_lock:
        if _idle.pop(state, None):
            state.remove_files()
