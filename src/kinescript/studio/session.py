"""One script in the studio: joins the page, the file, the worker and the exports.

One page is in charge at a time, and a new one takes over. So two texts never compete for the stage or the file.
"""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kinescript.diagnostics import Fault, ScriptError
from kinescript.export.formats import FORMATS
from kinescript.runtime.recording import read_recording, write_recording
from kinescript.studio import services
from kinescript.studio.channel import Message
from kinescript.studio.exporting import Exporter
from kinescript.studio.files import ScriptFile, write_whole
from kinescript.studio.page import TAKEN_OVER, Page
from kinescript.studio.problems import in_one_line
from kinescript.studio.project import Project
from kinescript.studio.soundtrack import Soundtrack
from kinescript.studio.supervisor import Supervisor
from kinescript.studio.watcher import Watcher
from kinescript.syntax.lexer import EVENT_BLOCKS, RESERVED, SOFT_KEYWORDS

RECORDING = ".jsonl"

FOR_THE_WORKER = frozenset(
    {"edit", "fit", "play", "loop", "seek", "param", "event", "record", "discard_input", "reset", "drawn"}
)
KEYWORDS = {"reserved": sorted(RESERVED), "contextual": sorted({*SOFT_KEYWORDS, *EVENT_BLOCKS})}
EXPORT_FORMATS = [
    {"suffix": suffix, "name": each.name, "alpha": each.alpha, "still": each.still} for suffix, each in FORMATS.items()
]

log = logging.getLogger(__name__)


class Session:
    def __init__(self, project: Project) -> None:
        self.page: Page | None = None
        self.soundtrack: Soundtrack | None = None
        self._script = ScriptFile(project.script)
        self._disk = self._script.read()
        self._inputs: set[Path] = set()
        self._saved_take = list(project.events)
        """The input that a file last gave or was given."""
        self._answers: set[asyncio.Task[None]] = set()
        self._supervisor = Supervisor(project, self._hear_worker, self._show)
        self._exporter = Exporter(project, self._tell)
        self._watcher = Watcher(self._hear_disk)
        self._watcher.watch([project.script])
        self._requests: dict[str, Callable[..., Awaitable[object]]] = {
            **services.requests(project),
            "save": self._save,
            "waveform": self._waveform,
            "recordings": self._recordings,
            "is_take_saved": self._is_take_saved,
            "save_recording": self._save_recording,
            "load_recording": self._load_recording,
            "export": self._export,
            "cancel_export": self._cancel_export,
        }

    @contextmanager
    def attached(self, page: Page) -> Iterator[Callable[[str], None]]:
        """Put a page in charge for the length of the block, which passes on what the page says."""
        if self.page:
            self.page.close(TAKEN_OVER)
        self.page = page
        script = {"name": self._script.path.name, "path": str(self._script.path), "disk": self._disk}
        page.tell({"type": "hello", **script, "keywords": KEYWORDS, "formats": EXPORT_FORMATS})
        if self._exporter.status:
            page.tell(self._exporter.status)
        self._supervisor.send({"type": "watched", "on": True})
        try:
            yield lambda data: self._hear_page(page, json.loads(data))
        finally:
            page.close()
            if self.page is page:
                self.page = None
                self._supervisor.send({"type": "watched", "on": False})

    def repaint(self) -> None:
        self._supervisor.send({"type": "repaint"})

    async def close(self) -> None:
        if self.page:
            self.page.close()
        self._watcher.close()
        await asyncio.gather(self._supervisor.close(), self._exporter.close())

    def _tell(self, message: Message) -> None:
        if self.page:
            self.page.tell(message)

    def _show(self, picture: bytearray) -> None:
        if self.page:
            self.page.show(picture)

    def _hear_page(self, page: Page, message: Message) -> None:
        if page is not self.page:
            return
        if message["type"] in FOR_THE_WORKER:
            self._supervisor.send(message)
        else:
            task = asyncio.create_task(self._answer(page, message.pop("type"), message.pop("id"), message))
            self._answers.add(task)
            task.add_done_callback(self._answers.discard)

    async def _answer(self, page: Page, request: str, number: int, arguments: Message) -> None:
        reply: Message = {"type": "reply", "id": number}
        try:
            reply["result"] = await self._requests[request](**arguments)
        except (ScriptError, Fault, OSError, ValueError) as error:
            reply["error"] = in_one_line(error)
        except Exception:
            log.exception("the studio could not answer `%s`", request)
            reply["error"] = "the studio could not do that; its terminal tells why"
        page.tell(reply)

    def _hear_worker(self, message: Message) -> None:
        if message["type"] == "files":
            self._inputs = set(map(Path, message["paths"]))
            self._watcher.watch({self._script.path, *self._inputs})
            self.soundtrack = message["audio"] and Soundtrack(Path(message["audio"]))
        elif message["type"] != "accepted":
            self._tell(message)

    def _hear_disk(self, changed: set[Path]) -> None:
        if changed & self._inputs:
            self._supervisor.send({"type": "reread"})
        if self._script.path in changed:
            self._reread_script()

    def _reread_script(self) -> None:
        try:
            self._disk = self._script.read()
        except (ScriptError, OSError) as error:
            self._tell({"type": "notice", "text": in_one_line(error)})
        else:
            self._tell({"type": "disk", "text": self._disk})

    async def _save(self, text: str, base: str | None) -> None:
        """The page learns the outcome from what the file then holds, which may be a text that conflicts."""
        self._script.save(text, base)
        self._reread_script()

    async def _waveform(self) -> Message:
        if self.soundtrack is None:
            raise ValueError("the script has no sound")
        return await asyncio.to_thread(self.soundtrack.waveform)

    async def _recordings(self) -> list[str]:
        return sorted(path.name for path in self._script.path.parent.glob(f"[!.]*{RECORDING}"))

    async def _is_take_saved(self) -> bool:
        return self._supervisor.memory.events in ([], self._saved_take)

    async def _save_recording(self, name: str, replace: bool) -> str:
        path = self._script.neighbour(name, [RECORDING])
        if path.exists() and not replace:
            return "exists"
        events = list(self._supervisor.memory.events)
        write_whole(path, write_recording(events).encode())
        self._saved_take = events
        return "written"

    async def _load_recording(self, name: str) -> None:
        events = await asyncio.to_thread(read_recording, self._script.neighbour(name, [RECORDING]))
        self._saved_take = events
        self._supervisor.send({"type": "replay", "events": events})

    async def _export(self, name: str, replace: bool, with_input: bool, options: dict[str, Any]) -> str:
        memory, path = self._supervisor.memory, self._script.neighbour(name, FORMATS)
        if path.exists() and not replace:
            return "exists"
        chosen = {key: options[key] for key in ("scale", "duration", "at", "transparent") if key in options}
        inputs = {"params": memory.params, "events": memory.events if with_input else []}
        self._exporter.start(memory.text or "", path, chosen | inputs)
        return "written"

    async def _cancel_export(self) -> None:
        self._exporter.cancel()
