"""Stores the files that are dropped on the page, and the recordings of its microphone. Neither replaces a file."""

import asyncio
import filecmp
import os
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from kinescript.export.staging import staging_folder
from kinescript.media.speech import narration
from kinescript.studio.server.files import ScriptFile, unused_name
from kinescript.studio.server.insertion import LINES

LARGEST_UPLOAD = 10**9
TOO_LARGE = (
    f"the studio takes files of up to {LARGEST_UPLOAD // 10**9} GB; copy a larger one beside the script yourself"
)
EARLIER_TAKES = "earlier"
"""The folder, inside that of the narration, to which a new recording moves those before it."""


async def store_file(script: ScriptFile, name: str, content: AsyncIterable[bytes]) -> str:
    """Returns the name that the file has beside the script. If the same file is there already, that one is used."""
    if Path(name).suffix.lower() not in LINES:
        raise ValueError(f"{name} is not an image, an SVG, a video, a font, a sound or a table")
    path = script.neighbour(name, LINES)
    async with _received(path.parent, content) as upload:
        if path.is_file() and not path.is_symlink() and await asyncio.to_thread(filecmp.cmp, upload, path, False):
            return path.name
        return _move_to_unused(upload, path).name


async def store_narration(script: ScriptFile, words: str, suffix: str, content: AsyncIterable[bytes]) -> str:
    """Puts a recording where `say` finds it for these words, and returns that path from the script's folder."""
    if suffix not in narration.SUFFIXES:
        raise ValueError(f"a recording cannot be a {suffix} file")
    folder, name = script.path.parent, narration.recording_name(words, suffix)
    earlier = folder / narration.FOLDER / EARLIER_TAKES
    if not earlier.resolve().is_relative_to(folder.resolve()):
        raise ValueError(f"the folder {narration.FOLDER} leads out of the script's folder")
    async with _received(folder, content) as upload:
        earlier.parent.mkdir(exist_ok=True)
        for old in (folder / each for each in (*narration.recording_names(words), narration.times_name(name))):
            if os.path.lexists(old):
                earlier.mkdir(exist_ok=True)
                _move_to_unused(old, earlier / old.name)
        _move_to_unused(upload, folder / name)
    return name


@asynccontextmanager
async def _received(folder: Path, content: AsyncIterable[bytes]) -> AsyncIterator[Path]:
    """Yields a whole upload as a temporary file, so that one that is cut short leaves nothing."""
    with staging_folder(folder) as staging:
        with (staging / "upload").open("wb") as file:
            async for chunk in content:
                if file.tell() + len(chunk) > LARGEST_UPLOAD:
                    raise ValueError(TOO_LARGE)
                file.write(chunk)
            if file.tell() == 0:
                raise ValueError("the file is empty")
        yield staging / "upload"


def _move_to_unused(source: Path, wanted: Path) -> Path:
    path = unused_name(wanted)
    path.touch(exist_ok=False)  # This fails, rather than replace it, if another file has just taken the name.
    return source.replace(path)
