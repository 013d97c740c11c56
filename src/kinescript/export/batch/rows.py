"""The rows of a batch, from a CSV file or from Python, and the params that they set."""

import math
from collections.abc import Iterable, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from kinescript.base.diagnostics import Fault
from kinescript.media.tables import read_table
from kinescript.runtime.settings import UnusableFile
from kinescript.runtime.values.from_text import read_like
from kinescript.runtime.values.model import Value

Rows: TypeAlias = str | PathLike[str] | Iterable[Mapping[str, Any]]
MAX_ROWS = 100_000


class Row(NamedTuple):
    place: str
    """Where the row stands, for messages."""
    cells: dict[str, str]
    """Each column's text, for file names."""
    values: dict[str, Any]
    """Each column's value as the `params` option takes it, or None to keep the default."""


def read_rows(rows: Rows) -> list[Row]:
    if isinstance(rows, str | PathLike):
        return _from_file(Path(rows))
    records: Any = rows.to_dict("records") if hasattr(rows, "to_dict") else rows  # A DataFrame iterates over its names.
    found = []
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise TypeError(f"row {number} must be a dict of names and values, not {type(record).__name__}")
        if number > MAX_ROWS:
            raise ValueError(f"a batch may have {MAX_ROWS:,} rows")
        values = {str(name): None if _is_missing(value) else value for name, value in record.items()}
        found.append(Row(f"row {number}", {k: "" if v is None else str(v) for k, v in values.items()}, values))
    return found


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _from_file(path: Path) -> list[Row]:
    try:
        table = read_table(path, max_rows=MAX_ROWS)
        records = table.records()
    except Fault as fault:
        raise UnusableFile(f"{fault.message}; {fault.hint}" if fault.hint else fault.message) from None
    found = []
    for line, texts, record in zip(table.lines, table.rows, records, strict=True):
        cells = dict(zip(table.names, texts, strict=True))
        values = {name: partial(_read_cell, text, record[name]) for name, text in cells.items()}
        found.append(Row(f"{path.name}, line {line}", cells, values))
    return found


def _read_cell(text: str, typed: Any, default: Value) -> Value:
    """Read a cell as the kind of a param's default. A number is taken as the table read it, decimal comma and all."""
    if not text and type(default) is not str:
        return default
    if type(default) in (int, float) and type(typed) in (int, float):
        return int(typed) if type(default) is int and typed == int(typed) else typed
    return read_like(text, default)
