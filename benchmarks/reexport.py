"""Times a film of twenty scenes as a whole command: cold, and again after one scene grows by 0.37 s."""

import os
import tempfile
from pathlib import Path

from measuring import KINE, at_most, figure, print_header, print_row, run, seconds

TARGET = 0.2
SCENE = """
scene("Part %(number)d") {
    state share = 0.0
    draw at(120, 80, 1680, 160, text("Part %(number)d: what the bars say", size: 96, color: white))
    for i in 0..24 {
        let tall = 40 + share * 600 * math::random(%(number)d, i)
        draw at(130 + i * 70, 980 - tall, 50, tall, fill(color::oklch(0.75, 0.15, i / 24), corner_radius: 10))
    }
    timeline { wait(%(pause)s)  play(2) { next share = 1 }  wait(1)  play(2) { next share = 0.4 } }
}"""


def film(longer: int | None) -> str:
    scenes = (SCENE % {"number": number, "pause": 1.37 if number == longer else 1} for number in range(20))
    return 'canvas { width: 1920, height: 1080, background: "#10131c" }' + "".join(scenes)


def export(folder: Path, source: str) -> float:
    (folder / "film.kine").write_text(source, "utf-8")
    return seconds(run, [*KINE, "render", folder / "film.kine", "-o", folder / "film.mp4"])


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["KINESCRIPT_CHUNKS"] = str(folder / "chunks")
        export(folder, 'canvas { duration: 0.1 }\ndraw text("Compile the kernels first.")')
        cold, edited, unchanged = (export(folder, film(longer)) for longer in (None, 3, 3))
    print_header("export of 120 s at 1080p", "seconds", "share of a cold one")
    print_row("cold", figure(cold), "")
    print_row("the fourth scene has grown", figure(edited), at_most(edited / cold, TARGET))
    print_row("nothing has changed", figure(unchanged), at_most(unchanged / cold, TARGET))


if __name__ == "__main__":
    main()
