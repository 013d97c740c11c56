"""Turns a block of several stretches into what is drawn: runs of glyphs, the boxes behind them, and a tree of parts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from kinescript.media.text.block import Block
from kinescript.media.text.glyphs import GLYPHS
from kinescript.media.text.paragraph import SLACK
from kinescript.media.text.spans import Source
from kinescript.scene.parts import Cluster, Part, text_parts
from kinescript.scene.resources import GlyphRun, pack_glyph

HIGHLIGHT_TOP, HIGHLIGHT_BOTTOM, HIGHLIGHT_MARGIN, HIGHLIGHT_RADIUS = 0.94, 0.26, 0.1, 0.12
UNDERLINE_TOP, UNDERLINE_THICKNESS = 0.11, 0.065
"""These are in ems. They are the same for all fonts, so that a decoration stays level where the font changes."""
SHRINK_STEPS = 9
"""Shrunk text is within 2 to the minus this of the largest size that fits."""


class Box(NamedTuple):
    line: int
    stretch: int
    is_highlight: bool
    geometry: tuple[float, float, float, float, float]
    """The x, y, width, height and corner radius, in ems."""


@dataclass(frozen=True, eq=False, slots=True)
class _Root(Part):
    inlines: tuple[tuple[Part, int], ...] = field(kw_only=True)
    """The tree of each formula, and its first atom."""

    def find(self, query: str | int) -> Sequence[int] | None:
        for tree, first in self.inlines if isinstance(query, str) else ():
            if atoms := tree.find(query):
                return [first + atom for atom in atoms]
        return Part.find(self, query)


class RichLabel:
    """Laid-out rich text. Its atoms are its boxes, and then the glyphs of its runs."""

    def __init__(self, block: Block, sources: Sequence[Source]) -> None:
        self.block = block
        self.boxes = [*_boxes(block, lambda number: sources[number].highlight, is_highlight=True)]
        self.boxes += _boxes(block, lambda number: number if sources[number].underline else None, False)
        packed: dict[int, list[bytes]] = {}
        lines: list[list[Cluster | Part]] = []
        atom, inlines = len(self.boxes), []
        firsts: dict[tuple[int, int], int] = {}  # The first atom of each stretch in each line.
        for row, placed in enumerate(block.lines):
            line = placed.line
            lines.append([])
            for characters, glyphs, _, _ in placed.clusters():
                number, _, scale, inline = placed.stretches[characters.start]
                packed.setdefault(number, []).extend(
                    pack_glyph(line.numbers[i], (placed.x + line.xs[i]) / scale, (placed.y + line.ys[i]) / scale)
                    for i in glyphs
                )
                if glyphs:
                    firsts.setdefault((row, number), atom)
                if inline:
                    inlines.append((inline.parts, atom))
                own, atom = range(atom, atom + len(glyphs)), atom + len(glyphs)
                lines[-1].append(_shifted(*inlines[-1]) if inline else (placed.paragraph[characters], own))
        self.runs = {number: GlyphRun(b"".join(glyphs), GLYPHS) for number, glyphs in packed.items()}
        """The glyphs of each stretch that shows, in its own ems."""
        text = text_parts(lines)
        boxes = (
            Part(f"box {box.is_highlight}", (index,), leader=firsts.get((box.line, box.stretch)))
            for index, box in enumerate(self.boxes)
        )
        self.parts = _Root("", range(atom), (*text.children, *boxes), inlines=tuple(inlines))


def _shifted(part: Part, by: int) -> Part:
    children = tuple(_shifted(child, by) for child in part.children)
    plain = Part(part.key, [atom + by for atom in part.atoms], children, labels=part.labels, split=part.split)
    return plain if part.unit in ("line", "word") else replace(plain, unit=part.unit)


def _boxes(block: Block, group_of: Callable[[int], int | None], is_highlight: bool) -> Iterator[Box]:
    """Yield a box for each group of neighbouring clusters in a line. Mixed directions may give one span several."""
    for row, placed in enumerate(block.lines):
        clusters = [(left, right, placed.stretches[text.start]) for text, _, left, right in placed.clusters()]
        clusters.sort(key=lambda cluster: cluster[0])
        for group, members in groupby(clusters, lambda cluster: group_of(cluster[2].number)):
            if group is None:
                continue
            lefts, rights, stretches = zip(*members, strict=True)
            x, width, scale = placed.x + lefts[0], rights[-1] - lefts[0], max(each.scale for each in stretches)
            if is_highlight:
                inlines = [(each.inline, each.scale) for each in stretches if each.inline]
                top = max([HIGHLIGHT_TOP * scale, *(own.height * size for own, size in inlines)])
                bottom = max([HIGHLIGHT_BOTTOM * scale, *(own.depth * size for own, size in inlines)])
                margin = HIGHLIGHT_MARGIN * scale
                geometry = x - margin, placed.y - top, width + 2 * margin, top + bottom, HIGHLIGHT_RADIUS * scale
            else:
                geometry = x, placed.y + UNDERLINE_TOP * scale, width, UNDERLINE_THICKNESS * scale, 0.0
            yield Box(row, stretches[0].number, is_highlight, geometry)


def shrink_factor(wrapped: Callable[[float], Block], width: float, height: float, max_lines: int | None) -> float:
    """Return the largest factor up to 1 at which text fits a box, in ems, without breaking a word."""

    def fits(factor: float) -> bool:
        block = wrapped(width / factor)
        is_whole = not block.breaks_a_word and len(block.lines) <= (max_lines or len(block.lines))
        return is_whole and max(block.width * factor - width, block.height * factor - height) <= SLACK

    if fits(1.0):
        return 1.0
    low, high = 0.0, 1.0
    for _ in range(SHRINK_STEPS):
        middle = (low + high) / 2
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low or high
