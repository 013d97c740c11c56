"""The stretches of rich text, as layout sees them. Colours play no part, so text that only changes colour is cached."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from kinescript.media.text.shaping import ShaperSet
from kinescript.scene.parts import Part

LINE_END = re.compile("\r\n|[\n\r\v\f\x85\u2028\u2029]")
OBJECT = "\ufffc"
"""This character stands for an `Inline`. Unicode's algorithms for direction and line breaks know it."""


class Inline(Protocol):
    """Glyphs that stand in a line as one unbreakable letter, such as a formula. Lengths are in ems."""

    tex: str
    width: float
    height: float
    depth: float
    glyphs: list[tuple[int, float, float]]

    @property
    def parts(self) -> Part: ...

    def __hash__(self) -> int: ...


class Source(NamedTuple):
    """A piece of rich text, before it is laid out."""

    content: str | Inline
    shapers: ShaperSet
    scale: float
    highlight: int | None
    """Neighbours with the same number here share one box."""
    underline: bool

    @property
    def text(self) -> str:
        return self.content if isinstance(self.content, str) else OBJECT

    def on_one_line(self) -> "Source":
        return self._replace(content=LINE_END.sub(" ", self.content)) if isinstance(self.content, str) else self


class Stretch(NamedTuple):
    """How some consecutive characters are set."""

    number: int
    """Its place among the text's stretches."""
    shapers: ShaperSet
    scale: float = 1.0
    """Its size, in the ems of the whole text."""
    inline: Inline | None = None


Stretches = Sequence[Stretch]
"""The stretch of each character of a text. It is empty for plain text."""


def joined(sources: Sequence[Source]) -> tuple[str, Stretches]:
    stretches: list[Stretch] = []
    for number, source in enumerate(sources):
        inline = None if isinstance(source.content, str) else source.content
        stretches += [Stretch(number, source.shapers, source.scale, inline)] * len(source.text)
    return "".join(source.text for source in sources), stretches
