"""Caches one script's laid-out text, within a budget of bytes.

    label = typesetter[style]["Hello"]

Both lookups are plain dict lookups, so text that has been seen before runs no Python code in this module.
"""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeAlias, TypeVar

from kinescript.base.diagnostics import Fault
from kinescript.media.text.block import ANCHORS, Block, Label
from kinescript.media.text.fallback import FontList
from kinescript.media.text.fonts import EM, UNITS, Family
from kinescript.media.text.pair_cache import PairCache
from kinescript.media.text.rich import RichLabel, shrink_factor
from kinescript.media.text.shaping import ShaperSet
from kinescript.media.text.spans import Source, joined
from kinescript.media.text.style import TextStyle
from kinescript.paths.path import Path

T = TypeVar("T")

BUDGET = 16 << 20
MAX_FONT_LISTS = 2_000
"""The number of different font lists is capped, because searching for a font is not charged in steps."""

MAX_TRACKING = 1000
"""Tracking is capped at this many ems. Only text that shrinks to nothing at a fixed tracking reaches it."""

# These are rough sizes in bytes.
_LABEL_CACHE, _ENTRY, _LETTER = 3000, 250, 700

Fonts: TypeAlias = str | tuple[str, ...]


class Typesetter(dict[TextStyle, "LabelCache"]):
    """Maps each style to its `LabelCache`. `load` reads a font file, and `warn` reports missing fonts.

    When the budget runs out, everything is evicted: an occasional new layout costs less than tracking each use.
    """

    def __init__(self, load: Callable[[str], Family], warn: Callable[[str], None], budget: int = BUDGET) -> None:
        self._load = load
        self._warn = warn
        self._budget = self._room = budget
        self._fonts: dict[tuple[Fonts, bool], FontList] = {}
        self._font_lists: set[int] = set()
        self._shapers: dict[Hashable, tuple[ShaperSet, PairCache]] = {}

    def __missing__(self, style: TextStyle) -> "LabelCache":
        fonts, weight, tracking, tabular, ligatures, align, line_height, italic = style
        names = (fonts,) if isinstance(fonts, str) else fonts
        self.spend(_LABEL_CACHE + 4 * sum(map(len, names)))
        if (fonts, italic) not in self._fonts:
            self._font_lists.add(hash(fonts))
            if len(self._font_lists) > MAX_FONT_LISTS:
                self._font_lists.remove(hash(fonts))
                raise Fault(f"a script may name {MAX_FONT_LISTS:,} different fonts", argument="font")
            self._fonts[fonts, italic] = FontList(names, self._load, self._warn, italic)
        tracking = round(min(max(tracking, -MAX_TRACKING), MAX_TRACKING) * UNITS) * EM
        key = ((fonts, italic), round(weight), tracking, tabular, ligatures)
        if key not in self._shapers:
            shapers = ShaperSet(self._fonts[fonts, italic], *key[1:])
            self._shapers[key] = shapers, PairCache(shapers, self.spend)
        labels = self[style] = LabelCache(self, *self._shapers[key], align, line_height)
        return labels

    def spend(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            self._room = self._budget - size
            for labels in self.values():
                labels.clear()
            self.clear()
            self._shapers.clear()
            self._fonts.clear()


class LabelCache(dict[Hashable, Any]):
    """Maps each string to its `Label` in one style. It also caches wrapped text, outlines and letter layouts."""

    __slots__ = ("_align", "_pairs", "_typesetter", "anchor", "line_height", "metrics", "shapers")

    def __init__(
        self, typesetter: Typesetter, shapers: ShaperSet, pairs: PairCache, align: str, line_height: float | None
    ) -> None:
        self._typesetter = typesetter
        self.shapers = shapers
        self._pairs = pairs
        self._align = align
        self.anchor = ANCHORS[align]
        self.metrics = shapers.metrics
        self.line_height = shapers.metrics.line_height if line_height is None else line_height

    def __missing__(self, text: str) -> Label:
        label = self._pairs.label(text, self.anchor) or self._block(text).label()
        return self._keep(text, label, 16 * len(text))

    def wrapped(self, text: str, width: float) -> Label:
        """Return the text wrapped to lines of at most `width` ems."""
        key = (text, width)
        return self.get(key) or self._keep(key, self._block(text, width).label(), 16 * len(text))

    def outline(self, text: str, size: float) -> Path:
        key = ("outline", text, size)
        if key not in self:
            path = self._block(text).outline(size)
            return self._keep(key, path, path.points.nbytes + 4 * len(text))
        return self[key]  # type: ignore[no-any-return]

    def plain(self, text: str) -> tuple[Source, ...]:
        """Return a string as the sources of a rich text."""
        return (Source(text, self.shapers, 1.0, None, False),)

    def rich(self, sources: tuple[Source, ...], width: float | None, max_lines: int | None) -> RichLabel:
        key = ("rich", sources, width, max_lines)
        if key in self:
            return self[key]  # type: ignore[no-any-return]
        label = RichLabel(self._rich_block(sources, width, max_lines), sources)
        return self._keep(key, label, _LETTER * len(label.parts.atoms) + _size_of(sources))

    def shrink_factor(self, sources: tuple[Source, ...], width: float, height: float, max_lines: int | None) -> float:
        key = ("shrunk", sources, width, height, max_lines)
        wrapped = partial(self._rich_block, sources)
        return self.get(key) or self._keep(key, shrink_factor(wrapped, width, height, max_lines), _size_of(sources))

    def layout(
        self, sources: tuple[Source, ...], colors: tuple[object, ...], size: float, width: float | None
    ) -> dict[str, Any]:
        """Return the record that `text::layout` gives, with a colour for each source. `width` is in ems."""
        key = ("layout", sources, colors, size, width)
        if key in self:
            return self[key]  # type: ignore[no-any-return]
        block = self._rich_block(sources, width)
        letters = [letter._asdict() for letter in block.letters(size)]
        for letter in letters:
            letter["color"] = colors[letter.pop("stretch")]
        scale = max((source.scale for source in sources), default=1.0)
        ascent, descent = self.metrics.ascent * size * scale, self.metrics.descent * size * scale
        record = {
            "width": block.width * size,
            "height": ascent + block.lines[-1].y * size + descent,
            "ascent": ascent,
            "descent": descent,
            "glyphs": letters,
        }
        return self._keep(
            key, record, _size_of(sources) + sum(_LETTER + each["path"].points.nbytes for each in letters)
        )

    def _block(self, text: str, width: float | None = None) -> Block:
        return Block(text, self.shapers, self._align, self.line_height, width)

    def _rich_block(self, sources: tuple[Source, ...], width: float | None, max_lines: int | None = None) -> Block:
        text, stretches = joined(sources)
        return Block(text, self.shapers, self._align, self.line_height, width, stretches, max_lines)

    def _keep(self, key: Hashable, value: T, size: int) -> T:
        self._typesetter.spend(_ENTRY + size)
        self[key] = value
        return value


def _size_of(sources: tuple[Source, ...]) -> int:
    return sum(_ENTRY + 4 * len(source.text) for source in sources)
