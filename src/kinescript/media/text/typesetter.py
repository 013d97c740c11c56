"""One script's text, set once and kept under a byte budget.

    label = typesetter[font, weight, tracking, tabular, ligatures, align, line_height]["Hello"]

Both look-ups are a dict's own, so text that has been seen before runs no Python code here.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeAlias, TypeVar

from kinescript.base.diagnostics import Fault
from kinescript.media.text.block import ANCHORS, Block, Label
from kinescript.media.text.counters import Counters
from kinescript.media.text.fallback import FontList
from kinescript.media.text.fonts import EM, UNITS, Family
from kinescript.media.text.style import Style
from kinescript.scene.resources import Path

T = TypeVar("T")

BUDGET = 16 << 20
MOST_FONT_LISTS = 2_000
"""Looking for a font costs no steps."""

MAX_TRACKING = 1000
"""In ems. It is reached only by text that shrinks to nothing while its tracking in pixels stays."""

# Roughly the bytes that each thing takes.
_SETTING, _ENTRY, _LETTER = 3000, 250, 700

Fonts: TypeAlias = str | tuple[str, ...]
Key: TypeAlias = tuple[Fonts, float, float, bool, bool | None, str, float | None]
"""Fonts, weight, tracking in ems, tabular figures, ligatures, alignment, and line height in ems or the font's own."""


class Typesetter(dict[Key, "Setting"]):
    """`load` reads a font file, and `warn` hears of what is missing.

    Over budget, it forgets everything: setting a frame's text again now and then costs less than tracking each use.
    """

    def __init__(self, load: Callable[[str], Family], warn: Callable[[str], None], budget: int = BUDGET) -> None:
        self._load = load
        self._warn = warn
        self._budget = self._room = budget
        self._fonts: dict[Fonts, FontList] = {}
        self._font_lists: set[int] = set()
        self._styles: dict[tuple[Fonts, int, float, bool, bool | None], tuple[Style, Counters]] = {}

    def __missing__(self, key: Key) -> "Setting":
        fonts, weight, tracking, tabular, ligatures, align, line_height = key
        names = (fonts,) if isinstance(fonts, str) else fonts
        self.spend(_SETTING + 4 * sum(map(len, names)))
        if fonts not in self._fonts:
            self._font_lists.add(hash(fonts))
            if len(self._font_lists) > MOST_FONT_LISTS:
                self._font_lists.remove(hash(fonts))
                raise Fault(f"a script may name {MOST_FONT_LISTS:,} different fonts", argument="font")
            self._fonts[fonts] = FontList(names, self._load, self._warn)
        tracking = round(min(max(tracking, -MAX_TRACKING), MAX_TRACKING) * UNITS) * EM
        look = (fonts, round(weight), tracking, tabular, ligatures)
        if look not in self._styles:
            style = Style(self._fonts[fonts], *look[1:])
            self._styles[look] = style, Counters(style.primary, self.spend)
        setting = self[key] = Setting(self, *self._styles[look], align, line_height)
        return setting

    def spend(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            self._room = self._budget - size
            for setting in self.values():
                setting.clear()
            self.clear()
            self._styles.clear()
            self._fonts.clear()


class Setting(dict[Hashable, Any]):
    """Text in one style and alignment. Indexed by a string, it gives that string's `Label`."""

    __slots__ = ("_align", "_counters", "_style", "_typesetter", "anchor", "line_height", "metrics")

    def __init__(
        self, typesetter: Typesetter, style: Style, counters: Counters, align: str, line_height: float | None
    ) -> None:
        self._typesetter = typesetter
        self._style = style
        self._counters = counters
        self._align = align
        self.anchor = ANCHORS[align]
        self.metrics = style.metrics
        self.line_height = style.metrics.line_height if line_height is None else line_height

    def __missing__(self, text: str) -> Label:
        label = self._counters.label(text, self.anchor) or self._block(text).label()
        return self._keep(text, label, 16 * len(text))

    def wrapped(self, text: str, width: float) -> Label:
        """In lines of at most `width` ems."""
        key = (text, width)
        return self.get(key) or self._keep(key, self._block(text, width).label(), 16 * len(text))

    def outline(self, text: str, size: float) -> Path:
        key = ("outline", text, size)
        if key not in self:
            path = self._block(text).outline(size)
            return self._keep(key, path, path.points.nbytes + 4 * len(text))
        return self[key]  # type: ignore[no-any-return]

    def layout(self, text: str, size: float, width: float | None) -> dict[str, Any]:
        """The record that `text::layout` gives. `width` is in ems."""
        key = ("layout", text, size, width)
        if key in self:
            return self[key]  # type: ignore[no-any-return]
        block = self._block(text, width)
        letters = list(block.letters(size))
        ascent, descent = self.metrics.ascent * size, self.metrics.descent * size
        record = {
            "width": block.width * size,
            "height": ascent + (len(block.lines) - 1) * self.line_height * size + descent,
            "ascent": ascent,
            "descent": descent,
            "glyphs": [letter._asdict() for letter in letters],
        }
        return self._keep(key, record, 4 * len(text) + sum(_LETTER + letter.path.points.nbytes for letter in letters))

    def _block(self, text: str, width: float | None = None) -> Block:
        return Block(text, self._style, self._align, self.line_height, width)

    def _keep(self, key: Hashable, value: T, size: int) -> T:
        self._typesetter.spend(_ENTRY + size)
        self[key] = value
        return value
