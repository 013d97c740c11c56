"""Draws a thumbnail of each scene, in a process of low priority, so that the worker never waits for one."""

import asyncio
import base64
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

from kinescript.studio import params
from kinescript.studio.channel import Child, Message, Parent
from kinescript.studio.problems import USER_ERRORS
from kinescript.studio.project import Project

HEIGHT = 72
REST_SECONDS = 0.7
"""Thumbnails are drawn once the script has stayed the same for this long."""
MOMENT = 0.6
"""A thumbnail shows this share of the way through its scene, by when most scenes have built up their picture."""


class Thumbnails:
    def __init__(self, project: Project, tell: Callable[[Message], None]) -> None:
        self._project = project
        self._tell = tell
        self._child: Child | None = None
        self._task: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._drawn: dict[str, Message] = {}

    def want(self, job: Message) -> None:
        """A job has the `text`, `drafts` and `params`, and a `versions` that changes with each scene's picture."""
        if self._timer:
            self._timer.cancel()
        self._drawn = {name: each for name, each in self._drawn.items() if name in job["versions"]}
        known = {name: each["version"] for name, each in self._drawn.items()}
        if outdated := {name: version for name, version in job["versions"].items() if known.get(name) != version}:
            self._timer = asyncio.get_running_loop().call_later(REST_SECONDS, self._start, job | {"versions": outdated})

    def resend_all(self) -> None:
        for thumbnail in self._drawn.values():
            self._tell(thumbnail)

    async def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._task:
            self._task.cancel()
            with suppress(asyncio.CancelledError):
                await self._task

    def _start(self, job: Message) -> None:
        if self._child is None:
            self._child = Child(_draw_jobs, self._project)
            self._task = asyncio.create_task(self._follow(self._child))
        self._child.send(job)

    async def _follow(self, child: Child) -> None:
        try:
            async for thumbnail, _ in child.messages():
                self._drawn[thumbnail["scene"]] = thumbnail
                self._tell(thumbnail)
        finally:
            self._child = None
            await child.close()


def _draw_jobs(parent: Parent, project: Project) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The server acts on Ctrl-C.
    if hasattr(os, "nice"):
        os.nice(3)
    jobs = SimpleQueue[Message]()

    def listen() -> None:
        for job in parent.messages():
            jobs.put(job)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while job := jobs.get():
        if jobs.empty():
            with suppress(*USER_ERRORS):  # The worker reports what is wrong with the script.
                _draw(parent, project, job, is_outdated=lambda: not jobs.empty())


def _draw(parent: Parent, project: Project, job: Message, is_outdated: Callable[[], bool]) -> None:
    from kinescript.media.images.encode import encode_png

    sketch = project.compile(job["text"], job["drafts"])
    player = sketch.play(**project.options, params=params.decode(job["params"]), threads=1)
    player.rescale(HEIGHT / player.settings.height)
    for scene in player.schedule:
        if scene.kind == "scene" and scene.name in job["versions"]:
            frame = player.seek(
                int((scene.start + MOMENT * (scene.end - scene.start)) * player.settings.fps), is_outdated
            )
            if is_outdated():
                return
            picture = f"data:image/png;base64,{base64.b64encode(encode_png(frame.pixels)).decode()}"
            parent.send(
                {"type": "thumbnail", "scene": scene.name, "version": job["versions"][scene.name], "picture": picture}
            )
