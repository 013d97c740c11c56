"""Stacks and aligns lines of text, and gives them as glyphs to draw, as letters to animate, or as one outline."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kinescript.media.text.glyphs import GLYPHS
from kinescript.media.text.paragraph import LINE_END, Paragraph
from kinescript.media.text.shaping import Line, ShaperSet
from kinescript.paths.path import Path
from kinescript.scene.parts import Cluster, Part, text_parts
from kinescript.scene.resources import GlyphRun, pack_glyph

ANCHORS = {"left": 0.0, "center": 0.5, "right": 1.0}
"""For each alignment, the position of a line's origin as a fraction of its width."""


@dataclass(slots=True, eq=False)
class Label(GlyphRun):
    """A block's glyphs and size, which is all that drawing and measuring need."""

    width: float
    lines: int
    text: str
    shapers: ShaperSet
    wrap: float | None = None

    def parts(self) -> Part:
        return _parts(self.text, self.shapers, self.wrap)


@lru_cache(maxsize=256)
def _parts(text: str, shapers: ShaperSet, wrap: float | None) -> Part:
    """Lay text out again to find its clusters, so that labels which are only drawn need not keep them."""
    return text_parts(Block(text, shapers, "left", 1.0, wrap).clusters())


class Letter(NamedTuple):
    """One cluster of glyphs, positioned at the left end of its baseline."""

    text: str
    x: float
    y: float
    width: float
    word: int
    line: int
    path: Path
    """The outline, relative to `x` and `y`."""


class _Placed(NamedTuple):
    line: Line
    x: float
    y: float
    paragraph: str
    start: int
    end: int

    def clusters(self) -> Iterator[tuple[slice, range, float, float]]:
        """Yield the characters, glyphs, left edge and right edge of each cluster, in logical order."""
        line = self.line
        clusters = sorted(pairwise([*line.clusters, (self.end, len(line.numbers), line.width)]))
        cuts = [self.start, *(cluster[0] for cluster, _ in clusters[1:]), self.end]
        for ((_, first, left), (_, after, right)), (begin, stop) in zip(clusters, pairwise(cuts), strict=False):
            yield slice(begin, stop), range(first, after), left, right


class Block:
    """Lines of text, laid out in ems. The origin is on the first baseline, at the point that `align` names."""

    def __init__(
        self, text: str, shapers: ShaperSet, align: str, line_height: float, wrap: float | None = None
    ) -> None:
        self.width = 0.0
        self._source = text, shapers, wrap
        self.lines: list[_Placed] = []
        for piece in LINE_END.split(text):
            paragraph = Paragraph(piece, shapers)
            for start, end in [(0, len(piece))] if wrap is None else paragraph.wrap(wrap):
                line = paragraph.line(start, end)
                x, y = -line.width * ANCHORS[align], len(self.lines) * line_height
                self.lines.append(_Placed(line, x, y, piece, start, end))
                # Wrapping to the width that this gives must break the lines in the same places.
                self.width = max(self.width, line.width if wrap is None else paragraph.width_of(start, end))

    def _glyphs(self) -> Iterator[tuple[int, float, float]]:
        for line, left, baseline, *_ in self.lines:
            for number, x, y in zip(line.numbers, line.xs, line.ys, strict=True):
                yield number, left + x, baseline + y

    def label(self) -> Label:
        glyphs = b"".join([pack_glyph(*glyph) for glyph in self._glyphs()])
        return Label(glyphs, GLYPHS, self.width, len(self.lines), *self._source)

    def clusters(self) -> Iterator[list[Cluster]]:
        """Yield each line's clusters in logical order, with the indices of their glyphs in the label."""
        done = 0
        for placed in self.lines:
            spans = placed.clusters()
            yield [(placed.paragraph[text], range(done + own.start, done + own.stop)) for text, own, _, _ in spans]
            done += len(placed.line.numbers)

    def outline(self, size: float) -> Path:
        return joined_outlines(self._glyphs(), size)

    def letters(self, size: float) -> Iterator[Letter]:
        """Yield the letters in logical order, scaled to a size. A space belongs to the word before it."""
        word = -1
        for row, placed in enumerate(self.lines):
            line, left, baseline, paragraph, *_ = placed
            for characters, glyphs, x, right in placed.clusters():
                text, begin = paragraph[characters], characters.start
                word += not text.isspace() and (begin == 0 or paragraph[begin - 1].isspace())
                outline = joined_outlines(((line.numbers[i], line.xs[i] - x, line.ys[i]) for i in glyphs), size)
                yield Letter(text, (left + x) * size, baseline * size, (right - x) * size, max(word, 0), row, outline)


def joined_outlines(glyphs: Iterable[tuple[int, float, float]], size: float) -> Path:
    verbs, points = [np.empty(0, np.uint8)], [np.empty((0, 2))]
    for number, x, y in glyphs:
        outline = GLYPHS.outline(number)
        verbs.append(outline.verbs)
        points.append(outline.points + np.array((x, y)))
    return Path(np.concatenate(verbs), np.concatenate(points) * size)
