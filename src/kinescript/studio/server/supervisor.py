"""Keeps a worker running. A worker that dies or hangs is replaced, and the new one carries on where it left off."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from kinescript.studio.channel import Child, Message, Parent
from kinescript.studio.problems import unlocated
from kinescript.studio.project import Project
from kinescript.studio.state import SessionState

HUNG_SECONDS = 5.0
"""A worker that leaves an edit waiting for this long is stuck where it cannot abort the script, and is killed."""
COMPILING_SECONDS = 90.0
"""The wait is longer while the worker starts or compiles kernels, which a new one would only have to do again."""

MOST_CRASHES = 3
"""After this many crashes on one text, no worker is started until the text changes."""


class Supervisor:
    """Passes commands to the worker. `on_message` receives its messages, and `on_picture` its pictures."""

    def __init__(
        self, project: Project, on_message: Callable[[Message], None], on_picture: Callable[[bytearray], None]
    ) -> None:
        self.state = SessionState(params=dict(project.params), events=list(project.events))
        self.state.input = "replay" if project.events else "live"
        self._project = project
        self._on_message = on_message
        self._on_picture = on_picture
        self._worker: Child | None = None
        self._unacknowledged: list[Message] = []
        """The commands that a new worker must be sent again."""
        self._crashes = 0
        self._edited = asyncio.Event()
        self._watchdog: asyncio.TimerHandle | None = None
        self._is_compiling = False
        self._task = asyncio.create_task(self._keep_running())

    def send(self, command: Message) -> None:
        is_new_text = command["type"] == "edit" and (command["text"] != self.state.text or not self._worker)
        if is_new_text or command["type"] == "drafts":
            self._crashes = 0
            self._edited.set()
            if not self._watchdog:
                self._set_watchdog()
        if command["type"] == "attached":
            self._unacknowledged.clear()  # A new page numbers its commands afresh.
        elif "serial" in command:
            self._unacknowledged.append(command)
        self.state.update(command)
        if self._worker:
            self._worker.send(command)

    async def close(self) -> None:
        self._task.cancel()
        with suppress(asyncio.CancelledError):
            await self._task

    async def _keep_running(self) -> None:
        while True:
            await self._run_worker()
            self._crashes += 1
            self._on_message({"type": "stall", "frame": self.state.frame})
            if self._crashes < MOST_CRASHES:
                self._on_message({"type": "notice", "text": "The script's process stopped, and was started again."})
                continue
            problem = unlocated("this script keeps ending its process", "it is tried again when you edit it")
            self._on_message({"type": "problems", "revision": self.state.revision, "problem": problem, "warnings": []})
            self._edited.clear()
            await self._edited.wait()
            self.state.good_text = None

    async def _run_worker(self) -> None:
        self._worker, self._is_compiling = Child(_work, self._project, self.state), True
        for command in self._unacknowledged:
            self._worker.send(command)
        try:
            async for message, attached in self._worker.messages():
                self._receive(message, attached)
        finally:
            self._cancel_watchdog()
            ended, self._worker = self._worker, None
            await ended.close()

    def _receive(self, message: Message, attached: bytearray) -> None:
        match message["type"]:
            case "received":
                self._is_compiling = False
                self._cancel_watchdog()
            case "compiling":
                self._is_compiling = True
                text = "Compiling a part of the renderer. This happens only once."
                self._on_message({"type": "notice", "text": text})
                if self._watchdog:
                    self._set_watchdog()
            case "picture":
                self._is_compiling = False
                self._on_picture(attached)
            case "ack":
                self._unacknowledged = [each for each in self._unacknowledged if each["serial"] > message["serial"]]
                self._on_message(message)
            case _:
                self.state.update(message)
                self._on_message(message)

    def _set_watchdog(self) -> None:
        self._cancel_watchdog()
        if self._worker:
            timeout = COMPILING_SECONDS if self._is_compiling else HUNG_SECONDS
            self._watchdog = asyncio.get_running_loop().call_later(timeout, self._worker.process.kill)

    def _cancel_watchdog(self) -> None:
        if self._watchdog:
            self._watchdog.cancel()
        self._watchdog = None


def _work(parent: Parent, project: Project, state: SessionState) -> None:
    from kinescript.studio.worker.main import main  # Only the child needs the runtime, so the server starts at once.

    main(parent, project, state)
