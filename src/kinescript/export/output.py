"""Where an export goes. Files are written beside their target and take its place only when all are whole."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kinescript.export.errors import ExportError
from kinescript.export.staging import staging_folder

# A bare `%d` before a letter, as in "50%done.png", is part of the name.
FRAME_NUMBER = re.compile(r"%(?:0(\d{1,2})d|d(?![^\W\d_]))")


class Output:
    """One file, or with `numbered` one file for each of `frames`."""

    def __init__(self, path: Path, frames: range, numbered: bool) -> None:
        self.path = path
        self._frames = frames if numbered else frames[:1]
        self._numbered = numbered
        self._staging = Path()

    def staged(self, frame: int | None = None) -> Path:
        """Where to write for now. It is absolute, so that FFmpeg cannot take a colon in it for a protocol."""
        return self._staging / str(self._frames.start if frame is None else frame)

    def targets(self) -> Iterator[Path]:
        return map(self._target, self._frames)

    @contextmanager
    def staging(self) -> Iterator[None]:
        """Whatever ends the block early, an earlier output stays whole and nothing else is left."""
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
                    self._publish()  # Half of a sequence, over half of an older one, would be neither.
                    raise

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Words a failure of the disk in terms of the target, not of its staged copy."""
        try:
            yield
        except ExportError:
            raise
        except OSError as error:
            reason = os.strerror(error.errno).lower() if error.errno else error
            raise ExportError(f"cannot write {self.path}: {reason}") from error

    def spare(self, inputs: Iterable[Path]) -> None:
        """Refuse to replace a file that the export is made from."""
        sources = {os.path.realpath(path) for path in inputs}
        for target in self.targets() if sources else ():
            if os.path.realpath(target) in sources:
                raise ExportError(f"cannot write {target}: the export is made from it, so choose another name")

    def _publish(self) -> None:
        for frame in self._frames:
            if self.staged(frame).exists():
                _copy_permissions(self._destination(frame), self.staged(frame))
                self.staged(frame).replace(self._destination(frame))

    def _target(self, frame: int) -> Path:
        if not self._numbered:
            return self.path
        return self.path.with_name(FRAME_NUMBER.sub(lambda match: str(frame).zfill(int(match[1] or 0)), self.path.name))

    def _destination(self, frame: int) -> Path:
        """A link to a single output is followed, as it would be by writing to it."""
        target = self._target(frame)
        return target.absolute() if self._numbered else Path(os.path.realpath(target))


def _copy_permissions(old: Path, new: Path) -> None:
    """Give a file the mode, group and owner of the one that it replaces, as far as the system allows."""
    with suppress(OSError):  # There may be no earlier file, or no modes on this file system.
        status = old.stat()
        new.chmod(stat.S_IMODE(status.st_mode))
        if hasattr(os, "chown"):
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
