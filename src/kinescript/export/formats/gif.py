"""Animated GIF, written in one pass and in constant memory.

Each frame has a local palette, made for the pixels that changed. The other pixels are transparent and show the frame
before. So a colour that appears late gets an entry, and a still area cannot shimmer.
"""

import io
import struct
from collections.abc import Iterable

from PIL import Image

from kinescript.export.formats.palette import quantize
from kinescript.export.formats.patches import Patch, PatchWriter
from kinescript.export.output import StagedOutput

TICKS_PER_SECOND = 100
SHORTEST_DELAY = 2
"""Browsers stretch anything shorter to a tenth of a second."""
LONGEST_DELAY = 0xFFFF

COLORS = {"low": 63, "medium": 255, "high": 255}
"""The palette's size at each quality, not counting the transparent index."""

LOOP_FOREVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"
HEADER_SIZE = 13
LOCAL_PALETTE = 0x80
KEEP_AND_TRANSPARENT = 0b101
TRAILER = b";"


class GifWriter(PatchWriter):
    """A segment is one frame: a byte with its transparent index, and then a GIF image block."""

    def encode_patch(self, patch: Patch) -> bytes:
        palette, indices = quantize(patch.pixels, patch.changed, COLORS[self.spec.quality], patch.left, patch.top)
        image = Image.fromarray(indices)
        image.putpalette(palette.tobytes() + bytes(3))
        still = io.BytesIO()
        image.save(still, "gif", optimize=False, interlace=False)
        # The still's global palette becomes this frame's own, and its compressed pixels are taken as they are.
        file = still.getvalue()
        size_code = file[10] & 0b111
        table_end = HEADER_SIZE + 3 * (2 << size_code)
        descriptor = b"," + struct.pack("<HHHHB", patch.left, patch.top, *image.size, LOCAL_PALETTE | size_code)
        compressed = file[table_end + len(descriptor) : -len(TRAILER)]
        return b"".join([bytes([len(palette)]), descriptor, file[HEADER_SIZE:table_end], compressed])

    def join(self, segments: Iterable[bytes], output: StagedOutput) -> None:
        with output.staged().open("wb") as file:
            file.write(b"GIF89a" + struct.pack("<HHBBB", self.spec.width, self.spec.height, 0x70, 0, 0) + LOOP_FOREVER)
            # The first frame covers everything. Declaring it opaque spares decoders an alpha channel.
            flags = KEEP_AND_TRANSPARENT & ~1
            for segment, delay in zip(segments, self.spec.delays(TICKS_PER_SECOND, SHORTEST_DELAY), strict=True):
                file.write(b"!\xf9\x04" + struct.pack("<BHBB", flags, min(delay, LONGEST_DELAY), segment[0], 0))
                file.write(segment[1:])
                flags = KEEP_AND_TRANSPARENT
            file.write(TRAILER)
