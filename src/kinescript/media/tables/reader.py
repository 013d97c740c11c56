"""Splits a file into named columns of text."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from kinescript.base.diagnostics import Fault
from kinescript.media.tables.columns import is_numeral, stray_cell, typed
from kinescript.media.tables.numerals import DecimalMark

MAX_BYTES = 100_000_000
MAX_COLUMNS = 16_384
MAX_CELLS = 10_000_000
SEPARATORS = "\t;,|"
"""Of two that fit equally well the earlier wins, since cells often hold commas."""
SAMPLE_ROWS, SAMPLE_CHARACTERS = 50, 1_000_000
"""The separator and the header are found from this much of the file."""
DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?\n')
"""Excel reads a first line such as `sep=;`, and so some programs write one."""
SAVE_AS_UTF8 = 'save it again as "CSV UTF-8"'


class _Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    file: str
    """The file's name, for messages."""
    names: list[str]
    rows: list[list[str]]
    """The cells as text, without the space around them. Each row has one for each name."""
    lines: list[int]
    """The line of the file on which each row begins, from 1."""
    separator: str

    def records(self, decimal: DecimalMark | None = None, empty: Any = None) -> list[dict[str, Any]]:
        """Return the rows by name. A column of numbers or truth values is converted, and an empty cell is `empty`."""
        usual: DecimalMark = "," if self.separator == ";" else "."
        text = list(zip(*self.rows, strict=True))
        columns = typed(text, decimal, usual, empty, lambda row: _place(self.file, self.lines[row]))
        return [dict(zip(self.names, row, strict=True)) for row in zip(*columns, strict=True)]

    def warnings(self) -> Iterator[str]:
        """Yield a message for each column that is text only because of a few cells, such as `#DIV/0!` or a unit."""
        for name, column in zip(self.names, zip(*self.rows, strict=True), strict=False):
            if (row := stray_cell(column)) is not None:
                place = _place(self.file, self.lines[row])
                yield f'{place}: "{column[row][:40]}" is no number, so the column "{name[:40]}" is read as text'


def read_table(
    path: Path, separator: str | None = None, header_row: int | None = None, max_rows: int = 1_000_000
) -> Table:
    """Read a file. `header_row` is the line that names the columns; with 0, they are called A, B, C and so on."""
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise Fault('the separator must be one character, such as ";" or "\\t"', argument="separator")
    file, text = path.name, _text_of(path)
    if declared := DECLARED_SEPARATOR.match(text):
        text, separator = text[declared.end() - 1 :], separator or declared[1]
    if header_row:
        text = "\n" * min(header_row - 1, len(text)) + "".join(text.split("\n", header_row - 1)[header_row - 1 :])
    separator = separator or _find_separator(text, "\t" if path.suffix.lower() == ".tsv" else ",")
    _check_cell_count(file, text.count(separator) + text.count("\n"))  # This refuses a huge table before it is split.
    rest = _rows(file, text, separator)
    sample = list(islice(rest, SAMPLE_ROWS))
    if not sample:
        raise Fault(f'"{file}" has nothing from line {header_row} on' if header_row else f'"{file}" is empty')
    if header_row == 0:
        header, start = _Row(0, [""] * max(len(row.cells) for row in sample)), 0
    else:
        start = 1 if header_row else _find_header(file, sample) + 1
        header = sample[start - 1]
    rows, lines = _body(file, chain(sample[start:], rest), len(header.cells), max_rows)
    kept = [column for column, name in enumerate(header.cells) if name or any(row[column] for row in rows)]
    names = [header.cells[column] or _letters(column) for column in kept]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise Fault(f'{_place(file, header.line)}: two columns are called "{repeated[0][:60]}"', "rename one of them")
    if len(kept) < len(header.cells):
        rows = [[row[column] for column in kept] for row in rows]
    return Table(file, names, rows, lines, separator)


