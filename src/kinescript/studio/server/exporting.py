"""Runs an export in a process of its own, so that playback goes on and cancelling is like Ctrl-C."""

import _thread
import asyncio
import shutil
import signal
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from kinescript.export.formats import PAGE, PAGE_SUFFIX, SUFFIXES, format_of
from kinescript.export.output import StagedOutput
from kinescript.studio import params
from kinescript.studio.channel import Child, Message, Parent
from kinescript.studio.problems import USER_ERRORS, in_one_line
from kinescript.studio.project import Project
from kinescript.studio.server.files import unused_name
from kinescript.studio.server.watcher import Stamp, stamp_of

CLEANUP_SECONDS = 10.0
SITE_SUFFIX = "/"


class Job(NamedTuple):
    text: str
    drafts: dict[str, str]
    path: Path
    is_site: bool
    options: dict[str, Any]


def describe_formats() -> list[Message]:
    """Lists all that `render` can write, for the export dialog."""
    names = {PAGE_SUFFIX: "HTML", SITE_SUFFIX: "Site"}
    formats = {suffix: format_of(Path(f"a{suffix}")) for suffix in SUFFIXES} | {SITE_SUFFIX: PAGE}
    return [
        {"suffix": suffix, "name": names.get(suffix, each.name)}
        | {name: getattr(each, name) for name in ("alpha", "still", "max_fps", "pictures")}
        for suffix, each in formats.items()
    ]


class Exporter:
    """Runs one export at a time, and passes its status to `tell`."""

    def __init__(self, project: Project, tell: Callable[[Message], None]) -> None:
        self._project = project
        self._tell = tell
        self._task: asyncio.Task[None] | None = None
        self._child: Child | None = None
        self.status: Message | None = None

    def start(self, job: Job) -> None:
        if self._child:
            raise ValueError("another export is still running")
        self._child = Child(_export, self._project, job, stamp_of(job.path))
        self._announce(job.path, phase="running", done=0, total=0)
        self._task = asyncio.create_task(self._follow(self._child, job.path))

    def cancel(self) -> None:
        if self._child:
            self._child.send({"type": "cancel"})

    async def close(self) -> None:
        self.cancel()
        if self._task:
            await asyncio.wait([self._task], timeout=CLEANUP_SECONDS)

    async def _follow(self, child: Child, path: Path) -> None:
        outcome: Message = {"phase": "failed", "message": "the export's process ended unexpectedly"}
        try:
            async for message, _ in child.messages():
                if message["phase"] != "running":
                    outcome = message
                    break
                self._announce(path, **message)
        finally:
            self._child = None
            self._announce(path, **outcome)
            await child.close(CLEANUP_SECONDS)

    def _announce(self, path: Path, /, **status: object) -> None:
        self.status = {"type": "export", "name": path.name, **status}
        self._tell(self.status)


def _export(parent: Parent, project: Project, job: Job, seen: Stamp) -> None:
    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # A second interrupt would cut the cleanup short.
        raise KeyboardInterrupt

    def await_cancel() -> None:
        next(parent.messages(), None)
        _thread.interrupt_main()

    def progress(done: int, total: int) -> None:
        parent.send({"phase": "running", "done": done, "total": total})

    outcome: Message
    try:
        signal.signal(signal.SIGINT, interrupt)
        threading.Thread(target=await_cancel, daemon=True).start()
        options = project.options | job.options | {"params": params.decode(job.options["params"]), "progress": progress}
        outcome = {"phase": "done", **_render(project, job, seen, options)}
    except KeyboardInterrupt:
        outcome = {"phase": "cancelled"}
    except USER_ERRORS as error:
        outcome = {"phase": "failed", "message": in_one_line(error)}
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent.send(outcome)


def _render(project: Project, job: Job, seen: Stamp, options: dict[str, Any]) -> Message:
    """Replaces only the file that the user saw. If another has appeared since, the export gets a new name."""
    sketch, path = project.compile(job.text, job.drafts), job.path
    if job.is_site:
        return {"path": str(path), "warnings": list(sketch.render(f"{path}{SITE_SUFFIX}", **options).warnings)}
    output = StagedOutput(path, range(1), numbered=False)
    with output.staging():
        draft = output.staged().with_name(path.name)
        try:
            warnings = list(sketch.render(draft, **options).warnings)
        except OSError as error:
            raise OSError(in_one_line(error).replace(str(draft), path.name)) from None
        if stamp_of(path) in (seen, None):
            draft.rename(output.staged())
        else:
            warnings.append(f"{path.name} was written by something else during the export, so it was left alone")
            path = Path(shutil.move(draft, unused_name(path)))
    return {"name": path.name, "path": str(path), "warnings": warnings}
