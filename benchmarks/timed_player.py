"""Players for frames.py, each in a process of its own, so that none gains from what another has left in a cache."""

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
    whole: list[float]
    """The seconds that each frame took, up to its step's end and up to its pixels."""
    shown: list[str]
    pixels: Pixels
    """Of the last frame."""
    not_compiled: list[str]
    """Why hot loops were not compiled."""


class Contestant:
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
        """Play some frames that do not count, each of which waits for the compiler."""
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


_Host.register("Contestant", Contestant)


@contextmanager
def entered(scene: Path, folder: Path, threads: int | None) -> Iterator[Contestant]:
    with _Host(ctx=get_context("spawn")) as host:
        yield host.Contestant(scene, folder, threads=threads)
