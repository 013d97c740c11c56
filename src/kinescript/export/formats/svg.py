"""SVG stills and sequences. `export.svg` builds the documents."""

from collections.abc import Iterable, Iterator

from kinescript.export.svg import svg_still
from kinescript.export.writer import StillWriter
from kinescript.playback.frame import Frame


class SvgWriter(StillWriter[str]):
    def capture(self, frame: Frame) -> str:
        return svg_still(frame, self.player)

    def encode(self, pictures: Iterable[str]) -> Iterator[bytes]:
        return (picture.encode() for picture in pictures)
