"""Encoded chunks on disk, within a bound on their total size.

A file's name is `settings-opening-content`: hashes of the encoder's settings, of the chunk's first frame and of all its
frames. The first two let an export rule out a hit without playing the chunk. A file starts with a checksum, and is
renamed into place once it is whole, so any number of processes may share the folder and a damaged file is a miss.
"""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from xxhash import xxh3_128_digest

from kinescript.export.cache.digests import DIGEST_SIZE
from kinescript.machine.cache import cache_root

MAX_BYTES = 4_000_000_000
MAX_CHUNKS = 4_000
"""Every export lists the folder, so a batch of many small videos must not fill it with files."""
SUFFIX = ".chunk"


class ChunkKey(NamedTuple):
    opening: str
    content: str


def _room_for(size: int) -> int:
    return max(size, MAX_BYTES // MAX_CHUNKS)


class ChunkStore:
    """The chunks that were encoded with one set of settings. Failing to read or write costs only time."""

    def __init__(self, settings: str) -> None:
        self._folder = Path(os.environ.get("KINESCRIPT_CHUNKS") or cache_root() / "chunks")
        self._settings, self._began = settings, time.time()
        files = []
        with suppress(OSError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)  # The chunks are the user's films.
            for path in self._folder.glob(f"*{SUFFIX}"):
                with suppress(OSError):
                    status = path.stat()
                    files.append((status.st_mtime, _room_for(status.st_size), path))
        self._newest_first = sorted(files, reverse=True)
        self._size = sum(size for _, size, _ in files)
        self.openings = {path.name.split("-")[1] for *_, path in files if path.name.startswith(f"{settings}-")}
        """The hashes of the stored chunks' first frames."""

    def read(self, key: ChunkKey) -> bytes | None:
        with suppress(OSError):
            stored = self._path(key).read_bytes()
            if stored[:DIGEST_SIZE] == xxh3_128_digest(segment := stored[DIGEST_SIZE:]):
                now = time.time()
                os.utime(self._path(key), (now, now))
                return segment
        return None

    def write(self, key: ChunkKey, segment: bytes) -> None:
        if not self._make_room(_room_for(len(segment))):
            return
        draft = self._folder / f"{uuid4().hex}{SUFFIX}"  # If this process is killed, the draft is evicted in its turn.
        with suppress(OSError):
            try:
                draft.write_bytes(xxh3_128_digest(segment) + segment)
                draft.replace(self._path(key))
            finally:
                draft.unlink(missing_ok=True)
            self._size += _room_for(len(segment))
            self.openings.add(key.opening)

    def _make_room(self, size: int) -> bool:
        """Evict the least recently used chunks, but none of this export's, or a long film would evict itself."""
        while self._size + size > MAX_BYTES and self._newest_first:
            _, freed, path = self._newest_first.pop()
            with suppress(OSError):
                if path.stat().st_mtime < self._began:
                    path.unlink()
                    self._size -= freed
        return self._size + size <= MAX_BYTES

    def _path(self, key: ChunkKey) -> Path:
        return self._folder / f"{self._settings}-{key.opening}-{key.content}{SUFFIX}"
