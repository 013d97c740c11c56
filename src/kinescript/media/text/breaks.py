"""Where a line may break (UAX #14)."""

import re

from kinescript.base.replay import replayable

_AFTER_GAP = re.compile("(?<=[ \t\u200b\xad])(?=[^ \t])|(?<=[^\\W\\d][-–—/])(?=\\w)")
_BEFORE_IDEOGRAPH = re.compile("(?<=[^ (「『（])(?=[「『（\u3041-\u30fa\u3400-\u9fff\uac00-\ud7a3])")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{2}")
"""Thai, Lao, Burmese and Khmer have no spaces between words, which only ICU's dictionaries can find."""


def _rough_units(text: str) -> list[str]:
    """Break only after spaces and hyphens, and before ideographs."""
    return [unit for word in _AFTER_GAP.split(text) for unit in _BEFORE_IDEOGRAPH.split(word) if unit]


@replayable("a line break", otherwise=_rough_units)
def line_break_units(text: str) -> list[str]:
    """Split text at each place where a line may break."""
    if _UNSPACED.search(text):
        from icu4py.breakers import LineBreaker

        return list(LineBreaker(text, "th"))
    import unicode_segmentation_rs

    return list(unicode_segmentation_rs.line_break_units(text))
