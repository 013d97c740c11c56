"""Text as scripts draw it."""

import numpy as np
import pytest
from pytest import approx

import kinescript as ks

GROW = "state big = false after(0, fn () { animate(ease::linear(1), fn () { next big = true }) })"


def pixels(source, frame=0):
    return ks.compile(source).play(size=(400, 200), fps=10, transparent=True).seek(frame).pixels


def ink(source, frame=0):
    return pixels(source, frame)[..., 3] / 255


def box(source, frame=0):
    """Left, top, right and bottom of the ink."""
    rows, columns = np.nonzero(ink(source, frame) > 0.3)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def test_capitals_fill_the_measured_height_and_centre():
    left, top, right, bottom = box('draw centered(text("HEH", size: 100))')
    assert (top, bottom) == approx((100 - 36.4, 100 + 36.4), abs=1)
    assert (left + right) / 2 == approx(200, abs=1)


@pytest.mark.parametrize(("align", "x"), [("left", 20), ("center", 170), ("right", 320)])
def test_drawables_align_as_draw_text_does(align, x):
    drawn = ink(f'draw::text("Type", {x}, 90, 40, font: "Inter", align: "{align}")')
    assert (ink(f'__textAlignment = #{align} draw at(20, 0, 300, 90, text("Type", size: 40))') == drawn).all()
    assert (
        box(f'draw at(20, 0, 300, 90, multiline("Type", size: 40, align: #{align}))')[::2]
        == box(f'draw::text("Type", {x}, 90, 40, font: "Inter", align: "{align}")')[::2]
    )


def test_an_unknown_alignment_is_an_error():
    with pytest.raises(ks.ScriptError, match='`__textAlignment` must be one of "left"'):
        ink('__textAlignment = #middle draw text("a")')


def test_a_path_and_a_layout_cover_what_text_does():
    style = '"AVé", size: 90, font: "Inter", weight: 700, tracking: 4'
    drawn = ink(f"draw::text({style.replace(',', ', 30, 120,', 1)})")
    whole = ink(f"transform::translate(30, 120) draw::path(path::text({style}))")
    letters = ink(
        f"for g in text::layout({style}).glyphs {{"
        "transform::identity() transform::translate(30 + g.x, 120 + g.y) draw::path(g.path) }"
    )
    assert abs(whole - letters).max() < 0.02
    assert abs(whole - drawn).sum() < 0.02 * drawn.sum()


def test_max_width_only_shrinks():
    assert (
        ink('draw::text("MMMM", 0, 90, 80, max_width: 96)') == ink('draw::text("MMMM", 0, 90, 40, max_width: 300)')
    ).mean() > 0.99
    assert ink('draw::text("MMMM", 0, 90, 80, max_width: -1)').sum() == 0


def test_a_gradient_runs_across_the_text():
    picture = pixels(
        "__textColor = color::linear_gradient(0, 0, 400, 0, [[0, red], [1, blue]])"
        'draw centered(text("HHHH", size: 120, weight: 900))'
    )
    solid = picture[100][picture[100, :, 3] == 255]
    assert solid[0, 0] > 200 > 60 > solid[0, 2]
    assert solid[-1, 2] > 200 > 60 > solid[-1, 0]


@pytest.mark.parametrize(
    ("call", "start", "end"),
    [
        ('draw::text("Type", 380, 150, size: {}, align: "right")', 40, 120),
        ('draw centered(text("Type", size: {}))', 40, 120),
        ('draw::text("Type", 20, 150, 90, font: "Inter", weight: {})', 100, 900),
        ('draw::text("Type", 20, 150, 60, tracking: {})', 0, 30),
        ('draw multiline("a\\nb", size: 40, line_height: {})', 1, 2),
    ],
)
def test_half_way_through_an_animation(call, start, end):
    moving = ink(f"{GROW} {call.format(f'big ? {end} : {start}')}", frame=5)
    still = ink(call.format((start + end) / 2))
    assert abs(moving - still).sum() < 0.03 * still.sum()


