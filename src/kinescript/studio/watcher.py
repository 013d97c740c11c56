"""Notices changes to a set of files."""

import asyncio
from collections.abc import Callable, Iterable
from pathlib import Path

from watchfiles import awatch

QUIET_MS = 20
"""An editor saves in several steps; they count as one change once it has been quiet for this long."""


class Watcher:
    """Watches the files' folders, since many editors save by putting a new file in the old one's place."""

    def __init__(self, changed: Callable[[set[Path]], None]) -> None:
        self._changed = changed
        self._stamps: dict[Path, tuple[int, ...] | None] = {}
        self._folders: set[Path] = set()
        self._stop = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()

    def watch(self, files: Iterable[Path]) -> None:
        """These files from now on, whether or not they exist yet."""
        self._stamps = {file: self._stamps[file] if file in self._stamps else _stamp(file) for file in files}
        folders = {next(filter(Path.is_dir, file.parents)) for file in self._stamps}
        if folders != self._folders:
            self._stop.set()
            self._folders, self._stop = folders, asyncio.Event()
            task = asyncio.create_task(self._follow(folders, self._stop))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def close(self) -> None:
        self._stop.set()
        await asyncio.gather(*self._tasks)

    async def _follow(self, folders: set[Path], stop: asyncio.Event) -> None:
        # The timeout catches what changed while the watch was being set up, and what the system does not report.
        batches = awatch(
            *folders,
            watch_filter=None,
            recursive=False,
            step=QUIET_MS,
            stop_event=stop,
            rust_timeout=1000,
            yield_on_timeout=True,
        )
        async for _ in batches:
            stamps = {file: _stamp(file) for file in self._stamps}
            changed = {file for file, stamp in stamps.items() if stamp != self._stamps[file]}
            self._stamps = stamps
            if changed:
                self._changed(changed)


def _stamp(file: Path) -> tuple[int, ...] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
