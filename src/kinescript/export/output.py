"""Atomic output: files are written to a staging folder, and replace their targets only once all are complete."""

import os
import re
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kinescript.export.errors import ExportError
from kinescript.export.staging import staging_folder

# A bare `%d` before a letter, as in "50%done.png", is part of the name.
FRAME_NUMBER = re.compile(r"%(?:0(\d{1,2})d|d(?![^\W\d_]))")

RETRY_DELAYS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6) if sys.platform == "win32" else ()
"""Seconds between attempts to rename. Windows refuses while a file is open, as it briefly is in a virus scanner."""


class StagedOutput:
    """One file, or with `numbered` one file for each of `frames`."""

    def __init__(self, path: Path, frames: range, numbered: bool) -> None:
        self.path = path
        self._frames = frames if numbered else frames[:1]
        self._numbered = numbered
        self._staging = Path()

    def staged(self, frame: int | None = None) -> Path:
        """Return the path to write to. It is absolute, so that FFmpeg cannot mistake a colon in it for a protocol."""
        return self._staging / str(self._frames.start if frame is None else frame)

    def targets(self) -> Iterator[Path]:
        return map(self._target, self._frames)

    @contextmanager
    def staging(self) -> Iterator[None]:
        """Publish the staged files when the block ends. If it raises, keep the old output and leave nothing else."""
        with self.writing():
            for target in self.targets():
                if target.exists() and not target.is_file():
                    raise ExportError(f"cannot write {target}: it is {'a folder' if target.is_dir() else 'no file'}")
            folder = self._destination(self._frames.start).parent
            if not folder.is_dir():
                raise ExportError(f"cannot write {self.path}: there is no folder {self.path.parent}")
        with ExitStack() as stack:
            with self.writing():
                self._staging = stack.enter_context(staging_folder(folder))
            yield
            with self.writing():
                try:
                    self._publish()
                except KeyboardInterrupt:
                    self._publish()  # Finish, rather than leave a mix of new and old frames.
                    raise

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Report an `OSError` as an `ExportError` that names the target, not its staged copy."""
        try:
            yield
        except ExportError:
            raise
        except OSError as error:
            reason = os.strerror(error.errno).lower() if error.errno else error
            raise ExportError(f"cannot write {self.path}: {reason}") from error

    def protect_inputs(self, inputs: Iterable[Path]) -> None:
        """Refuse to replace a file that the export is made from."""
        sources = {os.path.realpath(path) for path in inputs}
        for target in self.targets() if sources else ():
            if os.path.realpath(target) in sources:
                raise ExportError(f"cannot write {target}: the export is made from it, so choose another name")

    def _publish(self) -> None:
        for frame in self._frames:
            if self.staged(frame).exists():
                _copy_permissions(self._destination(frame), self.staged(frame))
                _replace(self.staged(frame), self._destination(frame))

    def _target(self, frame: int) -> Path:
        if not self._numbered:
            return self.path
        return self.path.with_name(FRAME_NUMBER.sub(lambda match: str(frame).zfill(int(match[1] or 0)), self.path.name))

    def _destination(self, frame: int) -> Path:
        """Return the path to replace. A single output follows a symbolic link, as writing to it would."""
        target = self._target(frame)
        return target.absolute() if self._numbered else Path(os.path.realpath(target))


def _replace(source: Path, target: Path) -> None:
    for delay in RETRY_DELAYS:
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(delay)
    return os.replace(source, target)


def _copy_permissions(old: Path, new: Path) -> None:
    """Give a file the mode, group and owner of the one that it replaces, as far as the system allows."""
    with suppress(OSError):  # There may be no earlier file, or no modes on this file system.
        status = old.stat()
        new.chmod(stat.S_IMODE(status.st_mode))
        if hasattr(os, "chown"):
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