@pytest.mark.parametrize("extreme", ["0", "-1", "1e-300", "1e300"])
def test_extreme_numbers_are_survived(extreme):
    for name in "size", "tracking", "weight":
        source = f'draw multiline("a b", {name}: {extreme}) draw centered(text("ab", {name}: {extreme}))'
        assert ink(f'{source} draw::rect(width: 9, height: 9) draw::text("ab", {name}: {extreme})')[4, 4] == 1


def test_every_player_hears_of_a_missing_font():
    sketch = ks.compile('let t = text::layout("a", font: "No Such") draw::text("b", font: "No Such")')
    for player in sketch.play(), sketch.play():
        player.seek(2)
        assert [warning.message for warning in player.host.warnings] == [
            'the font "No Such" is not installed, so another is used'
        ]


def test_long_strings_cost_steps():
    sketch = ks.compile(f'for i in 0..20 {{ draw::text("{"word " * 200}") }}')
    with pytest.raises(ks.ScriptError, match="steps"):
        sketch.play(limits=ks.Limits(steps=10_000)).step()


def test_an_emoji_keeps_its_colours(needs):
    needs("fonts-noto-color-emoji")
    red, green, blue, alpha = pixels('draw::text("🟩", 100, 140, 100, color: red)')[105, 160]
    assert green > max(red, blue) + 30
    assert alpha == 255


def letters(arguments, folder=None):
    """The text, x and line of each letter."""
    source = f"for g in text::layout({arguments}).glyphs {{ show(g.text) show(g.x) show(g.line) }}"
    shown = ks.compile(source, folder).play(pixels=False).step().shown
    return [(text, round(float(x), 3), int(line)) for text, x, line in zip(*[iter(shown)] * 3, strict=True)]


@pytest.mark.parametrize(("style", "cell"), [("", 6), (", tracking: 2", 8)])
def test_tabs_go_to_stops(style, cell):
    places = {text: x for text, x, _ in letters(f'"\\ta\\tb1234567\\tc\\t\\td", 10{style}')}
    assert [places[letter] for letter in "abcd"] == approx([8 * cell, 16 * cell, 32 * cell, 48 * cell], abs=0.05)


def test_tab_stops_count_from_the_start_of_each_wrapped_line():
    places = {text: (x, line) for text, x, line in letters('"0123456789 1234 a\\tbcde f", 10, width: 6 * 15')}
    assert (places["b"], places["f"]) == (approx((48, 1), abs=0.05), approx((78, 1), abs=0.05))


def test_tab_stops_count_from_the_right_in_hebrew(needs):
    needs("fonts-dejavu-core")
    first, second = (letters(f'"{word}\\tג", 10, align: "right"')[-1] for word in ("א", "אבב"))
    assert first == approx(second)


@pytest.mark.parametrize("font", ["sans-serif", "monospace"])
def test_text_is_drawn_as_typed(font):
    default, none, every = (
        ink(f'draw::text("20 x 10 -> a != b", 10, 100, 36, font: "{font}"{option})')
        for option in ("", ", ligatures: false", ", ligatures: true")
    )
    assert (default == none).all()
    assert (default != every).any()


@pytest.mark.parametrize("feature", ["liga", "calt"])
def test_letters_still_merge(feature, make_font, tmp_path):
    font = make_font(features=f"feature {feature} {{ sub a b by h; }} {feature};")
    assert [text for text, _, _ in letters(f'"abc", font: "{font}"', tmp_path)] == ["ab", "c"]


@pytest.mark.parametrize(("size", "zoom"), [(100, 1), (700, 1), (1900, 1), (50, 24)])
def test_a_vector_colour_glyph_is_sharp_at_any_size(size, zoom, make_font, tmp_path):
    def colour(builder):
        builder.setupCPAL([[(1, 0, 0, 1), (0, 0, 1, 1)]])
        builder.setupCOLR({"a": [("h", 0), ("b", 1)]})

    font, left = make_font(finish=colour), (100 - 0.42 * size * zoom) / zoom
    source = f'transform::scale({zoom}, {zoom}) draw::text("a", {left}, {40 / zoom}, {size}, font: "{font}")'
    red = ks.compile(source, tmp_path).play(size=(200, 40)).step().pixels[20, 95:105, 0]
    assert (red[0], red[-1]) == (0, 255)
    assert ((red > 10) & (red < 245)).sum() <= 2
