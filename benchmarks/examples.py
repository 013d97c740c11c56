"""Checks that every example plays at 60 frames a second at 1080p.

    python benchmarks/examples.py [NAME…]

Each is scaled until its shorter side has 1080 pixels, and played from its start, as the studio plays it. A frame's time
is its script and its drawing. A player draws a few frames ahead, so the figure that must fit is the slowest second's.
"""

import runpy
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from measuring import HERE, at_most, figure, print_header, print_row

import kinescript as ks

EXAMPLES = HERE.parent / "examples"
FPS, SHORTER_SIDE = 60, 1080


def frame_times(script: Path, options: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """Return each frame's milliseconds by the clock, and of CPU on all threads."""
    sketch = ks.load(script)
    settings = sketch.play(**options).settings
    player = sketch.play(**options, fps=FPS, scale=SHORTER_SIDE / min(settings.width, settings.height))
    _ = player.step().pixels  # The first frame loads the kernels and the fonts.
    stamps = [(time.perf_counter(), time.process_time())]
    for _ in range(round(settings.duration * FPS) - 1):
        _ = player.step().pixels
        stamps.append((time.perf_counter(), time.process_time()))
    wall, cpu = 1000 * np.diff(stamps, axis=0).T
    return wall, cpu


def main(names: list[str], folder: Path) -> None:
    runpy.run_path(str(EXAMPLES / "make_track.py"))["main"](str(folder / "track.wav"))
    variants: dict[str, dict[str, dict[str, Any]]] = {
        "promo": {"promo": {}, "promo, 9:16": {"size": (1080, 1920)}},
        "prototype": {"prototype": {"events": EXAMPLES / "prototype.jsonl"}},
        "visualiser": {"visualiser": {"audio": folder / "track.wav", "duration": 6}},
    }
    print_header("example", "frames", "CPU, ms a frame", "clock, ms a frame", "in its slowest second", "slowest frame")
    for name in names or sorted(script.stem for script in EXAMPLES.glob("*.kine")):
        for title, options in variants.get(name, {name: {}}).items():
            wall, cpu = frame_times(EXAMPLES / f"{name}.kine", options)
            slowest = at_most(np.convolve(wall, np.ones(FPS) / FPS, "valid").max(), round(1000 / FPS, 1), "")
            print_row(title, len(wall), figure(cpu.mean()), figure(wall.mean()), slowest, figure(wall.max()))


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(sys.argv[1:], Path(temporary))
