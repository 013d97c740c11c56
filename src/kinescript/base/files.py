"""Tells whether a file has changed, for the caches that outlive a script."""

from pathlib import Path


def file_version(path: Path) -> tuple[int, int, int]:
    """Return a key that changes whenever a file does, even if it is copied over with its old time of modification."""
    status = path.stat()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size
