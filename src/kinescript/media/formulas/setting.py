"""What MathJax makes of a formula, as plain data, in ems from the left end of the baseline, with y down."""

from typing import NamedTuple

from kinescript.paths.path import Path


class OwnText(NamedTuple):
    """Text that is set in our fonts, and not in MathJax's."""

    text: str
    is_bold: bool


class Mark(NamedTuple):
    """A symbol, a rule or a piece of text."""

    content: Path | OwnText
    x: float
    y: float
    scale: float
    """The size of own text. A path has its scale built in."""
    color: str | None
    """The CSS colour that the LaTeX asks for, if it does."""
    is_background: bool


class Node(NamedTuple):
    """An element of the formula's MathML, which owns the marks from `start` up to `end`."""

    kind: str
    """The element's name, such as "mfrac", or `RULE`."""
    symbol: str
    """For a token, its style and its text, as in "italic x". For a script, "_" or "^"."""
    classes: tuple[str, ...]
    start: int
    end: int
    children: tuple["Node", ...]

    @property
    def text(self) -> str:
        return self.symbol.partition(" ")[2].strip()

    @property
    def is_italic(self) -> bool:
        return self.symbol.partition(" ")[0].endswith("italic")


RULE, SCRIPT = "rule", "script"
"""The kinds of node that MathML lacks: a bar, line or frame, and the holder of a subscript or superscript."""


class Setting(NamedTuple):
    width: float
    height: float
    depth: float
    marks: tuple[Mark, ...]
    root: Node
