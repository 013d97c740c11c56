"""One script in the studio: routes messages between the page, the files, the worker and the exports.

One page is in charge at a time, and a new one takes over, so two texts never compete for the stage or the file.

A message from the page is either a *command*, which goes to the worker, or a *request*, which has an `id` and is
answered here. To add a command, list it in `WORKER_COMMANDS`; to add a request, give it a handler in `_requests`.
"""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kinescript.base.diagnostics import Fault, ScriptError
from kinescript.export.formats import SUFFIXES
from kinescript.studio.channel import Message
from kinescript.studio.problems import in_one_line
from kinescript.studio.project import Project
from kinescript.studio.server import services
from kinescript.studio.server.exporting import SITE_SUFFIX, Exporter, Job, describe_formats
from kinescript.studio.server.page import TAKEN_OVER, Page
from kinescript.studio.server.soundtrack import Soundtrack
from kinescript.studio.server.sources import Sources
from kinescript.studio.server.supervisor import Supervisor
from kinescript.studio.server.takes import Takes
from kinescript.studio.server.thumbnails import Thumbnails
from kinescript.studio.server.watcher import Watcher
from kinescript.syntax.lexer import EVENT_BLOCKS, RESERVED, SOFT_KEYWORDS

WORKER_COMMANDS = frozenset(
    {"edit", "fit", "play", "loop", "seek", "param", "event", "record", "discard_take", "reset", "replay", "drawn"}
    | {"loop_range", "present", "pick", "select", "inspect"}
)
KEYWORDS = {"reserved": sorted(RESERVED), "contextual": sorted({*SOFT_KEYWORDS, *EVENT_BLOCKS})}

log = logging.getLogger(__name__)


class Session:
    def __init__(self, project: Project) -> None:
        self.page: Page | None = None
        self.soundtrack = Soundtrack()
        self._sources = Sources(project)
        self.script = self._sources.script
        self._dependencies: set[Path] = set()
        """The files that the script imports or reads."""
        self._replies: set[asyncio.Task[None]] = set()
        self._supervisor = Supervisor(project, self._on_worker_message, self._on_picture)
        self._takes = Takes(self.script, self._supervisor, self._tell)
        self._exporter = Exporter(project, self._tell)
        self._thumbnails = Thumbnails(project, self._tell)
        self._watcher = Watcher(self._on_files_changed)
        self._watcher.watch([project.script])
        self._requests: dict[str, Callable[..., Awaitable[object]]] = {
            **services.requests(project),
            "save": self._save,
            "waveform": self._waveform,
            "recordings": self._takes.names,
            "save_recording": self._takes.save,
            "load_recording": self._takes.load,
            "export": self._export,
            "cancel_export": self._cancel_export,
        }

    @contextmanager
    def attached(self, page: Page) -> Iterator[Callable[[str], None]]:
        """Puts a page in charge for the length of the block, and yields the handler for its messages."""
        if self.page:
            self.page.close(TAKEN_OVER)
        self.page = page
        files = [self._sources.describe(name) for name in self._sources.files]
        page.tell({"type": "hello", "files": files, "keywords": KEYWORDS, "formats": describe_formats()})
        self._thumbnails.resend_all()
        if self._exporter.status:
            page.tell(self._exporter.status)
        self._supervisor.send({"type": "attached", "on": True})
        try:
            yield lambda data: self._on_page_message(page, json.loads(data))
        finally:
            page.close()
            if self.page is page:
                self.page = None
                self._supervisor.send({"type": "attached", "on": False})

    def repaint(self) -> None:
        self._supervisor.send({"type": "repaint"})

    async def close(self) -> None:
        self._takes.rescue()
        if self.page:
            self.page.close()
        self._watcher.close()
        await asyncio.gather(self._supervisor.close(), self._exporter.close(), self._thumbnails.close())
        self._sources.close()

    def _tell(self, message: Message) -> None:
        if self.page:
            self.page.tell(message)

    def _on_picture(self, picture: bytearray) -> None:
        if self.page:
            self.page.show(picture)

    def _on_page_message(self, page: Page, message: Message) -> None:
        if page is not self.page:
            return
        if message["type"] in WORKER_COMMANDS:
            self._supervisor.send(message)
        elif message["type"] == "edit_import":
            self._sources.set_draft(message["file"], message["text"])
            drafts = dict(self._sources.drafts)
            self._supervisor.send({"type": "drafts", "drafts": drafts, "revision": message["revision"]})
        else:
            task = asyncio.create_task(self._reply(page, message.pop("type"), message.pop("id"), message))
            self._replies.add(task)
            task.add_done_callback(self._replies.discard)

    async def _reply(self, page: Page, request: str, number: int, arguments: Message) -> None:
        reply: Message = {"type": "reply", "id": number}
        try:
            reply["result"] = await self._requests[request](**arguments)
        except (ScriptError, Fault, OSError, ValueError) as error:
            reply["error"] = in_one_line(error)
        except Exception:
            log.exception("the studio could not answer `%s`", request)
            reply["error"] = "the studio could not do that; its terminal tells why"
        page.tell(reply)

    def _on_worker_message(self, message: Message) -> None:
        match message["type"]:
            case "files":
                self._dependencies = set(map(Path, message["paths"]))
                for name in self._sources.add(message["imports"]):
                    self._tell({"type": "disk", **self._sources.describe(name)})
                self._watcher.watch(self._sources.watched | self._dependencies)
                self._tell({"type": "imports", "names": list(message["imports"])})
            case "scenes":
                state = self._supervisor.state
                self._thumbnails.want(
                    message | {"text": state.good_text, "drafts": state.drafts, "params": state.params}
                )
            case "mix":
                self.soundtrack.replace_mix(message)
            case "sound":
                self._tell({"type": "sound", "name": self.soundtrack.name_sound(message)})
            case "input":
                self._takes.announce()
                self._tell(message)
            case "loaded":
                pass  # Only the supervisor's state needs it.
            case _:
                self._tell(message)

    def _on_files_changed(self, changed: set[Path]) -> None:
        if changed & self._dependencies:
            self._supervisor.send({"type": "reread"})
        for name, file in self._sources.files.items():
            if file.path in changed:
                self._tell({"type": "disk", **self._sources.describe(name)})

    async def _save(self, file: str, text: str, base: str | None) -> None:
        """The page learns the outcome from what the file then holds, which may be a text that conflicts."""
        self._sources.save(file, text, base)
        self._tell({"type": "disk", **self._sources.describe(file)})

    async def _waveform(self) -> Message:
        return await asyncio.to_thread(self.soundtrack.waveform)

    async def _export(self, name: str, replace: bool, with_input: bool, options: dict[str, Any]) -> str:
        state, is_site = self._supervisor.state, name.endswith(SITE_SUFFIX)
        path = self.script.neighbour(name.removesuffix(SITE_SUFFIX), None if is_site else SUFFIXES)
        if path.resolve() in {each.resolve() for each in self._dependencies if each.exists()}:
            raise ValueError(f"the export is made from {name}, so choose another name")
        if path.exists() and not replace:
            return "exists"
        chosen = {key: options[key] for key in ("scale", "duration", "at", "transparent") if key in options}
        inputs = {"params": state.params, "events": state.events if with_input else []}
        self._exporter.start(Job(state.text or "", state.drafts, path, is_site, chosen | inputs))
        return "written"

    async def _cancel_export(self) -> None:
        self._exporter.cancel()
