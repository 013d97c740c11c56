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
    """The writer, as `module:Class` in this package. It is given by name so that its libraries load only when needed.
    """
    alpha: bool = True
    still: bool = False
    """Whether a file holds one frame. A frame number in its name then makes a sequence."""
    max_fps: int | None = None
    max_side: int | None = None
    """The most pixels along a side, if that is less than a canvas may have."""
    chunk: int = 60
    """The most frames in one chunk."""
    cached: bool = False
    """Whether it is always encoded in chunks, one segment for each, which a later export may find in the cache."""
    pictures: bool = True
    sound: bool = False
    keyframed: bool = False
    """Whether it follows shapes through all frames, which takes their identities and rules out workers."""

    def load(self) -> "type[Writer[Any]]":
        writer: type[Writer[Any]] = resolve_name(f"{__package__}.{self.writer}")
        return writer


FORMATS = {
    ".mp4": Format("MP4", "video:Mp4Writer", alpha=False, chunk=240, cached=True, sound=True),
    ".webm": Format("WebM", "video:WebmWriter", chunk=240, cached=True, sound=True),
    ".mov": Format("MOV", "video:ProresWriter", chunk=30, cached=True, sound=True),
    ".gif": Format("GIF", "gif:GifWriter", alpha=False, max_fps=50),
    ".webp": Format("WebP", "webp:WebpWriter", max_fps=90, max_side=16_383),
    ".png": Format("PNG", "png:PngWriter", still=True),
    ".svg": Format("SVG", "svg:SvgWriter", still=True),
    ".json": Format("Lottie", "lottie:LottieWriter", keyframed=True),
    ".lottie": Format("dotLottie", "lottie:DotLottieWriter", keyframed=True),
    ".wav": Format("WAV", "tracks:WavWriter", alpha=False, pictures=False, sound=True),
    ".srt": Format("SRT", "tracks:SrtWriter", alpha=False, pictures=False),
    ".vtt": Format("WebVTT", "tracks:VttWriter", alpha=False, pictures=False),
}
PAGE_SUFFIX = ".html"
SUFFIXES = [*FORMATS, PAGE_SUFFIX]

PAGE = Format("a web page", "")
"""A page holds a script and not its frames, so it has no `Writer`: see `export.page`."""
SHEET = Format("a contact sheet", "sheet:SheetWriter")


def format_of(path: Path) -> Format:
    if path.suffix.lower() == PAGE_SUFFIX:
        return PAGE
    if path.suffix.lower() not in FORMATS:
        raise ValueError(f"cannot tell a format from the name {path.name!r}: end it in {listed(SUFFIXES)}")
    return FORMATS[path.suffix.lower()]


def listed(words: list[str]) -> str:
    return f"{', '.join(words[:-1])} or {words[-1]}"
