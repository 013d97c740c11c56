"""Makes the tape that a page replays; see `base.replay`."""

import pickle
from collections import Counter
from io import BytesIO
from pathlib import Path
from typing import Any

from kinescript.base import replay
from kinescript.base.diagnostics import Fault
from kinescript.export.page.limits import IN_A_PAGE

MOST_LATE_CONVERSIONS = 12
"""The last probe may find this many new results of one kind, as it would on reaching a view that others missed."""
MAX_TAPE_BYTES = 200_000_000


class Recorder(replay.Tape):
    def __init__(self) -> None:
        super().__init__()
        self.is_converting = False
        self.is_needed = False
        """Whether there has been a call that a page could not do without."""
        self.late: Counter[str] | None = None
        """During the last probe, how many results of each kind have been new."""
        self._size = 0

    def answer(self, call: replay.Call) -> Any:
        if self.is_converting:
            return call.convert()
        if call.key not in self.results:
            self._check(call)
            self.is_converting = True
            try:
                self.results[call.key] = _pickled(call.convert())
            finally:
                self.is_converting = False
            self._size += len(self.results[call.key])
        return super().answer(call)

    def _check(self, call: replay.Call) -> None:
        self.is_needed |= not call.otherwise
        if self.late is not None and not call.otherwise:
            self.late[call.what] += 1
        if self._size > MAX_TAPE_BYTES or (self.late and self.late[call.what] > MOST_LATE_CONVERSIONS):
            raise Fault(
                f"{call.what} that keeps changing {IN_A_PAGE}, which holds only those made when it was exported",
                "let it take one of a few values, or export a video instead",
            )


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Keep only the name of a file, since a page holds no path of the author's machine."""
        return (str, (value.name,)) if isinstance(value, Path) else NotImplemented


def _pickled(value: Any) -> bytes:
    file = BytesIO()
    _Pickler(file, protocol=5).dump(value)
    return file.getvalue()
