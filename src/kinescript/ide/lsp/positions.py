"""Converts between character offsets and the client's positions, whose columns are usually in UTF-16 code units.

pygls's own conversion also ends lines at form feeds and U+2028, which neither the protocol nor a script does.
"""

from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

from lsprotocol.types import Position, Range

from kinescript.base.diagnostics import Source

BOM = "\ufeff"


class Positions:
    def __init__(self, text: str, units_in: Callable[[str], int]) -> None:
        self.source = Source(text)
        self.units_in = units_in
        self._lines = self.source.text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._bom = units_in(BOM) if text.startswith(BOM) else 0

    def offset(self, position: Position) -> int:
        if position.line >= len(self._lines):
            return len(self.source.text)
        ends = list(accumulate(map(self.units_in, self._lines[position.line])))
        return self._starts[position.line] + bisect_right(ends, position.character - self._margin(position.line))

    def position(self, offset: int) -> Position:
        line, column = (count - 1 for count in self.source.position(offset))
        return Position(line, self._margin(line) + self.units_in(self._lines[line][:column]))

    def range(self, start: int, end: int) -> Range:
        return Range(self.position(start), self.position(end))

    def _margin(self, line: int) -> int:
        return 0 if line else self._bom
