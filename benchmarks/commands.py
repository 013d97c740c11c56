"""Times whole commands, from the start of Python to its exit: exports beside Manim Community, and start-up."""

import compileall
import os
import sys
import venv
from importlib.resources import files
from pathlib import Path
from statistics import median
from typing import NamedTuple

from measuring import HERE, KINE, PIECES, Command, at_least, at_most, figure, print_header, print_row, run, seconds
from pictures import VIDEO, Pixels, difference, save_pair

MANIM = "manim==0.22.0"
MANIM_PYTHON = HERE / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
FPS = 60


class Film(NamedTuple):
    title: str
    dots: int
    duration: int
    rounds: int
    target: float


FILMS = (
    Film("One moving square with a title", dots=0, duration=5, rounds=3, target=2),
    Film("1,000 moving dots", dots=1000, duration=5, rounds=1, target=4),
    Film("10,000 moving dots", dots=10_000, duration=2, rounds=1, target=20),
)


def install_manim() -> str:
    """Install Manim in its own environment if need be, and return its name and version."""
    if not MANIM_PYTHON.exists():
        venv.create(HERE / ".venv", with_pip=True)
    run([MANIM_PYTHON, "-m", "pip", "install", "--disable-pip-version-check", MANIM])
    run([MANIM_PYTHON, "-c", "import manim"])  # So that its first timed start is as warm as ours.
    return f"Manim Community {MANIM.partition('==')[2]}"


def export_ours(film: Film, path: Path, duration: float) -> None:
    piece = [PIECES / "dots.kine", f"--set=count={film.dots}"] if film.dots else [PIECES / "square.kine"]
    run([*KINE, "render", *piece, f"--fps={FPS}", f"--duration={duration}", "--no-cache", "-o", path])


def export_theirs(film: Film, path: Path) -> None:
    command = [MANIM_PYTHON, "-m", "manim", "render", "--disable_caching", "--progress_bar=none", "--silent"]
    command += ["--resolution=1920,1080", f"--fps={FPS}", "--media_dir", path.parent, "-o", path]
    command += [PIECES / "manim_twins.py", "MovingDots" if film.dots else "MovingSquare"]
    font = files("kinescript.media.text").joinpath("data", "Inter.ttf")
    run(command, env=os.environ | {"DURATION": str(film.duration), "COUNT": str(film.dots), "FONT": str(font)})


def last_frame(film: Film, path: Path) -> Pixels:
    import av  # An earlier import would count in the memory of the processes that scaling.py starts.

    with av.open(str(path)) as video:
        for index, frame in enumerate(video.decode(video=0), 1):
            if index == FPS * film.duration:
                return frame.to_ndarray(format="rgba")
    raise SystemExit(f"{path.name} is too short")


def beside_manim(folder: Path, keep_in: Path | None) -> bool:
    """Print the table, and say whether every pair of videos ended on the same picture."""
    print(
        f"Seconds to make an MP4 at 1920×1080 and {FPS} frames a second, beside {install_manim()} with its cache off. "
        "Each uses its default quality. *Difference* compares the last frames, as for the scenes; up to "
        f"{VIDEO.mean} and {VIDEO.worst} is a match.\n"
    )
    print_header("piece", "length, s", "Manim", "Kinescript", "ratio", "difference")
    all_match, paths = True, (folder / "ours.mp4", folder / "theirs.mp4")
    for film in FILMS:
        export_ours(film, paths[0], 0.1)
        rounds = [
            (seconds(export_ours, film, paths[0], film.duration), seconds(export_theirs, film, paths[1]))
            for _ in range(film.rounds)
        ]
        ours, theirs = map(median, zip(*rounds, strict=True))
        pictures = [last_frame(film, path) for path in paths]
        if keep_in:
            save_pair(*pictures, keep_in / f"manim_{film.dots}_dots.png")
        matches, gap = difference(*pictures).judged(VIDEO)
        all_match &= matches
        print_row(film.title, film.duration, figure(theirs), figure(ours), at_least(theirs / ours, film.target), gap)
    return all_match


def start_up(folder: Path) -> None:
    print(
        "Seconds for a whole command, on the moving square with a title. Times are medians, "
        "except for the first render.\n"
    )
    print_header("command", "seconds", "beside", "seconds", "ratio")
    environment = os.environ | {"KINESCRIPT_CACHE": str(folder / "cache")}
    compileall.compile_dir(HERE.parent / "src", quiet=1)  # As an install leaves it, and as NumPy and Numba are.

    def timed(command: Command) -> float:
        return seconds(run, command, env=environment)

    render = [*KINE, "render", PIECES / "square.kine", "-o", folder / "still.png"]
    print_row("`kine render` of one PNG, with an empty cache", at_most(timed(render), 15, unit=""), "", "", "")
    for title, command, module, target in (
        ("`kine render` of one PNG", render, "numba", 2),
        ("`kine check`", [*KINE, "check", PIECES / "square.kine"], "numpy", 3),
    ):
        rounds = [(timed(command), timed([sys.executable, "-c", f"import {module}"])) for _ in range(7)]
        ours, theirs = map(median, zip(*rounds, strict=True))
        print_row(
            title, f"{ours:.3f}", f'`python -c "import {module}"`', f"{theirs:.3f}", at_most(ours / theirs, target)
        )
