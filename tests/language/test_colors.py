"""CSS colour strings, and colours with alpha on their way from one to another."""

import random
import subprocess
import sys

import coloraide
import pytest
from pytest import approx
from tiers import compare_tiers

import kinescript as ks
from kinescript.runtime.values.css import color_or_none, format_color

SPACES = "srgb srgb-linear display-p3 display-p3-linear a98-rgb prophoto-rgb rec2020 xyz xyz-d50 xyz-d65"
HUE, AXIS, OK_AXIS = (-400, 400), (-90, 90), (-0.3, 0.3)
RANGES = {
    "rgb(": [(0, 255)] * 3,
    "hsl(": [HUE, (0, 100), (0, 100)],
    "hwb(": [HUE, (0, 100), (0, 100)],
    "lab(": [(0, 100), AXIS, AXIS],
    "lch(": [(0, 100), (0, 120), HUE],
    "oklab(": [(0, 1), OK_AXIS, OK_AXIS],
    "oklch(": [(0, 1), (0, 0.3), HUE],
    **{f"color({space} ": [(-0.1, 1.1)] * 3 for space in SPACES.split()},
}


def written(chance, bounds):
    number = chance.uniform(*bounds)
    units = [f"{number:.3f}{unit}" for unit in ("deg", "grad", "rad", "turn")]
    others = units if bounds is HUE else [f"{chance.uniform(0, 100):.2f}%"] * 2
    return chance.choice([f"{number:.4f}", f"{number:.5e}", f"{number:+.3E}", "none", *others])


@pytest.mark.parametrize("function", RANGES)
def test_css_functions_agree_with_coloraide(function):
    chance = random.Random(function)
    for _ in range(60):
        alpha = chance.choice(["", f" / {written(chance, (0, 1))}"])
        text = f"{function}{' '.join(written(chance, bounds) for bounds in RANGES[function])}{alpha})"
        theirs = coloraide.Color(text).convert("srgb").clip()
        assert color_or_none(text) == approx((*theirs.coords(nans=False), theirs.alpha(nans=False)), abs=1e-4), text


@pytest.mark.parametrize(
    ("text", "color"),
    [
        ("rgba(255, 0, 0, 1.2246467991473532e-16)", "#ff000000"),
        ("rgb(1e999, -1e999, 10000000000)", "#ff00ff"),
        ("lab(1e999 0 0)", "#ffffff"),
        ("oklch(0.6 -1 1e999)", "#808080"),
        ("rgb(100%0%0%/.5)", "#ff000080"),
        ("RebeccaPurple", "#663399"),
        ("transparent", "#00000000"),
    ],
)
def test_css_corners(text, color):
    assert format_color(color_or_none(text)) == color


@pytest.mark.parametrize(
    "text",
    ["rgb(123)", "rgb(1 2)", "rgb(1 2 3 4)", "rgb(1px 2 3)", "rgb(1,,2,3)", "color(1 1 1)", "color(x 1 1 1)", "f00"],
)
def test_what_is_no_colour(text):
    assert color_or_none(text) is None


def test_names_need_no_pillow():
    code = "import sys, kinescript.runtime.values.css as css; print(css.parse_color('navy')[3], 'PIL' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "1.0 False\n"


STEP = "state step = 0 after(0, fn () { animate(ease::linear(1), fn () { next step = 1 }) })\n"
WAYS = {
    "a row": "draw fill(c)",
    "animatable": "draw fill(animatable({tint: [c]}).tint[0])",
    "follow": "draw fill(follow(c, ease::linear(1), from: color::css(colors[0])))",
    "a gradient's stop": "draw fill(color::linear_gradient(0, 0, 1, 0, [[0, red], [1, c]]))",
    "a shadow": "draw at(-20, 0, 8, 8, shadow(fill(red), blur: 0, x: 20, y: 0, color: c))",
}


def pixel(source, frame):
    return ks.compile(source).play(size=(8, 8), fps=10, transparent=True).seek(frame).pixels[4, 4].tolist()


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("colors", "half_way"),
    [
        ('["transparent", "#ff8000"]', [255, 128, 0, 128]),
        ('["white", "transparent"]', [255, 255, 255, 128]),
        ('["#ff000040", "#0000ffc0"]', [64, 0, 191, 128]),
    ],
)
def test_colours_move_premultiplied(way, colors, half_way):
    source = f"{STEP}let colors = {colors} let c = color::css(colors[step]) {WAYS[way]}"
    assert pixel(source, 5) == approx(half_way, abs=2)


@pytest.mark.parametrize("way", WAYS)
def test_interrupted_colours_add_up_premultiplied(way):
    later = "after(0.5, fn () { animate(ease::linear(1), fn () { next step = 2 }) })"
    source = f'{STEP}{later} let colors = ["red", "blue", "transparent"] let c = color::css(colors[step]) {WAYS[way]}'
    assert pixel(source, 7) == approx([96, 0, 159, 204], abs=2)


def test_snap_stops_all_of_a_colour():
    grab = "after(0.3, fn () { snap(fn () { next step = 2 }) })"
    assert pixel(f'{STEP}{grab} draw fill(["transparent", "#800000", "#000080"][step])', 5) == [0, 0, 128, 255]


def test_a_gradient_from_transparent_keeps_its_hue():
    source = 'draw fill(color::linear_gradient(0, 0, 9, 0, [[0, "transparent"], [1, "#ff8000"]]))'
    assert pixel(source, 0) == approx([255, 128, 0, 128], abs=2)


def test_gradients_and_blends_have_defaults():
    assert pixel("draw fill(color::linear_gradient())", 0)[3] == 0
    assert pixel("draw fill(color::linear_gradient(x1: 9, color_stops: [[0, black], [1, red]]))", 0)[0] == approx(
        128, abs=1
    )
    assert pixel('draw fill(red) gfx::blend("additive") gfx::blend() draw fill(blue)', 0) == [0, 0, 255, 255]


@pytest.mark.parametrize(
    "body",
    [
        'let c = color::mix("transparent", color::hsl(i / 200, 1, 0.5), 0.3) draw::circle(c.r, c.g, c.a, c)',
        'draw::circle(length(["e\\u{301}", "ab"][i % 2]), length("n\\(i)"))',
        "draw::circle(i, color: follow(color::alpha(red, step * i / 200), spring()))",
        "draw::circle(i, color: animatable(color::alpha(red, step * i / 200)))",
        "draw::circle(i, gradient: color::linear_gradient(x1: i, color_stops: [[0, red], [1, gray(i / 200)]]))",
    ],
)
def test_colours_and_lengths_stay_native(body):
    reports, _ = compare_tiers(f"{STEP}for i in 0..200 {{ {body} }}")
    assert reports and not any(report.reason for report in reports), reports
