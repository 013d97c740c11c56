"""Every output format. To add one, subclass `Writer` and give it a line in `FORMATS`."""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kinescript.export.writer import Writer


@dataclass(frozen=True)
class Format:
    name: str
    writer: str
    """A module of this package and a class in it. It is named, so that a format's libraries load only for it."""
    alpha: bool = True
    still: bool = False
    """One file holds one frame; a number in its name makes a sequence."""
    max_fps: int | None = None
    max_side: int | None = None
    """The most pixels along a side, if that is less than a canvas may have."""
    chunk: int = 60
    """The most frames that a worker sends back at once."""

    def load(self) -> "type[Writer[Any]]":
        writer: type[Writer[Any]] = resolve_name(f"{__package__}.{self.writer}")
        return writer


FORMATS = {
    ".mp4": Format("MP4", "video:Mp4Writer", alpha=False, chunk=240),
    ".webm": Format("WebM", "video:WebmWriter", chunk=240),
    ".mov": Format("MOV", "video:ProresWriter", chunk=30),
    ".gif": Format("GIF", "gif:GifWriter", alpha=False, max_fps=50),
    ".webp": Format("WebP", "webp:WebpWriter", max_fps=90, max_side=16_383),
    ".png": Format("PNG", "png:PngWriter", still=True),
    ".svg": Format("SVG", "vector:SvgWriter", still=True),
}

SHEET = Format("a contact sheet", "sheet:SheetWriter")


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise ValueError(f"cannot tell a format from the name {path.name!r}: end it in {listed(list(FORMATS))}")
    return FORMATS[path.suffix.lower()]


def listed(words: list[str]) -> str:
    return f"{', '.join(words[:-1])} or {words[-1]}"
