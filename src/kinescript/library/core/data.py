"""Data files.

A file is read once, from the script's folder.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from kinescript.base.diagnostics import Fault
from kinescript.library.core.strings import DecimalMark
from kinescript.library.registry import Range, builtin, memoised
from kinescript.runtime.budget import RAISE_ELEMENTS
from kinescript.runtime.host import read_text
from kinescript.runtime.run import Run
from kinescript.runtime.values.conversions import NULL, BadData, from_python
from kinescript.runtime.values.json_text import NotFinite, parse_json
from kinescript.runtime.values.model import Value

LARGEST_JSON_FILE = 100_000_000
TABLES = (".csv", ".tsv")
WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


@builtin("data", constant=True)
def data(
    run: Run,
    path: Annotated[str, "The file's path, relative to the script's folder."],
    separator: Annotated[str | None, "The character between a table's cells; by default it is found."] = None,
    decimal: Annotated[DecimalMark | None, "The decimal mark of a table's numbers; by default it is found."] = None,
    header_row: Annotated[int | None, "The line that names the columns, or 0 if none does.", Range(least=0)] = None,
) -> Value:
    """The content of a JSON file, or the rows of a CSV or TSV file as records. An empty cell or `null` is `#null`.

    A file with another extension is read as a table if any option is given, and otherwise as JSON.

    Example:
        for row in data("sales.json").rows { show(row) }
    """
    if path.lower().endswith(WORKBOOKS):
        raise Fault("a spreadsheet's own format cannot be read", 'save the sheet as "CSV UTF-8"', "path")
    return run.host.load(path, reader_of(path, separator, decimal, header_row), run, argument="path")


def reader_of(
    path: str, separator: str | None = None, decimal: DecimalMark | None = None, header_row: int | None = None
) -> Callable[[Path, Run], Value]:
    is_table = path.lower().endswith(TABLES) or (separator, decimal, header_row) != (None, None, None)
    return _TableReader(separator, decimal, header_row) if is_table else _read_json


@builtin("read", constant=True)
@memoised()
def read(run: Run, path: Annotated[str, "The file's path, relative to the script's folder."]) -> str:
    """The content of a UTF-8 text file, with each line end as `\\n`. Hidden files and folders are refused.

    Example:
        draw code(read("sales.json"), "json")
    """
    return run.host.load(path, _read_text, path, run, argument="path")


def _read_text(path: Path, name: str, run: Run) -> str:
    run.host.refuse_hidden(name, path)
    longest = run.limits.elements
    text = read_text(path, 4 * longest)  # A character takes at most four bytes.
    if len(text) > longest:
        raise Fault(f'a string may have {longest:,} characters, and "{path.name}" has more', RAISE_ELEMENTS)
    return text


@dataclass(frozen=True)
class _TableReader:
    """Readers with the same options are equal, so the host keeps one result for them."""

    separator: str | None
    decimal: DecimalMark | None
    header_row: int | None

    def __call__(self, path: Path, run: Run) -> Value:
        from kinescript.media.tables import read_table

        run.host.refuse_hidden(path.name, path)
        table = read_table(path, self.separator, self.header_row, run.limits.elements)
        records = table.records(self.decimal, NULL)
        for warning in table.warnings():
            run.host.warn(warning)
        return records


def _read_json(path: Path, run: Run) -> Value:
    text = read_text(path, LARGEST_JSON_FILE)
    try:
        return from_python(parse_json(text), run.limits.elements)
    except json.JSONDecodeError as error:
        message = f'"{path.name}" is not JSON: {error.msg} (line {error.lineno}, column {error.colno})'
        raise Fault(message, "write a missing number as null" if isinstance(error, NotFinite) else None) from None
    except ValueError as error:
        raise Fault(f'cannot use "{path.name}": {error}', error.hint if isinstance(error, BadData) else None) from None
