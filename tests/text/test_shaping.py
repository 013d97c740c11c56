"""Shaping, direction and wrapping."""

import random
from itertools import pairwise

import bidi
import numpy as np
import pytest
from fontTools.ttLib import TTFont
from pytest import approx

from kinescript.media.text import fonts
from kinescript.media.text.direction import embedding_levels, visual_order
from kinescript.paths.path import MOVE
from kinescript.scene.resources import GLYPH

PROSE = "We walked to the far end of the pier, in no hurry; a well-kept AVATAR waited, 12:30 sharp."


def glyphs(label):
    return np.frombuffer(label.glyphs, GLYPH)


def letters(setting, text, width=None):
    return setting.layout(setting.plain(text), (None,), 1.0, width)["glyphs"]


def lines(setting, text, width):
    found = {}
    for letter in letters(setting, text, width):
        found[letter["line"]] = found.get(letter["line"], "") + letter["text"]
    return list(found.values())


def from_the_left(setting, text):
    return "".join(letter["text"] for letter in sorted(letters(setting, text), key=lambda letter: letter["x"]))


def test_widths_and_outlines_are_the_fonts_own(press):
    font = TTFont(fonts.Path(fonts.__file__).with_name("data") / "Inter.ttf")
    em = font["head"].unitsPerEm
    assert press()["H"].width == approx(font["hmtx"]["H"][0] / em)
    x, y = press().outline("H", em).points.T
    box = font["glyf"]["H"]
    assert (x.min(), x.max(), -y.max(), -y.min()) == approx((box.xMin, box.xMax, 0, box.yMax))
    assert press().metrics.cap_height == approx(box.yMax / em)


@pytest.mark.parametrize("font", ["sans-serif", "monospace"])
def test_outlines_have_no_inner_edges(press, font):
    contours = {letter: (press(font, 800).outline(letter, 1.0).verbs == MOVE).sum() for letter in "tHeB#"}
    assert contours == {"t": 1, "H": 1, "e": 2, "B": 3, "#": 2}


def test_kerning(press):
    assert press()["AV"].width < press()["A"].width + press()["V"].width - 0.03


def test_weight_is_continuous_and_clamped(press):
    widths = [press(weight=weight)["Weight"].width for weight in range(100, 901, 20)]
    assert all(0 < after - before < 0.03 for before, after in pairwise(widths))
    assert press(weight=5000)["Weight"].glyphs == press(weight=900)["Weight"].glyphs


def test_tabular_figures(press):
    assert len({press(tabular=True)[digit * 3].width for digit in "0123456789"}) == 1
    assert press()["111"].width < press()["000"].width


def test_tracking_goes_between_letters_and_not_under_accents(press):
    assert press(tracking=0.25)["Hq\u0323H"].width == approx(press()["Hq\u0323H"].width + 0.5)


def test_tracking_takes_ligatures_apart(press, make_font):
    font = make_font(features="feature liga { sub a b by h; } liga;")
    assert [letter["text"] for letter in letters(press(font), "abc")] == ["ab", "c"]
    assert [letter["text"] for letter in letters(press(font, tracking=0.1), "abc")] == ["a", "b", "c"]


def test_composed_and_decomposed_accents_look_the_same(press):
    assert press()["Cafe\u0301"].glyphs == press()["Café"].glyphs


def test_each_line_is_aligned(press):
    first, second = glyphs(press(align="right", line_height=2.0)["W\r\ni"])
    assert (first["x"], first["y"]) == approx((-press()["W"].width, 0))
    assert (second["x"], second["y"]) == approx((-press()["i"].width, 2))


def test_controls_are_invisible(press):
    assert press()["\ufeffH\0H\x1b\u200d"].glyphs == press()["HH"].glyphs
    assert press()["\u200b"].width == 0
    assert press()["a\ud800"].glyphs == press()["a\ufffd"].glyphs


def test_letters_number_their_words_and_keep_all_the_text(press):
    found = letters(press(), " a\xadb  c\nd")
    assert [(letter["text"], letter["word"], letter["line"]) for letter in found] == [
        *[(" ", 0, 0), ("a\xad", 0, 0), ("b", 0, 0), (" ", 0, 0), (" ", 0, 0), ("c", 1, 0), ("d", 2, 1)]
    ]


