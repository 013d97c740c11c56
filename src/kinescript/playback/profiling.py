"""A sampling profiler, which says where a frame's time goes: by stage, by line of script and by hot loop."""

import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from time import perf_counter, sleep
from types import FrameType
from typing import Unpack

from kinescript.base.diagnostics import Source
from kinescript.jit.policy.entry import RegionReport
from kinescript.playback.painter import Painter
from kinescript.playback.player import Player
from kinescript.playback.script import CompiledScript
from kinescript.runtime.engine import Engine
from kinescript.runtime.program import SITES
from kinescript.runtime.settings import PlayOptions

SAMPLE_SECONDS = 0.0002
WARM_UP_FRAMES = 8
LINES_LISTED = 10
EXCERPT_WIDTH = 70

STAGES = {
    Engine.run_blocks.__code__: "`on_*` blocks",
    Engine._deliver_until.__code__: "events and timers, with their rehearsals",
    Engine._apply_changes.__code__: "`animate` calls of the run",
    Engine._execute.__code__: "the run",
    Painter._render.__code__: "drawing",
}
"""The function that marks each stage. A sample belongs to the outermost one on its stack."""


@dataclass
class Profile:
    frames: int
    seconds: float = 0.0
    stages: Counter[str] = field(default_factory=Counter)
    lines: Counter[tuple[Source, int]] = field(default_factory=Counter)
    """The samples in each line. They include the built-ins that it calls, but not the script's own functions."""
    reports: list[RegionReport] = field(default_factory=list)

    def record(self, frame: FrameType | None) -> None:
        """Attribute one sample of the playing thread's stack."""
        stage, span = "other", None
        while frame:
            stage = STAGES.get(frame.f_code, stage)
            if span is None and SITES in frame.f_globals:
                sites, line = frame.f_globals[SITES], frame.f_lineno or 0
                # A statement that cannot fail has no span, so it is counted with the next one that has.
                span = next((site.span for site in islice(sites.onwards(line), 20) if site.span), None)
            frame = frame.f_back
        self.stages[stage] += 1
        if span:
            self.lines[span.source, span.source.position(span.start)[0]] += 1

    def __str__(self) -> str:
        each = 1000 * self.seconds / self.frames

        def row(samples: int, label: str) -> str:
            share = samples / self.stages.total()
            return f"  {each * share:8.2f} ms {share:4.0%}  {label}"

        report = [f"A frame takes {each:.2f} ms, as the mean of {self.frames:,}, before it is encoded."]
        report += [row(samples, stage) for stage, samples in self.stages.most_common()]
        report += ["By line:"] * bool(self.lines)
        for (source, line), samples in self.lines.most_common(LINES_LISTED):
            excerpt = "".join(filter(str.isprintable, source.line(line).strip()[:EXCERPT_WIDTH]))
            report.append(row(samples, f"{source.name}:{line}  {excerpt}"))
        report += ["Hot loops:"] * bool(self.reports)
        for loop, is_native, reason, place in self.reports:
            why = f"not compiled, because {reason}" + (f" (at {place})" if place else "")
            report.append(f"  {loop or 'a built-in'}  {'native' if is_native else why}")
        return "\n".join(report)


def profile(
    sketch: CompiledScript, start: float = 0.0, max_seconds: float = 5.0, **options: Unpack[PlayOptions]
) -> Profile:
    """Play from `start` to the end, or for `max_seconds` if that is sooner, and sample what is running."""
    player = Player(sketch, options)
    player.jit.keep_loops_apart()  # A script that is compiled whole would have all its time on its first line.
    first = round(start * player.settings.fps)
    player.seek(first)
    for _ in range(WARM_UP_FRAMES):  # Compiling is paid once, so it is no part of a frame's time.
        player.step().pixels  # noqa: B018
        player.jit.wait()
    player.seek(first)
    result, frames = Profile(0), round(player.settings.duration * player.settings.fps) - first
    with _sampling(result):
        began = perf_counter()
        while result.frames == 0 or (result.frames < frames - 1 and result.seconds < max_seconds):
            player.step().pixels  # noqa: B018
            result.frames, result.seconds = result.frames + 1, perf_counter() - began
    result.reports = player.jit.reports()
    return result


@contextmanager
def _sampling(result: Profile) -> Iterator[None]:
    playing, stop = threading.get_ident(), threading.Event()

    def sample() -> None:
        while not stop.is_set():
            sleep(SAMPLE_SECONDS)
            result.record(sys._current_frames().get(playing))

    usual, sampler = sys.getswitchinterval(), threading.Thread(target=sample)
    sys.setswitchinterval(SAMPLE_SECONDS / 20)  # Waiting for the GIL would bias samples towards kernels.
    sampler.start()
    try:
        yield
    finally:
        stop.set()
        sampler.join()
        sys.setswitchinterval(usual)
