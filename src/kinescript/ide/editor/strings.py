"""Suggests the contents of a string: a choice, a colour's name, a font, or a file in the script's folder."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from kinescript.ide.editor.entries import Argument
from kinescript.runtime.values.css import color_names

FONTS = ("sans-serif", "serif", "monospace", "Inter", "Inter Display", "JetBrains Mono")
"""These are offered because they need no search of the installed fonts."""

IMAGES = (".png", ".jpg", ".jpeg", ".webp", ".avif", ".gif", ".bmp", ".tif", ".tiff")
FILE_TYPES = {
    "PNG": IMAGES,
    "An image": IMAGES,
    "SVG file": (".svg",),
    "MP4": (".mp4", ".mov", ".webm", ".mkv", ".gif", ".webp"),
    "font file": (".ttf", ".otf", ".ttc", ".woff", ".woff2"),
    "sound file": (".wav", ".mp3", ".m4a", ".aac", ".flac", ".ogg", ".opus", ".aiff"),
    "SRT or WebVTT": (".srt", ".vtt"),
    "script's folder": ("",),
}
"""A parameter whose description has one of these phrases takes a file with one of its suffixes."""

MAX_ENTRIES = 2000
"""The search ends after this many files and folders, so that it is quick even in a home folder."""


def strings_for(argument: Argument, folder: Path | None) -> Iterator[str]:
    yield from argument.choices
    if "a colour" in argument.accepts:
        yield from color_names()
    if "font file" in argument.doc:
        yield from FONTS
    named = (types for phrase, types in FILE_TYPES.items() if phrase in argument.doc)
    yield from files(folder, tuple(suffix for types in named for suffix in types))


def files(folder: Path | None, suffixes: tuple[str, ...]) -> list[str]:
    """Returns the paths, from `folder`, of the files in and below it that end in one of `suffixes`."""
    if folder is None or not suffixes:
        return []
    found = (path for path in islice(_walk(folder), MAX_ENTRIES) if path.name.lower().endswith(suffixes))
    return sorted(path.relative_to(folder).as_posix() for path in found if os.path.isfile(path))


def _walk(folder: Path) -> Iterator[Path]:
    """Yields every file and folder that is not hidden."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(parent, name) for name in (*names, *folders) if not name.startswith("."))
