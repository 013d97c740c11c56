"""What `kine studio` offers when it is given no script: those in the current folder, and copies of the examples."""

import re
import shutil
from itertools import takewhile
from pathlib import Path

from kinescript.studio.channel import Message
from kinescript.studio.server.files import unused_name

PACKAGE = Path(__file__).parents[2]
STARTER = PACKAGE / "cli" / "starter.kine"

# A wheel carries copies of the repository's examples and of their previews.
_IS_WHEEL = (PACKAGE / "studio" / "examples").is_dir()
EXAMPLES = PACKAGE / "studio" / "examples" if _IS_WHEEL else PACKAGE.parents[1] / "examples"
PREVIEWS = PACKAGE / "studio" / "previews" if _IS_WHEEL else PACKAGE.parents[1] / "docs" / "images" / "gallery"

MOST_SCRIPTS = 100
SHORTEST_ABOUT = 20


def examples() -> dict[str, Path]:
    return {path.stem: path for path in sorted(EXAMPLES.glob("*.kine"))}


def previews() -> dict[str, Path]:
    return {path.stem: path for path in PREVIEWS.glob("*.webp")}


def describe(folder: Path) -> Message:
    pictured = previews()
    cards = [
        {"name": name, "about": _about(path), "has_preview": name in pictured} for name, path in examples().items()
    ]
    return {"folder": str(folder), "scripts": _scripts(folder), "examples": cards}


def choose(folder: Path, script: str | None, example: str | None) -> Path:
    """Returns one of the folder's scripts, a copy of an example in a new folder of its own, or else a new script."""
    if script in _scripts(folder):
        return folder / str(script)
    if script is None and example is None:
        with (path := unused_name(folder / "hello.kine")).open("xb") as file:
            file.write(STARTER.read_bytes())
        return path
    if (original := examples().get(example or "")) is None:
        raise ValueError(f"there is no {script or example}")
    (copy := unused_name(folder / original.stem)).mkdir()
    for name in _needs(original, {original.name}):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(EXAMPLES / name, copy / name)
    return copy / original.name


def _scripts(folder: Path) -> list[str]:
    found = (*folder.glob("[!.]*.kine"), *folder.glob("[!.]*/[!.]*.kine"))
    return sorted(path.relative_to(folder).as_posix() for path in found if path.is_file())[:MOST_SCRIPTS]


def _about(example: Path) -> str:
    """Returns the first sentence of the comment that an example opens with, or two if that one is very short."""
    comment = takewhile(lambda line: line.startswith("//"), example.read_text("utf-8").splitlines())
    words = " ".join(line.removeprefix("//").strip() for line in comment)
    return words[:SHORTEST_ABOUT] + re.split(r"[.:](?: |$)", words[SHORTEST_ABOUT:])[0]


def _needs(script: Path, found: set[str]) -> set[str]:
    """Adds the files that an example names, those in the folder of its own name, and its narration."""
    text = script.read_text("utf-8")
    files = {path.relative_to(EXAMPLES).as_posix() for path in EXAMPLES.rglob("*") if path.is_file()}
    for name in files - found:
        is_narration = name.startswith("narration/") and "say(" in text
        if f'"{name}"' in text or name.startswith(f"{script.stem}/") or is_narration:
            found.add(name)
            if name.endswith(".kine"):
                _needs(EXAMPLES / name, found)
    return found
