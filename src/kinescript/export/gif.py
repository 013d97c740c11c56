"""GIF, in one pass and in flat memory.

Each frame has a palette of its own, made for the pixels that changed; the others are transparent and show
the frame before. So a colour that appears late gets an entry, and a still area cannot shimmer.
"""

import io
import struct
from collections.abc import Iterable

from PIL import Image

from kinescript.export.output import Output
from kinescript.export.palette import quantize
from kinescript.export.patches import Patch, PatchWriter

TICKS_PER_SECOND = 100
SHORTEST_DELAY = 2
"""Browsers stretch anything shorter to a tenth of a second."""
LONGEST_DELAY = 0xFFFF

COLORS = {"low": 63, "medium": 255, "high": 255}
"""One more index is the transparent one."""

LOOP_FOREVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"
HEADER_SIZE = 13
OWN_PALETTE = 0x80
KEEP_AND_TRANSPARENT = 0b101
TRAILER = b";"


class GifWriter(PatchWriter):
    """A piece is its transparent index, and then an image block."""

    def encode_patch(self, patch: Patch) -> bytes:
        palette, indices = quantize(patch.pixels, patch.changed, COLORS[self.clip.quality], patch.left, patch.top)
        image = Image.fromarray(indices)
        image.putpalette(palette.tobytes() + bytes(3))
        still = io.BytesIO()
        image.save(still, "gif", optimize=False, interlace=False)
        # The still's global palette becomes this frame's own, and its compressed pixels are taken as they are.
        file = still.getvalue()
        size_code = file[10] & 0b111
        table_end = HEADER_SIZE + 3 * (2 << size_code)
        descriptor = b"," + struct.pack("<HHHHB", patch.left, patch.top, *image.size, OWN_PALETTE | size_code)
        compressed = file[table_end + len(descriptor) : -len(TRAILER)]
        return b"".join([bytes([len(palette)]), descriptor, file[HEADER_SIZE:table_end], compressed])

    def join(self, pieces: Iterable[bytes], output: Output) -> None:
        with output.staged().open("wb") as file:
            file.write(b"GIF89a" + struct.pack("<HHBBB", self.clip.width, self.clip.height, 0x70, 0, 0) + LOOP_FOREVER)
            # The first frame covers everything. Saying so spares readers an alpha channel.
            flags = KEEP_AND_TRANSPARENT & ~1
            for piece, delay in zip(pieces, self.clip.delays(TICKS_PER_SECOND, SHORTEST_DELAY), strict=True):
                file.write(b"!\xf9\x04" + struct.pack("<BHBB", flags, min(delay, LONGEST_DELAY), piece[0], 0))
                file.write(piece[1:])
                flags = KEEP_AND_TRANSPARENT
            file.write(TRAILER)
