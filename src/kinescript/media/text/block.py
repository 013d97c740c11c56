"""Stacks and aligns lines of text, and gives them as glyphs to draw, as letters to animate, or as one outline."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kinescript.media.text.glyphs import GLYPHS
from kinescript.media.text.justify import justified
from kinescript.media.text.paragraph import Paragraph
from kinescript.media.text.shaping import Line, ShaperSet
from kinescript.media.text.spans import LINE_END, Stretches
from kinescript.paths.path import Path
from kinescript.scene.parts import Cluster, Part, text_parts
from kinescript.scene.resources import GlyphRun, pack_glyph

ANCHORS = {"left": 0.0, "center": 0.5, "right": 1.0, "justify": 0.0}
"""For each alignment, the position of a line's origin as a fraction of its width."""
INLINE_MARGIN = 0.08
"""A tall formula keeps this many ems clear of the lines above and below it."""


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
    stretch: int


class _Placed(NamedTuple):
    line: Line
    x: float
    y: float
    paragraph: str
    start: int
    end: int
    stretches: Stretches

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
        self,
        text: str,
        shapers: ShaperSet,
        align: str,
        line_height: float,
        wrap: float | None = None,
        stretches: Stretches = (),
        max_lines: int | None = None,
    ) -> None:
        self.width = self.height = self.top = 0.0
        """`top` is the distance from the block's top edge down to its first baseline."""
        self.breaks_a_word = False
        self.lines: list[_Placed] = []
        self._source = text, shapers, wrap
        self._line_height = line_height
        # As in CSS, half of the space between lines lies above the first.
        self._above = (line_height + shapers.metrics.ascent - shapers.metrics.descent) / 2
        edges = [0, *(edge for match in LINE_END.finditer(text) for edge in match.span()), len(text)]
        for first, last in zip(edges[::2], edges[1::2], strict=True):
            piece, own = text[first:last], stretches[first:last]
            paragraph = Paragraph(piece, shapers, own)
            cuts = [(0, len(piece))] if wrap is None else list(paragraph.wrap(wrap))
            self.breaks_a_word |= paragraph.breaks_a_word
            for count, (start, end) in enumerate(cuts, 1):
                if len(self.lines) + 1 == max_lines and (count < len(cuts) or text[last:].strip()):
                    paragraph = paragraph if piece else Paragraph("", shapers, stretches[first : first + 1])
                    piece, own, line = paragraph.with_ellipsis(start, end, wrap)
                    start, end, width = 0, len(piece), line.width
                else:
                    line = paragraph.line(start, end)
                    # Wrapping to the width that this gives must break the lines in the same places.
                    width = line.width if wrap is None else paragraph.width_of(start, end)
                    if align == "justify" and wrap is not None and count < len(cuts):
                        line, width = justified(line, piece, wrap), wrap
                is_flush_right = align == "justify" and paragraph.right_to_left and wrap is not None
                x = (wrap or 0.0) - line.width if is_flush_right else -line.width * ANCHORS[align]
                self.lines.append(_Placed(line, x, self._next_baseline(own[start:end]), piece, start, end, own))
                self.width = max(self.width, width)
                if len(self.lines) == max_lines:
                    return

    def _next_baseline(self, stretches: Stretches) -> float:
        """Add a line's height to the block's, and return its baseline. Larger spans and tall formulas get room."""
        above, below = self._above, self._line_height - self._above
        scale = max((each.scale for each in stretches), default=1.0)
        above, below = above * scale, below * scale
        for _, _, scale, inline in stretches:
            if inline:
                above = max(above, (inline.height + INLINE_MARGIN) * scale)
                below = max(below, (inline.depth + INLINE_MARGIN) * scale)
        self.top = self.top if self.lines else above
        self.height += above + below
        return self.height - below - self.top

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
                number, _, scale, inline = placed.stretches[begin] if placed.stretches else (0, None, 1.0, None)
                own = ((line.numbers[i], (line.xs[i] - x) / scale, line.ys[i] / scale) for i in glyphs)
                box = (left + x) * size, baseline * size, (right - x) * size
                outline = joined_outlines(own, size * scale)
                yield Letter(inline.tex if inline else text, *box, max(word, 0), row, outline, number)


def joined_outlines(glyphs: Iterable[tuple[int, float, float]], size: float) -> Path:
    verbs, points = [np.empty(0, np.uint8)], [np.empty((0, 2))]
    for number, x, y in glyphs:
        outline = GLYPHS.outline(number)
        verbs.append(outline.verbs)
        points.append(outline.points + np.array((x, y)))
    return Path(np.concatenate(verbs), np.concatenate(points) * size)
