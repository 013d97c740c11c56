"""The style of a piece of text. The built-ins make one for every call, so this module imports no font library."""

from functools import partial
from typing import Any, NamedTuple


class TextStyle(NamedTuple):
    """Everything that decides how a string is laid out, apart from its size. It is the key of the text caches."""

    font: Any
    """A family's name or a font file's path, or a sequence of those to try in turn."""
    weight: float
    tracking: float
    """The space added between clusters, in ems."""
    tabular: bool
    """Whether all digits have the same width."""
    ligatures: bool | None
    """Whether ligatures apply. None allows those of letters, but not those of symbols."""
    align: str
    line_height: float | None
    """The distance between baselines in ems, or None for the font's own."""
    italic: bool = False


make_style = partial(tuple.__new__, TextStyle)
"""Makes a `TextStyle` from a tuple of its fields, in a third of the time that the generated constructor takes."""
