"""Unpacks WOFF and WOFF2 files, which HarfBuzz cannot read."""

import struct
import zlib
from io import BytesIO
from typing import Any

from kinescript.base.replay import replayable

SIGNATURES = (b"wOFF", b"wOF2")
_CHUNK = 1 << 20


@replayable("a web font")
def unpacked(data: bytes, limit: int) -> bytes:
    """Return a web font as an OpenType file, or nothing if it is damaged or would exceed `limit` bytes."""
    from fontTools.ttLib import TTFont

    try:
        if not _fits(data, limit):
            return b""
        font, output = TTFont(BytesIO(data), recalcBBoxes=False, recalcTimestamp=False), BytesIO()
        font.flavor = None
        font.save(output, reorderTables=False)
    except Exception:  # fontTools reports damage with errors of many kinds, assertions among them.
        return b""
    return output.getvalue()


def _fits(data: bytes, limit: int) -> bool:
    """Decompress a font once without keeping it, since fontTools would do so with no limit."""
    (count,) = struct.unpack_from(">H", data, 12)
    if data.startswith(b"wOFF"):
        tables = struct.iter_unpack(">4xIII4x", data[44 : 44 + 20 * count])
        meta = struct.unpack_from(">III", data, 24)
        for start, length, full_length in [*tables, meta]:
            is_stored = length == full_length and (start, length, full_length) != meta
            limit -= length if is_stored else len(zlib.decompressobj().decompress(data[start : start + length], limit))
            if limit <= 0:
                return False
        return True

    import brotli
    from fontTools.ttLib.woff2 import WOFF2DirectoryEntry

    file = BytesIO(data)
    file.seek(48)
    for _ in range(count):
        WOFF2DirectoryEntry().fromFile(file)
    length, meta_start, meta_length = struct.unpack_from(">I4xII", data, 20)
    for stream in (file.read(length), data[meta_start : meta_start + meta_length]):
        decompressor: Any = brotli.Decompressor()
        while limit > 0 and (chunk := decompressor.process(stream, output_buffer_limit=_CHUNK)):
            limit, stream = limit - len(chunk), b""
    return limit > 0
