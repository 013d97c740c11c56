"""`kine new`."""

import os
import shlex
import subprocess
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from typer import Argument

from kinescript.base.diagnostics import Fault

EXAMPLES = """\b
Examples:
  kine new hello          writes hello.kine
  kine new intro/title    writes intro/title.kine, and makes the folder
"""


def new(name: Annotated[str, Argument(metavar="NAME", help="What to call it. `.kine` is added.")]) -> None:
    """Write a starter script. An existing file is never replaced."""
    if Path(name).name in ("", ".."):
        raise ValueError(f"{name!r} is not a name for a script")
    path = Path(name) if name.lower().endswith(".kine") else Path(f"{Path(name)}.kine")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(files(__package__).joinpath("starter.kine").read_bytes())
    except FileExistsError:
        raise Fault(f"{path} exists already", "choose another name") from None
    script, video = (_quoted(each.as_posix()) for each in (path, path.with_suffix(".mp4")))
    print(f"Wrote {path}. Edit it live, or make a video of it:\n")
    print(f"  kine studio {script}\n  kine render {script} -o {video}")


def _quoted(word: str) -> str:
    return subprocess.list2cmdline([word]) if os.name == "nt" else shlex.quote(word)
