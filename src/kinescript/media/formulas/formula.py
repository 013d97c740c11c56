"""Typesets formulas, and caches them by their content for the whole process, so that they survive live edits."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import accumulate, groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from kinescript.base.diagnostics import Fault
from kinescript.base.memo import Memo
from kinescript.base.replay import replayable
from kinescript.media.formulas import mistakes, structure
from kinescript.media.formulas.pieces import pieces
from kinescript.media.formulas.setting import Mark, OwnText, Setting
from kinescript.media.text.block import Label, joined_outlines
from kinescript.media.text.glyphs import GLYPHS
from kinescript.paths.path import Path
from kinescript.scene.parts import Part
from kinescript.scene.resources import GLYPH, GlyphRun, pack_glyph

_DEFINITION = re.compile(r"\\(def|let|(re)?newcommand|Declare)")
_BYTES_PER_MARK = 1000
MAX_COLORINGS = 16
"""A formula keeps its runs for this many sets of coloured parts."""

Shape = Callable[[OwnText], Label]
"""A function that shapes text in our fonts."""


class ColorRun(NamedTuple):
    """Consecutive glyphs of one colour: that of a `part` that the script names, or else the LaTeX's own `color`."""

    glyphs: GlyphRun
    part: str | None
    color: str | None


class Formula:
    """A typeset formula. Lengths are in ems, from the left end of the baseline, with y down."""

    def __init__(self, tex: str, setting: Setting, labels: dict[OwnText, Label]) -> None:
        self.tex = tex
        self.setting = setting
        self.labels = labels
        self.width, self.height, self.depth = setting[:3]
        self._glyphs_by_mark = [self._glyphs_of(mark) for mark in setting.marks]
        self.glyphs = [glyph for glyphs in self._glyphs_by_mark for glyph in glyphs]
        """The number, x and y of each glyph."""
        self.firsts = list(accumulate(map(len, self._glyphs_by_mark), initial=0))
        """The index in `glyphs` at which each mark starts, and then their number."""
        self._runs: dict[tuple[str, ...], list[ColorRun]] = {}

    def _glyphs_of(self, mark: Mark) -> list[tuple[int, float, float]]:
        if isinstance(mark.content, Path):
            return [(GLYPHS.adopt(mark.content), mark.x, mark.y)]
        glyphs = np.frombuffer(self.labels[mark.content].glyphs, GLYPH).tolist()
        scale = round(mark.scale, 3)
        return [(_scaled(number, scale), mark.x + x * scale, mark.y + y * scale) for number, x, y in glyphs]

    @cached_property
    def parts(self) -> Part:
        """The tree of its pieces, whose atoms are `glyphs`."""
        tree = pieces(self.setting.root, self.firsts)
        return _Root("", tree.atoms, (tree,), formula=self)

    @cached_property
    def _tokens(self) -> list[structure.Token]:
        return list(structure.spell(self.setting.root))

    def find(self, part: str) -> list[structure.Range]:
        """Return the marks of each occurrence of a part: a name from `\\class`, a subexpression, or an upright word."""
        nodes = list(structure.walk(self.setting.root))
        if classes := [(node.start, node.end) for node in nodes if part in node.classes]:
            return classes
        words = [(node.start, node.end) for node in nodes if node.text == part and not node.is_italic]
        pattern = _spelling(part, self.tex if _DEFINITION.search(self.tex) else "")
        return sorted({*words, *structure.occurrences(pattern, self._tokens)})

    def runs(self, parts: tuple[str, ...]) -> list[ColorRun]:
        """Split the glyphs wherever their colour changes. Where parts overlap, the smaller one wins."""
        if parts not in self._runs:
            if len(self._runs) >= MAX_COLORINGS:
                self._runs.clear()
            self._runs[parts] = [
                ColorRun(GlyphRun(b"".join(pack_glyph(*glyph) for _, own in run for glyph in own), GLYPHS), *color)
                for color, run in groupby(zip(self._colors(parts), self._glyphs_by_mark, strict=True), itemgetter(0))
            ]
        return self._runs[parts]

    def _colors(self, parts: tuple[str, ...]) -> list[tuple[str | None, str | None]]:
        marks = self.setting.marks
        colors: list[tuple[str | None, str | None]] = [(None, mark.color) for mark in marks]
        found = [(range(*where), part) for part in parts if part for where in self.find(part)]
        for indices, part in sorted(found, key=lambda each: -len(each[0])):
            for index in indices:
                if not marks[index].is_background:
                    colors[index] = part, None
        return colors

    def outline(self, size: float) -> Path:
        marks = zip(self.setting.marks, self._glyphs_by_mark, strict=True)
        return joined_outlines((glyph for mark, glyphs in marks if not mark.is_background for glyph in glyphs), size)


@dataclass(frozen=True, eq=False, slots=True)
class _Root(Part):
    formula: Formula = field(kw_only=True)

    def find(self, query: str | int) -> Sequence[int] | None:
        if isinstance(query, int):
            return Part.find(self, query)
        try:
            found = self.formula.find(query)
        except Fault:  # The query may be meant for a text that is drawn beside the formula.
            return None
        return range(*(self.formula.firsts[mark] for mark in found[0])) if found else None


_formulas: Memo[Formula] = Memo(budget=32 << 20)


def typeset_formula(tex: str, inline: bool, own_font: bool, shape: Shape) -> Formula:
    """Return a formula. `shape` sets the text that MathJax's font lacks or, with `own_font`, all of it."""
    key = tex, inline, own_font
    formula = _formulas.get(key)
    if formula is not None and all(shape(text).glyphs == label.glyphs for text, label in formula.labels.items()):
        return formula
    mistakes.check(tex)
    setting = _set(*key, "", ())
    labels = {mark.content: shape(mark.content) for mark in setting.marks if isinstance(mark.content, OwnText)}
    if labels:  # The first setting has shown which texts are ours, and their widths decide the second.
        setting = _set(*key, "", tuple((text, label.width) for text, label in labels.items()))
    return _formulas.put(key, Formula(tex, setting, labels), _BYTES_PER_MARK * (len(setting.marks) + 2) + 4 * len(tex))


@lru_cache(maxsize=64)
@replayable("a formula")
def _set(tex: str, inline: bool, own_font: bool, context: str, widths: tuple[tuple[OwnText, float], ...]) -> Setting:
    from kinescript.media.formulas import mathjax, reader

    return reader.read(mathjax.to_svg(tex, inline, own_font, context, dict(widths)))


@lru_cache(maxsize=1024)
def _spelling(part: str, context: str) -> list[structure.Token]:
    try:
        mistakes.check(part)
        setting = _set(part, False, False, context, ())
    except Fault as fault:
        if re.fullmatch(r"[\w -]+", part):  # It may be the name of a class in another formula.
            return []
        raise Fault(f'cannot look for "{part[:80]}": {fault.message}', fault.hint) from None
    return list(structure.spell(setting.root)) if setting.marks else []


def _scaled(glyph: int, scale: float) -> int:
    """Return the number of a glyph at another size, since all glyphs of a run have the same."""
    if scale == 1:
        return glyph
    art = GLYPHS.artwork(glyph)
    if isinstance(art, Path):
        return GLYPHS.adopt(Path(art.verbs, art.points * scale))
    return GLYPHS.adopt(
        replace(art, x=art.x * scale, y=art.y * scale, width=art.width * scale, height=art.height * scale)
    )
