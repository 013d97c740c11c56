"""Spans, italics, fitting, justification, web fonts and the words of Thai."""

from pathlib import Path

import numpy as np
import pytest
from fontTools import subset
from fontTools.ttLib import TTFont

import kinescript as ks
from kinescript.media.text import fonts
from kinescript.scene.commands import RECT

WORDS = "one two three four five six seven eight nine ten"


def play(source, folder=None, **options):
    return ks.compile(source, folder).play(size=(400, 200), **{"strict": True, **options})


def picture(source, folder=None):
    return play(source, folder).step().pixels


def letters(arguments, *fields):
    shows = " ".join(f"show(g.{field})" for field in fields)
    shown = play(f"for g in text::layout({arguments}).glyphs {{ {shows} }}", pixels=False).step().shown
    return list(zip(*[iter(shown)] * len(fields), strict=True))


def box(drawable, part=""):
    source = f'draw at(0, 50, 300, 100, named("t", {drawable}))\nlet b = bounds("t"{part})\n'
    shown = play(source + "show(b.x) show(b.y) show(b.width) show(b.height)", pixels=False).step().shown
    return [float(each) for each in shown]


@pytest.mark.parametrize(("left", "right"), [("A", "VA"), ("كت", "اب x"), ("a שלו", "ם b")])
def test_kerning_joining_and_direction_cross_spans(left, right):
    style = ', 40, font: "sans-serif"'
    assert letters(f'["{left}", span("{right}", color: "red")]{style}', "x") == letters(f'"{left}{right}"{style}', "x")


def test_a_paragraph_of_plain_spans_is_the_plain_paragraph():
    rich = picture(f'draw multiline(["{WORDS[:9]}", span(["{WORDS[9:]}"])], size: 40, align: "center")')
    assert (rich == picture(f'draw multiline("{WORDS}", size: 40, align: "center")')).all()


def test_spans_nest_and_letters_have_their_colour_and_size():
    content = '["a", span(["b", span("c", color: "blue")], color: "red", size: 20)], 10'
    expected = [("a", "#000000", "6"), ("b", "#ff0000", "12"), ("c", "#0000ff", "12")]
    assert [(t, c, f"{float(w):.0f}") for t, c, w in letters(content, "text", "color", "width")] == expected


def test_highlight_and_underline():
    pixels = picture(
        'draw::text([span("  ", highlight: "red"), span("  ", underline: true, color: "blue")], 0, 100, 50)'
    )
    assert pixels[[80, 107, 80], [30, 90, 90], :3].tolist() == [[255, 0, 0], [0, 0, 255], [255, 255, 255]]


def test_words_and_formulas_answer_part():
    content = r'["one ", span("two", highlight: "red"), " ", formula(r"a + \frac{b}{2}")]'
    assert box(f"text({content})", ', part: "two"') == pytest.approx(box('text("one two")', ', part: "two"'), abs=0.01)
    (left, top, *_), (right, bottom, *_) = (box(f"text({content})", f', part: "{part}"') for part in "b2")
    assert bottom > top + 5 and right == pytest.approx(left, abs=2)


def test_a_word_moves_in_a_morph():
    source = """state n = 0
        draw at(0, 0, 400, 100, text([n == 0 ? "" : "a long start ", span("red", color: "red")], size: 40))
        timeline { play(1) { next n = 1 } }"""
    player = play(source, fps=10)
    reds = [(player.seek(index).pixels[:, :, :3] == (255, 0, 0)).all(axis=2) for index in (0, 5, 10)]
    first, middle, last = (np.nonzero(red)[1].mean() for red in reds)
    assert first + 20 < middle < last - 20


@pytest.mark.parametrize("font", ["sans-serif", "monospace"])
def test_the_built_in_fonts_have_italics(font):
    upright, italic = (box(f'text("l", "{font}", 100, italic: {each})') for each in ("false", "true"))
    assert italic[2] != pytest.approx(upright[2], abs=1)


def test_fitting():
    for call in 'text("{}", size: 40, fit: "shrink")', 'text("{}", size: 40, fit: "ellipsis")':
        assert 270 < box(call.format(WORDS))[2] <= 300
    assert box('text("one", fit: "shrink")') == pytest.approx(box('text("one")'))
    _, top, _, height = box(f'multiline("{WORDS}", size: 90, fit: "shrink")')
    assert top >= 50 and 70 < height <= 100
    clamped = picture(f'draw multiline("{WORDS}", size: 40, max_lines: 1)')
    assert (clamped == picture('draw multiline("one two three four…", size: 40)')).all()


def test_justified_lines_are_flush_but_for_the_last():
    rows = letters(f'"{WORDS}", 20, width: 200, align: "justify"', "line", "x", "width")
    *full, last = {line: float(x) + float(width) for line, x, width in rows}.values()
    assert full == pytest.approx([200] * 3) and last < 100


def test_thai_breaks_between_words(press):
    labels = press()
    lines = labels._block("ภาษาไทยง่ายมาก", 1.3 * labels["ภาษา"].width).lines
    assert lines[0].paragraph[: lines[0].end] == "ภาษา"


@pytest.mark.parametrize("flavor", ["woff", "woff2"])
def test_a_web_font_draws_as_its_original(tmp_path, flavor):
    font, cutter = TTFont(Path(fonts.__file__).with_name("data") / "JetBrainsMono.ttf"), subset.Subsetter()
    cutter.options.layout_features = []
    cutter.populate(text="ab")
    cutter.subset(font)
    font.flavor = flavor
    font.save(tmp_path / f"a.{flavor}")
    assert (picture(f'draw text("ab", "a.{flavor}")', tmp_path) == picture('draw text("ab", "monospace")')).all()
    assert fonts.unpacked((tmp_path / f"a.{flavor}").read_bytes(), 500) == b""


def test_mistakes_are_located():
    for source, column in [(r'draw text(["a", formula(r"x \nosuch")])', 29), ('draw text(["a", 1])', 6)]:
        with pytest.raises(ks.ScriptError) as caught:
            play(source, pixels=False).step()
        assert caught.value.column == column


def test_rich_text_is_the_same_in_native_code():
    source = 'for i in 0..300 { draw::text(["n", span("\\(i % 7)", color: "red", size: 10 + i % 3)], i, i / 2) }'
    native, baseline = play(source, pixels=False), play(source, pixels=False, native=False)
    for _ in range(3):
        one, other = native.step().display_list, baseline.step().display_list
        native.jit.wait()
    assert (one.commands["values"] == other.commands["values"]).all()


def test_a_highlight_and_an_underline_enter_with_their_word():
    source = """let words = text(["a ", span("b", highlight: "red"), " ", span("c", underline: true, color: "blue")])
        draw revealed(transition::fade(3, by: #word, stagger: 1), 0.9 + $FRAME_INDEX, words)"""
    player = ks.compile(source).play(pixels=False)
    assert [int((player.step().display_list.commands["kind"] == RECT).sum()) for _ in range(3)] == [0, 1, 2]


def test_an_ellipsis_follows_a_formula_of_several_colours():
    source = 'draw multiline([formula("a + b"%s), "\\nmore"], max_lines: 1)'
    plain, colored = (picture(source % colors)[..., 2] for colors in ("", ', colors: {a: "red"}'))
    assert np.array_equal(plain, colored)
