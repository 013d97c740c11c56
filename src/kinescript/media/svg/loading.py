"""Loads an SVG file as an artwork. Artworks are cached by content, so a live edit converts nothing again."""

from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import ParseError

from kinescript.base.diagnostics import Fault
from kinescript.base.memo import Memo
from kinescript.base.replay import replayable
from kinescript.media.svg.artwork import Artwork
from kinescript.media.svg.source import Document, ReadLink, prepare, read_file
from kinescript.scene.resources import Bitmap

FUEL = 20_000_000_000
"""usvg may run this many instructions, which take a few seconds."""
MAX_PATHS = 100_000
MAX_PIXELS = 80_000_000
"""The images in one file may have this many pixels together."""

_artworks: Memo[Artwork] = Memo(budget=512 << 20)


def load(path: Path, read_link: ReadLink) -> Artwork:
    data, links = read_file(path), list[str]()
    key = blake2b(data).digest()
    if known := _artworks.get(key):
        return known

    def note_link(link: str) -> bytes | None:
        links.append(link)
        return read_link(link)

    document = prepare(data, note_link)
    if links:  # The file's own bytes do not decide the picture, so it is known by its markup with theirs inside.
        key = blake2b(document.markup).digest()
    artwork = _artworks.get(key) or _convert(document)
    return _artworks.put(key, artwork, _size_of(artwork))


def _size_of(artwork: Artwork) -> int:
    pixels = sum(each.pixels.nbytes for each in set(artwork.display_list.resources) if isinstance(each, Bitmap))
    return 1000 * artwork.steps + pixels + sum(len(fallback.markup) for fallback in artwork.fallbacks)


@replayable("an SVG")
def _convert(document: Document) -> Artwork:
    from kinescript.media.svg import sandbox
    from kinescript.media.svg.fonts import with_fonts
    from kinescript.media.svg.reader import Reader

    text = with_fonts(document)
    options, warnings = ["--indent", "none", *text.options], document.warnings + text.warnings
    # usvg can crash on a line that mixes fonts and has a composed emoji. Then the emoji is taken apart or, failing
    # that, usvg is left to choose the fonts.
    attempts = list(dict.fromkeys([text.markup, text.markup.replace("\u200d".encode(), b""), document.markup]))
    while True:
        try:
            markup = sandbox.run("usvg", options, attempts.pop(0), FUEL, text.files).data
            break
        except Fault:
            if not attempts:
                raise
            warnings += ("some characters may be drawn wrongly: convert its text to paths",)
    if markup.count(b"<path") > MAX_PATHS:
        raise Fault(f"it has more than {MAX_PATHS:,} shapes", sandbox.SIMPLIFY)
    try:
        artwork = Reader(markup, _ImageDecoder()).read()
    except ParseError as error:
        raise Fault("it has a name that cannot be read", "keep its ids to letters and digits") from error
    except RecursionError:
        raise Fault(sandbox.TOO_COMPLEX, sandbox.SIMPLIFY) from None
    return replace(artwork, warnings=warnings)


class _ImageDecoder:
    """Decodes the images in one file, each once, as image files are decoded."""

    def __init__(self) -> None:
        self._decoded: dict[bytes, Bitmap] = {}
        self._room = MAX_PIXELS

    def __call__(self, data: bytes) -> Bitmap:
        from kinescript.media.images.decode import read_bitmap, read_size

        if data not in self._decoded:
            with TemporaryDirectory(prefix="kinescript-") as folder:
                file = Path(folder, "embedded image")
                file.write_bytes(data)
                width, height = read_size(file)
                self._room -= width * height
                if self._room < 0:
                    raise Fault(f"its images have more than {MAX_PIXELS:,} pixels")
                self._decoded[data] = read_bitmap(file)
        return self._decoded[data]
