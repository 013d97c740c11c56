"""Keeps a worker running. One that dies or hangs is replaced, and the new one carries on where it left off."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from kinescript.studio.channel import Child, Message, Parent
from kinescript.studio.memory import Memory
from kinescript.studio.problems import unplaced
from kinescript.studio.project import Project

HUNG_SECONDS = 5.0
"""How long an edit may wait for the worker. The limits end an endless loop sooner, unless they were raised."""
PREPARING_SECONDS = 90.0
"""The same while it starts or compiles kernels, which a new worker would only have to do again."""

MOST_CRASHES = 3
"""After this many on one text, only a new text is worth another worker."""


class Supervisor:
    """`hear` is given the worker's messages, and `show` its pictures."""

    def __init__(self, project: Project, hear: Callable[[Message], None], show: Callable[[bytearray], None]) -> None:
        self.memory = Memory(params=dict(project.params), events=list(project.events))
        self.memory.input = "replay" if project.events else "live"
        self._project = project
        self._hear = hear
        self._show = show
        self._worker: Child | None = None
        self._crashes = 0
        self._edited = asyncio.Event()
        self._watchdog: asyncio.TimerHandle | None = None
        self._preparing = False
        self._task = asyncio.create_task(self._keep_running())

    def send(self, command: Message) -> None:
        if command["type"] == "edit" and (command["text"] != self.memory.text or not self._worker):
            self._crashes = 0
            self._edited.set()
            if not self._watchdog:
                self._set_watchdog()
        self.memory.note(command)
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
            if self._crashes < MOST_CRASHES:
                self._hear({"type": "notice", "text": "The script's process stopped, and was started again."})
                continue
            problem = unplaced("this script keeps ending its process", "it is tried again when you edit it")
            self._hear({"type": "verdict", "revision": self.memory.revision, "problem": problem, "warnings": []})
            stopped = {"frame": self.memory.frame, "elapsed": 0, "playing": False, "running": False}
            self._hear({"type": "clock", "loop": bool(self.memory.loop), "input": self.memory.input, **stopped})
            self._edited.clear()
            await self._edited.wait()
            self.memory.good_text = None

    async def _run_worker(self) -> None:
        self._worker, self._preparing = Child(_work, self._project, self.memory), True
        try:
            async for message, attached in self._worker.messages():
                if message["type"] == "heard":
                    self._preparing = False
                    self._call_off_watchdog()
                elif message["type"] == "compiling":
                    self._preparing = True
                    self._hear({"type": "notice", "text": "Compiling a part of the renderer. This happens only once."})
                    if self._watchdog:
                        self._set_watchdog()
                elif message["type"] == "picture":
                    self._preparing = False
                    self._show(attached)
                else:
                    self.memory.note(message)
                    self._hear(message)
        finally:
            self._call_off_watchdog()
            ended, self._worker = self._worker, None
            await ended.close()

    def _set_watchdog(self) -> None:
        self._call_off_watchdog()
        if self._worker:
            patience = PREPARING_SECONDS if self._preparing else HUNG_SECONDS
            self._watchdog = asyncio.get_running_loop().call_later(patience, self._worker.process.kill)

    def _call_off_watchdog(self) -> None:
        if self._watchdog:
            self._watchdog.cancel()
        self._watchdog = None


def _work(parent: Parent, project: Project, memory: Memory) -> None:
    from kinescript.studio import worker  # Only the child needs the runtime, so the server starts at once.

    worker.main(parent, project, memory)
