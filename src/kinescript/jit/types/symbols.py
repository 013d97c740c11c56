"""The symbol table, which interns short strings and tags without a payload so that native code can hold them as ints.

Each symbol has a row in `table`, from which native code reads its length, hash and colour without calling Python.
"""

from functools import cache
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from kinescript.runtime.identity import hash_text
from kinescript.runtime.values.css import color_or_none
from kinescript.runtime.values.model import Tag

MAX_SYMBOLS = 200_000
MAX_LENGTH = 64

# These are the columns. NAME is the symbol of a tag's name. The four channels are floats, and -1 if it is no colour.
LENGTH, HASH, NAME, RED = 0, 1, 2, 3
COLUMNS = 7

symbols: list[str | Tag] = []
_numbers: dict[str | Tag, int] = {}
_lock = Lock()
known_number = _numbers.get


@cache
def table() -> NDArray[np.int64]:
    """Return the table. It never moves, so machine code can hold its address, and unwritten pages cost nothing."""
    return np.zeros((MAX_SYMBOLS, COLUMNS), np.int64)


def number_of(symbol: str | Tag) -> int | None:
    """Intern a string or a tag and return its number, or None if it is too long, has a payload or finds no room."""
    if isinstance(symbol, Tag) and symbol.payload:
        return None
    if (number := _numbers.get(symbol)) is not None:
        return number
    text = symbol if isinstance(symbol, str) else symbol.name
    name = number_of(text) if isinstance(symbol, Tag) else 0
    with _lock:
        if symbol not in _numbers and len(text) <= MAX_LENGTH and len(symbols) < MAX_SYMBOLS and name is not None:
            row = table()[len(symbols)]
            row[LENGTH], row[HASH], row[NAME] = len(text), hash_text(text), name
            row[RED:].view(np.float64)[:] = color_or_none(text) or -1.0
            symbols.append(symbol)
            _numbers[symbol] = len(symbols) - 1
        return _numbers.get(symbol)
