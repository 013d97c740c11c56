"""Fills a pattern such as `out/{name}.mp4` from cells, so that no cell leaves the folder or takes another's file."""

import re
import unicodedata
from collections import Counter
from pathlib import Path

from kinescript.base.diagnostics import did_you_mean
from kinescript.export.batch.rows import Row

FIELD = re.compile(r"\{([^{}/\\]+)\}")
ROW_NUMBER = "row"
MAX_CELL_BYTES = 100
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*%]')
"""Windows forbids all but the last of these, which could make a frame number."""
_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)\d)(\.|$)", re.IGNORECASE)
"""Windows takes a file with such a name for a device."""


def file_names(pattern: str, rows: list[Row]) -> list[str]:
    """Return a name for each row. One that an earlier row has, in any letter case, gets `-2`, `-3` and so on."""
    fields = list(FIELD.finditer(pattern))
    if not fields:
        example = Path(pattern).with_stem(f"{{{next(iter(rows[0].cells), ROW_NUMBER)}}}")
        raise ValueError(f"every row would be written to {pattern}: put a column's name in braces, as in {example}")
    head, tail = pattern[: fields[-1].end()], pattern[fields[-1].end() :]
    names, taken, repeats = [], set[str](), Counter[str]()
    for number, row in enumerate(rows, 1):
        cells = {ROW_NUMBER: str(number).zfill(len(str(len(rows))))} | row.cells
        for field in fields:
            if field[1] not in cells:
                hint = did_you_mean(field[1], cells) or f"the columns are {', '.join(row.cells)}"
                raise ValueError(f"{row.place}: there is no column `{field[1]}`: {hint}")
        name = stem = FIELD.sub(lambda field, cells=cells: _safe(cells[field[1]]), head)  # type: ignore[misc]
        while _folded(name) in taken:
            repeats[_folded(stem)] += 1
            name = f"{stem}-{repeats[_folded(stem)] + 1}"
        taken.add(_folded(name))
        names.append(name + tail)
    return names


def _safe(cell: str) -> str:
    short = _UNSAFE.sub("_", cell).encode(errors="replace")[:MAX_CELL_BYTES].decode(errors="ignore").strip(". ")
    return f"_{short}" if not short or _DEVICE.match(short) else short


def _folded(name: str) -> str:
    """Return a name as a file system that ignores case and composition would compare it."""
    return unicodedata.normalize("NFC", name).casefold()
