"""Short strings and plain tags, which native code knows by number."""

from functools import cache
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from kinescript.runtime.css import color_or_none
from kinescript.runtime.identity import hash_text
from kinescript.runtime.values import Tag

MOST = 200_000
LONGEST = 64

# Columns of the table. A colour's four channels are float64s, and its red is -1 if the string is no colour.
LENGTH, HASH, NAME, RED = 0, 1, 2, 3
COLUMNS = 7

symbols: list[str | Tag] = []
_numbers: dict[str | Tag, int] = {}
_lock = Lock()
known_number = _numbers.get


@cache
def table() -> NDArray[np.int64]:
    """It never moves, so machine code can hold its address; pages that are not written cost nothing."""
    return np.zeros((MOST, COLUMNS), np.int64)


def number_of(symbol: str | Tag) -> int | None:
    if isinstance(symbol, Tag) and symbol.payload:
        return None
    if (number := _numbers.get(symbol)) is not None:
        return number
    text = symbol if isinstance(symbol, str) else symbol.name
    name = number_of(text) if isinstance(symbol, Tag) else 0
    with _lock:
        if symbol not in _numbers and len(text) <= LONGEST and len(symbols) < MOST and name is not None:
            row = table()[len(symbols)]
            row[LENGTH], row[HASH], row[NAME] = len(text), hash_text(text), name
            row[RED:].view(np.float64)[:] = color_or_none(text) or -1.0
            symbols.append(symbol)
            _numbers[symbol] = len(symbols) - 1
        return _numbers.get(symbol)
