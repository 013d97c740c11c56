"""PNG stills and sequences."""

from collections.abc import Iterable, Iterator
from functools import partial

from kinescript.export.pipeline import map_on_threads
from kinescript.export.writer import StillWriter
from kinescript.media.images.encode import encode_png
from kinescript.playback.frame import Frame
from kinescript.playback.painter import Pixels


class PngWriter(StillWriter[Pixels]):
    def capture(self, frame: Frame) -> Pixels:
        return frame.pixels

    def encode(self, pictures: Iterable[Pixels]) -> Iterator[bytes]:
        return map_on_threads(partial(encode_png, quality=self.spec.quality), pictures, self.spec.threads)
