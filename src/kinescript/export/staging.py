"""The hidden folder in which an export is written until it is complete.

An export holds a lock on a file in its folder. The system releases the lock however the process ends, so a folder that
can be locked was left by an export that was killed.
"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

PREFIX, DIGITS = ".kine-", 12
LOCK = "lock"

if sys.platform == "win32":
    import msvcrt

    FOLDER_MODE = 0o777  # A file from a private folder would stay closed to others after it is moved.

    def _lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    FOLDER_MODE = 0o700

    def _lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def staging_folder(parent: Path) -> Iterator[Path]:
    """Make a locked folder in `parent`, and remove it afterwards. First remove any that killed exports left there."""
    _remove_abandoned(parent)
    while True:
        folder = parent / f"{PREFIX}{uuid4().hex[:DIGITS]}"
        try:
            folder.mkdir(FOLDER_MODE)
            with _claim(folder) as claimed:
                # Until it is locked, another export may take the new folder for an abandoned one.
                if claimed:
                    yield folder
                    return
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _claim(folder: Path, without_locks: bool = True) -> Iterator[bool]:
    """Try to lock a folder, and yield whether that worked. On a file system with no locks, yield `without_locks`."""
    try:
        descriptor = os.open(folder / LOCK, os.O_RDWR | os.O_CREAT, 0o600)
    except FileNotFoundError:
        yield False
        return
    try:
        try:
            _lock(descriptor)
            claimed = (folder / LOCK).exists()
        except (BlockingIOError, PermissionError):
            claimed = False
        except OSError:
            claimed = without_locks
        yield claimed
    finally:
        os.close(descriptor)


def _remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(PREFIX + "[0-9a-f]" * DIGITS):
        with suppress(OSError):  # It may be another user's.
            if folder.is_symlink():
                continue
            with _claim(folder, without_locks=False) as claimed:
                if claimed:
                    shutil.rmtree(folder, ignore_errors=True)
            if claimed:
                folder.joinpath(LOCK).unlink()  # Windows cannot remove it while it is open.
                folder.rmdir()
