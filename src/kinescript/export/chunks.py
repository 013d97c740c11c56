"""What a worker is sent, and what it does: draw and encode one chunk of a clip.

A worker shares no files with the sender. It keeps its player between chunks, so that it runs the script
through the piece once, however many chunks it gets.
"""

import shutil
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any, NamedTuple

from kinescript.api import compile
from kinescript.base.diagnostics import Fault, ScriptError
from kinescript.export.errors import ExportError
from kinescript.export.formats import Format
from kinescript.export.pipeline import hand_over
from kinescript.export.writer import Clip
from kinescript.playback.player import Player

IDLE_SECONDS = 60
"""How long a worker keeps a job's player and files after its last chunk."""


@dataclass(frozen=True)
class Job:
    key: str
    """Tells this job, with these files, from every other."""
    version: str
    source: str
    name: str
    options: dict[str, Any]
    format: Format
    clip: Clip


class Attachment(NamedTuple):
    name: str
    content: bytes


class Parcel(NamedTuple):
    """The files of a job. They are sent only until every worker has them."""

    files: dict[str, Attachment]
    """By the name that the script uses."""
    audio: Attachment | None


class Encoded(NamedTuple):
    pieces: list[bytes]
    warnings: list[str]


class Failed(NamedTuple):
    """The script failed, perhaps only for want of a file that the sender did not know of yet."""

    frame: int
    message: str


def render_chunk(job: Job, frames: range, parcel: Parcel | None) -> Encoded | Failed | None:
    """None asks for the chunk again, with the parcel."""
    if (installed := version("kinescript")) != job.version:
        raise ExportError(f"a worker has Kinescript {installed}, but this is {job.version}")
    if (session := _take(job.key)) is None:
        if parcel is None:
            return None
        session = _Session(job, parcel)
    try:
        return session.render(frames)
    finally:
        _keep(session)


class _Session:
    """A job's files and player, on a worker."""

    def __init__(self, job: Job, parcel: Parcel) -> None:
        self.job = job
        self._folder = tempfile.mkdtemp(prefix="kine-")
        # Unlike `atexit`, this also runs when a worker of a `ProcessPoolExecutor` ends.
        self.remove_files = Finalize(self, shutil.rmtree, (self._folder, True), exitpriority=0)
        self._files = {name: self._unpack(file) for name, file in parcel.files.items()}
        self._audio = parcel.audio and self._unpack(parcel.audio)
        self._player: Player | None = None
        self._frame = 0

    def render(self, frames: range) -> Encoded | Failed:
        job = self.job
        try:
            if self._player is None:
                self._player = compile(job.source, name=job.name, files=self._files).play(
                    **job.options, audio=self._audio
                )
            player = self._player
            player.jit.expect_end(job.clip.frames.stop)
            writer = job.format.load()(job.clip, player)

            def pictures(indices: range) -> Iterator[Any]:
                for self._frame in indices:
                    yield writer.capture(player.seek(self._frame))

            if writer.looks_back and frames.start > job.clip.frames.start:
                next(pictures(range(frames.start - 1, frames.start)))
            pieces = hand_over(pictures(frames), lambda captured: list(writer.encode(captured)))
        except (ScriptError, Fault) as error:
            return Failed(self._frame, error.message)
        return Encoded(pieces, list(player.host.warnings))

    def _unpack(self, file: Attachment) -> Path:
        """Each file gets a folder of its own, since two may have one name."""
        path = Path(tempfile.mkdtemp(dir=self._folder), Path(file.name).name)
        path.write_bytes(file.content)
        return path


_idle: dict[_Session, threading.Timer] = {}
_idle_lock = threading.Lock()


def release(key: str) -> None:
    """End a job's idle sessions in this process, for workers that are threads of the sender's."""
    while session := _take(key):
        session.remove_files()


def _take(key: str) -> _Session | None:
    """A session that no other thread of this worker is using."""
    with _idle_lock:
        session = next((each for each in _idle if each.job.key == key), None)
        if session is not None:
            _idle.pop(session).cancel()
        return session


def _keep(session: _Session) -> None:
    with _idle_lock:
        timer = _idle[session] = threading.Timer(IDLE_SECONDS, _drop, [session])
        timer.daemon = True
        timer.start()


def _drop(session: _Session) -> None:
    with _idle_lock:
        if _idle.pop(session, None):
            session.remove_files()
