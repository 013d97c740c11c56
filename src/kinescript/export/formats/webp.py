"""Animated WebP. Frames are encoded singly and streamed, because libwebp's own animation encoder keeps them all."""

import io
import struct
from collections.abc import Iterable
from typing import Any

from PIL import Image

from kinescript.export.errors import ExportError
from kinescript.export.formats.patches import Patch, PatchWriter
from kinescript.export.output import StagedOutput

# On drawn pictures the quickest lossless setting is faster than any lossy one, and little larger.
SETTINGS: dict[str, dict[str, Any]] = {
    "low": {"quality": 75, "method": 2},
    "medium": {"lossless": True, "quality": 20, "method": 0},
    "high": {"lossless": True, "quality": 50, "method": 3},
}

SHORTEST_DELAY = 11
"""Browsers stretch a delay of 10 ms or less to a tenth of a second."""
LONGEST_DELAY = 2**24 - 1
LARGEST_FILE = 2**32 - 2

ANIMATED, HAS_ALPHA = 0x02, 0x10
OVERWRITE = b"\x02"


class WebpWriter(PatchWriter):
    """A segment is one frame: the 12 bytes of its box, and then its RIFF bitstream chunks."""

    def encode_patch(self, patch: Patch) -> bytes:
        still = io.BytesIO()
        image = Image.fromarray(patch.pixels)
        image.save(still, "webp", **SETTINGS[self.spec.quality])
        chunks = still.getvalue()[12:]
        if chunks.startswith(b"VP8X"):
            chunks = chunks[18:]
        return _uint24s(patch.left // 2, patch.top // 2, image.width - 1, image.height - 1) + chunks

    def join(self, segments: Iterable[bytes], output: StagedOutput) -> None:
        spec = self.spec
        flags = struct.pack("<I", ANIMATED | (HAS_ALPHA if spec.alpha else 0))
        with output.staged().open("wb") as file:
            file.write(b"RIFF\0\0\0\0WEBP")
            file.write(_chunk(b"VP8X", flags + _uint24s(spec.width - 1, spec.height - 1)))
            file.write(_chunk(b"ANIM", bytes(6)))  # A transparent background, and no end to the loop.
            for segment, delay in zip(segments, spec.delays(1000, SHORTEST_DELAY), strict=True):
                file.write(
                    _chunk(b"ANMF", segment[:12] + _uint24s(min(delay, LONGEST_DELAY)) + OVERWRITE + segment[12:])
                )
                if file.tell() > LARGEST_FILE:
                    raise ExportError(f"cannot write {output.path}: a WebP holds at most 4 GB; use .webm")
            size = file.tell() - 8
            file.seek(4)
            file.write(struct.pack("<I", size))


def _chunk(name: bytes, body: bytes) -> bytes:
    """Every body here has an even length already, as RIFF requires."""
    return name + struct.pack("<I", len(body)) + body


def _uint24s(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)
