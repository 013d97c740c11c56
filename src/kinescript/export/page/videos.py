"""The frames of a piece's videos, as pictures that the browser decodes one at a time.

A `<video>` element cannot be relied on to show a given frame, and a script may ask for any. So the exporter decodes
them, just as for any other export, and stores each on its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO

from kinescript.base.diagnostics import ScriptError
from kinescript.export.page.limits import IN_A_PAGE
from kinescript.media.video.sources import VideoSource

LONGEST_SIDE = 1920
QUALITIES = {"low": 65, "medium": 82, "high": 93}
MAX_BYTES = 250_000_000


@dataclass
class UsedVideo:
    source: VideoSource
    shown: set[int] = field(default_factory=set)


def refusal(source: VideoSource, message: str, hint: str) -> ScriptError:
    assert source.span
    return ScriptError(source.span, f"{message} {IN_A_PAGE}", hint)


def pictures(video: UsedVideo, is_whole: bool, quality: str) -> Iterator[tuple[int, bytes]]:
    """Yield the number and the picture of each frame that was shown, or of every frame."""
    from PIL import Image

    source, footage, total = video.source, video.source.footage, 0
    shrink = min(LONGEST_SIDE / max(footage.width, footage.height), 1)
    size = max(round(footage.width * shrink), 1), max(round(footage.height * shrink), 1)
    for index in range(len(footage.starts)) if is_whole else sorted(video.shown):
        file, pixels = BytesIO(), source.pixels(index, *size).tobytes()
        image = Image.frombytes("RGBa", size, pixels).convert("RGBA")
        if footage.opaque:
            image.convert("RGB").save(file, "JPEG", quality=QUALITIES[quality])
        else:
            image.save(file, "WEBP", quality=QUALITIES[quality], method=2)
        if (total := total + file.tell()) > MAX_BYTES:
            raise refusal(source, f"a video of over {MAX_BYTES // 10**6} MB", "shorten it, or pass `--quality low`")
        yield index, file.getvalue()
