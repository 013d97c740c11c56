"""Replayed pairs must give exactly what HarfBuzz gives, whatever the font's rules."""

import random

import pytest

from kinescript.text.block import Block
from kinescript.text.fallback import FontList
from kinescript.text.fonts import read_font_file
from kinescript.text.pairs import Pairs
from kinescript.text.rules import ALPHABET
from kinescript.text.style import Style

# Few characters at a time, so that pairs recur and long rules get the chance to match.
PIECES = ["0123456789:-x. ", "AVfil1(-) ", "<=>-!|/*", "wW.:#_{}[]@a4", "Toyé’“”…−%€9"]


def replayed_share(font, folder, alphabets, weight=400, tracking=0.0, tabular=False, count=1500):
    fonts = FontList([font], lambda name: read_font_file(folder / name), pytest.fail)
    style = Style(fonts, weight, tracking, tabular, True)
    pairs, chance, replayed = Pairs(style.primary), random.Random(1), 0
    for characters in alphabets:
        alphabet = list(filter(style.primary.typeface.has, characters))
        for _ in range(count):
            text = "".join(chance.choices(alphabet, k=chance.randrange(8)))
            align, anchor = chance.choice([("left", 0.0), ("center", 0.5), ("right", 1.0)])
            label = pairs.replay(text, anchor)
            replayed += label is not None
            label = label or pairs.shape(text, anchor)
            expected = Block(text, style, align, 1.0).label()
            assert (label.glyphs, label.width) == (expected.glyphs, expected.width), text
    return replayed / count / len(alphabets)


@pytest.mark.parametrize("font", ["sans-serif", "monospace"])
@pytest.mark.parametrize("look", [{}, {"weight": 733, "tabular": True}, {"tracking": 0.125}])
def test_built_in_fonts(font, look, tmp_path):
    chance = random.Random(2)
    samples = [chance.sample(ALPHABET, 6) for _ in range(4)]
    assert replayed_share(font, tmp_path, PIECES + samples, **look) > 0.5


@pytest.mark.parametrize(("font", "package"), [("DejaVu Sans", "fonts-dejavu-core"), ("Noto Serif", "fonts-noto-core")])
def test_installed_fonts(font, package, needs, tmp_path):
    needs(package)
    assert replayed_share(font, tmp_path, PIECES) > 0.5


@pytest.mark.parametrize("pattern", ["{}:{:02}", "-{}.{}", "FPS: {} ({})", "{}x{}"])
def test_changing_numbers_are_replayed_although_rules_act_on_them(pattern):
    pairs = Pairs(Style(FontList(["sans-serif"], None, pytest.fail), 400, 0.0, False, True).primary)
    for number in range(2, 6000, 2):
        pairs.shape(pattern.format(number // 59, number % 59), 0.0)
    assert pairs.replay(pattern.format(87, 13), 0.0).glyphs == pairs.shape(pattern.format(87, 13), 0.0).glyphs


SWAP = "lookup swap { sub [a b c d] by [a.alt b.alt c.alt d.alt]; } swap;"
MANY = " ".join(f"sub {x} {y} d' lookup swap {z};" for x, y, z in ("abc", "bca", "cab", "acb", "bac"))
CLASSES = "@p = [a e]; @q = [b f]; @r = [c g]; " + " ".join(
    f"sub {x} {y} d' lookup swap {z};" for x, y, z in (("@p", "@q", "@r"), ("@q", "@r", "@p"), ("@r", "@p", "@q")) * 6
)
RULES = {
    "ligature": "feature liga { sub a b c by h; } liga;",
    "one to many": "feature ccmp { sub a by g h; } ccmp;",
    "looks ahead": "feature calt { sub a' b c d by a.alt; } calt;",
    "looks behind": "feature calt { sub a b c d' by d.alt; } calt;",
    "by glyph": f"{SWAP} feature calt {{ {MANY} }} calt;",
    "by class": f"{SWAP} feature calt {{ {CLASSES} }} calt;",
    "no context": f"{SWAP} feature calt {{ sub a' b' c' lookup swap; }} calt;",
    "an exception": "feature calt { ignore sub d c a' b; sub a' b by a.alt; } calt;",
    "one after another": "feature ccmp { sub a b' by b.alt; } ccmp; feature calt { sub b.alt c' by c.alt; } calt;"
    "feature kern { pos c.alt d -90; pos d a 15; } kern;",
    "backwards": "feature rclt { rsub a' b c by a.alt; } rclt;",
    "after a swap": "feature ccmp { sub a by a.alt; } ccmp; feature liga { sub b a.alt c by h; } liga;",
    "extension": "lookup far useExtension { sub a b c by h; } far; feature liga { lookup far; } liga;",
    "kerning": "feature kern { pos a b -40; pos b a <30 0 20 0>; } kern;",
    "kerning of both": "feature kern { pos a <0 0 -40 0> b <0 0 25 0>; pos b c -70; } kern;",
    "kerning in context": "feature kern { pos a b' 55 c d; } kern;",
    "kerning past a mark": "table GDEF { GlyphClassDef [a b d], , [c], ; } GDEF;"
    "feature kern { lookupflag IgnoreMarks; pos a b -40; } kern;",
    "kerning past a ligature": "table GDEF { GlyphClassDef [a b d], [c], , ; } GDEF;"
    "feature kern { lookupflag IgnoreLigatures; pos a b -40; } kern;",
}


@pytest.mark.parametrize("rule", RULES)
def test_each_kind_of_rule(rule, make_font, tmp_path):
    assert replayed_share(make_font(features=RULES[rule]), tmp_path, ["abcd"], count=3000) > 0.25
