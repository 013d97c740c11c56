"""A size that a spring takes through 0 stops there, unless its entry says that it flips."""

import re

import numpy as np
import pytest
from PIL import Image
from tiers import compare_tiers

import kinescript as ks
from kinescript.library.registry import Role, builtins
from kinescript.runtime.values.model import Drawable

SIZE_NAME = re.compile(r"(.+_)?(width|height|radius|size)(_.)?|blur|spacing|wavelength|trail")
SIZES = [
    (builtin, parameter)
    for builtin in dict.fromkeys(builtins().values())
    for parameter in builtin.parameters
    if parameter.stops_at_zero or (parameter.annotation is float and SIZE_NAME.fullmatch(parameter.name))
]
STOPPING = [pytest.param(b, p, id=f"{b.name}-{p.name}") for b, p in SIZES if p.stops_at_zero]

ARGUMENTS = {
    "x": "20",
    "y": "20",
    "color": "red",
    "stroke": "true",
    "stroke_width": "4",
    "sweep_deg": "200",
    "points": "[[4, 4], [30, 8], [8, 30], [30, 30]]",
    "color_stops": "[[0, red], [1, blue]]",
    "content": '"a b\\nc"',
    "string": '"a b\\nc"',
    "tex": '"a"',
    "source": '"a b\\nc"',
    "path": '"M4 4 H30 V20"',
    "p": '"M4 4 H30 V20"',
    "asset": '"photo.png"',
}
USES = {"Gradient": "draw fill({})", "Path": "draw::path({}, stroke: true)"}


def call_with(builtin, size, value):
    """A statement that shows what a built-in makes of one size."""
    arguments = {}
    for parameter in builtin.parameters:
        if parameter.name in ARGUMENTS:
            arguments[parameter.name] = ARGUMENTS[parameter.name]
        elif parameter.default is ...:
            arguments[parameter.name] = "fill(red)" if parameter.annotation is Drawable else "12"
    arguments[size.name] = value
    call = f"{builtin.name}({', '.join(f'{name}: {given}' for name, given in arguments.items())})"
    if builtin.role is Role.DRAWABLE:
        return f"draw at(8, 8, 24, 24, {call})"
    if builtin.role is Role.DRAWING:
        return f"draw::rect(10, 10, 15, 15, white) {call}"
    return USES.get(builtin.returns.__name__, "show({})").format(call)


def frame_of(source, index=0, folder=None, **options):
    return ks.compile(source, folder).play(fps=10, size=(40, 40), **options).seek(index)


def overshooting(source):
    """In frame 1, `animate` has taken `v` from 10 past its destination of 0, to -6."""
    return f"state v = 10 after(0, fn () {{ animate(fn (t) {{ return 1.6 }}, fn () {{ next v = 0 }}) }})\n{source}"


def test_every_size_stops_at_zero_or_says_that_it_flips():
    assert [f"{b.name}: {p.name}" for b, p in SIZES if p.stops_at_zero == ("flips" in p.doc)] == []


@pytest.mark.parametrize(("builtin", "size"), STOPPING)
def test_a_negative_size_is_as_zero(builtin, size):
    def content(value):
        frame = frame_of(f"prop v = -6 {call_with(builtin, size, value)}", pixels=False, native=False)
        return frame.shown, frame.display_list.commands["values"].tolist(), frame.display_list.numbers.tolist()

    assert content("v") == content("-6") == content("0")


@pytest.mark.parametrize(("builtin", "size"), [case for case in STOPPING if case.values[0].role is not Role.FUNCTION])
def test_a_size_that_animate_takes_past_zero_looks_like_zero(builtin, size):
    statement = f'draw::background("navy") {call_with(builtin, size, "v")}'
    assert (frame_of(overshooting(statement), 1).pixels == frame_of(f"let v = 0 {statement}", 1).pixels).all()


@pytest.mark.parametrize(
    "statement",
    [
        "draw at(20, 20, v, 9, fill(red))",
        'draw at(20, 20, 9, v, image("photo.png"))',
        'draw centered(sized(v, v, image("photo.png", fit: "contain")))',
        "draw centered(drawable { measurement v, 9 draw::rect(0, 0, @width, @height) })",
        "draw at(20, 20, v, 9, clip(drawable { draw::circle() }))",
        "draw at(20, 20, 9, 9, inset(4.5 - v / 2, fill(red)))",
        "draw::line(0, 20, 40, 20, stroke_width: 4, dash: [v, 8])",
        "draw::line(0, 20, 40, 20, stroke_width: 4, dash: [animatable(v), 8])",
        "draw fill(color::radial_gradient(20, 20, v, [[0, red], [1, blue]]))",
        "let r = animatable(v) draw::circle(20, 20, r, gradient: color::radial_gradient(20, 20, r, [[0, red]]))",
    ],
)
def test_layout_and_paint_do_not_turn_inside_out(statement, tmp_path):
    Image.fromarray(np.zeros((4, 4, 3), np.uint8)).save(tmp_path / "photo.png")
    moving, still = frame_of(overshooting(statement), 1, tmp_path), frame_of(f"let v = 0 {statement}", 1, tmp_path)
    assert (moving.pixels == still.pixels).all()


@pytest.mark.parametrize(
    "drawable",
    ["drawable { measurement -3, 4 }", "inset(-4, sized(2, 12, d))", "row([sized(1, 4, d), sized(1, 4, d)], gap: -9)"],
)
def test_nothing_measures_less_than_zero(drawable):
    assert frame_of(f"let d = fill(red) show(measure(9, 9, {drawable}))").shown == ["{width: 0, height: 4}"]


def test_sizes_stop_in_native_code_too():
    reports, _ = compare_tiers(
        overshooting("""for i in 0..40 {
            let r = animatable(v) - i
            draw::circle(9, 9, r, gradient: color::radial_gradient(9, 9, r, [[0, red]]), stroke_width: r)
            draw::line(dash: [r, 2])
            draw at(0, 0, v, r, inset(r, centered(drawable { measurement r, v draw fill(red, r) })))
        }""")
    )
    assert reports and not any(report.reason for report in reports)


def test_a_rectangle_flips():
    assert frame_of(overshooting("draw::rect(20, 0, v, 40, black)"), 1).pixels[9, 13:21, 0].tolist() == [
        255,
        *[0] * 6,
        255,
    ]
