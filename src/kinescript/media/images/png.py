"""Reads the parts of a PNG that Pillow ignores, misreads, or refuses for their size."""

import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from PIL import Image

from kinescript.media.images.color_spaces import PRIMARIES, SRGB, TRANSFERS, ColorSpace, power

SIGNATURE = b"\x89PNG\r\n\x1a\n"
FOR_PILLOW = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"eXIf", b"acTL", b"fcTL", b"fdAT", b"IEND")
"""Pillow is given only these chunks, so that no metadata, however large or damaged, can spoil the picture."""

HAS_COLOR = 2
"""This bit of IHDR's colour type is clear in a greyscale image."""
LARGEST_PROFILE = 64 << 20
GAMMA_TOLERANCE = 0.05
"""Browsers take a gamma this near 1/2.2, with no primaries beside it, to mean sRGB."""


class Png:
    def __init__(self, content: bytes) -> None:
        self._header: dict[bytes, bytes] = {}
        """The body of the first intact chunk of each name, among those before the pixels."""
        kept: list[bytes | memoryview] = [SIGNATURE]
        in_header = True
        for name, chunk in _chunks(content):
            in_header = in_header and name != b"IDAT"
            if in_header and zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:]):
                self._header.setdefault(name, bytes(chunk[8:-4]))
            if name in FOR_PILLOW and (name != b"eXIf" or name in self._header):
                kept.append(chunk)
        self._content = b"".join(kept)

    @property
    def is_gray(self) -> bool:
        return not self._header[b"IHDR"][9] & HAS_COLOR

    def open(self) -> Image.Image:
        return Image.open(io.BytesIO(self._content), formats=["PNG"])

    def profile(self) -> bytes | None:
        """Return the ICC profile, unless cICP overrides it."""
        if b"iCCP" in self._header and not self._coded_space():
            with suppress(zlib.error):
                return zlib.decompressobj().decompress(self._header[b"iCCP"].partition(b"\0")[2][1:], LARGEST_PROFILE)
        return None

    def color_space(self) -> ColorSpace | None:
        """Return the space to use if no profile applies: by cICP, else sRGB, else gAMA and cHRM. None means sRGB."""
        if coded := self._coded_space():
            return coded
        gamma, points = self._fractions(b"gAMA", 1), self._fractions(b"cHRM", 8)
        if b"sRGB" in self._header or not any(gamma):
            return None
        if not points and abs(gamma[0] * 2.2 - 1) < GAMMA_TOLERANCE:
            return None
        return ColorSpace(power(1 / gamma[0]), points or SRGB)

    def keyed_alpha(self) -> Image.Image | None:
        """Return the alpha of a tRNS colour key. Pillow would compare the key at the wrong bit depth."""
        depth, color_type = self._header[b"IHDR"][8:10]
        channels = {0: 1, 2: 3}.get(color_type)
        key = self._header.get(b"tRNS", b"")
        if not channels or len(key) != 2 * channels:
            return None
        image = self.open()
        samples = np.atleast_3d(np.array(image.convert("L") if depth == 1 else image, np.uint16))
        if depth < 8:
            samples //= 255 // (2**depth - 1)
        elif depth == 16 and channels == 3:  # Pillow keeps the high bytes, so it is asked again in the other order.
            low = self.open()
            low.tile = [tile._replace(args="RGB;16L") for tile in low.tile]  # type: ignore[attr-defined]
            samples = samples << 8 | np.asarray(low)
        return Image.fromarray((samples != np.frombuffer(key, ">u2") & (2**depth - 1)).any(axis=2)).convert("L")

    def _coded_space(self) -> ColorSpace | None:
        """Read cICP. As in browsers, it counts only for full-range RGB with known primaries and transfer function."""
        match tuple(self._header.get(b"cICP", b"")):
            case (primaries, transfer, 0, 1) if primaries in PRIMARIES and transfer in TRANSFERS:
                return ColorSpace(TRANSFERS[transfer], PRIMARIES[primaries])
        return None

    def _fractions(self, name: bytes, count: int) -> tuple[float, ...]:
        body = self._header.get(name, b"")
        return tuple(each / 100_000 for each in struct.unpack(f">{count}I", body)) if len(body) == 4 * count else ()


def _chunks(content: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Yield each chunk's name and all of its bytes: the length, name, body and checksum."""
    start, name = len(SIGNATURE), b""
    while start + 8 <= len(content) and name != b"IEND":
        length, name = struct.unpack_from(">I4s", content, start)
        yield name, memoryview(content)[start : start + length + 12]
        start += length + 12
