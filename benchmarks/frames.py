"""Script plus drawing, frame by frame, beside Node with @napi-rs/canvas.

A scene is scenes/NAME.kine, whose first line is a comment that names it, and its twin scenes/NAME.mjs (see peer.mjs).
A scene that calls `show` is a computation: nothing is drawn, and its twin returns the same number.
A twin that exports `period` has some frames far dearer than the rest, so it is judged by its mean over whole periods.
"""

import json
import math
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from statistics import fmean, geometric_mean, median
from time import perf_counter
from typing import Any

import numpy as np
from measuring import HERE, at_least, figure, print_header, print_row, run
from pictures import SHAPES, TEXT, difference, save_pair, write_images

import kinescript as ks
from kinescript.threads import core_count

SCENES = {path.stem: path for path in sorted((HERE / "scenes").glob("*.kine"))}
TARGET, MEAN_TARGET = 2, 8
OWN_TARGETS = {"circles_100000": 30, "numeric_loop": 1}

SECONDS_A_SCENE = 2.5
ROUNDS = 6
FRAMES_A_ROUND = range(4, 101)
WARM_UP_FRAMES = range(6, 61)
WARM_UP_SECONDS = 1.0

Peer = Callable[..., Any]
Average = Callable[[list[float]], float]


class Contestant:
    """A player, and the seconds that its frames took."""

    def __init__(self, sketch: ks.Sketch, **options: Any) -> None:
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
            self.player.native.settle()
        self.script.clear()
        self.whole.clear()


@dataclass
class Race:
    name: str
    period: int
    peer: list[float]
    single: Contestant
    parallel: Contestant

    @property
    def average(self) -> Average:
        return median if self.period == 1 else fmean

    def ratios(self, average: Average) -> list[float]:
        return [average(self.peer) / average(ours.whole) for ours in (self.single, self.parallel)]


def install_peer() -> str:
    """Install the canvas if need be, and say which it is."""
    npm, manifest = shutil.which("npm"), HERE / "node_modules" / "@napi-rs" / "canvas" / "package.json"
    if not npm:
        raise SystemExit("The scenes need Node 20 or later, with npm.")
    if not manifest.exists():
        run([npm, "install", "--no-package-lock"], cwd=HERE)
    return (
        f"Node {run(['node', '--version']).strip()} with @napi-rs/canvas {json.loads(manifest.read_bytes())['version']}"
    )


@contextmanager
def started_peer(name: str, folder: Path) -> Iterator[Peer]:
    command = ["node", HERE / "peer.mjs", SCENES[name].with_suffix(".mjs"), folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(*request: object) -> Any:
            print(json.dumps(request), file=process.stdin, flush=True)
            if not (answer := process.stdout.readline()):
                raise SystemExit(f"The twin {name}.mjs failed.")
            return json.loads(answer)

        yield ask


def affordable(seconds: float, each: float, counts: range) -> int:
    return max(counts[0], min(int(seconds / each), counts[-1]))


def race(name: str, peer: Peer, folder: Path) -> Race:
    """All three play the same frames, in turns, so that whatever else the machine does slows them alike."""
    sketch = ks.compile(SCENES[name].read_text("utf-8"), folder=folder, name=SCENES[name].name)
    ours, period = [Contestant(sketch, threads=1), Contestant(sketch)], peer("period")
    each = min(peer("play", 2))
    warm_up = period + affordable(WARM_UP_SECONDS, each, WARM_UP_FRAMES)
    peer("play", warm_up - 2)
    for contestant in ours:
        contestant.warm_up(warm_up)

    whole_periods = period // math.gcd(period, ROUNDS)
    count = whole_periods * math.ceil(affordable(SECONDS_A_SCENE / ROUNDS, each, FRAMES_A_ROUND) / whole_periods)
    theirs = []
    for _ in range(ROUNDS):
        theirs += peer("play", count)
        for contestant in ours:
            contestant.play(count)
    return Race(name, period, theirs, *ours)


def agreement(result: Race, peer: Peer, folder: Path, keep_in: Path | None) -> tuple[bool, str]:
    """Whether the last frames match, and how closely."""
    frame = result.parallel.frame
    if frame.shown:
        is_same = float(frame.shown[0]) == peer("result")
        return is_same, "same result" if is_same else "**(results differ)**"
    peer("save", str(folder / "peer.rgba"))
    theirs = np.fromfile(folder / "peer.rgba", np.uint8).reshape(frame.pixels.shape)
    if keep_in:
        save_pair(frame.pixels, theirs, keep_in / f"{result.name}.png")
    if not np.array_equal(frame.pixels, result.single.frame.pixels):
        return False, "**(threads differ)**"
    return difference(frame.pixels, theirs).judged(TEXT if peer("has_text") else SHAPES)


def print_result(result: Race, likeness: str) -> None:
    title = SCENES[result.name].read_text("utf-8").splitlines()[0].removeprefix("// ")
    rows = {title: median} if result.period == 1 else {f"{title}, median": median, f"{title}, mean": fmean}
    for label, average in rows.items():
        series = result.peer, result.single.whole, result.parallel.whole, result.parallel.script
        single, parallel = result.ratios(average)
        ratios = f"{figure(single)}×", at_least(parallel, OWN_TARGETS.get(result.name, TARGET))
        print_row(label, *(figure(1000 * average(times)) for times in series), *ratios, likeness)


def compare(folder: Path, names: list[str], keep_in: Path | None) -> bool:
    """Print the table, and say whether every pair of pictures matched."""
    print(
        f"Milliseconds a frame at 1920×1080, beside {install_peer()}, which draws on one thread. Medians, unless "
        "stated. *Step* is the part spent before the pixels are asked for: the script, and the drawing of a kept "
        "canvas. *Difference* is the mean and the worst over the pictures' 8×8 blocks, in levels of 255; up to "
        f"{SHAPES.mean} and {SHAPES.worst} is a match, or {TEXT.mean} and {TEXT.worst} with text.\n"
    )
    write_images(folder)
    for font in ("Inter.ttf", "JetBrainsMono.ttf"):
        (folder / font).write_bytes(files("kinescript.text").joinpath("data", font).read_bytes())

    cores = f"{core_count()} threads"
    print_header("scene", "Node", "1 thread", cores, "step", "ratio, 1 thread", f"ratio, {cores}", "difference")
    ratios, notes, all_match = [], [], True
    for name in names:
        with started_peer(name, folder) as peer:
            result = race(name, peer, folder)
            matches, likeness = agreement(result, peer, folder, keep_in)
        print_result(result, likeness)
        all_match &= matches
        plain = [verdict for verdict in result.parallel.player.native.verdicts() if not verdict.is_native]
        notes += [f"\nA hot loop in {name}.kine was not compiled, because {verdict.reason}." for verdict in plain]
        if not result.parallel.frame.shown:
            ratios.append(result.ratios(result.average))
    if ratios:
        single, parallel = map(geometric_mean, zip(*ratios, strict=True))
        label = f"Geometric mean of the {len(ratios)} that draw"
        print_row(label, "", "", "", "", f"{figure(single)}×", at_least(parallel, MEAN_TARGET), "")
    for note in notes:
        print(note)
    return all_match
