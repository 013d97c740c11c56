"""Runs each player for frames.py in a process of its own, so that none gains from another's caches."""

from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import get_context
from multiprocessing.managers import BaseManager
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from pictures import Pixels

import kinescript as ks


class Outcome(NamedTuple):
    script: list[float]
    """The seconds that each frame took up to the end of its step."""
    whole: list[float]
    """The seconds that each frame took up to its pixels."""
    shown: list[str]
    pixels: Pixels
    """The pixels of the last frame."""
    not_compiled: list[str]
    """Why hot loops were not compiled."""


class TimedPlayer:
    def __init__(self, scene: Path, folder: Path, **options: Any) -> None:
        sketch = ks.compile(scene.read_text("utf-8"), folder=folder, name=scene.name)
        self.player = sketch.play(size=(1920, 1080), fps=60, **options)
        self.script: list[float] = []
        self.whole: list[float] = []

    def play(self, count: int) -> None:
        for _ in range(count):
            began = perf_counter()
            self.frame = self.player.step()
            self.script.append(perf_counter() - began)
            if not self.frame.shown:
                _ = self.frame.pixels
            self.whole.append(perf_counter() - began)

    def warm_up(self, count: int) -> None:
        """Play some frames that are not timed, and wait for the JIT after each."""
        for _ in range(count):
            self.play(1)
            self.player.jit.wait()
        self.script.clear()
        self.whole.clear()

    def outcome(self) -> Outcome:
        not_compiled = [report.reason for report in self.player.jit.reports() if not report.is_native]
        return Outcome(self.script, self.whole, self.frame.shown, self.frame.pixels, not_compiled)


class _Host(BaseManager):
    pass


_Host.register("TimedPlayer", TimedPlayer)


@contextmanager
def in_subprocess(scene: Path, folder: Path, threads: int | None) -> Iterator[TimedPlayer]:
    with _Host(ctx=get_context("spawn")) as host:
        yield host.TimedPlayer(scene, folder, threads=threads)
