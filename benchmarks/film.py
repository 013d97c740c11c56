"""Times a long film: loading it, a first seek, and a live edit to its picture.

    python benchmarks/film.py

The film is written out scene by scene, as an author's would be, so that compiling it counts too.
"""

import gc
from collections.abc import Callable
from functools import partial
from random import Random
from statistics import median
from time import process_time

from measuring import at_most, figure, print_header, print_row

import kinescript as ks
from kinescript.compiler.emit.reuse import RECENT_UNITS
from kinescript.syntax.incremental import RECENT_SEGMENTS

SCENES, BEATS_A_SCENE = 60, 17
LOAD_TARGET, SEEK_TARGET, EDIT_TARGET = 2000, 100, 100
"""In milliseconds."""

ENTERS = ("transition::fade()", "transition::slide(#right)", "transition::wipe(#left)")
SCENE = """
scene("Part {number}", enter: {enter}) {{
    state x = 0.0
    state step = 0
    state bars = [40.0, 90.0, 60.0, 120.0, 30.0, 80.0]
    draw at(80, 60, 1100, 80, named("title", text("Part {number}: how a slope is found", size: 56)))
    draw axes()
    draw::circle(200 + 500 * x, 600 - {rise} * x * x, {radius}, color: accent)
    for i, bar in bars {{ draw::rect(850 + 56 * i, 600 - bar, 44, bar, color: i == step ? accent : "slategray") }}
    draw at(80, 640, 1100, 40, text(captions[step], size: 32))
    timeline {{
        add("title", transition::write())
        play(0.8) {{ next x = 0.5 }}
        play(0.5) {{ next step = 1 }}
        mark("Middle of part {number}")
        add("note", 0.4) {{ draw at(220 + 500 * x, 560 - {rise} * x * x, 200, 30, text(format(x, decimals: 2))) }}
        play(spring(0.7)) {{ next x = 1  next progress = {progress} }}
        wait(0.5)
        for i in 0..3 {{ start {{ play(0.6) {{ next bars[i] = 2 * bars[i] }} }}  wait(0.2) }}
        play(spring(0.6)) {{ next step = 2 }}
        remove("note", 0.4)
        wait(4)
    }}
}}
"""
OPENING = """canvas { width: 1280, height: 720, background: "#10131c" }
let accent = "#ffb347"
let captions = ["Pick two points on the curve", "Slide one point along the curve", "The curve has one slope here"]
state progress = 0.0
drawable axes() {
    draw::line(200, 600, 760, 600, color: "gray")
    draw::line(200, 600, 200, 180, color: "gray")
}
draw::rect(0, 712, @width * progress, 8, color: accent)
"""


def film(scenes: int = SCENES, edited: int | None = None, radius: int = 14) -> str:
    """Return a film whose scenes have 17 beats and last 10 seconds each. The `edited` one has a dot of `radius`."""
    return OPENING + "".join(
        SCENE.format(
            number=index + 1,
            enter=ENTERS[index % len(ENTERS)],
            rise=300 + index,
            radius=radius if index == edited else 10,
            progress=round((index + 1) / scenes, 3),
        )
        for index in range(scenes)
    )


def milliseconds(work: Callable[[], object]) -> float:
    """Return CPU time, which other programs disturb less than they do the clock."""
    gc.collect()
    began = process_time()
    work()
    return 1000 * (process_time() - began)


def load(text: str) -> object:
    RECENT_SEGMENTS.clear()
    RECENT_UNITS.clear()
    return ks.compile(text).play()


def seek(player: ks.Player, index: int) -> object:
    return player.seek(index).pixels


def edit(player: ks.Player, text: str) -> object:
    return player.reload(ks.compile(text)).pixels


def main() -> None:
    random, source = Random(1), film()
    seek(ks.compile(film(1)).play(), 300)  # This loads the kernels and the fonts.
    loads = [milliseconds(partial(load, source)) for _ in range(3)]
    sketch = ks.compile(source)
    player = sketch.play(threads=1)
    frames = round(player.settings.duration * player.settings.fps)
    beats, lines = len(player.schedule), len(source.splitlines())
    print(f"{player.settings.duration:g} s, {SCENES} scenes, {beats:,} beats, {lines:,} lines\n")

    seeks = []
    for _ in range(12):
        seeks.append(milliseconds(partial(seek, sketch.play(threads=1), random.randrange(frames))))

    edits = []
    for radius in range(11, 19):
        index = random.randrange(frames)
        seek(player, index)
        text = film(edited=index * SCENES // frames, radius=radius)
        edits.append(milliseconds(partial(edit, player, text)))

    print_header("", "median, ms", "slowest, ms")
    for title, times, target in (
        ("compile and load", loads, LOAD_TARGET),
        ("first seek, with its pixels", seeks, SEEK_TARGET),
        ("edit, from its text to its pixels", edits, EDIT_TARGET),
    ):
        print_row(title, figure(median(times)), at_most(max(times), target, ""))


if __name__ == "__main__":
    main()
