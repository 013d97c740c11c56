"""A label that is put together from pairs must be exactly what HarfBuzz gives for the whole."""

import random

import pytest

from kinescript.media.text.block import ANCHORS, Block
from kinescript.media.text.fallback import FontList
from kinescript.media.text.fonts import read_font_file
from kinescript.media.text.pair_cache import PairCache
from kinescript.media.text.shaping import ShaperSet

ALPHABETS = ["0123456789:-x., ", "AVfil17(-) ", "<=>-!|/*12", "Toyé’“”…−%€97"]


def compare(font, folder, alphabets, weight=400, tracking=0.0, tabular=False, ligatures=None):
    """Gives the pairs that were cached."""
    fonts = FontList([font], lambda name: read_font_file(folder / name), pytest.fail)
    shapers = ShaperSet(fonts, weight, tracking, tabular, ligatures)
    pairs, chance = PairCache(shapers, lambda size: None), random.Random(1)
    for characters in alphabets:
        alphabet = list(filter(shapers.primary.typeface.has, characters))
        for _ in range(400):
            text = "".join(chance.choices(alphabet, k=chance.randrange(8)))
            align = chance.choice(list(ANCHORS))
            label, expected = pairs.label(text, ANCHORS[align]), Block(text, shapers, align, 1.0).label()
            assert (label.glyphs, label.width) == (expected.glyphs, expected.width), text
    return pairs


@pytest.mark.parametrize("font", ["sans-serif", "monospace"])
@pytest.mark.parametrize("look", [{}, {"weight": 733, "tabular": True}, {"tracking": 0.125}, {"ligatures": True}])
def test_built_in_fonts(font, look, tmp_path):
    assert any(compare(font, tmp_path, ALPHABETS, **look).values()) != ("ligatures" in look)


@pytest.mark.parametrize(("font", "package"), [("DejaVu Sans", "fonts-dejavu-core"), ("Noto Serif", "fonts-noto-core")])
def test_installed_fonts(font, package, needs, tmp_path):
    needs(package)
    assert any(compare(font, tmp_path, ALPHABETS).values())


RULES = {
    "ligature": "feature liga { sub a b by h; } liga;",
    "one to many": "feature ccmp { sub a by g h; } ccmp;",
    "looks ahead": "feature calt { sub a' b c d by a.alt; } calt;",
    "looks behind": "feature calt { sub a b c d' by d.alt; } calt;",
    "kerning": "feature kern { pos a b -40; pos b a <30 0 20 0>; } kern;",
    "kerning of both": "feature kern { pos a <0 0 -40 0> b <0 0 25 0>; pos b c -70; } kern;",
}


@pytest.mark.parametrize("rule", RULES)
def test_rules_that_act_on_digits(rule, make_font, tmp_path):
    def as_digits(builder):
        builder.setupCharacterMap({ord(digit): letter for digit, letter in zip("5678", "abcd", strict=True)})

    compare(make_font(features=RULES[rule], finish=as_digits), tmp_path, ["5678"])
