"""How text is set, apart from its size."""

from kinescript.media.text.fallback import FontList
from kinescript.media.text.fonts import Family
from kinescript.media.text.shaping import Shaper


class Style:
    def __init__(self, fonts: FontList, weight: int, tracking: float, tabular: bool, ligatures: bool | None) -> None:
        self.fonts = fonts
        self.tracking = tracking
        """In ems."""
        self._settings = (weight, tracking, tabular, ligatures)
        self.primary = Shaper(fonts.primary, *self._settings)
        self._shapers = {fonts.primary: self.primary}
        self.metrics = self.primary.typeface.metrics

    def shaper(self, family: Family) -> Shaper:
        if family not in self._shapers:
            self._shapers[family] = Shaper(family, *self._settings)
        return self._shapers[family]
