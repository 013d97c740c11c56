"""Saves and loads takes as recordings beside the script, and knows whether the current take is in a file."""

import asyncio
import logging
from collections.abc import Callable

from kinescript.runtime.input.devices import END
from kinescript.runtime.input.recording import read_recording, write_recording
from kinescript.studio.channel import Message
from kinescript.studio.problems import in_one_line
from kinescript.studio.server.files import ScriptFile, unused_name, write_whole
from kinescript.studio.server.supervisor import Supervisor

SUFFIX = ".jsonl"

log = logging.getLogger(__name__)


class Takes:
    def __init__(self, script: ScriptFile, supervisor: Supervisor, tell: Callable[[Message], None]) -> None:
        self._script = script
        self._supervisor = supervisor
        self._tell = tell
        self._saved = list(supervisor.state.events)
        """The events that were last read from a file or written to one."""

    @property
    def _is_saved(self) -> bool:
        return self._supervisor.state.events in ([], self._saved)

    def announce(self) -> None:
        self._tell({"type": "take", "saved": self._is_saved})

    async def names(self) -> list[str]:
        return sorted(path.name for path in self._script.path.parent.glob(f"[!.]*{SUFFIX}"))

    async def save(self, name: str, replace: bool) -> str:
        path = self._script.neighbour(name, [SUFFIX])
        if path.exists() and not replace:
            return "exists"
        events = list(self._supervisor.state.events)
        write_whole(path, write_recording(events).encode())
        self._saved = events
        self.announce()
        return "written"

    async def load(self, name: str) -> None:
        events = await asyncio.to_thread(read_recording, self._script.neighbour(name, [SUFFIX]))
        if all(event["type"] == END for event in events):
            raise ValueError(f"{name} has no input to replay")
        self._saved = events
        self._supervisor.send({"type": "load_take", "events": events})

    def rescue(self) -> None:
        """Writes an unsaved take to a new file, because the studio is ending and nobody can be asked."""
        state = self._supervisor.state
        if state.input == "live" or self._is_saved:
            return
        path = unused_name(self._script.path.with_name(f"{self._script.path.stem}-unsaved{SUFFIX}"))
        try:
            write_whole(path, write_recording(state.events).encode())
            log.warning("The take was not saved, so it is now in %s", path)
        except OSError as error:
            log.warning("The take was not saved, and is lost: %s", in_one_line(error))
