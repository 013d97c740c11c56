"""Notices changes to a set of files."""

import asyncio
from collections.abc import Callable, Iterable
from pathlib import Path

POLL_SECONDS = 0.1
SECONDS_PER_FILE = 0.001
"""With a great many files the polls are further apart, so that they stay a small share of a core."""
SETTLE_SECONDS = 0.02

Stamp = tuple[int, int, int] | None


class Watcher:
    """Polls the files, which is cheap for a few and also works for missing folders and on network drives."""

    def __init__(self, changed: Callable[[set[Path]], None]) -> None:
        self._changed = changed
        self._stamps: dict[Path, Stamp] = {}
        self._task = asyncio.create_task(self._poll())

    def watch(self, files: Iterable[Path]) -> None:
        """Replaces the set of watched files."""
        self._stamps = {file: self._stamps[file] if file in self._stamps else stamp_of(file) for file in files}

    def close(self) -> None:
        self._task.cancel()

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(max(POLL_SECONDS, SECONDS_PER_FILE * len(self._stamps)))
            touched = {file: now for file, before in self._stamps.items() if (now := stamp_of(file)) != before}
            if not touched:
                continue
            await asyncio.sleep(SETTLE_SECONDS)  # A file that is still being written is left for the next poll.
            settled = {file: stamp for file, stamp in touched.items() if stamp_of(file) == stamp}
            self._stamps |= settled
            self._changed(set(settled))


def stamp_of(file: Path) -> Stamp:
    """Returns a value that changes whenever the file does. A missing file has None."""
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