def _text_of(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise Fault(f'"{path.name}" is larger than {MAX_BYTES // 10**6} MB')
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Fault(f"{_place(path.name, line)}: this is not UTF-8 text", SAVE_AS_UTF8) from None
    if (offset := text.find("\0")) >= 0:
        line = text.count("\n", 0, offset) + 1
        raise Fault(f"{_place(path.name, line)}: this is not UTF-8 text, as it has a zero byte", SAVE_AS_UTF8)
    return unicodedata.normalize("NFC", text)


def _rows(file: str, text: str, separator: str) -> Iterator[_Row]:
    """Yield the rows that are not blank."""
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            if len(cells) > MAX_COLUMNS:
                raise Fault(f"{_place(file, line)}: a table may have {MAX_COLUMNS:,} columns")
            if cells and any(stripped := list(map(str.strip, cells))):
                yield _Row(line, stripped)
            line = reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            message = f"a cell has more than {csv.field_size_limit():,} characters"
            raise Fault(f"{_place(file, line)}: {message}", "is a closing quote missing?") from None
        hint = 'a quoted cell ends with a quote, and one inside it is doubled: "a ""b"""'
        raise Fault(f"{_place(file, line)}: a quote is not closed where its cell ends", hint) from None


def _find_separator(text: str, usual: str) -> str:
    """Return the separator that splits the most rows alike, or the `usual` one if none splits half of them."""

    def agreement(separator: str) -> float:
        widths: list[int] = []
        with suppress(Fault):
            for row in islice(_rows("", text[:SAMPLE_CHARACTERS], separator), SAMPLE_ROWS):
                widths.append(len(row.cells))
        split = Counter(width for width in widths if width > 1)
        return (split.total() + max(split.values())) / (2 * len(widths)) if split else 0.0

    scores = {separator: agreement(separator) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= 0.5 else usual


def _find_header(file: str, sample: list[_Row]) -> int:
    """Return the index of the header. Rows of one cell above it are a title, unless they might be a header too."""
    filled = [sum(map(bool, row.cells)) for row in sample]
    widest, first = max(filled), sample[0]
    position = 0
    if filled[0] == 1 and first.cells[0] and 2 * sum(count > 1 for count in filled) >= min(len(sample), 4):
        position = next(index for index, count in enumerate(filled) if count > 1)
    header = sample[position]
    numerals = sum(map(is_numeral, header.cells))
    hint = "give the header's line as `header_row`, or `header_row: 0` if there is none"
    if numerals == filled[position]:
        raise Fault(f"{_place(file, header.line)}: the header has only numbers", hint)
    if (position and (numerals or widest == len(first.cells) == 2)) or 2 * filled[position] < widest:
        raise Fault(f"{_place(file, first.line)}: this may be a title or the header", hint)
    return position


def _body(file: str, source: Iterator[_Row], width: int, max_rows: int) -> tuple[list[list[str]], list[int]]:
    """Return the rows, made up to `width` cells, and their lines. Some programs leave out a row's last empty cells."""
    rows, lines = list[list[str]](), list[int]()
    for line, cells in source:
        if len(cells) != width:
            if any(cells[width:]) or (len(cells) == 1 and width > 2):
                count = f"{len(cells)} cell{'s' * (len(cells) > 1)}"
                hint = "quote a cell that holds the separator, and remove notes; or give `separator` or `header_row`"
                raise Fault(f"{_place(file, line)}: this row has {count}, but the header has {width}", hint)
            _check_cell_count(file, len(rows) * width)
            cells = cells[:width] + [""] * (width - len(cells))
        if len(rows) >= max_rows:
            raise Fault(f'"{file}" has more than {max_rows:,} rows', "`--max-elements` raises the limit")
        rows.append(cells)
        lines.append(line)
    return rows, lines


def _check_cell_count(file: str, count: int) -> None:
    if count > MAX_CELLS:
        raise Fault(f'"{file}" has more than {MAX_CELLS:,} cells', "leave out the rows and columns that are not used")


def _letters(column: int) -> str:
    """Return a spreadsheet's name for a column that is counted from 0."""
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _place(file: str, line: int) -> str:
    return f'"{file}", line {line}'
