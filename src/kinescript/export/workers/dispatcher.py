"""Sends chunks of frames to any `concurrent.futures.Executor`, and gathers their segments in order."""

import math
from collections import Counter
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any
from uuid import uuid4

from kinescript.base.diagnostics import ScriptWarning
from kinescript.export.cache.lookup import ChunkCache
from kinescript.export.chunked import cut_at_scenes
from kinescript.export.errors import ExportError
from kinescript.export.formats import Format
from kinescript.export.frame_range import seek_cancellably
from kinescript.export.progress import Progress
from kinescript.export.spec import OutputSpec
from kinescript.export.workers.processes import LocalProcesses
from kinescript.export.workers.worker import Assets, Attachment, Encoded, Failed, Job, release, render_chunk
from kinescript.media.audio.clips import Mix
from kinescript.playback.player import Player

ATTEMPTS = 3
SHORTEST_CHUNK = 30
"""Each chunk starts an encoder and a key frame, which fewer frames would not repay."""
CHUNKS_PER_WORKER = 3
"""Several chunks for each worker even out slow workers and heavy passages."""
WINDOW = 2
"""The most chunks per worker that are in progress or waiting to be joined. This bounds our memory."""
POLL_SECONDS = 0.2
PATH_BYTES = 100


def split(frames: range, workers: int, longest: int) -> list[range]:
    """Split frames into chunks of nearly equal length. If there are enough, each worker gets the same number."""
    wanted = min(max(len(frames) // (workers * CHUNKS_PER_WORKER), SHORTEST_CHUNK), longest)
    count = math.ceil(len(frames) / wanted)
    if count > workers:
        count = workers * math.ceil(count / workers)
    return [frames[len(frames) * k // count : len(frames) * (k + 1) // count] for k in range(count)]


class Dispatcher:
    """Sends chunks, and sends them again if a worker is lost or lacks a file.

    The local player runs only as far as it must to learn which files the script reads: to the first frame, and further
    if a worker fails. A real error in the script is therefore raised locally, just as it is without workers.
    """

    def __init__(
        self,
        player: Player,
        options: dict[str, Any],
        format: Format,
        spec: OutputSpec,
        cache: ChunkCache | None,
        advance: Progress,
    ) -> None:
        self.warnings: list[ScriptWarning] = []
        self._player, self._cache, self._advance = player, cache, advance
        settings = player.settings
        options = {name: value for name, value in options.items() if name not in ("audio", "allow")}
        options |= {"events": player.events, "clock": settings.clock}
        if not player.schedule:  # A film that was given its own length would see another `$DURATION` as it is planned.
            options["duration"] = settings.duration
        source = player.sketch.source
        self._job = Job("", version("kinescript"), source.text, source.name, options, format, replace(spec, mix=Mix()))
        self._running: dict[Future[Encoded | Failed | None], tuple[range, Job]] = {}
        self._finished: dict[range, Encoded] = {}
        self._losses: Counter[range] = Counter()
        self._frames_done = 0
        seek_cancellably(player, spec.frames.start, self._report)

    def segments(self, executor: Executor, workers: int) -> Generator[bytes, None, None]:
        """Yield the segments of all chunks, in order."""
        self._shares_disk = isinstance(executor, LocalProcesses)
        self._pack()
        chunks = self._chunks(workers)
        window = WINDOW * workers
        try:
            for place, chunk in enumerate(chunks[:window]):
                self._begin(executor, chunk, with_assets=place < workers or self._assets_are_small())
            for place, chunk in enumerate(chunks):
                while chunk not in self._finished:
                    for future in wait(self._running, POLL_SECONDS, FIRST_COMPLETED).done:
                        self._receive(executor, future)
                    self._report()
                if place + window < len(chunks):
                    self._begin(executor, chunks[place + window], with_assets=self._assets_are_small())
                encoded = self._finished.pop(chunk)
                self.warnings += [warning for warning in encoded.warnings if warning not in self.warnings]
                yield from encoded.segments
        finally:
            for future in self._running:
                future.cancel()
            release(self._job.key)

    def _chunks(self, workers: int) -> list[range]:
        """A cached format's chunks only ever halve for more workers, so that most edits leave their length alone."""
        frames, format = self._job.spec.frames, self._job.format
        if not format.cached:
            return split(frames, workers, format.chunk)
        longest = format.chunk
        while longest // 2 >= SHORTEST_CHUNK and len(frames) < longest * workers * CHUNKS_PER_WORKER:
            longest //= 2
        return cut_at_scenes(self._player, frames, longest)

    def _begin(self, executor: Executor, chunk: range, with_assets: bool) -> None:
        if self._cache and (segment := self._cache.find(chunk, self._report)):
            self._finish(chunk, Encoded([segment], []))
        else:
            self._send(executor, chunk, with_assets)

    def _finish(self, chunk: range, encoded: Encoded) -> None:
        self._finished[chunk] = encoded
        self._frames_done += len(chunk)
        if self._cache and encoded.key:
            self._cache.store.write(encoded.key, encoded.segments[0])

    def _send(self, executor: Executor, chunk: range, with_assets: bool) -> None:
        try:
            future = executor.submit(render_chunk, self._job, chunk, self._assets if with_assets else None)
        except Exception as error:
            raise ExportError(f"the workers can take no more work: {_reason(error)}") from error
        self._running[future] = chunk, self._job

    def _receive(self, executor: Executor, future: Future[Encoded | Failed | None]) -> None:
        chunk, job = self._running.pop(future)
        try:
            result = future.result()
        except ExportError:
            raise
        except (Exception, CancelledError) as error:
            result = None
            self._losses[chunk] += 1
            if self._losses[chunk] == ATTEMPTS:
                what = f"frames {chunk[0]} to {chunk[-1]}"
                raise ExportError(f"a worker failed {ATTEMPTS} times on {what}: {_reason(error)}") from error
        if isinstance(result, Encoded):
            self._finish(chunk, result)
            return
        if isinstance(result, Failed) and job is self._job:
            self._reproduce(result)
        self._send(executor, chunk, with_assets=True)

    def _reproduce(self, failure: Failed) -> None:
        """Play to the failure locally. That raises the script's error, or finds the files that the worker lacked."""
        writer = self._job.format.load()(self._job.spec, self._player)
        for index in self._job.spec.frames:
            frame = seek_cancellably(self._player, index, self._report)
            self._report()
            if index == failure.frame:
                writer.capture(frame)
            if index >= failure.frame and self._has_packed_all():
                raise ExportError(f"frame {failure.frame} fails on a worker, but not here: {failure.message}")
        self._pack()

    def _files(self) -> dict[str, Path]:
        return {**self._player.sketch.program.imports, **self._player.host.opened}

    def _has_packed_all(self) -> bool:
        return self._files().keys() == self._assets.files.keys() and self._player.host.absent == self._assets.absent

    def _pack(self) -> None:
        """Read the files that the script has used so far, and give the job a new key."""
        audio = self._player.settings.audio
        files = self._files()
        attached = {path: path if self._shares_disk else _attach(path) for path in {*files.values(), audio} if path}
        self._assets = Assets(
            {name: attached[path] for name, path in files.items()},
            frozenset(self._player.host.absent),
            attached[audio] if audio else None,
            pickled(self._player.host.functions),
        )
        release(self._job.key)
        self._job = replace(self._job, key=uuid4().hex)

    def _assets_are_small(self) -> bool:
        """Return whether sending the assets with every chunk costs less than having workers ask for them."""
        files = (*self._assets.files.values(), self._assets.audio)
        return sum(len(file.content) if isinstance(file, Attachment) else PATH_BYTES for file in files) < 1e6

    def _report(self) -> None:
        self._advance(self._frames_done, len(self._job.spec.frames))


def pickled(holder: object) -> bytes:
    """Pickle what holds a host's functions. Those that cannot be imported, such as lambdas, go by value."""
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(holder))
    except Exception as error:
        raise ExportError(f"the Python functions cannot be sent to workers: {error}") from error


def _attach(path: Path) -> Attachment:
    try:
        return Attachment(path.name, path.read_bytes())
    except OSError as error:
        raise ExportError(f"cannot read {path}: {error.strerror}") from error


def _reason(error: BaseException) -> str:
    return str(error).partition("\n")[0] or type(error).__name__
