"""Kinescript beside the fastest peers, as Markdown for docs/performance.md. Run it on a quiet machine.

    python benchmarks/compare.py                            everything
    python benchmarks/compare.py startup scaling            some parts
    python benchmarks/compare.py --scene "circles_*" --pictures out

The peers are installed on first use, into benchmarks/node_modules and benchmarks/.venv. The scenes need Node 20 or
later. On Debian, Manim needs: apt-get install build-essential python3-dev pkg-config libcairo2-dev libpango1.0-dev

A missed target is marked in its table. The exit status is 1 if two pictures that should match do not.
"""

import argparse
import fnmatch
import platform
import re
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import commands
import frames
import psutil
import scaling

from kinescript.machine.threads import core_count

HEADINGS = {
    "scenes": "Frames",
    "everyday": "Everyday scenes",
    "manim": "Exports",
    "startup": "Start-up",
    "scaling": "Many shapes",
    "endurance": "A long session",
}


def processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return named[1] if named else platform.processor() or platform.machine()


def machine() -> str:
    return (
        f"Kinescript {version('kinescript')} on {processor()}, {core_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, {platform.system()}, Python {platform.python_version()}."
    )


def read_arguments() -> tuple[list[str], dict[str, list[Path]], Path | None]:
    """Return the parts to run, the scenes of each set, and the folder in which to keep pictures."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(HEADINGS)}")
    parser.add_argument("--scene", action="append", default=[], help="only scenes that match; repeatable")
    parser.add_argument("--pictures", type=Path, metavar="FOLDER", help="keep each pair there, ours on the left")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(HEADINGS):
        parser.error(f"there is no part {min(unknown)}; there are: {', '.join(HEADINGS)}")
    names = [scene.stem for scenes in frames.SETS.values() for scene in scenes]
    for pattern in given.scene:
        if not fnmatch.filter(names, pattern):
            parser.error(f"no scene matches {pattern}; there are: {', '.join(names)}")
    chosen = {name for pattern in given.scene or ["*"] for name in fnmatch.filter(names, pattern)}
    sets = {part: [scene for scene in scenes if scene.stem in chosen] for part, scenes in frames.SETS.items()}
    usual = [part for part in sets if sets[part]] if given.scene else list(HEADINGS)
    return given.parts or usual, sets, given.pictures


def main() -> int:
    chosen, sets, pictures = read_arguments()
    parts: dict[str, Callable[[Path], bool | None]] = {
        "scenes": lambda folder: frames.compare(folder, sets["scenes"], pictures),
        "everyday": lambda folder: frames.compare(folder, sets["everyday"], pictures),
        "manim": lambda folder: commands.beside_manim(folder, pictures),
        "startup": commands.start_up,
        "scaling": lambda _: scaling.shapes(),
        "endurance": lambda _: scaling.endurance(),
    }
    print(machine())
    outcomes = []
    for name in chosen:
        print(f"\n## {HEADINGS[name]}\n")
        with tempfile.TemporaryDirectory() as folder:
            outcomes.append(parts[name](Path(folder)))
    return int(False in outcomes)


if __name__ == "__main__":
    raise SystemExit(main())