def test_letters_add_up_to_the_outline(press):
    setting = press(align="center", tracking=0.1)
    placed = [
        letter["path"].points + np.array([letter["x"], letter["y"]]) for letter in letters(setting, "AV q\u0323\nTo")
    ]
    assert np.concatenate(placed) == approx(setting.outline("AV q\u0323\nTo", 1.0).points)


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ("one two three", 7, ["one two", "three"]),
        ("one   two", 4, ["one", "two"]),
        ("  in dent", 6, ["  in", "dent"]),
        ("well-kept", 6, ["well-", "kept"]),
        ("a 10\xa0km", 5, ["a", "10\xa0km"]),
        ("say (yes) !", 8, ["say", "(yes) !"]),
        ("a abcdefgh b", 3, ["a", "abc", "def", "gh", "b"]),
        ("ab", 0, ["a", "b"]),
        ("hy\xadphen\xadate", 7, ["hy\xadphen\xad", "ate"]),
        ("hy\xadphen\xadate", 6, ["hy\xad", "phen\xad", "ate"]),
    ],
)
def test_line_breaks(press, text, columns, expected):
    setting = press("monospace")
    assert lines(setting, text, columns * setting["x"].width) == expected


def test_a_soft_hyphen_shows_only_at_a_break(press):
    setting = press("monospace")
    hyphen = glyphs(setting["-"])["glyph"][0]
    assert hyphen in glyphs(setting.wrapped("co\xadop", 2.0))["glyph"]
    assert hyphen not in glyphs(setting.wrapped("co\xadop", 9.0))["glyph"]


def test_blank_lines_count(press):
    assert press().wrapped("a\n\nb\n", 9.0).lines == 4


@pytest.mark.parametrize("tracking", [0.0, 0.2])
def test_a_block_fits_its_width_and_wraps_the_same_in_a_box_of_its_own(press, tracking):
    setting = press(tracking=tracking)
    for width in np.arange(2, 50, 0.37):
        block = setting.wrapped(PROSE, width)
        assert block.width <= width + 1e-6
        assert max(letter["x"] + letter["width"] for letter in letters(setting, PROSE, width)) < width + 0.1
        assert setting.wrapped(PROSE, block.width * 17.3 / 17.3).glyphs == block.glyphs


def test_the_order_of_runs_agrees_with_the_bidirectional_algorithm():
    chance = random.Random(3)
    for _ in range(500):
        text = "".join(chance.choices("abאבع12٣ ,-\u2067\u2069", k=chance.randrange(1, 12))) + "a"
        _, levels = embedding_levels(text)
        assert "".join(text[index] for index in visual_order(levels)) == bidi.get_display(text)


def test_text_cannot_pass_for_the_report_of_levels():
    assert embedding_levels("levels: Level(7 א") == (0, [0] * 16 + [1])


def test_mixed_directions(press, needs):
    needs("fonts-noto-core")
    assert from_the_left(press(), "ab אבג 12 דה cd") == "ab הד 12 גבא cd"
    assert from_the_left(press(), "אב (cd) ג!") == "!ג )cd( בא"
    assert lines(press(), "אב גד הו", 2.6) == ["אב גד", "הו"]
    assert not press.host.warnings


def test_brackets_are_mirrored_in_right_to_left_text(press, needs):
    needs("fonts-noto-core")
    assert glyphs(press()["א(ב"])["glyph"][1] == glyphs(press()[")"])["glyph"][0]


def test_arabic_joins_even_when_tracked(press, needs):
    needs("fonts-noto-core")
    assert len(set(glyphs(press()["ععع"])["glyph"])) == 3
    assert press(tracking=0.5)["ععع"].glyphs == press()["ععع"].glyphs


def test_a_devanagari_vowel_moves_before_its_consonant(press, needs):
    needs("fonts-noto-core")
    assert glyphs(press()["कि"])["glyph"][1] == glyphs(press()["क"])["glyph"][0]
    assert [letter["text"] for letter in letters(press(), "किक")] == ["कि", "क"]
