"""Decides whether a column holds numbers, truth values or text, and which decimal mark its numbers have."""

import re
from collections.abc import Callable, Sequence
from itertools import filterfalse, islice

from kinescript.base.diagnostics import Fault
from kinescript.media.tables.numerals import NUMERAL, DecimalMark, parse_number

MISSING = frozenset({"", "-", "–", "—", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None"})
"""Among numbers or truth values, these cells are empty."""
TRUTHS = {"true": True, "false": False}
CODE = re.compile(r"0\d+|\d{19,}")
"""Digits that a number would not keep: leading zeros, or more than an int surely holds."""
MARKS: tuple[DecimalMark, ...] = (".", ",")


def typed(
    columns: Sequence[Sequence[str]],
    decimal: DecimalMark | None,
    usual: DecimalMark,
    empty: object,
    place: Callable[[int], str],
) -> list[list[object]]:
    """Convert each column of text. `place` names a row in errors.

    Without a `decimal`, a column's own numbers show its mark, or else those of the other columns do. If none does, the
    `usual` mark is taken for the decimal one, but the other is not taken to separate thousands.
    """
    distinct = [[cell for cell in dict.fromkeys(column) if cell not in MISSING] for column in columns]
    fitting = [_fitting_marks(cells, MARKS if decimal is None else (decimal,)) for cells in distinct]
    shown = {marks[0] for marks in fitting if len(marks) == 1}
    converted = []
    for column, cells, marks in zip(columns, distinct, fitting, strict=True):
        values: dict[str, object]
        if marks:
            mark = marks[0] if len(marks) == 1 else next(iter(shown)) if len(shown) == 1 else None
            if mark is None and (unsure := next((cell for cell in cells if _other(usual) in cell), None)):
                raise _ambiguous(place(column.index(unsure)), unsure)
            values = {cell: parse_number(cell, mark or usual) for cell in cells}
            if too_large := next((cell for cell in cells if values[cell] is None), None):
                raise Fault(f"{place(column.index(too_large))}: the number {too_large[:40]} is too large")
        elif cells and all(cell.lower() in TRUTHS for cell in cells):
            values = {cell: TRUTHS[cell.lower()] for cell in cells}
        else:
            _refuse_mixed_marks(column, cells, decimal, place)
            values = {cell: cell for cell in column if cell}
        converted.append([values.get(cell, empty) for cell in column])
    return converted


def _fitting_marks(cells: list[str], marks: Sequence[DecimalMark]) -> list[DecimalMark]:
    """Return the decimal marks with which every cell is a number."""
    fitting = [mark for mark in marks if cells and all(map(NUMERAL[mark].fullmatch, cells))]
    return [] if fitting and any(map(CODE.fullmatch, cells)) else fitting


def _refuse_mixed_marks(
    column: Sequence[str], cells: list[str], decimal: DecimalMark | None, place: Callable[[int], str]
) -> None:
    if decimal or not all(map(is_numeral, cells)) or any(map(CODE.fullmatch, cells)) or not cells:
        return
    first, second = sorted(
        (next(cell for cell in cells if not NUMERAL[mark].fullmatch(cell)) for mark in MARKS), key=cells.index
    )
    message = f"{place(column.index(second))}: {second[:40]} has another decimal mark than {first[:40]} above it"
    raise Fault(message, "write them alike; to keep the column as text, give `decimal`")


def stray_cell(column: Sequence[str]) -> int | None:
    """Return the first row that keeps a column from being numbers, if at least two thirds of it are."""
    filled = [cell for cell in column if cell not in MISSING]
    strays = list(islice(filterfalse(is_numeral, filled), len(filled) // 3 + 1))
    return column.index(strays[0]) if 0 < len(strays) <= len(filled) // 3 else None


def is_numeral(cell: str) -> bool:
    return bool(NUMERAL["."].fullmatch(cell) or NUMERAL[","].fullmatch(cell))


def _other(mark: DecimalMark) -> DecimalMark:
    return "," if mark == "." else "."


def _ambiguous(place: str, cell: str) -> Fault:
    readings = " or ".join(str(parse_number(cell, mark)) for mark in MARKS)
    return Fault(
        f"{place}: {cell} may be {readings}", 'say which is the decimal mark: `decimal: "."` or `decimal: ","`'
    )
