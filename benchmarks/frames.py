"""Times script plus drawing, frame by frame, beside Node with @napi-rs/canvas.

A scene is NAME.kine, whose first line is a comment that names it, and its twin NAME.mjs (see peer.mjs). Those in
scenes/ each try one kind of drawing, and those in everyday/ are whole pictures of the kinds that people make.
A scene that calls `show` is a computation: nothing is drawn, and its twin returns the same number.
A twin that exports `period` has some frames far slower than the rest, so it is judged by its mean over whole periods.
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
from typing import Any

import numpy as np
from measuring import HERE, at_least, figure, print_header, print_row, run
from pictures import SHAPES, TEXT, difference, save_pair, write_images
from timed_player import Outcome, in_subprocess

from kinescript.machine.threads import core_count

SETS = {name: sorted((HERE / name).glob("*.kine")) for name in ("scenes", "everyday")}
TARGET, MEAN_TARGET = 2, 8
OWN_TARGETS = {"circles_100000": 30, "numeric_loop": 1}

SECONDS_PER_SCENE = 2.5
ROUNDS = 6
FRAMES_PER_ROUND = range(4, 101)
WARM_UP_FRAMES = range(6, 61)
WARM_UP_SECONDS = 1.0

Peer = Callable[..., Any]
Average = Callable[[list[float]], float]


@dataclass
class Race:
    scene: Path
    period: int
    peer: list[float]
    single: Outcome
    parallel: Outcome

    @property
    def average(self) -> Average:
        return median if self.period == 1 else fmean

    def ratios(self, average: Average) -> list[float]:
        return [average(self.peer) / average(ours.whole) for ours in (self.single, self.parallel)]


def install_peer() -> str:
    """Install @napi-rs/canvas if need be, and return its version and Node's."""
    npm, manifest = shutil.which("npm"), HERE / "node_modules" / "@napi-rs" / "canvas" / "package.json"
    if not npm:
        raise SystemExit("The scenes need Node 20 or later, with npm.")
    if not manifest.exists():
        run([npm, "install", "--no-package-lock"], cwd=HERE)
    return (
        f"Node {run(['node', '--version']).strip()} with @napi-rs/canvas {json.loads(manifest.read_bytes())['version']}"
    )


@contextmanager
def started_peer(scene: Path, folder: Path) -> Iterator[Peer]:
    command = ["node", HERE / "peer.mjs", scene.with_suffix(".mjs"), folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(*request: object) -> Any:
            print(json.dumps(request), file=process.stdin, flush=True)
            if not (answer := process.stdout.readline()):
                raise SystemExit(f"The twin {scene.stem}.mjs failed.")
            return json.loads(answer)

        yield ask


def affordable(seconds: float, each: float, counts: range) -> int:
    return max(counts[0], min(int(seconds / each), counts[-1]))


def race(scene: Path, peer: Peer, folder: Path) -> Race:
    """Play the same frames in all three, interleaved, so that any other load on the machine slows them alike."""
    with in_subprocess(scene, folder, threads=1) as single, in_subprocess(scene, folder, threads=None) as parallel:
        period, each = peer("period"), min(peer("play", 2))
        warm_up = period + affordable(WARM_UP_SECONDS, each, WARM_UP_FRAMES)
        peer("play", warm_up - 2)
        for player in (single, parallel):
            player.warm_up(warm_up)

        whole_periods = period // math.gcd(period, ROUNDS)
        count = whole_periods * math.ceil(
            affordable(SECONDS_PER_SCENE / ROUNDS, each, FRAMES_PER_ROUND) / whole_periods
        )
        theirs = []
        for _ in range(ROUNDS):
            theirs += peer("play", count)
            for player in (single, parallel):
                player.play(count)
        return Race(scene, period, theirs, single.outcome(), parallel.outcome())


def agreement(result: Race, peer: Peer, folder: Path, keep_in: Path | None) -> tuple[bool, str]:
    """Return whether the last frames match, and a table cell that says how closely."""
    frame = result.parallel
    if frame.shown:
        is_same = float(frame.shown[0]) == peer("result")
        return is_same, "same result" if is_same else "**(results differ)**"
    peer("save", str(folder / "peer.rgba"))
    theirs = np.fromfile(folder / "peer.rgba", np.uint8).reshape(frame.pixels.shape)
    if keep_in:
        save_pair(frame.pixels, theirs, keep_in / f"{result.scene.stem}.png")
    if not np.array_equal(frame.pixels, result.single.pixels):
        return False, "**(threads differ)**"
    return difference(frame.pixels, theirs).judged(TEXT if peer("has_text") else SHAPES)


def print_result(result: Race, likeness: str) -> None:
    title = result.scene.read_text("utf-8").splitlines()[0].removeprefix("// ")
    rows = {title: median} if result.period == 1 else {f"{title}, median": median, f"{title}, mean": fmean}
    for label, average in rows.items():
        series = result.peer, result.single.whole, result.parallel.whole, result.parallel.script
        single, parallel = result.ratios(average)
        ratios = f"{figure(single)}×", at_least(parallel, OWN_TARGETS.get(result.scene.stem, TARGET))
        print_row(label, *(figure(1000 * average(times)) for times in series), *ratios, likeness)


def compare(folder: Path, scenes: list[Path], keep_in: Path | None) -> bool:
    """Print the table, and say whether every pair of pictures matched."""
    print(
        f"Milliseconds a frame at 1920×1080, beside {install_peer()}, which draws on one thread. Times are "
        "medians unless stated. *Step* is the part spent before the pixels are asked for: the script, and the drawing "
        "of a kept canvas. *Difference* is the mean and the worst over the pictures' 8×8 blocks, in levels of 255; "
        f"up to {SHAPES.mean} and {SHAPES.worst} is a match, or {TEXT.mean} and {TEXT.worst} with text.\n"
    )
    write_images(folder)
    for font in ("Inter.ttf", "JetBrainsMono.ttf"):
        (folder / font).write_bytes(files("kinescript.media.text").joinpath("data", font).read_bytes())

    cores = f"{core_count()} threads"
    print_header("scene", "Node", "1 thread", cores, "step", "ratio, 1 thread", f"ratio, {cores}", "difference")
    ratios, notes, all_match = [], [], True
    for scene in scenes:
        with started_peer(scene, folder) as peer:
            result = race(scene, peer, folder)
            matches, likeness = agreement(result, peer, folder, keep_in)
        print_result(result, likeness)
        all_match &= matches
        notes += [
            f"\nA hot loop in {scene.name} was not compiled, because {why}." for why in result.parallel.not_compiled
        ]
        if not result.parallel.shown:
            ratios.append(result.ratios(result.average))
    if ratios:
        single, parallel = map(geometric_mean, zip(*ratios, strict=True))
        label = f"Geometric mean of the {len(ratios)} that draw"
        print_row(label, "", "", "", "", f"{figure(single)}×", at_least(parallel, MEAN_TARGET), "")
    for note in notes:
        print(note)
    return all_match
