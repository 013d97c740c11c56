"""Reads numbers as people write them, with either decimal mark and with separators between thousands."""

import math
import re
from decimal import Decimal
from typing import Literal
from unicodedata import category

DecimalMark = Literal[".", ","]

_SPACERS = "'’ \u00a0\u202f\u2009"


def _pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    # Indian numbers are grouped in twos before the last three, as in 12,34,567.
    grouped = rf"[1-9]\d{{0,2}}(?:[{grouping}{_SPACERS}]\d{{3}})+|[1-9]\d?(?:[{grouping}]\d\d)+[{grouping}]\d{{3}}"
    return re.compile(rf"[-+−]?(?:(?:\d+|{grouped})(?:[{decimal}]\d+)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?", re.ASCII)


NUMERAL = {".": _pattern(".", ","), ",": _pattern(",", ".")}
"""What a number looks like, by its decimal mark."""
_TO_PYTHON = {
    ".": str.maketrans("−", "-", "," + _SPACERS),
    ",": str.maketrans("−,", "-.", "." + _SPACERS),
}


def parse_number(text: str, decimal: DecimalMark = ".") -> int | float | None:
    """Return the number that a text spells, or None. It is an int if it is written as one and fits in 64 bits."""
    if not NUMERAL[decimal].fullmatch(text):
        return None
    plain = text.translate(_TO_PYTHON[decimal])
    if len(plain) <= 20 and plain.lstrip("+-").isdigit() and -(2**63) <= (whole := int(plain)) < 2**63:
        return whole
    return number if math.isfinite(number := float(plain)) else None


def parse_amount(text: str, decimal: DecimalMark = ".") -> int | float | None:
    """Parse a number as a spreadsheet shows it: perhaps with a currency sign, as a percentage, or in brackets."""
    text = "".join(character for character in text if category(character) != "Sc").strip()
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1].strip()
    number = parse_number(text.removesuffix("%").rstrip(), decimal)
    return float(Decimal(repr(number)) / 100) if number is not None and text.endswith("%") else number
