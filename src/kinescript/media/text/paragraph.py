"""Itemises a paragraph into runs of one font, script and direction, and breaks it into lines.

The whole paragraph is shaped once, and line breaking works on the prefix sums of its advances. Each line is then shaped
again on its own, with its runs in visual order.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import uharfbuzz as hb
import unicode_segmentation_rs as segmentation

from kinescript.media.text.breaks import line_break_units
from kinescript.media.text.direction import embedding_levels, visual_order
from kinescript.media.text.fonts import Family
from kinescript.media.text.shaping import LATIN, Line, ShaperSet
from kinescript.media.text.spans import Inline, Stretches

SOFT_HYPHEN = "\xad"
SLACK = 1e-6
"""A line may overrun by this many ems, so that text fits a box of its own measured width in spite of rounding."""

TAB_SIZE = 8
"""Tab stops are this many spaces apart, as in CSS."""

_SPACES = " \t\u2002\u2003\u2009\u200b\u3000"
# Controls other than the tab are invisible, and half of a surrogate pair is no character at all.
_CONTROLS = {*range(0x20), *range(0x7F, 0xA0)} - {ord("\t")}
_REPLACEMENTS = dict.fromkeys(_CONTROLS, "\u2060") | dict.fromkeys(range(0xD800, 0xE000), "\ufffd")
_TAB = "tab"
"""Each tab is a run of its own, with this in place of a script."""


class TextRun(NamedTuple):
    """Text in one font, size, script and embedding level. It ends where the next run starts."""

    start: int
    family: Family
    script: str
    level: int
    shapers: ShaperSet
    scale: float = 1.0
    inline: Inline | None = None


class Paragraph:
    """Text that has no hard line break."""

    def __init__(self, text: str, shapers: ShaperSet, stretches: Stretches = ()) -> None:
        self.text = text if text.isprintable() else text.translate(_REPLACEMENTS)
        self._shapers = shapers
        self._stretches = stretches
        self.breaks_a_word = False
        """Whether `wrap` has met a word that is wider than a line."""
        level, self._levels = embedding_levels(self.text)
        self.right_to_left = level % 2 == 1
        self._tabs = [match.start() for match in re.finditer("\t", text)] if "\t" in text else []
        self._stops: dict[int, list[float]] = {}
        """The tab stops that a line reaches, for each line start that `wrap` has tried."""
        self._runs = list(self._find_runs())
        self._starts = [run.start for run in self._runs] + [len(text)]

    def _find_runs(self) -> Iterator[TextRun]:
        fonts = self._shapers.fonts
        is_plain = self.text.isascii() and not self._tabs and not self._stretches
        if is_plain and all(fonts.choose(character) is fonts.primary for character in set(self.text)):
            yield TextRun(0, fonts.primary, LATIN, 0, self._shapers)
            return
        # Spaces, digits and punctuation have no script, and go with what precedes them.
        script = next(filter(None, map(_script, self.text)), LATIN)
        start, family, previous = 0, None, None
        shapers, scale, inline = self._shapers, 1.0, None
        for grapheme in segmentation.graphemes(self.text, True):
            if self._stretches:  # Stretches that differ only in colour share a run, and so keep their kerning.
                _, shapers, scale, inline = self._stretches[start]
            own = _script(grapheme[0])
            script = own or script
            family = fonts.primary if inline else shapers.fonts.choose(grapheme, None if own else family)
            kind = (family, script, self._levels[start], shapers, scale, inline)
            if grapheme == "\t":  # Columns run the paragraph's way, whatever is in them.
                kind, previous = (family, _TAB, int(self.right_to_left), shapers, scale, None), None
            if kind != previous or inline:
                yield TextRun(start, *kind)
            previous = kind
            start += len(grapheme)

    @cached_property
    def whole(self) -> Line:
        return self._shape(0, len(self.text))

    def line(self, start: int, end: int) -> Line:
        """Shape part of the text on its own, so that no kerning or ligature reaches across its ends."""
        if end - start == len(self.text):
            return self.whole
        return self._shape(start, end, hyphen=self._is_hyphenated(end))

    def _shape(self, start: int, end: int, hyphen: bool = False) -> Line:
        line = Line()
        indices = range(bisect_right(self._starts, start) - 1, bisect_left(self._starts, end))
        if hyphen and self.right_to_left:
            self._add_hyphen(line, end - 1)
        tab_widths = self._tab_widths(indices, start, end) if self._tabs else {}
        for position in visual_order([self._runs[index].level for index in indices]):
            index = indices[position]
            if index in tab_widths:
                x = self._next_x(line)
                line.clusters.append((self._starts[index], len(line.numbers), x))
                line.width = x + tab_widths[index] - self._shapers.tracking
            else:
                self._add_run(line, index, start, end)
        if hyphen and not self.right_to_left:
            self._add_hyphen(line, end - 1)
        return line

    def _add_run(self, line: Line, index: int, start: int, end: int) -> None:
        run = self._runs[index]
        piece = max(start, run.start), min(end, self._starts[index + 1])
        own = line if run.scale == 1 and not run.inline else Line()
        if run.inline:
            for number, x, y in run.inline.glyphs:
                own.numbers.append(number)
                own.xs.append(x)
                own.ys.append(y)
            own.clusters, own.width = [(run.start, 0, 0.0)], run.inline.width
        else:
            run.shapers.shaper(run.family).add(own, self.text, *piece, run.script, run.level % 2 == 1)
        if own is not line:
            line.extend(own, self._next_x(line), run.scale)

    def _next_x(self, line: Line) -> float:
        """Return the x at which the line's next cluster would start."""
        return line.width + self._shapers.tracking if line.clusters else 0.0

    def _tab_widths(self, indices: range, start: int, end: int) -> dict[int, float]:
        """Return each tab's width by run index. Runs are measured in logical order, from which stops count."""
        widths, stop, column = {}, 0.0, Line()
        for index in indices:
            if self._runs[index].script == _TAB:
                x = stop + self._next_x(column)
                stop, column = self._next_stop(x), Line()
                widths[index] = stop - x
            else:
                self._add_run(column, index, start, end)
        return widths

    def _next_stop(self, x: float) -> float:
        """Return the next tab stop. As in CSS, one that is less than half a space away is skipped."""
        space = self._space_width
        return ((x + space / 2) // (TAB_SIZE * space) + 1) * TAB_SIZE * space if space > 0 else x

    @cached_property
    def _space_width(self) -> float:
        line = Line()
        self._shapers.primary.add(line, " ", 0, 1, LATIN, False)
        return self._next_x(line)

    def _add_hyphen(self, line: Line, character: int) -> None:
        run, hyphen = self._runs[bisect_right(self._starts, character) - 1], Line()
        run.shapers.shaper(run.shapers.fonts.choose("-")).add(hyphen, "-", 0, 1, LATIN, False)
        hyphen.clusters = [(character, 0, 0.0)]
        line.extend(hyphen, self._next_x(line), run.scale)

    def _is_hyphenated(self, end: int) -> bool:
        return 0 < end < len(self.text) and self.text[end - 1] == SOFT_HYPHEN

    @cached_property
    def _offsets(self) -> list[float]:
        """The width of the text before each character, in reading order."""
        advances = [0.0] * len(self.text)
        end = (0, 0, self.whole.width + self._shapers.tracking)
        for (character, _, left), (_, _, right) in pairwise([*self.whole.clusters, end]):
            advances[character] += right - left
        return list(accumulate(advances, initial=0.0))

    def _hyphen_width(self, character: int) -> float:
        line = Line()
        self._add_hyphen(line, character)
        return line.width + self._shapers.tracking

    def width_of(self, start: int, end: int) -> float:
        """Return the width that `wrap` uses for a line. It differs from the shaped width by the kerning at the ends."""
        if start == end:
            return 0.0
        hyphen = self._hyphen_width(end - 1) if self._is_hyphenated(end) else 0.0
        stop, rest = self._last_stop(start, end) if self._tabs else (0.0, start)
        return stop + self._offsets[end] - self._offsets[rest] - self._shapers.tracking + hyphen

    def _last_stop(self, start: int, end: int) -> tuple[float, int]:
        """Return the stop that a line's last tab reaches, and the index of the character after that tab."""
        first, last = bisect_left(self._tabs, start), bisect_left(self._tabs, end)
        stops = self._stops.setdefault(start, [0.0])
        for index in range(first + len(stops) - 1, last):
            column = self._tabs[index - 1] + 1 if index > first else start
            stops.append(self._next_stop(stops[-1] + self._offsets[self._tabs[index]] - self._offsets[column]))
        return stops[last - first], self._tabs[last - 1] + 1 if last > first else start

    def wrap(self, width: float) -> Iterator[tuple[int, int]]:
        """Break lines greedily (UAX #14), and yield the start and end of each, without its trailing spaces."""
        width += SLACK
        start = end = position = 0
        for unit in line_break_units(self.text):
            unit_end = position + len(unit.rstrip(_SPACES))
            if unit_end > position:
                if end > start and self.width_of(start, unit_end) > width:
                    yield start, end
                    start = position
                if self.width_of(start, unit_end) > width:  # A word that is wider than a line breaks anywhere.
                    cut, self.breaks_a_word = position, True
                    for grapheme in segmentation.graphemes(self.text[position:unit_end], True):
                        if cut > start and self.width_of(start, cut + len(grapheme)) > width:
                            yield start, cut
                            start = cut
                        cut += len(grapheme)
                end = unit_end
            position += len(unit)
        yield start, end

    def with_ellipsis(self, start: int, end: int, width: float | None) -> tuple[str, Stretches, Line]:
        """Return a line's text, stretches and glyphs, cut short enough to end in an ellipsis."""
        graphemes = segmentation.graphemes(self.text[start:end], True)
        while True:
            text = "".join(graphemes).rstrip(_SPACES + SOFT_HYPHEN + ",;:.")
            stretches = list(self._stretches[start : start + len(text)])
            stretches += [last._replace(inline=None) for last in stretches[-1:] or self._stretches[:1]]
            line = Paragraph(text + "…", self._shapers, stretches).whole
            if width is None or line.width <= width + SLACK or not graphemes:
                return text + "…", stretches, line
            graphemes.pop()


@lru_cache(maxsize=8192)
def _script(character: str) -> str | None:
    """Return a character's ISO 15924 script code, or None if it is common to many scripts."""
    buffer = hb.Buffer()
    buffer.add_str(character)
    buffer.guess_segment_properties()
    script: str | None = buffer.script
    return script
